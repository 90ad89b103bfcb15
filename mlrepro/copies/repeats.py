"""Tells copies from the natural repeats of a table of a few categories.

A repeat is natural where the table is crowded: where the rows around it, which differ in a cell or
in half of their cells, are so many that some row had to fall on the same spot.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from mlrepro.copies.cells import Cells, cells_in, hashed, total_by_key
from mlrepro.copies.exact import NATURAL
from mlrepro.copies.groups import is_too_large

#: A table was copied from if chance explains at most this share of its repeats,
EXPLAINED = 0.35
#: and if it has at least this many of them, as a few prove nothing.
FEWEST_REPEATS = 10
#: Where rows are cut in two. Several places, since a cut may part columns that belong together.
CUTS = (1 / 3, 1 / 2, 2 / 3)
#: A stock phrase, such as "ok thanks", has at most this many words.
STOCK_WORDS = 4


def is_copied(X: sparse.csr_array, sizes: np.ndarray) -> np.ndarray:
    """For each of the distinct rows `X`, which occur `sizes` times, whether it was copied."""
    is_repeated = sizes > 1
    if len(sizes) == 1 or not is_repeated.any():
        return np.zeros(len(sizes), bool)
    cells = cells_in(X)
    weights = _weights(sizes)
    twins = np.maximum(_twins_by_halves(cells, weights), _twins_by_neighbours(cells, weights))
    is_unlikely = (twins < NATURAL) | _is_in_excess(twins, is_repeated)
    is_unlikely |= _is_lone_pair(cells, sizes)
    return is_repeated & is_unlikely & ~_is_stock(cells, sizes) & ~is_too_large(sizes, sizes.sum())


def _weights(sizes: np.ndarray) -> np.ndarray:
    """How many cases each distinct row stands for, when we ask how crowded the table is."""
    typical = np.median(sizes)
    if typical > len(sizes):  # a few kinds of row, each very common
        return sizes.astype(float)
    return np.maximum(sizes / typical, 1)  # copying every row makes a table no more crowded


def _is_in_excess(twins: np.ndarray, is_repeated: np.ndarray) -> np.ndarray:
    """The rows with the fewest twins by chance, as far as these repeat far too often."""
    order = np.argsort(twins, kind="stable")
    expected = np.cumsum(1 - np.exp(-twins[order]))
    found = np.cumsum(is_repeated[order])
    holds = (expected <= EXPLAINED * found) & (found >= FEWEST_REPEATS)
    return (twins <= twins[order][holds].max(initial=0)) & (twins < 1)


def _is_lone_pair(cells: Cells, sizes: np.ndarray) -> np.ndarray:
    """Pairs with several values that no other row has. Of these, a small table gives no odds."""
    is_own = np.bincount(cells.kind)[cells.kind] == 1
    return (sizes == 2) & (np.bincount(cells.row, is_own, len(sizes)) > 1)


def _is_stock(cells: Cells, sizes: np.ndarray) -> np.ndarray:
    """Empty rows, and nearly empty ones that come again and again, as stock phrases do."""
    filled = np.bincount(cells.row, minlength=len(sizes))
    most_cells = min(STOCK_WORDS, cells.shape[1] // STOCK_WORDS)  # no short row fills a table
    is_common = (sizes > 2 * np.median(sizes)) | (sizes > max(2, sizes.sum() / 100))
    return (filled == 0) | ((filled <= most_cells) & is_common)


def _shares(cells: Cells, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of the rows that have each cell's value, and that have a zero in each column."""
    total = weights.sum()
    of_cell = np.bincount(cells.kind, weights[cells.row])[cells.kind] / total
    of_zero = 1 - np.bincount(cells.column, weights[cells.row], cells.shape[1]) / total
    return of_cell, np.maximum(of_zero, 1 / total)


def _twins_by_halves(cells: Cells, weights: np.ndarray) -> np.ndarray:
    """How many rows would equal each, if its two halves met by chance."""
    total = weights.sum()
    of_cell, of_zero = _shares(cells, weights)
    log_odds = np.log(of_cell / of_zero[cells.column])

    def rows_with_part(columns: np.ndarray) -> np.ndarray:
        inside = columns[cells.column]
        seen = total_by_key(cells.sum_by_row(cells.key * inside), weights) - weights
        log_chance = np.log(of_zero[columns]).sum() + cells.sum_by_row(log_odds * inside)
        return np.maximum(seen, total * np.exp(log_chance))  # if unseen, as independence has it

    width = cells.shape[1]
    twins = np.zeros(len(weights))
    for cut in CUTS:
        left = np.arange(width) < round(cut * width)
        twins = np.maximum(twins, rows_with_part(left) * rows_with_part(~left) / total)
    return twins


def _twins_by_neighbours(cells: Cells, weights: np.ndarray) -> np.ndarray:
    """How many rows would equal each, to judge by how many differ from it in one cell."""
    whole = cells.sum_by_row(cells.key)
    rest = whole[cells.row] - cells.key
    own = weights[cells.row]
    changed = total_by_key(rest + hashed(cells.column), own) - own
    neighbours = cells.sum_by_row(changed)

    # A row with a zero in that cell has no entry for it, and is found by its whole key.
    emptied = pd.Index(whole).get_indexer(rest)
    exists = emptied >= 0
    np.add.at(neighbours, cells.row[exists], weights[emptied[exists]])
    np.add.at(neighbours, emptied[exists], own[exists])

    # A column that others determine never differs alone, and so tells nothing.
    is_free = np.bincount(cells.column, exists | (changed > 0), cells.shape[1]) > 0

    # The odds against a row's value in each column add up to its neighbours for each twin.
    of_cell, of_zero = _shares(cells, weights)
    against_zero = (1 / of_zero - 1) * is_free
    against_cell = (1 / of_cell - 1) * is_free[cells.column]
    odds = against_zero.sum() + cells.sum_by_row(against_cell - against_zero[cells.column])
    return neighbours / np.maximum(odds, 1)
