"""CFDL trained on its solved form, in the notation of `cfdl_objective` and notebook 33.

With B = (I − Wy)⁻¹, the scores S = X Wx B and R = S − Y, the fit becomes λ1/2 ‖R‖², and

    ∇Wx f = λ1 XᵀR Bᵀ + σ Wx L          ∇Wy f = λ1 SᵀR Bᵀ + λ2 Wy L

That is not convex, so the start and the stopping rule are part of the method.
"""

from functools import partial

import numpy as np

from mlrepro.models.apg import Problem, Solution, backtrack, gap_estimate
from mlrepro.models.cfdl_objective import Objective

#: Further on, I − Wy drifts towards singular, because a large B lets Wx escape its penalty.
ITERATIONS = 300


def _gram_product(objective: Objective, W: np.ndarray) -> np.ndarray:
    """XᵀX Wx, which is the dearest part of the loss."""
    d = objective.d
    return (objective.ZtZ @ np.vstack([W[:d], 0 * W[d:]]))[:d]


def solved_loss(
    objective: Objective, W: np.ndarray, G: np.ndarray | None = None
) -> tuple[float, np.ndarray]:
    """f(W) and ∇f(W), for the stacked weights. `G` is XᵀX Wx, if that is known."""
    d, q = objective.d, W.shape[1]
    try:
        B = np.linalg.inv(np.eye(q) - W[d:])
    except np.linalg.LinAlgError:
        return np.inf, np.zeros_like(W)
    coef, XtY = W[:d] @ B, objective.ZtY[:d]
    XtR = (_gram_product(objective, W) if G is None else G) @ B - XtY
    fit, smoothing = np.vdot(coef, XtR - XtY) + objective.YtY, objective.S * (W @ objective.L)
    gradient = objective.lambda1 * np.vstack([XtR, coef.T @ XtR]) @ B.T + smoothing
    return float(objective.lambda1 * fit + np.vdot(W, smoothing)) / 2, gradient


def minimise_solved(objective: Objective, W: np.ndarray, tol: float, max_iter: int) -> Solution:
    """The paper's steps: an accelerated one on Wx, then one on Wy, each with its line search."""
    d = objective.d
    G = G_before = G_last = _gram_product(objective, W)
    last, is_feature = W, np.arange(len(W))[:, None] < d

    def loss(W: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal last, G_last
        if not np.array_equal(W[:d], last[:d]):  # a step on Wy needs no new product
            last, G_last = W, _gram_product(objective, W)
        return solved_loss(objective, W, G_last)

    blocks = is_feature, ~is_feature
    steps = [1 / objective.curvature[block[:, 0]].max() for block in blocks]
    W_before, m, history = W, 1.0, [loss(W)[0] + objective.penalty(W)]
    floor = 1e-8 * history[0] + np.finfo(float).tiny
    while len(history) <= max_iter:
        m_next = (1 + np.sqrt(1 + 4 * m**2)) / 2
        push = (m - 1) / m_next
        ahead, new, gap = W + push * (W - W_before), W, 0.0
        last, G_last = ahead, G + push * (G - G_before)  # it extrapolates as Wx does
        for k, block in enumerate(blocks):
            V = np.where(block, ahead, new)
            problem = Problem(loss, objective.penalty, partial(_prox_of, objective, block, V))
            f_V, gradient_V = loss(V)
            new, f, gradient, steps[k] = backtrack(problem, V, f_V, gradient_V, steps[k])
            subgradient = block * ((V - new) / steps[k] + gradient - gradient_V)
            gap += gap_estimate(subgradient, new, steps[k])
        value = f + objective.penalty(new)
        if value > history[-1] and m > 1:  # momentum led uphill, so step again without it
            W_before, m = W, 1.0
            continue
        W_before, W, G_before, G, m = W, new, G, G_last, m_next
        history.append(value)
        if gap <= tol * max(value, floor):
            return Solution(W, np.array(history[1:]), True)
    return Solution(W, np.array(history[1:]), False)


def _prox_of(
    objective: Objective, block: np.ndarray, V: np.ndarray, W: np.ndarray, step: float
) -> np.ndarray:
    return np.where(block, objective.prox(W, step), V)
