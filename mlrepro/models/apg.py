"""Accelerated proximal gradient (FISTA; Beck and Teboulle 2009) for any loss and penalty."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np


@dataclass(frozen=True)
class Problem:
    """Minimise loss(W) + penalty(W), both convex.

    `loss` returns its value and gradient. `prox(W, step)` is the penalty's proximal map. `error`
    takes W, the loss's gradient and the objective, and says how far from optimal they are. For a
    `quadratic` loss, each iteration needs one evaluation instead of two.
    """

    loss: Callable[[np.ndarray], tuple[float, np.ndarray]]
    penalty: Callable[[np.ndarray], float]
    prox: Callable[[np.ndarray, Any], np.ndarray]
    error: Callable[[np.ndarray, np.ndarray, float], float]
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
    step: Any = 1.0,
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
    loss, gradient = problem.loss(W)
    objective = loss + problem.penalty(W)
    V, loss_at_V, gradient_at_V = W, loss, gradient
    t, history = 1.0, []
    for iteration in range(max_iter):
        W_before, gradient_before, objective_before = W, gradient, objective
        step = step * growth
        for _ in range(MOST_HALVINGS):
            W = problem.prox(V - step * gradient_at_V, step)
            loss, gradient = problem.loss(W)
            move = W - V
            pull = move / step
            # How far the loss bends above its tangent at V.
            if problem.quadratic:  # from gradients: near a perfect fit, losses differ by rounding
                bend = np.vdot(gradient - gradient_at_V, move) / 2
            else:
                bend = loss - loss_at_V - np.vdot(gradient_at_V, move) - 1e-13 * abs(loss)
            if bend <= np.vdot(move, pull) / 2:
                break
            step = step / 2
        else:
            raise ValueError("No step lowers the loss; are the features or the weights too large?")
        objective = loss + problem.penalty(W)
        history.append(objective)
        if iteration % CHECK_EVERY == 0 and problem.error(W, gradient, objective) <= tol:
            return Solution(W, np.array(history), True)

        push, share = W - W_before, 0.0
        if momentum == "fista":
            t_before, t = t, (1 + np.sqrt(1 + 4 * t**2)) / 2
            share = (t_before - 1) / t
        elif momentum == "restart":
            share = float(np.vdot(pull, push) > 0 and objective <= objective_before)
        push *= share
        V = W + push
        if problem.quadratic:  # its gradient is linear, so it extrapolates as W does
            gradient_at_V = gradient + share * (gradient - gradient_before)
        else:
            loss_at_V, gradient_at_V = problem.loss(V)
    return Solution(W, np.array(history), False)
