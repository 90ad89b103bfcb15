"""The linear SVM of LIFT and MLSF: hinge loss, C = 1 and an unpenalised intercept, as in libsvm.

Two solvers reach the same optimum. libsvm suits wide or sparse features. On LIFT's few, strongly
correlated distances it crawls, and an interior-point method is many times faster.
"""

import numpy as np
from scipy import linalg
from sklearn.svm import SVC

from mlrepro.arrays import Matrix
from mlrepro.models.parts.svm import run_libsvm

Hyperplane = tuple[np.ndarray, float]


def _only_class(X: Matrix, y: np.ndarray) -> Hyperplane:
    return np.zeros(X.shape[1]), 2.0 * y[0] - 1


def fit_by_libsvm(X: Matrix, y: np.ndarray, kernel: np.ndarray | None = None) -> Hyperplane:
    """The weights and intercept for classes 0 and 1. `kernel` is X·Xᵀ, if it is at hand."""
    if y.min() == y.max():
        return _only_class(X, y)
    if kernel is None:
        support, weights, intercept = run_libsvm(SVC(kernel="linear"), X, y)
    else:
        support, weights, intercept = run_libsvm(SVC(kernel="precomputed"), kernel, y)
    return X[support].T @ weights, intercept


def fit_by_interior_point(X: np.ndarray, y: np.ndarray, tol: float = 1e-5) -> Hyperplane:
    """The weights and intercept for classes 0 and 1, by Mehrotra's predictor-corrector method.

    With A = ±[X, 1] and v = (w, b), minimise ½‖w‖² + Σξ subject to Av + ξ − 1 = s and s, ξ ≥ 0.
    α and 1 − α are the multipliers of s and ξ. An iteration costs n·d², and few are needed.
    """
    if y.min() == y.max():
        return _only_class(X, y)
    n, d = X.shape
    A = np.column_stack([X, np.ones(n)]) * (2.0 * y - 1)[:, None]
    penalised = np.append(np.ones(d), 0)
    v = np.zeros(d + 1)
    slack, multiplier = np.repeat([[1.0], [2.0]], n, axis=1), np.full((2, n), 0.5)
    for _ in range(100):
        residual = A.T @ multiplier[0] - penalised * v
        gap = np.vdot(slack, multiplier)
        if max(gap, np.abs(residual).max()) <= tol * (1 + slack[1].sum()):
            break
        weight = 1 / (slack / multiplier).sum(axis=0)
        weighted = A * np.sqrt(weight)[:, None]
        normal = weighted.T @ weighted
        normal.flat[:: d + 2] += penalised + 1e-14 * normal.diagonal()  # keeps it definite
        factor = linalg.cho_factor(normal, check_finite=False)

        wanted = -slack * multiplier  # the predictor aims straight at s·α = ξ·(1 − α) = 0
        for corrector in (False, True):
            pull = weight * np.subtract(*(wanted / multiplier))
            dv = linalg.cho_solve(factor, residual + A.T @ pull, check_finite=False)
            d_multiplier = np.outer([1, -1], pull - weight * (A @ dv))
            d_slack = (wanted - slack * d_multiplier) / multiplier
            step = 1 / max(1, -(d_slack / slack).min(), -(d_multiplier / multiplier).min())
            if not corrector:
                next_gap = np.vdot(slack + step * d_slack, multiplier + step * d_multiplier)
                wanted += (next_gap / gap) ** 3 * gap / (2 * n) - d_slack * d_multiplier
        v += 0.99 * step * dv
        slack += 0.99 * step * d_slack
        multiplier += 0.99 * step * d_multiplier
    return v[:-1], float(v[-1])
