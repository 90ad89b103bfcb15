"""The linear SVM of LIFT and MLSF: hinge loss, C = 1 and an unpenalised intercept, as in libsvm.

Three solvers reach the same optimum. libsvm suits wide or sparse features. On LIFT's few, strongly
correlated distances it crawls, and an interior-point method is many times faster. With many rows,
Newton's method is faster still, as it works on the rows near the margin alone.
"""

import warnings
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import brentq
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from mlrepro.arrays import Matrix
from mlrepro.models.parts.matrices import ridge_solver
from mlrepro.models.parts.svm import run_libsvm

#: Past this many rows, Newton's method is the fastest.
MANY_ROWS = 5000
# Each solver's cap on its steps.
LIBSVM_STEPS_PER_ROW = 100
INTERIOR_POINT_STEPS = 100
NEWTON_STEPS = 300
#: An interior-point step goes this share of the way to the boundary, and so stays inside.
TO_BOUNDARY = 0.99


class Hyperplane(NamedTuple):
    """An SVM for classes 0 and 1, and whether its solver finished within its cap on steps."""

    weights: np.ndarray
    intercept: float
    converged: bool = True


def warn_of_stalls(method: str, stalled: int, labels: int) -> None:
    """Call this from `_fit`, with the number of labels whose SVM did not converge."""
    if stalled:
        warnings.warn(
            f"{method}'s SVM solver reached its cap on iterations for {stalled} of {labels} "
            "labels, which costs time and may cost accuracy. The usual cause is features that are "
            "very large or of very unlike sizes: scale them first, as Scaler('min-max') does.",
            ConvergenceWarning,
            stacklevel=4,
        )


def _only_class(X: Matrix, y: np.ndarray) -> Hyperplane:
    """The answer where all rows have one class."""
    return Hyperplane(np.zeros(X.shape[1]), 2.0 * y[0] - 1)


