"""The linear SVM of LIFT and MLSF: hinge loss, C = 1 and an unpenalised intercept, as in libsvm.

Three solvers reach the same optimum. libsvm suits wide or sparse features. On LIFT's few, strongly
correlated distances it crawls, and an interior-point method is many times faster. With many rows,
Newton's method is faster still, as it works on the rows near the margin alone.
"""

import warnings
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import brentq
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from mlrepro.arrays import Matrix
from mlrepro.models.parts.matrices import ridge_solver
from mlrepro.models.parts.svm import run_libsvm

MANY_ROWS = 5000
LIBSVM_STEPS_PER_ROW, INTERIOR_POINT_STEPS, NEWTON_STEPS = 100, 100, 300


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
    svc = SVC(kernel="linear" if kernel is None else "precomputed", C=1.0, max_iter=cap)
    support, weights, intercept = run_libsvm(svc, X if kernel is None else kernel, y)
    return Hyperplane(X[support].T @ weights, intercept, svc.fit_status_ == 0)


def fit_dense(X: np.ndarray, y: np.ndarray, near: Hyperplane | None = None) -> Hyperplane:
    """The SVM by the solver that suits its size. `near` is an answer to a similar problem."""
    if len(y) > MANY_ROWS:
        # Newton's method minds the features' sizes more than the interior-point method does.
        with suppress(ValueError):
            if (plane := fit_by_newton(X, y, near)).converged:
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
    slack, multiplier = np.repeat([[1.0], [2.0]], n, axis=1), np.full((2, n), 0.5)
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
            pull = weight * np.subtract(*(wanted / multiplier))
            dv = lapack.dpotrs(factor, residual + A.T @ pull)[0]
            d_multiplier = np.outer([1, -1], pull - weight * (A @ dv))
            d_slack = (wanted - slack * d_multiplier) / multiplier
            step = 1 / max(1, -(d_slack / slack).min(), -(d_multiplier / multiplier).min())
            if not corrector:
                next_gap = np.vdot(slack + step * d_slack, multiplier + step * d_multiplier)
                wanted += (next_gap / gap) ** 3 * gap / (2 * n) - d_slack * d_multiplier
        v += 0.99 * step * dv
        slack += 0.99 * step * d_slack
        multiplier += 0.99 * step * d_multiplier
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
    v = np.zeros(A.shape[1]) if near is None else np.append(near.weights, near.intercept)
    shortfall, anchor, sigma = 1 - A @ v, np.append(0 * v[:-1], v[-1]), 10.0
    alpha = np.zeros(len(y)) if near is None else (shortfall > 0).astype(float)
    for _ in range(NEWTON_STEPS):
        unclipped = alpha + sigma * shortfall
        slopes = unclipped.clip(0, 1)
        pull, curved = slopes @ A, slopes == unclipped
        gradient = v - anchor - pull
        dv = -ridge_solver(A[curved], 1 / sigma)(gradient) / sigma if curved.any() else -gradient
        if (gain := -gradient @ dv) > max(0.01 * np.sum((slopes - alpha) ** 2) / sigma, 1e-12):
            d_margin = A @ dv
            line = (v - anchor) @ dv, dv @ dv, unclipped, d_margin, sigma
            step = 1 if _slope_along(1, *line) <= 0 else brentq(_slope_along, 0, 1, args=line)
            v += step * dv
            shortfall -= step * d_margin
            continue
        hinge = shortfall.clip(min=0).sum()
        gap = hinge - slopes @ shortfall + gain
        if max(gap, abs(pull[-1])) <= tol * (1 + hinge):
            return Hyperplane(v[:-1], float(v[-1]))
        alpha, anchor[-1], sigma = slopes, v[-1], min(4 * sigma, 1e5)
    return Hyperplane(v[:-1], float(v[-1]), converged=False)


def _slope_along(
    step: float, start: float, bend: float, unclipped: np.ndarray, d: np.ndarray, sigma: float
) -> float:
    """The derivative of the augmented Lagrangian along a Newton step that moves margins by `d`."""
    return start + step * bend - d @ (unclipped - sigma * step * d).clip(0, 1)
