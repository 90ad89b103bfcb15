"""Penalties on CFDL's feature weights."""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from mlrepro.models.parts.matrices import soft_threshold


@runtime_checkable
class Penalty(Protocol):
    """What `CFDL(penalty=…)` takes: any object with these two methods, for a convex function.

    `step` is a number. If the penalty is a sum over the rows of `W`, give the object the attribute
    `by_row = True`. `step` is then a column with a number for each row, and the fit is faster.
    """

    def value(self, W: np.ndarray) -> float:
        """The penalty of weights with a row for each feature and a column for each label."""

    def prox(self, W: np.ndarray, step: Any) -> np.ndarray:
        """The V that minimises value(V) + ‖V − W‖² / (2 step)."""


class L1:
    """The paper's penalty, the sum of the weights' sizes. It is a `Penalty`.

    Examples
    --------
    >>> import numpy as np
    >>> from mlrepro.models import L1
    >>> L1().prox(np.array([[3.0, -0.5]]), step=1)
    array([[2., 0.]])
    """

    by_row = True

    def value(self, W: np.ndarray) -> float:
        return float(np.abs(W).sum())

    def prox(self, W: np.ndarray, step: Any) -> np.ndarray:
        return soft_threshold(W, step)
