"""Recognises columns that number the rows. In a sorted file, they give the labels away.

A price by which a table is sorted looks just like a ticket's number. Where the labels follow such
a column, it is either the best feature or a leak, and only the user knows which.
"""

import numpy as np
import pandas as pd
from scipy import stats

from mlrepro.arrays import Matrix, dense
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.table import Table
from mlrepro.text import option

FEWEST_COUNTED = 10  # rows, for even steps to be no accident
FEWEST_ORDERED = 30  # rows, for a mere order to be telling
_SHARE_DISTINCT = 0.9  # a few rows may have been pasted twice
_WIDEST_GAP = 2  # on average, between the numbers that a filter has left of a counter
_HIGHEST_START = 10  # of a counter that began at 0 or 1, and may have lost its first rows
_UNLIKELY = 1e-4  # the chance below which so few repeats are no accident
_SIGNIFICANCE = 0.01  # of the test that the labels follow a column


def row_counters(table: Table) -> dict[int, np.ndarray]:
    """The columns that count the rows off, or did so before a shuffle, with their values."""
    if len(table) < FEWEST_COUNTED:
        return {}
    if isinstance(table, TextTable):
        heads = [_values(table, j, FEWEST_COUNTED) for j in range(len(table.names))]
        candidates = distinct_at_the_top(np.column_stack(heads))
    else:
        candidates = [j for j in distinct_at_the_top(table.values) if j not in table.nominal]
    columns = {j: _values(table, j, len(table)) for j in candidates}
    return {j: values for j, values in columns.items() if _counts_rows(values)}


def distinct_at_the_top(X: Matrix) -> list[int]:
    """The columns whose first rows are whole numbers that mostly differ: a quick sieve."""
    head = np.sort(dense(X[:FEWEST_COUNTED]), axis=0)
    with np.errstate(invalid="ignore"):  # an infinite value is refused later
        changes = (np.diff(head, axis=0) > 0).sum(axis=0)
    head = np.nan_to_num(head)
    is_whole = (head == np.floor(head)).all(axis=0)
    return np.flatnonzero(is_whole & (changes >= FEWEST_COUNTED // 2)).tolist()


def starts_as_a_counter(values: np.ndarray) -> bool:
    """Whether numbers that leave hardly a gap start where counting does, unlike years or prices."""
    return bool(0 <= np.nanmin(values) <= _HIGHEST_START)


def may_count_rows(values: np.ndarray) -> bool:
    """Whether whole numbers run in order, or in even steps, or repeat less than measurements do."""
    distinct = _distinct_whole_numbers(values)
    if distinct is None:
        return False
    if _has_even_steps(distinct):
        return True
    if len(values) < FEWEST_ORDERED:
        return False
    steps = np.diff(values[np.isfinite(values)])
    in_order = (steps >= 0).all() or (steps <= 0).all()
    return bool(in_order) or _repeats_too_rarely(values, distinct)


def is_even_scale(values: np.ndarray) -> bool:
    """Whether numbers rise by one step from row to row, as a saved index of times may."""
    steps = np.diff(values)
    return len(values) >= FEWEST_ORDERED and steps[0] != 0 and np.allclose(steps, steps[0], atol=0)


def refuse_if_telling(name: str, values: np.ndarray, Y: np.ndarray) -> None:
    """Stop if it matters whether this column is a measurement or a number for each row."""
    if _labels_follow(values, Y):
        raise ValueError(
            f"column {name!r} could number the rows or measure something, and the labels follow "
            f"it; give {option('keep', name)} if it is a measurement, such as a price, or "
            f"{option('ignore', name)} if it only numbers the rows"
        )


def _values(table: Table, column: int, rows: int) -> np.ndarray:
    """The first rows of a column, with NaN where a cell is no plain number."""
    stored = table.numbers(column)
    if stored is not None:
        return stored[:rows]
    typed = table.typed(column)
    if typed is not None and (typed.dtype.kind != "O" or table.is_categorical(column)):
        return np.full(rows, np.nan)
    cells = table.text(column)[:rows] if typed is None else typed.iloc[:rows].astype(str)
    return pd.to_numeric(np.array(cells, dtype=object), errors="coerce").astype(np.float64)


def _counts_rows(values: np.ndarray) -> bool:
    distinct = _distinct_whole_numbers(values)
    if distinct is None:
        return False
    mean_gap = np.ptp(distinct) / (len(distinct) - 1)
    return bool(mean_gap <= _WIDEST_GAP) and may_count_rows(values)


def _distinct_whole_numbers(values: np.ndarray) -> np.ndarray | None:
    """The sorted values, if all are whole numbers and nearly every row has its own."""
    distinct = np.unique(values[np.isfinite(values)])
    if len(values) < FEWEST_COUNTED or len(distinct) < _SHARE_DISTINCT * len(values):
        return None
    return None if (distinct % 1).any() else distinct


def _has_even_steps(distinct: np.ndarray) -> bool:
    return len(np.unique(np.diff(distinct))) == 1


def _repeats_too_rarely(values: np.ndarray, distinct: np.ndarray) -> bool:
    """Measurements coincide at least as often as numbers drawn evenly from their range do."""
    drawn = np.isfinite(values).sum()
    possible = np.ptp(distinct) + 1
    expected_repeats = drawn + possible * np.expm1(-drawn / possible)
    repeats = drawn - len(distinct)
    return bool(stats.poisson.cdf(repeats, max(expected_repeats, 0)) < _UNLIKELY)


def _labels_follow(values: np.ndarray, Y: np.ndarray) -> bool:
    """Whether, in the order of the values, some label has a trend or comes in runs."""
    varied = Y[:, Y.any(axis=0) & ~Y.all(axis=0)]
    if not varied.size:
        return False
    labels = stats.zscore(varied[np.argsort(values, kind="stable")])
    ranks = stats.zscore(np.arange(len(values)))
    # Each is a correlation, scaled to be standard normal where the order means nothing.
    trends = np.abs(ranks @ labels) / np.sqrt(len(values))
    runs = (labels[1:] * labels[:-1]).sum(axis=0) / np.sqrt(len(values))
    tails = 3 * labels.shape[1]  # two for each trend, and one for each label's runs
    bound = stats.norm.isf(_SIGNIFICANCE / tails)
    # One pair of neighbours that share a rare label is no run.
    pairs = ((labels[1:] > 0) & (labels[:-1] > 0)).sum(axis=0)
    return bool((trends > bound).any() or ((runs > bound) & (pairs > 2)).any())
