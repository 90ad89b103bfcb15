"""Recognises a second copy of the labels among the features, which would give them away."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy import sparse, special

from mlrepro.arrays import Matrix, dense
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import MISSING, fold, quoted
from mlrepro.text import option

_CHANCE = 1e-3  # of a match by accident, below which a match is no accident
_HEAD = 50  # rows, which show that most columns have more than two values
_FEW_GAPS = 0.25  # the share of rows that a copy may lack; with more, missing is a third value
_FEWEST_SETS = 4  # of labels, for a column with a value for each set to be no honest category
_FEWEST_ROWS_PER_SET = 5  # on average, for such a match to be no accident
_REPEATED = re.compile(r" \(\d+\)$")  # as `Table.rename_repeats` ends a name
_RENAMED = re.compile(r"( \(\d+\)|\.\d+|_[xy])$")  # or as pandas does, in reading and merging
_BETWEEN_TAGS = re.compile(r"""[;|,\[\](){}<>'"]""")


def repeated_columns(table: Table, labels: list[int], others: Collection[int]) -> set[int]:
    """The other columns that have a label's name, and its values."""
    by_name = {_RENAMED.sub("", table.names[j]): j for j in labels}
    found = set()
    for j in sorted(others):
        name = table.names[j]
        label = by_name.get(_RENAMED.sub("", name))
        if label is None:
            continue
        if np.array_equal(table.codes(j), table.codes(label)):
            found.add(j)
        elif _REPEATED.sub("", name) == _REPEATED.sub("", table.names[label]):
            raise ValueError(
                f"column {name!r} repeats the name of the label {table.names[label]!r}, with "
                f"other values; give {option('ignore', name)} or, if it is a feature, "
                f"{option('keep', name)}"
            )
    return found


def lists_the_labels(
    table: Table, column: int, labels: list[int], Y: np.ndarray, label_names: Sequence[str]
) -> bool:
    """Whether a column of words is the column of tags again, or names each row's labels."""
    if not table.has_words(column):
        return False
    cells = table.text(column)
    if len(labels) == 1 < len(label_names) and list(cells) == list(table.text(*labels)):
        return True
    for cell, row in zip(cells, Y, strict=True):
        items = set(map(fold, _BETWEEN_TAGS.split(cell))) - MISSING
        if items != {fold(label_names[k]) for k in np.flatnonzero(row).tolist()}:
            return False
    return bool(Y.any())


def two_valued_copies(X: Matrix, Y: np.ndarray) -> dict[int, int]:
    """The features that have one value where a label is on, and another where it is off.

    Each is given with its label. A match that could be an accident, as in a short table, is none.
    """
    flags = two_valued(X)
    comparisons = max(len(flags), 1) * Y.shape[1]
    telling = np.flatnonzero(_is_telling(Y, comparisons)).tolist()
    label_of = {_pattern(Y[:, label]): label for label in telling}
    if sparse.issparse(X):
        X = sparse.csc_array(X)
        positives = Y[:, telling].sum(axis=0)
        could_match = np.isin(np.diff(X.indptr), [*positives, *(len(Y) - positives)])
        flags = np.flatnonzero(could_match).tolist()

    copies = {}
    for j in flags:
        values = dense(X[:, [j]]).ravel()
        label = label_of.get(_pattern(values))
        if label is None and 0 < np.isnan(values).mean() <= _FEW_GAPS:
            label = _match_where_known(values, Y, comparisons)
        if label is not None:
            copies[j] = label
    return copies


def _is_telling(Y: np.ndarray, comparisons: int) -> np.ndarray:
    """Whether each label's positive rows can lie in so many ways that no flag matches by luck."""
    rows = len(Y)
    positives = Y.sum(axis=0)
    log_ways = -np.log(rows + 1) - special.betaln(rows - positives + 1, positives + 1)
    return log_ways > np.log(comparisons / _CHANCE)


def _match_where_known(values: np.ndarray, Y: np.ndarray, comparisons: int) -> int | None:
    """The label that a column with gaps matches in all its other rows."""
    rows = np.flatnonzero(~np.isnan(values))
    if len(np.unique(values[rows])) != 2:
        return None
    differs = values[rows] != values[rows[0]]
    head_matches = (Y[rows[:_HEAD]] != Y[rows[0]]) == differs[:_HEAD, None]
    for label in np.flatnonzero(head_matches.all(axis=0)).tolist():
        known = Y[rows, label]
        if np.array_equal(known != known[0], differs) and _is_telling(known, comparisons):
            return label
    return None


def two_valued(X: Matrix) -> list[int]:
    """The columns that may have just two values, and gaps, to judge by their first rows."""
    if sparse.issparse(X):  # whose first rows are mostly zeros, and so show nothing
        return list(range(X.shape[1]))
    has_gap = np.isnan(X[:_HEAD]).any(axis=0)
    return np.flatnonzero(_values_at_the_top(X) - has_gap <= 2).tolist()


def _values_at_the_top(X: np.ndarray) -> np.ndarray:
    head = np.sort(np.nan_to_num(X[:_HEAD], nan=np.inf), axis=0)
    return 1 + (head[1:] != head[:-1]).sum(axis=0)


def _pattern(values: np.ndarray) -> bytes:
    """Equal for two columns if one is a recoding of the other."""
    codes, _ = pd.factorize(values, use_na_sentinel=False)
    return np.minimum(codes, 2).astype(np.uint8).tobytes()


def codes_of_label_sets(X: np.ndarray, Y: np.ndarray) -> list[int]:
    """The features that have a value for each set of labels, and only one."""
    candidates = np.flatnonzero(_values_at_the_top(X) == len(np.unique(Y[:_HEAD], axis=0)))
    if not len(candidates):
        return []
    rows = [row.tobytes() for row in np.packbits(Y.astype(bool), axis=1)]
    sets, distinct = pd.factorize(np.array(rows, dtype=object))
    if not _FEWEST_SETS <= len(distinct) <= len(Y) / _FEWEST_ROWS_PER_SET:
        return []
    found = []
    for j in candidates.tolist():
        codes, _ = pd.factorize(X[:, j], use_na_sentinel=False)
        if np.array_equal(codes, sets):
            found.append(j)
    return found


def refuse_all_labels(
    X: Matrix, Y: np.ndarray, names: Sequence[str], kept: Collection[int]
) -> None:
    """Stop if every label is among features that are not all flags.

    Nothing more is asked of a bare matrix, as one of its many flags may match a label honestly.
    """
    if np.isin(X.data if sparse.issparse(X) else X[:_HEAD], (0, 1)).all():
        return
    copies = two_valued_copies(X, Y)
    unasked = [names[j] for j in copies if j not in kept]
    if unasked and len(set(copies.values())) == Y.shape[1] > 1:
        raise doubt(unasked, "the labels")


def doubt(names: list[str], what: str) -> ValueError:
    """The error for features that are either copies of labels or perfect predictors."""
    value = names[0] if len(names) == 1 else names
    return ValueError(
        f"the values of {quoted(names)} match {what} one to one; give {option('ignore', value)} "
        f"for a copy, or {option('keep', value)} for a true feature that new rows will have"
    )
