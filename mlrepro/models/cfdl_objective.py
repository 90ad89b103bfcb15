"""CFDL's objective, in the form that the solver takes.

    λ1/2 ‖X Wx + Y Wy − Y‖²  +  σ/2 tr(Wx L Wxᵀ)  +  λ2/2 tr(Wy L Wyᵀ)  +  λ3 ‖Wx‖₁  +  λ4 ‖Wy‖₁

with diag(Wy) = 0. Stacking W = [Wx; Wy] and Z = [X, Y] turns the first term into ‖Z W − Y‖².
"""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from mlrepro.arrays import Matrix, dense
from mlrepro.models.apg import Problem
from mlrepro.models.matrices import cosine_similarity, gram_operator, side_by_side, soft_threshold


def label_laplacian(Y: np.ndarray) -> np.ndarray:
    """L = diag(C·1) − C, where C holds the cosines between labels."""
    C = cosine_similarity(Y)
    return np.diag(C.sum(axis=1)) - C


class Objective:
    """The objective on one training set, as a function of the stacked (d + q)×q weights."""

    def __init__(
        self,
        X: Matrix,
        Y: np.ndarray,
        lambdas: tuple[float, float, float, float],
        sharing: float,
        centre: bool,
    ) -> None:
        (n, d), q = X.shape, Y.shape[1]
        self.lambda1, lambda2, lambda3, lambda4 = lambdas
        self.d, self.L = d, label_laplacian(Y)
        self.smoothness = np.repeat([sharing, lambda2], [d, q])[:, None].astype(float)
        # Capped, so that an infinite penalty on zero weights is zero.
        self.sparsity = np.repeat([float(lambda3), float(lambda4)], [d, q])[:, None].clip(max=1e100)

        Z = side_by_side(X, Y.astype(float))
        raw_squares = row_norms(Z.T, squared=True)
        self.mean = Z.mean(axis=0) if centre else np.zeros(d + q)
        # Centring would fill a sparse Z, so there it is applied to the products instead.
        self._pending = np.sqrt(n) * self.mean if sparse.issparse(Z) and centre else None
        if not sparse.issparse(Z):
            Z = Z - self.mean
        self._gram = gram_operator(Z)
        self.ZtY, squares = dense(Z.T @ Z[:, d:]), row_norms(Z.T, squared=True)
        if self._pending is not None:
            self.ZtY -= np.outer(self._pending, self._pending[d:])
            squares -= self._pending**2
        self.YtY = float(np.trace(self.ZtY[d:]))

        squares = np.maximum(squares, 1e-12 * raw_squares)  # a constant column leaves only rounding
        diagonal = self.lambda1 * squares[:, None] + self.smoothness * np.diag(self.L)
        #: The Hessian's diagonal. Where it is zero, so is the gradient, and any value will do.
        self.curvature = np.where(diagonal > 0, diagonal, diagonal.max() or 1)

    def loss(self, W: np.ndarray) -> tuple[float, np.ndarray]:
        """The three smooth terms, and their gradient."""
        gradient = self._gram(W)
        if self._pending is not None:
            gradient -= self._pending[:, None] @ (self._pending @ W)[None]
        gradient -= self.ZtY
        gradient *= self.lambda1
        gradient += self.smoothness * (W @ self.L)
        value = np.vdot(W, gradient) + self.lambda1 * (self.YtY - np.vdot(W, self.ZtY))
        return float(value) / 2, gradient

    def penalty(self, W: np.ndarray) -> float:
        """The two L1 terms."""
        return float((self.sparsity.T @ np.abs(W)).sum())

    def prox(self, W: np.ndarray, step: np.ndarray | float) -> np.ndarray:
        """Soft thresholding, and no label may explain itself."""
        W = soft_threshold(W, step * self.sparsity)
        np.fill_diagonal(W[self.d :], 0)
        return W

    def error(self, W: np.ndarray, gradient: np.ndarray, objective: float) -> float:
        """An estimate of (objective − minimum) / objective that is zero only at the minimum.

        By convexity the gap is at most ⟨g, W − W*⟩ for the smallest subgradient g. In place of the
        unknown distance to W*, each weight counts its own size plus one Newton step.
        """
        at_zero = soft_threshold(gradient, self.sparsity)
        g = np.abs(np.where(W == 0, at_zero, gradient + self.sparsity * np.sign(W)))
        np.fill_diagonal(g[self.d :], 0)
        gap = np.vdot(g, np.abs(W) + g / self.curvature)
        floor = 1e-8 * self.lambda1 * self.YtY  # a perfect fit leaves nothing to be relative to
        return float(gap / max(objective, floor, np.finfo(float).tiny))

    def problem(self) -> Problem:
        """The objective as the solver sees it."""
        return Problem(self.loss, self.penalty, self.prox, self.error, quadratic=True)
