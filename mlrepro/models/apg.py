"""Accelerated proximal gradient (FISTA; Beck and Teboulle 2009), for any loss f and penalty g.

In the notation of notebook 04, each iteration is::

    W ← prox(V − η ∇f(V), η)       a step of size η from V, then the penalty's proximal map
    V ← W + β (W − W_before)       momentum: the next step starts a little further on
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

#: A step size: one number, or an array with one for each entry.
Step: TypeAlias = float | np.ndarray


@dataclass(frozen=True)
class Problem:
    """Minimise f(W) + g(W), both convex: `loss` is f, and `penalty` is g.

    `loss` returns its value and gradient. `prox(W, step)` is the penalty's proximal map. For a
    `quadratic` loss, each iteration needs one evaluation instead of two.

    The solver estimates its relative distance from the minimum for any penalty. `error` can replace
    that estimate: it takes W, the loss's gradient and the objective.
    """

    loss: Callable[[np.ndarray], tuple[float, np.ndarray]]
    penalty: Callable[[np.ndarray], float]
    prox: Callable[[np.ndarray, Step], np.ndarray]
    error: Callable[[np.ndarray, np.ndarray, float], float] | None = None
    quadratic: bool = False


class Solution(NamedTuple):
    """The last iterate, the objective after each iteration, and whether `tol` was met."""

    W: np.ndarray
    history: np.ndarray
    converged: bool


CHECK_EVERY = 5
MOST_HALVINGS = 200


def minimise(
    problem: Problem,
    W: np.ndarray,
    step: Step = 1.0,
    *,
    growth: float = 1.0,
    momentum: Literal["none", "fista", "restart"] = "fista",
    tol: float = 1e-4,
    max_iter: int = 10_000,
) -> Solution:
    """Descend from `W` until the problem's error is at most `tol`.

    `step` is one number, or an array with a step for each entry. A backtracking line search halves
    it while it is too long, and each iteration first lengthens it by `growth`.

    With no `momentum`, this is ISTA. "fista" builds it up slowly. "restart" keeps all of it, and
    drops it whenever it leads uphill (O'Donoghue and Candès 2015; Liang, Luo and Schönlieb 2022).
    """
    f, gradient = problem.loss(W)
    objective = f + problem.penalty(W)
    V = W
    f_V = f
    gradient_V = gradient
    floor = 1e-8 * abs(f) + np.finfo(float).tiny  # a minimum of 0 leaves nothing to be relative to
    eta = step
    m = 1.0
    history = []
    for iteration in range(max_iter):
        W_before = W
        gradient_before = gradient
        objective_before = objective
        W, f, gradient, eta = backtrack(problem, V, f_V, gradient_V, eta * growth)
        objective = f + problem.penalty(W)
        history.append(objective)
        if iteration % CHECK_EVERY == 0:
            if problem.error:
                error = problem.error(W, gradient, objective)
            else:  # whatever the penalty, its step has just revealed a subgradient of f + g
                G = (V - W) / eta + gradient - gradient_V
                error = gap_estimate(G, W, eta) / max(abs(objective), floor)
            if error <= tol:
                return Solution(W, np.array(history), converged=True)

        if momentum == "fista":
            m_before = m
            m = next_momentum(m)
            beta = (m_before - 1) / m
        elif momentum == "restart":
            downhill = np.vdot((W - V) / eta, W - W_before) > 0 and objective <= objective_before
            beta = 1.0 if downhill else 0.0
        else:
            beta = 0.0
        V = W + beta * (W - W_before)
        if problem.quadratic:  # ∇f is linear, so it extrapolates as W does
            gradient_V = gradient + beta * (gradient - gradient_before)
        else:
            f_V, gradient_V = problem.loss(V)
    return Solution(W, np.array(history), converged=False)


def next_momentum(m: float) -> float:
    """FISTA's sequence, which starts at 1. The weight of the momentum is β = (m − 1) / next m."""
    return (1 + np.sqrt(1 + 4 * m**2)) / 2


def gap_estimate(G: np.ndarray, W: np.ndarray, step: Step) -> float:
    """How far the objective lies above its minimum, given a subgradient G at W.

    By convexity that is at most ⟨G, W − W*⟩. In place of the unknown distance to W*, each weight
    counts its own size plus one step.
    """
    return float(np.vdot(np.abs(G), np.abs(W) + np.abs(G) * step))


def backtrack(
    problem: Problem, V: np.ndarray, f_V: float, gradient_V: np.ndarray, eta: Step
) -> tuple[np.ndarray, float, np.ndarray, Step]:
    """Halve η until f(W) ≤ f(V) + ⟨∇f(V), W − V⟩ + ‖W − V‖² / 2η. Return W, f, ∇f and η."""
    for _ in range(MOST_HALVINGS):
        W = problem.prox(V - eta * gradient_V, eta)
        f, gradient = problem.loss(W)
        D = W - V
        if problem.quadratic:  # from gradients: near a perfect fit, losses differ by rounding
            above_tangent = np.vdot(gradient - gradient_V, D) / 2
        else:
            above_tangent = f - f_V - np.vdot(gradient_V, D) - 1e-13 * abs(f)
        if above_tangent <= np.vdot(D, D / eta) / 2:
            return W, f, gradient, eta
        eta = eta / 2
    raise ValueError("No step lowers the loss; are the features or the weights too large?")
