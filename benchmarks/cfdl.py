"""CFDL's solvers on enron: against plain FISTA, against each other, and against a Lasso."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.linear_model import Lasso

from benchmarks.folds import first_fold
from benchmarks.timing import report, seconds
from mlrepro import CFDL, load_dataset
from mlrepro.arrays import dense
from mlrepro.models.apg import minimise
from mlrepro.models.cfdl_objective import Objective
from mlrepro.reproduction.studies.cfdl.studies import tuned_cfdl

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
    report(f"plain FISTA / scaled, {name}", time_of("plain FISTA"), ours)
    report(f"backtracking / scaled, {name}", time_of("backtracking"), ours)


def weak_penalties() -> None:
    apg, admm = (CFDL(1e5, 1e3, 1e2, 1e2, solver=solver) for solver in ("scaled", "admm"))
    times = seconds(lambda: apg.fit(X, Y)), seconds(lambda: admm.fit(X, Y), repeats=2)
    report("weak penalties, APG / ADMM", *times)
    excess = admm.objective_history_[-1] / apg.objective_history_[-1] - 1
    print(f"  {apg.n_iter_} iterations / {admm.n_admm_iter_} + {admm.n_iter_} of APG")
    print(f"  ADMM's objective over APG's, less 1: {excess:.1e}")


def tuning() -> None:
    data = load_dataset("enron")

    def time_of(solver: str) -> float:
        arm = tuned_cfdl()
        method = replace(arm.method.with_parameters(solver=solver), when_tuned=None)
        return seconds(lambda: replace(arm, method=method).run(data))

    report("tuning and refitting on one split, APG / ADMM", time_of("scaled"), time_of("admm"))


def against_lasso() -> None:
    """With Wy = 0 and no sharing, CFDL is one Lasso for each label."""
    apg, admm = (CFDL(lambda4=np.inf, sharing=0, solver=solver) for solver in ("scaled", "admm"))
    lasso, features = Lasso(apg.lambda3 / apg.lambda1 / len(Y), precompute=True), dense(X)
    theirs = seconds(lambda: lasso.fit(features, Y), repeats=3)
    for ours in (apg, admm):
        time = seconds(partial(ours.fit, X, Y), repeats=3)
        report(f"scikit-learn's Lasso with a Gram matrix / {ours.solver}", theirs, time)
        print(f"  largest difference in a weight: {np.abs(lasso.coef_ - ours.coef_).max():.1e}")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "CFDL stopped at max_iter")
    against_lasso()
    weak_penalties()
    tuning()
    to_the_gap(fit_intercept=True)
    to_the_gap(fit_intercept=False)
