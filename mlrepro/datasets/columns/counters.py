"""Recognises columns that number the rows. In a sorted file, they give the labels away."""

import numpy as np

from mlrepro.arrays import Matrix, dense

FEWEST_COUNTED = 10


def row_counters(X: Matrix) -> list[int]:
    """The columns of whole numbers that count the rows off, or did so before a shuffle."""
    head = dense(X[:FEWEST_COUNTED])
    differ = (np.diff(np.sort(head, axis=0), axis=0) != 0).sum(axis=0) >= FEWEST_COUNTED - 3
    is_whole = (np.nan_to_num(head) % 1 == 0).all(axis=0)
    return [j for j in np.flatnonzero(differ & is_whole).tolist() if counts_rows(dense(X[:, [j]]))]


def counts_rows(column: np.ndarray) -> bool:
    """Distinct whole numbers that run in order, or that leave hardly a gap."""
    values = column[np.isfinite(column)]
    n, distinct = len(column), np.unique(values)
    if n < FEWEST_COUNTED or len(distinct) < 0.9 * n or (distinct % 1).any():
        return False
    steps, mean_gap = np.diff(values), np.ptp(distinct) / (len(distinct) - 1)
    in_order = (steps >= 0).all() or (steps <= 0).all()
    is_even = len(np.unique(np.diff(distinct))) == 1
    return bool(is_even or (n >= 30 and mean_gap <= (100 if in_order else 2)))
