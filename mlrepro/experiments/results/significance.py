"""On one data set: which gaps between methods are beyond chance."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlrepro.metrics import Counts
from mlrepro.runner.jobs import Split
from mlrepro.stats import corrected_t_test, holm, swap_test

#: Test rows for each training row, in a hold-out of a fifth.
USUAL_TEST_OVER_TRAIN = 0.25


class Tested(NamedTuple):
    """The p-value of each other method against the first, and the name of the test."""

    unadjusted: np.ndarray
    test: str

    @property
    def p_values(self) -> np.ndarray:
        """Adjusted for the number of other methods."""
        return holm(self.unadjusted)


def size_ratio(splits: list[Split]) -> float:
    """The mean number of test rows for each training row."""
    return float(np.mean([len(test) / len(train) for train, test in splits]))


def over_splits(
    scores: pd.DataFrame, first: str, others: Sequence[str], test_over_train: float | None
) -> Tested:
    """From a table of splits by methods. Without their sizes, it errs on the safe side."""
    if test_over_train is None:
        test_over_train = max(USUAL_TEST_OVER_TRAIN, 1 / (len(scores) - 1))
    p_values = []
    for method in others:
        size = scores[[first, method]].abs().max(axis=None)
        gaps = scores[first] - scores[method]
        p_values.append(corrected_t_test(gaps, test_over_train, size=size))
    return _tested(p_values, "a corrected t-test over the splits")


def over_rows(
    counts: Mapping[str, Counts],
    first: str,
    others: Sequence[str],
    metric: str,
    groups: np.ndarray | None,
) -> Tested:
    """From each method's counts on the test rows of a single split."""
    p_values = [swap_test(counts[first], counts[method], metric, groups) for method in others]
    return _tested(p_values, "a permutation test of the test rows")


def _tested(p_values: Sequence[float], test: str) -> Tested:
    return Tested(np.array(p_values), f"{test} with Holm's adjustment")
