"""LLSF-DL (Huang, Li, Huang and Wu 2016), step for step as its authors' code runs it."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from mlrepro.arrays import Matrix
from mlrepro.models.apg import next_momentum
from mlrepro.models.base import DecisionClassifier
from mlrepro.models.parts import matrices

#: In predicting, the guessed labels are fed back into the second model this many times.
FEEDBACK_ROUNDS = 3


class _Products(NamedTuple):
    """All that the descent needs of the data. R holds α times each two labels' dissimilarity."""

    XtX: Callable[[np.ndarray], np.ndarray]
    XtY: np.ndarray
    YtY: np.ndarray
    R: np.ndarray


@dataclass(eq=False, repr=False)
class LLSFDL(DecisionClassifier):
    """Sparse stacking: a first model guesses the labels, and a second refines them.

    The correlation penalty is indefinite, so for a large `alpha` the objective has no minimum. The
    start, the step and the stopping rule are therefore part of the method. The defaults are the
    authors' setting for medical. A label is predicted when its score reaches 0.5.

    Parameters
    ----------
    alpha : float
        Penalty on features shared by dissimilar labels.
    beta, gamma : float
        L1 penalties on the feature weights and on the label weights.
    rho : float
        Ridge penalty of the starting point.
    max_iter : int
    tol : float
        Stop when the loss changes by at most this share.

    Attributes
    ----------
    feature_weights_, first_weights_ : arrays of shape (d + 1, q)
        Wx, and the weights of the first model (LLSF). The last row is the intercept.
    label_weights_ : array of shape (q, q)
        Wy.
    n_iter_ : int
        Iterations of the second model.
    """

    alpha: float = 4.0**-1
    beta: float = 4.0**-2
    gamma: float = 4.0**-1
    rho: float = 0.1
    _: KW_ONLY
    max_iter: int = 100
    tol: float = 1e-3

    def _fit(self, X: Matrix, Y: np.ndarray) -> None:
        self._require("alpha", "beta", "gamma", "tol")
        self._require("rho", least=1e-12)
        self._require("max_iter", least=1, whole=True)
        X = _with_ones(X)
        Y = Y.astype(float)
        products = _Products(
            XtX=matrices.gram_operator(X),
            XtY=X.T @ Y,
            YtY=Y.T @ Y,
            R=self.alpha * (1 - matrices.cosine_similarity(Y + np.finfo(float).eps)),
        )
        # The authors' Lipschitz constants are made of these squared spectral norms.
        xx = _largest_eigenvalue(products.XtX, X.shape[1]) ** 2
        rr = np.linalg.norm(products.R, 2) ** 2
        xy = np.linalg.norm(products.XtY, 2) ** 2
        yy = np.linalg.norm(products.YtY, 2) ** 2

        Wx = matrices.ridge_solver(X, self.rho)(products.XtY)
        Wy = matrices.ridge_solver(Y, self.rho)(products.YtY)
        self.first_weights_, _ = self._descend(
            products, Wx, 0 * Wy, lipschitz=np.sqrt(2 * xx + 2 * rr), stacked=False
        )
        self.feature_weights_, self.label_weights_ = self._descend(
            products, Wx, Wy, lipschitz=np.sqrt(3 * xx + 3 * rr + 3 * xy + 2 * yy), stacked=True
        )

    def _descend(
        self, products: _Products, Wx: np.ndarray, Wy: np.ndarray, lipschitz: float, stacked: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Accelerated proximal steps on Wx, and on Wy too where the model is stacked."""
        XtX, XtY, YtY, R = products
        # The gradient's part that is linear in Wx extrapolates as Wx does: one product a step.
        linear = linear_before = XtX(Wx) + Wx @ R
        Wx_before = Wx
        Wy_before = Wy
        m = m_before = 1.0
        loss_before = 0.0
        target = XtY - XtY @ Wy
        for iteration in range(self.max_iter):
            self.n_iter_ = iteration + 1
            push = (m_before - 1) / m
            m_before = m
            m = next_momentum(m)

            Vx = Wx + push * (Wx - Wx_before)
            gradient = linear + push * (linear - linear_before) - target
            Wx_before = Wx
            linear_before = linear
            Wx = matrices.soft_threshold(Vx - gradient / lipschitz, self.beta / lipschitz)
            linear = XtX(Wx) + Wx @ R
            if stacked:
                Vy = Wy + push * (Wy - Wy_before)
                gradient = YtY @ Vy - YtY + XtY.T @ Wx
                Wy_before = Wy
                Wy = matrices.soft_threshold(Vy - gradient / lipschitz, self.gamma / lipschitz)
                target = XtY - XtY @ Wy

            # ‖X Wx + Y Wy − Y‖² + α tr(R WxᵀWx), expanded so that no n×q product is needed.
            rest = np.eye(len(Wy)) - Wy
            loss = np.vdot(Wx, linear) - 2 * np.vdot(Wx, target) + np.vdot(rest, YtY @ rest)
            loss += self.beta * np.count_nonzero(Wx) + self.gamma * np.count_nonzero(Wy)
            if loss <= 0 or abs(loss_before - loss) <= self.tol * loss_before:
                break
            loss_before = loss
        return Wx, Wy

    def _scores(self, X: Matrix) -> np.ndarray:
        X = _with_ones(X)
        scores = X @ self.first_weights_
        from_features = X @ self.feature_weights_
        for _ in range(FEEDBACK_ROUNDS):
            scores = from_features + (scores >= self.cut) @ self.label_weights_
        return scores


def _with_ones(X: Matrix) -> Matrix:
    return matrices.side_by_side(X, np.ones((X.shape[0], 1)))


def _largest_eigenvalue(product: Callable[[np.ndarray], np.ndarray], size: int) -> float:
    operator = LinearOperator((size, size), matvec=product, dtype=float)
    start = np.random.default_rng(0).uniform(size=size)
    return float(eigsh(operator, k=1, v0=start, return_eigenvectors=False)[0])
