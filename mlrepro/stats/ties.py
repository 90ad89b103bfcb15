"""When two scores are the same but for rounding."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

#: Stored scores have six decimals, so two copies of one can be 1e-6 apart. This is a little more,
#: so that such a gap is never on the edge.
ROUNDING = 1.1e-6
#: Scores too small for six decimals were not stored that way. They tie within this share of their
#: size, at most.
LARGEST_SHARE = 0.01
#: What a sum of floats can lose, as a share of its size.
SUMMING_ERROR = 1e-13
#: What is left of 0 after a sum of ordinary scores, as in 0.1 + 0.2 - 0.3.
NEARLY_ZERO = 1e-15


def tolerance(size: ArrayLike) -> np.ndarray:
    """The largest gap that rounding explains between scores of this size."""
    size = np.nan_to_num(np.abs(size), posinf=1)
    from_storing = np.minimum(ROUNDING, LARGEST_SHARE * size)
    return from_storing + SUMMING_ERROR * size + NEARLY_ZERO


def gap(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """`first - second`, by position, with 0 wherever rounding can explain the difference.

    Scores tie if they are at most 1.1e-6 apart, since stored ones have six decimals. Scores below
    0.0001 must also agree to 1%, so that a metric on a tiny scale keeps its differences.
    """
    first = np.asarray(first, dtype=float)
    second = np.asarray(second, dtype=float)
    with np.errstate(invalid="ignore"):  # two infinite scores have no difference, but they tie
        difference = first - second
    size = np.maximum(np.abs(first), np.abs(second))
    is_tie = (first == second) | (np.abs(difference) <= tolerance(size))
    return np.where(is_tie, 0.0, difference)


def tied_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks along the last axis, from the lowest. Neighbours with no `gap` share a rank."""
    order = np.argsort(values, axis=-1)
    ascending = np.take_along_axis(values, order, axis=-1)
    steps_up = gap(ascending[..., 1:], ascending[..., :-1]) > 0
    levels = np.zeros(values.shape)
    np.put_along_axis(levels, order[..., 1:], np.cumsum(steps_up, axis=-1), axis=-1)
    return rankdata(levels, axis=-1)