def _signed_rows(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A = ±[X, 1], so that A·(w, b) holds the margins."""
    A = np.column_stack([X, np.ones(len(X))])
    A *= (2.0 * y - 1)[:, None]
    return A


def fit_by_libsvm(X: Matrix, y: np.ndarray, kernel: np.ndarray | None = None) -> Hyperplane:
    """The SVM by sequential minimal optimisation. `kernel` is X·Xᵀ, if it is at hand."""
    if y.min() == y.max():
        return _only_class(X, y)
    cap = LIBSVM_STEPS_PER_ROW * max(len(y), 1000)
    if kernel is None:
        svc = SVC(kernel="linear", C=1.0, max_iter=cap)
        support, weights, intercept = run_libsvm(svc, X, y)
    else:
        svc = SVC(kernel="precomputed", C=1.0, max_iter=cap)
        support, weights, intercept = run_libsvm(svc, kernel, y)
    return Hyperplane(X[support].T @ weights, intercept, converged=svc.fit_status_ == 0)


def fit_dense(X: np.ndarray, y: np.ndarray, near: Hyperplane | None = None) -> Hyperplane:
    """The SVM by the solver that suits its size. `near` is an answer to a similar problem."""
    if len(y) > MANY_ROWS:
        # Newton's method minds the features' sizes more than the interior-point method does.
        with suppress(ValueError):
            plane = fit_by_newton(X, y, near)
            if plane.converged:
                return plane
    return fit_by_interior_point(X, y)


def fit_by_interior_point(X: np.ndarray, y: np.ndarray, tol: float = 1e-5) -> Hyperplane:
    """The SVM by Mehrotra's predictor-corrector method.

    With A = ±[X, 1] and v = (w, b), minimise ½‖w‖² + Σξ subject to Av + ξ − 1 = s and s, ξ ≥ 0.
    α and 1 − α are the multipliers of s and ξ. An iteration costs n·d², and few are needed.
    """
    if y.min() == y.max():
        return _only_class(X, y)
    n, d = X.shape
    A = _signed_rows(X, y)
    penalised = np.append(np.ones(d), 0)
    v = np.zeros(d + 1)
    slack = np.repeat([[1.0], [2.0]], n, axis=1)  # the rows are s and ξ
    multiplier = np.full((2, n), 0.5)  # and here α and 1 − α
    for _ in range(INTERIOR_POINT_STEPS):
        residual = A.T @ multiplier[0] - penalised * v
        gap = np.vdot(slack, multiplier)
        if max(gap, np.abs(residual).max()) <= tol * (1 + slack[1].sum()):
            return Hyperplane(v[:-1], float(v[-1]))
        weight = 1 / (slack / multiplier).sum(axis=0)
        weighted = A * np.sqrt(weight)[:, None]
        normal = weighted.T @ weighted
        normal.flat[:: d + 2] += penalised + 1e-14 * normal.diagonal()  # keeps it definite
        # LAPACK itself, as SciPy's wrappers cost more than these small solves.
        factor, failed = lapack.dpotrf(normal, clean=False)
        if failed:
            break

        wanted = -slack * multiplier  # the predictor aims straight at s·α = ξ·(1 − α) = 0
        for corrector in (False, True):
            of_s, of_xi = wanted / multiplier
            pull = weight * (of_s - of_xi)
            dv, _ = lapack.dpotrs(factor, residual + A.T @ pull)
            d_multiplier = np.outer([1, -1], pull - weight * (A @ dv))
            d_slack = (wanted - slack * d_multiplier) / multiplier
            step = 1 / max(1, -(d_slack / slack).min(), -(d_multiplier / multiplier).min())
            if not corrector:
                next_gap = np.vdot(slack + step * d_slack, multiplier + step * d_multiplier)
                wanted += (next_gap / gap) ** 3 * gap / (2 * n) - d_slack * d_multiplier
        v += TO_BOUNDARY * step * dv
        slack += TO_BOUNDARY * step * d_slack
        multiplier += TO_BOUNDARY * step * d_multiplier
    return Hyperplane(v[:-1], float(v[-1]), converged=False)


def fit_by_newton(
    X: np.ndarray, y: np.ndarray, near: Hyperplane | None = None, tol: float = 1e-5
) -> Hyperplane:
    """The SVM by Newton steps on an augmented Lagrangian (Yan and Li 2020).

    Given multipliers α, each hinge is rounded off so that its slope is clip(α + σ(1 − Av), 0, 1).
    Only the few rows where that lies strictly between 0 and 1 enter the Hessian. Near the minimum,
    the slopes become the next α, and σ grows. A pull on b toward its last value keeps steps finite.
    """
    if y.min() == y.max():
        return _only_class(X, y)
    A = _signed_rows(X, y)
    if near is None:
        v = np.zeros(A.shape[1])
        shortfall = np.ones(len(y))
        alpha = np.zeros(len(y))
    else:
        v = np.append(near.weights, near.intercept)
        shortfall = 1 - A @ v
        alpha = (shortfall > 0).astype(float)
    anchor = np.append(0 * v[:-1], v[-1])  # w is pulled toward 0, and b toward its last value
    sigma = 10.0
    for _ in range(NEWTON_STEPS):
        unclipped = alpha + sigma * shortfall
        slopes = unclipped.clip(0, 1)
        pull = slopes @ A
        gradient = v - anchor - pull
        dv = _newton_direction(A[slopes == unclipped], gradient, sigma)
        gain = -gradient @ dv
        worthwhile_gain = max(0.01 * np.sum((slopes - alpha) ** 2) / sigma, 1e-12)
        if gain > worthwhile_gain:
            d_margin = A @ dv
            slope_at = partial(
                _slope_along,
                start=(v - anchor) @ dv,
                bend=dv @ dv,
                unclipped=unclipped,
                d=d_margin,
                sigma=sigma,
            )
            step = 1 if slope_at(1) <= 0 else brentq(slope_at, 0, 1)
            v += step * dv
            shortfall -= step * d_margin
            continue
        hinge = shortfall.clip(min=0).sum()
        gap = hinge - slopes @ shortfall + gain
        if max(gap, abs(pull[-1])) <= tol * (1 + hinge):
            return Hyperplane(v[:-1], float(v[-1]))
        alpha = slopes
        anchor[-1] = v[-1]
        sigma = min(4 * sigma, 1e5)
    return Hyperplane(v[:-1], float(v[-1]), converged=False)


def _newton_direction(curved: np.ndarray, gradient: np.ndarray, sigma: float) -> np.ndarray:
    """−(I + σ CᵀC)⁻¹ times the gradient, where C holds the `curved` rows of A."""
    if len(curved) == 0:
        return -gradient
    return -ridge_solver(curved, 1 / sigma)(gradient) / sigma


def _slope_along(
    step: float, start: float, bend: float, unclipped: np.ndarray, d: np.ndarray, sigma: float
) -> float:
    """The derivative of the augmented Lagrangian along a Newton step that moves margins by `d`."""
    return start + step * bend - d @ (unclipped - sigma * step * d).clip(0, 1)
