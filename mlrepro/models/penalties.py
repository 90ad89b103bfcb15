"""Penalties on CFDL's feature weights."""

from numbers import Real
from typing import Protocol, runtime_checkable

import numpy as np

from mlrepro.models.apg import Step
from mlrepro.models.parts.matrices import soft_threshold


@runtime_checkable
class Penalty(Protocol):
    """What `CFDL(penalty=…)` takes: any object with these two methods, for a convex function.

    `step` is a number. If the penalty is a sum over the rows of `W`, give the object the attribute
    `by_row = True`. `step` is then a column with a number for each row, and the fit is faster.
    """

    def value(self, W: np.ndarray) -> float:
        """The penalty of weights with a row for each feature and a column for each label."""

    def prox(self, W: np.ndarray, step: Step) -> np.ndarray:
        """The V that minimises value(V) + ‖V − W‖² / (2 step)."""


class L1:
    """The paper's penalty, the sum of the weights' sizes. It is a `Penalty`."""

    by_row = True

    def value(self, W: np.ndarray) -> float:
        return float(np.abs(W).sum())

    def prox(self, W: np.ndarray, step: Step) -> np.ndarray:
        return soft_threshold(W, step)


def is_by_row(penalty: Penalty) -> bool:
    """Whether the penalty says that it is a sum over rows, each of which may have its own step."""
    return getattr(penalty, "by_row", False)


def check_agreement(penalty: Penalty, shape: tuple[int, int]) -> None:
    """The solver follows `prox` alone, so one that is not `value`'s would go unnoticed.

    On random weights, the answer of `prox` must cost no more than a few points near it.
    """
    rng = np.random.default_rng(0)
    W = rng.normal(size=shape)
    step = rng.uniform(0.1, 0.9, (shape[0], 1)) if is_by_row(penalty) else 0.5

    def cost(V: np.ndarray) -> float:
        value = penalty.value(V) if np.shape(V) == shape else None
        if not isinstance(value, Real):
            raise ValueError(
                f"A penalty's prox must return weights of the shape {shape}, and value one number."
            )
        return float(value) + np.sum((V - W) ** 2 / step) / 2

    answer = penalty.prox(W.copy(), step)
    least = cost(answer)
    with_shorter_step = penalty.prox(W.copy(), step * 0.7)
    with_longer_step = penalty.prox(W.copy(), step * 1.4)
    others = [W, 0.9 * answer, 1.1 * answer, with_shorter_step, with_longer_step]
    if min(map(cost, others)) < 0.999 * least:
        raise ValueError(
            "The penalty's prox(W, step) does not minimise value(V) + ‖V − W‖² / (2 step), so the "
            "two describe different penalties. Check their axes and factors, and by_row."
        )
