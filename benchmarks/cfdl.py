"""CFDL's solver on enron: against plain FISTA, from warm starts, and against a Lasso."""

import warnings

import numpy as np
from sklearn.linear_model import Lasso

from benchmarks.folds import first_fold
from benchmarks.timing import report, seconds
from mlrepro import CFDL
from mlrepro.arrays import dense
from mlrepro.experiments.methods import METHODS
from mlrepro.models.apg import minimise
from mlrepro.models.cfdl_objective import Objective

X, Y, _ = first_fold("enron", "unit-rows")
GAP = 1e-4


def to_the_gap(fit_intercept: bool) -> None:
    """Each solver runs for exactly the iterations that it needs to come within GAP."""
    model = CFDL(fit_intercept=fit_intercept, tol=1e-8)
    goal = model.fit(X, Y).objective_history_[-1] * (1 + GAP)

    def objective() -> Objective:
        return Objective(X, Y, (1e3, 1e3, 1e2, 1e3), 1.0, fit_intercept)

    # Plain FISTA's one step is 1 / the Hessian's norm, found here by power iteration, untimed.
    loss, start = objective().loss, np.zeros((X.shape[1] + Y.shape[1], Y.shape[1]))
    direction, at_zero = np.random.default_rng(0).normal(size=start.shape), loss(start)[1]
    for _ in range(100):
        direction = loss(direction / np.linalg.norm(direction))[1] - at_zero
    step = 1 / np.linalg.norm(direction)

    def run(solver: str, iterations: int) -> np.ndarray:
        if solver == "plain FISTA":
            return minimise(objective().problem(), start, step, tol=0, max_iter=iterations).history
        return model.set_params(solver=solver, max_iter=iterations).fit(X, Y).objective_history_

    def time_of(solver: str) -> float:
        needed = int(np.flatnonzero(run(solver, 1500) <= goal)[0]) + 1
        print(f"  {solver}: {needed} iterations")
        return seconds(lambda: run(solver, needed), repeats=2)

    ours, name = time_of("scaled"), "with an intercept" if fit_intercept else "without"
    report(f"plain FISTA / scaled, {name}", time_of("plain FISTA"), ours, "3×")
    report(f"backtracking / scaled, {name}", time_of("backtracking"), ours)


def warm_sweep() -> None:
    def sweep(model: CFDL) -> None:
        for lambda3 in reversed(METHODS["cfdl"].grid["lambda3"]):
            model.set_params(lambda3=lambda3).fit(X, Y)

    cold, warm = seconds(lambda: sweep(CFDL())), seconds(lambda: sweep(CFDL(warm_start=True)))
    report("a sweep of λ3 over the paper's grid, cold / warm", cold, warm, "1.5×")


def against_lasso() -> None:
    """With Wy = 0 and no sharing, CFDL is one Lasso for each label."""
    ours = CFDL(lambda4=np.inf, sharing=0)
    alpha = ours.lambda3 / ours.lambda1 / len(Y)
    for name, features, precompute in (("sparse", X, False), ("Gram matrix", dense(X), True)):
        lasso = Lasso(alpha, precompute=precompute)
        theirs = seconds(lambda: lasso.fit(features, Y))  # noqa: B023
        report(f"scikit-learn's Lasso ({name}) / CFDL", theirs, seconds(lambda: ours.fit(X, Y)))
        print(f"  largest difference in a weight: {np.abs(lasso.coef_ - ours.coef_).max():.1e}")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "CFDL stopped at max_iter")
    to_the_gap(fit_intercept=True)
    to_the_gap(fit_intercept=False)
    against_lasso()
    warm_sweep()
