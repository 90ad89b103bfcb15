"""CFDL trained on its solved form, in the notation of `cfdl_objective` and notebook 33.

With B = (I − Wy)⁻¹, the scores S = X Wx B and R = S − Y, the fit becomes λ1/2 ‖R‖², and

    ∇Wx f = λ1 XᵀR Bᵀ + σ Wx L          ∇Wy f = λ1 SᵀR Bᵀ + λ2 Wy L

That is not convex, so the start and the stopping rule are part of the method.
"""

import numpy as np

from mlrepro.models.apg import Problem, Solution, Step, backtrack, gap_estimate, next_momentum
from mlrepro.models.cfdl_objective import Objective

#: Further on, I − Wy drifts towards singular, because a large B lets Wx escape its penalty.
SOLVED_ITERATIONS = 300


def _gram_product(objective: Objective, W: np.ndarray) -> np.ndarray:
    """XᵀX Wx, which is the dearest part of the loss."""
    d = objective.d
    without_Wy = np.vstack([W[:d], 0 * W[d:]])
    return (objective.ZtZ @ without_Wy)[:d]


def solved_loss(
    objective: Objective, W: np.ndarray, gram_product: np.ndarray | None = None
) -> tuple[float, np.ndarray]:
    """f(W) and ∇f(W), for the stacked weights. `gram_product` is XᵀX Wx, if that is known."""
    Wx = W[: objective.d]
    Wy = W[objective.d :]
    try:
        B = np.linalg.inv(np.eye(len(Wy)) - Wy)
    except np.linalg.LinAlgError:
        return np.inf, np.zeros_like(W)
    if gram_product is None:
        gram_product = _gram_product(objective, W)
    coef = Wx @ B
    XtY = objective.ZtY[: objective.d]
    XtR = gram_product @ B - XtY
    StR = coef.T @ XtR
    squared_error = np.vdot(coef, XtR - XtY) + objective.YtY
    smoothing = objective.S * (W @ objective.L)
    f = (objective.lambda1 * squared_error + np.vdot(W, smoothing)) / 2
    gradient = objective.lambda1 * np.vstack([XtR, StR]) @ B.T + smoothing
    return float(f), gradient


class _Loss:
    """`solved_loss`, which keeps XᵀX Wx for the latest Wx. A step on Wy needs no new product."""

    def __init__(self, objective: Objective, W: np.ndarray) -> None:
        self.objective = objective
        self.remember(W, _gram_product(objective, W))

    def remember(self, W: np.ndarray, gram_product: np.ndarray) -> None:
        self.Wx = W[: self.objective.d]
        self.gram_product = gram_product

    def __call__(self, W: np.ndarray) -> tuple[float, np.ndarray]:
        if not np.array_equal(W[: self.objective.d], self.Wx):
            self.remember(W, _gram_product(self.objective, W))
        return solved_loss(self.objective, W, self.gram_product)


class _Block:
    """Wx or Wy, as a mask of the stacked weights' rows, with a step size of its own."""

    def __init__(self, objective: Objective, loss: _Loss, rows: np.ndarray) -> None:
        self.objective = objective
        self.loss = loss
        self.mask = rows[:, None]
        self.step = 1 / objective.curvature[rows].max()

    def descend(self, W: np.ndarray, ahead: np.ndarray) -> tuple[np.ndarray, float, float]:
        """Step from this block of `ahead`, while the other stays as it is in `W`.

        Return the new weights, their loss, and how much more this block may have to gain.
        """
        V = np.where(self.mask, ahead, W)

        def prox(moved: np.ndarray, step: Step) -> np.ndarray:
            return np.where(self.mask, self.objective.prox(moved, step), V)

        problem = Problem(self.loss, self.objective.penalty, prox)
        f_V, gradient_V = self.loss(V)
        W, f, gradient, self.step = backtrack(problem, V, f_V, gradient_V, self.step)
        subgradient = self.mask * ((V - W) / self.step + gradient - gradient_V)
        return W, f, gap_estimate(subgradient, W, self.step)


def minimise_solved(objective: Objective, W: np.ndarray, tol: float, max_iter: int) -> Solution:
    """The paper's steps: an accelerated one on Wx, then one on Wy, each with its line search."""
    loss = _Loss(objective, W)
    is_feature = np.arange(len(W)) < objective.d
    on_features = _Block(objective, loss, is_feature)
    on_labels = _Block(objective, loss, ~is_feature)

    f, _ = loss(W)
    value = f + objective.penalty(W)
    floor = 1e-8 * value + np.finfo(float).tiny  # a minimum of 0 leaves nothing to be relative to
    W_before = W
    product = product_before = loss.gram_product
    m = 1.0
    history: list[float] = []
    while len(history) < max_iter:
        m_next = next_momentum(m)
        beta = (m - 1) / m_next
        ahead = W + beta * (W - W_before)
        # XᵀX Wx is linear, so it extrapolates as Wx does.
        loss.remember(ahead, product + beta * (product - product_before))
        halfway, _, gap_of_features = on_features.descend(W, ahead)
        W_next, f, gap_of_labels = on_labels.descend(halfway, ahead)
        value_next = f + objective.penalty(W_next)
        W_before = W
        if value_next > value and m > 1:  # momentum led uphill, so step again without it
            m = 1.0
            continue
        W = W_next
        product_before = product
        product = loss.gram_product
        m = m_next
        value = value_next
        history.append(value)
        if gap_of_features + gap_of_labels <= tol * max(value, floor):
            return Solution(W, np.array(history), converged=True)
    return Solution(W, np.array(history), converged=False)
