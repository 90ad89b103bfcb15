"""Two methods on one data set: over its splits, or over the test rows of a single split."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from mlrepro.metrics import METRICS, ROW_METRICS, Counts
from mlrepro.stats.ties import gap, tolerance

#: The most ways in which `swap_test` swaps rows: all there are for eleven.
SWAPS = 2**11
#: Gaps that are all equal say nothing of their variance. They get that of a count on so many rows.
ASSUMED_TEST_ROWS = 100


def corrected_t_test(gaps: ArrayLike, test_over_train: float, *, size: float = 1.0) -> float:
    """The p-value of two methods' gaps on the splits of one set (Nadeau and Bengio 2003).

    Splits share training rows, so their gaps agree more than independent ones would. The test
    widens the variance by `test_over_train`, the number of test rows for each training row.

    Gaps that rounding explains count as 0. For a metric on a scale far from 1, give the `size` of
    its largest score. Equal gaps arise by chance when few rows differ, so they are not taken as
    certain: they get the variance that a count of differing rows would have among 100.
    """
    gaps = np.asarray(gaps, dtype=float)
    if len(gaps) < 2:
        raise ValueError("A t-test needs at least two splits.")
    rounding = tolerance(size)
    gaps = np.where(np.abs(gaps) <= rounding, 0, gaps)
    lead = abs(gaps.mean())
    if lead == 0:
        return 1.0
    variance = np.var(gaps, ddof=1)
    if np.ptp(gaps) <= 2 * rounding:  # either of two gaps may be off
        variance = lead * max(lead, abs(size)) / ASSUMED_TEST_ROWS
    error = np.sqrt(variance * (1 / len(gaps) + test_over_train))
    return float(2 * stats.t.sf(lead / error, len(gaps) - 1))


def swap_test(first: Counts, second: Counts, metric: str) -> float:
    """The p-value of two methods' gap on the same test rows, in a metric that is no macro average.

    If the methods are alike, either could have made either prediction for a row. So this is the
    share of the ways to swap their rows that leave as large a gap. Unlike a bootstrap, it holds
    its level when only a few rows differ.
    """
    formula = METRICS[metric].formula if metric in ROW_METRICS else None
    if formula is None:
        raise ValueError(f"{metric} cannot be computed from the counts of the rows.")
    if first.by_row.shape != second.by_row.shape:
        raise ValueError("The two methods must be scored on the same test rows.")
    ours = []
    theirs = []
    for is_swapped in _swaps((first.by_row != second.by_row).any(axis=0)):
        our_rows = np.where(is_swapped, second.by_row, first.by_row)
        their_rows = np.where(is_swapped, first.by_row, second.by_row)
        ours.append(np.mean(formula(Counts(our_rows, first.by_label), 0)))
        theirs.append(np.mean(formula(Counts(their_rows, first.by_label), 0)))
    sizes = np.abs(gap(ours, theirs))
    return float(np.mean(gap(sizes, sizes[0]) >= 0))


def _swaps(differs: np.ndarray) -> Iterator[np.ndarray]:
    """Choices among the rows that differ: all of them, or a random sample. The first is of none."""
    n_differing = int(differs.sum())
    if 2**n_differing <= SWAPS:
        for choice in product([False, True], repeat=n_differing):
            is_swapped = differs.copy()
            is_swapped[differs] = choice
            yield is_swapped
        return
    rng = np.random.default_rng(0)
    yield np.zeros_like(differs)
    for _ in range(SWAPS - 1):
        yield rng.integers(2, size=len(differs), dtype=bool)
