"""Two methods on one data set: over its splits, or over the test rows of a single split."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from mlrepro.metrics import ROW_METRICS, Counts, score_each
from mlrepro.stats.ties import gap, tolerance

#: The most ways in which `swap_test` swaps rows: all there are for eleven.
SWAPS = 2**11
#: So many are scored together, which is quick and takes little memory.
SWAPS_AT_ONCE = 2**7
#: Two kinds of metric follow from sums over the rows, which is far quicker than scoring each swap.
_OF_THE_MEAN_ROW = ("micro_f1", "hamming_loss", "hamming_accuracy")
_MEANS_OVER_ROWS = (
    *("subset_accuracy", "jaccard_accuracy"),
    *("example_f1", "example_precision", "example_recall", "example_gmean"),
)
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


def swap_test(first: Counts, second: Counts, metric: str, groups: ArrayLike | None = None) -> float:
    """The p-value of two methods' gap on the same test rows, in a metric that is no macro average.

    If the methods are alike, either could have made either prediction for a row. So this is the
    share of the ways to swap their rows that leave as large a gap. Unlike a bootstrap, it holds
    its level when only a few rows differ. Rows that share a value of `groups` are one piece of
    evidence, and are swapped together.
    """
    if metric not in ROW_METRICS:
        raise ValueError(f"{metric} cannot be computed from the counts of the rows.")
    if first.by_row.shape != second.by_row.shape:
        raise ValueError("The two methods must be scored on the same test rows.")
    differs = (first.by_row != second.by_row).any(axis=0)
    units = np.arange(len(differs)) if groups is None else np.asarray(groups)
    if units.shape != differs.shape:
        raise ValueError("The groups need one value for each test row.")
    differing_units, unit_of_row = np.unique(units[differs], return_inverse=True)

    gaps = []
    for choices in _choices(len(differing_units)):
        is_swapped = np.zeros((len(choices), len(differs)), dtype=bool)
        is_swapped[:, differs] = choices[:, unit_of_row]
        ours = _scores_after(is_swapped, first, second, metric)
        theirs = _scores_after(is_swapped, second, first, metric)
        gaps.append(gap(ours, theirs))
    sizes = np.abs(np.concatenate(gaps))
    return float(np.mean(gap(sizes, sizes[0]) >= 0))


def _choices(n_units: int) -> Iterator[np.ndarray]:
    """Batches of choices among so many units: all, or a random sample. The first is of none."""
    if 2**n_units <= SWAPS:
        every = np.array(list(product([False, True], repeat=n_units)), dtype=bool)
        for start in range(0, len(every), SWAPS_AT_ONCE):
            yield every[start : start + SWAPS_AT_ONCE]
        return
    rng = np.random.default_rng(0)
    for start in range(0, SWAPS, SWAPS_AT_ONCE):
        batch = rng.integers(2, size=(SWAPS_AT_ONCE, n_units), dtype=bool)
        if start == 0:
            batch[0] = False
        yield batch


def _scores_after(is_swapped: np.ndarray, own: Counts, other: Counts, metric: str) -> np.ndarray:
    """A method's score after each way of taking some rows from the other method."""
    n_rows = is_swapped.shape[1]
    if metric in _OF_THE_MEAN_ROW:
        changes = (other.by_row - own.by_row).astype(float) @ is_swapped.T
        totals = own.by_row.sum(axis=1, keepdims=True) + changes
        return score_each(Counts(totals[:, :, None] / n_rows, own.by_label), metric)
    if metric in _MEANS_OVER_ROWS:
        ours = _score_of_each_row(own, metric)
        theirs = _score_of_each_row(other, metric)
        return (ours.sum() + is_swapped @ (theirs - ours)) / n_rows
    by_row = np.where(is_swapped, other.by_row[:, None], own.by_row[:, None])
    return score_each(Counts(by_row, own.by_label), metric)


def _score_of_each_row(counts: Counts, metric: str) -> np.ndarray:
    return score_each(Counts(counts.by_row[:, :, None], counts.by_label), metric)
