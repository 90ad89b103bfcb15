"""On one data set: which gaps between methods are beyond chance."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlrepro.metrics import Counts, resampled_scores
from mlrepro.runner.jobs import Split
from mlrepro.stats import corrected_t_test, holm

ALPHA = 0.05
#: Test rows for each training row, in a hold-out of a fifth.
USUAL_TEST_OVER_TRAIN = 0.25


class Tested(NamedTuple):
    """The p-value of each other method against the first, and the name of the test."""

    p_values: np.ndarray
    test: str


def over_splits(
    scores: pd.DataFrame, first: str, others: Sequence[str], splits: list[Split]
) -> Tested:
    """From a table of splits by methods. If the `splits` are unknown, it errs on the safe side."""
    if splits:
        test_over_train = float(np.mean([len(test) / len(train) for train, test in splits]))
    else:
        test_over_train = max(USUAL_TEST_OVER_TRAIN, 1 / (len(scores) - 1))
    gaps = [(scores[first] - scores[method]).to_numpy() for method in others]
    p_values = [corrected_t_test(gap, test_over_train) for gap in gaps]
    return _adjusted(p_values, "a corrected t-test over the splits")


def over_rows(
    counts: Mapping[str, Counts], first: str, others: Sequence[str], metric: str
) -> Tested:
    """From each method's counts on the test rows of a single split."""
    ours = resampled_scores(counts[first], metric)
    p_values = []
    for method in others:
        gaps = ours - resampled_scores(counts[method], metric)
        p_values.append(2 * min(np.mean(gaps <= 0), np.mean(gaps >= 0)))
    return _adjusted(p_values, "a bootstrap of the test rows")


def _adjusted(p_values: Sequence[float], test: str) -> Tested:
    return Tested(holm(np.array(p_values)), f"{test} with Holm's adjustment")
