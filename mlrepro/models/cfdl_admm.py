"""ADMM for CFDL's objective f + g (Boyd et al. 2011), in the notation of `cfdl_objective`.

Weak penalties leave f badly conditioned, and gradient steps then crawl. ADMM solves a linear system
in their place. It keeps two copies of the weights, A for f and W for g, and U adds up their
differences until they agree. With G = λ1 ZᵀZ and D = diag(G), each iteration is::

    A ← the solution of (G + ρD) A + S ⊙ (A L) = λ1 ZᵀY + ρD (W − U)
    W ← prox(A + U, 1 / ρD)
    U ← A + U − W
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from mlrepro.models.cfdl_objective import Objective

#: The system is dense: 0.8 GB for each copy of it at this many features and labels.
MOST_FEATURES_AND_LABELS = 10_000
#: Over-relaxation: each iteration goes this many times as far towards A, which saves iterations.
RELAXATION = 1.8
CHECK_EVERY = 10


def approach_minimum(
    objective: Objective, W: np.ndarray, tol: float, max_iter: int
) -> tuple[np.ndarray, int]:
    """From `W`, weights whose error is at most `tol` if that is in reach; and the iterations."""
    f, gradient = objective.loss(W)
    D = objective.lambda1 * objective.ZtZ.diagonal[:, None]
    # A constant feature has no weight to find, and would make the system singular.
    varying = D[:, 0] > objective.lambda1 * (1e-3 * objective.mean) ** 2
    if not varying.any() or objective.error(W, gradient, f + objective.penalty(W)) <= tol:
        return W, 0
    system = _System(objective, varying)
    D = np.where(varying[:, None], D, D.max())

    rho = _first_rho(objective, D)
    W = W * varying[:, None]
    U = np.clip(-gradient, -objective.Lambda, objective.Lambda) / (rho * D) * varying[:, None]
    solve = system.solver(rho)
    next_review = CHECK_EVERY
    for iteration in range(1, max_iter + 1):
        W_before = W
        A = solve(W, U)
        U += RELAXATION * A + (1 - RELAXATION) * W
        W = objective.prox(U, 1 / (rho * D))
        U -= W
        if iteration % CHECK_EVERY == 0:
            f, gradient = objective.loss(W)
            if objective.error(W, gradient, f + objective.penalty(W)) <= tol:
                break
        if iteration == next_review:  # ever more rarely, as each new ρ costs an inverse
            next_review *= 2
            new_rho = _balanced(rho, A=A, W=W, W_before=W_before, U=U, D=D)
            if not 0.5 < new_rho / rho < 2:
                U = U * rho / new_rho
                rho = new_rho
                solve = system.solver(rho)
    return W, iteration


def _size(V: np.ndarray, D: np.ndarray) -> float:
    """The norm of `V` in which `D` weights the rows. It is never 0, so that it can divide."""
    return float(np.sqrt(np.vdot(V, D * V))) + 1e-100


def _first_rho(objective: Objective, D: np.ndarray) -> float:
    """Weak penalties want a small ρ. Weak means that they hold back little of the pull on Wx."""
    pull = objective.lambda1 * objective.ZtY[: objective.d]
    D = D[: objective.d]
    held = np.minimum(np.abs(pull), objective.Lambda[: objective.d])
    return max(3 * _size(held / D, D) / _size(pull / D, D), 0.05)


def _balanced(
    rho: float, *, A: np.ndarray, W: np.ndarray, W_before: np.ndarray, U: np.ndarray, D: np.ndarray
) -> float:
    """The ρ that evens out the relative primal and dual residuals (Stellato et al. 2020)."""
    primal = _size(A - W, D) / max(_size(A, D), _size(W, D))
    dual = _size(W - W_before, D) / _size(U, D)
    factor = np.clip(np.sqrt(primal / dual), 1 / 30, 30)
    return float(np.clip(rho * factor, 1e-4, 1e4))


class _System:
    """ADMM's linear system, on the `varying` rows of the weights. The others stay at zero."""

    def __init__(self, objective: Objective, varying: np.ndarray) -> None:
        if len(varying) > MOST_FEATURES_AND_LABELS:
            raise ValueError(
                f"solver='admm' takes at most {MOST_FEATURES_AND_LABELS:,} features and labels "
                f"together, not {len(varying):,}. The default solver has no such limit."
            )
        self.varying = varying
        self.L = objective.L
        self.S = objective.S[varying]
        varying_columns = objective.ZtZ @ np.eye(len(varying))[:, varying]
        self.G = objective.lambda1 * varying_columns[varying]
        self.D = objective.lambda1 * objective.ZtZ.diagonal[varying, None]
        self.target = objective.lambda1 * objective.ZtY[varying]
        mu, self.Q = linalg.eigh(self.L)  # L = Q diag(μ) Qᵀ, with the greatest μ last
        self.mu = mu.clip(min=0)

    def solver(self, rho: float) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """The map from W and U to A.

        Without the term in L, that is one product with (G + ρD)⁻¹. In most rows the term is slight,
        and its tangent at W with its greatest curvature does instead. In the "stiff" rows, which
        are mostly the few of Wy, Woodbury's identity adds it exactly, for each eigenvector of L.
        """
        stiff = (self.S * self.mu[-1] > 3 * rho * self.D)[:, 0]
        slight_S = self.S * ~stiff[:, None]
        damping = rho * self.D
        curved_L = self.mu[-1] * np.eye(len(self.L)) - self.L
        diagonal = damping + slight_S * self.mu[-1]
        inverse = _positive_definite_inverse(self.G + np.diag(diagonal[:, 0]))

        root_S = np.sqrt(self.S[stiff])
        t, V = np.linalg.eigh(root_S * inverse[np.ix_(stiff, stiff)] * root_S.T)
        V *= root_S
        spread = inverse[:, stiff] @ V
        shrinkage = self.mu / (1 + t[:, None] * self.mu)

        def solve(W: np.ndarray, U: np.ndarray) -> np.ndarray:
            A = np.zeros_like(W)
            W = W[self.varying]
            U = U[self.varying]
            plain = inverse @ (self.target + damping * (W - U) + slight_S * (W @ curved_L))
            correction = (shrinkage * (V.T @ plain[stiff] @ self.Q)) @ self.Q.T
            A[self.varying] = plain - spread @ correction
            return A

        return solve


def _positive_definite_inverse(K: np.ndarray) -> np.ndarray:
    factor = linalg.cholesky(K, lower=True, check_finite=False)
    lower, _ = linalg.lapack.dpotri(factor, lower=True)
    return lower + np.tril(lower, -1).T
