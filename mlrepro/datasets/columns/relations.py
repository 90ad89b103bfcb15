"""Chooses the identifier by which rows are related, if the user has named none."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import sparse

from mlrepro.datasets.columns.identifiers import MANY_VALUES, value_counts
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import quoted
from mlrepro.text import counted, option

_MOST_ROWS_OF_A_NAME = 10  # on average; words that more rows share are a category
_WIDEST_GAP = 1.25  # on average, between the numbers given to patients, of whom a few drop out
_LOWEST_LONG_NUMBER = 100_000  # six digits, as a record's number has and few measurements do
_ALIKE = 0.5  # the correlation of two rows' labels above which they are much alike
_STANDARD_ERRORS = 3  # by which that correlation must exceed chance


def repeating(table: Table, columns: Collection[int]) -> list[int]:
    """Those of these columns in which some value, but not every row's, is the same."""
    found = []
    for j in sorted(columns):
        counts = value_counts(table, j)
        if 1 < len(counts) < counts.sum():
            found.append(j)
    return found


def widest(table: Table, columns: list[int]) -> int:
    """The identifier whose groups hold those of all the others, as a patient's hold a visit's."""
    codes = {j: table.codes(j) for j in columns}
    for j in columns:
        if all(_holds(codes[j], codes[other]) for other in columns):
            return j
    names = [table.names[j] for j in columns]
    raise ValueError(
        f"the identifiers {quoted(names)} repeat, and relate different rows; name the one whose "
        f"rows must stay together, as in {option('groups', names[0])}, or give "
        f"{option('groups', 'none')}"
    )


def _holds(outer: np.ndarray, inner: np.ndarray) -> bool:
    """Whether rows that share a code of `inner` never differ in `outer`."""
    known = (outer >= 0) & (inner >= 0)
    pairs = pd.DataFrame({"outer": outer[known], "inner": inner[known]}).drop_duplicates()
    return pairs["inner"].is_unique


def note_on(table: Table, column: int) -> str:
    """Tells the user that an identifier relates the rows, and how to undo that."""
    name = table.names[column]
    groups = counted(len(value_counts(table, column)), "value")
    return (
        f"{name!r} was taken for an identifier, with {groups}, and rows that share one are "
        f"related. It is no feature; if it should be, give {option('keep', name)}."
    )


def refuse_if_identifier(
    name: str, X: np.ndarray, column: int, Y: np.ndarray, *, is_category: bool
) -> None:
    """Stop at a feature that acts as a patient's number would, whatever it is called.

    It has many values, and rows that share one have much the same labels. Unlike a measurement's,
    its neighbouring values tell nothing of each other.
    """
    values = X[:, column]
    distinct = np.unique(values[~np.isnan(values)])
    if not MANY_VALUES < len(distinct) < len(values):
        return
    if is_category and len(values) > _MOST_ROWS_OF_A_NAME * len(distinct):
        return
    if (distinct % 1).any() or not (column == 0 or _look_issued(distinct)):
        return
    if not _acts_as_identifier(values, Y, is_category):
        return
    # Copies of a row share every value, and are found by other means.
    originals = ~pd.DataFrame(X).duplicated().to_numpy()
    if X.shape[1] > 1 and _acts_as_identifier(values[originals], Y[originals], is_category):
        raise ValueError(
            f"rows that share one of the {len(distinct):,} values of column {name!r} have much "
            f"the same labels; give {option('groups', name)} if it identifies something, such as "
            f"a patient, or {option('nominal', name)} if it holds categories that new rows will "
            f"have too, or {option('keep', name)} to leave it as it is"
        )


def _look_issued(distinct: np.ndarray) -> bool:
    """Whether sorted numbers leave hardly a gap, or are all long and of one length."""
    is_gapless = np.ptp(distinct) < _WIDEST_GAP * len(distinct)
    lowest = distinct[0]
    are_of_one_length = len(f"{lowest:.0f}") == len(f"{distinct[-1]:.0f}")
    return bool(is_gapless or (are_of_one_length and lowest >= _LOWEST_LONG_NUMBER))


def _acts_as_identifier(values: np.ndarray, Y: np.ndarray, is_category: bool) -> bool:
    known = ~np.isnan(values)
    _, codes, sizes = np.unique(values[known], return_inverse=True, return_counts=True)
    centred = Y[known] - Y[known].mean(axis=0)
    squares = (centred**2).sum()
    pairs = (sizes * (sizes - 1)).sum()
    if not (pairs and squares):
        return False
    variance = squares / len(codes)
    membership = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    sums = membership @ centred

    within = ((sums**2).sum() - squares) / pairs / variance
    chance = _STANDARD_ERRORS / np.sqrt(pairs / 2)
    if within < max(_ALIKE, chance):
        return False
    if is_category:
        return True
    neighbours = (sums[1:] * sums[:-1]).sum() / (sizes[1:] * sizes[:-1]).sum() / variance
    return bool(neighbours < within / 2)
