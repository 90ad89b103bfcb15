"""The label matrix, from a column for each label or from tags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix, dense
from mlrepro.datasets import limits
from mlrepro.datasets.columns import identifiers, slots
from mlrepro.datasets.columns.tags import read_tags
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.numbers import to_number
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import MISSING, TRUTH, are_ticks, fold

_FEWEST_MULTI_CLASS = 20  # rows, beyond which one label in each is no accident


@dataclass(frozen=True, kw_only=True)
class LabelValues:
    """The labels of a training table."""

    Y: np.ndarray
    names: list[str]
    are_tags: bool = False
    separator: str = ""  # between the tags, if one column has them all


def learn_labels(table: Table, columns: list[int], separator: str | None) -> LabelValues:
    """Read the label columns, which hold flags or tags."""
    if len(columns) == 1 and (separator or not is_binary(table, columns[0])):
        if separator not in (" ", "space"):
            _refuse_a_row_for_each_tag(table, columns[0])
        Y, names, separator = read_tags(table, columns[0], separator)
        return LabelValues(Y=Y, names=names, are_tags=True, separator=separator)
    if slots.are_slots(table, columns):
        Y, names = slots.read_slots(table, columns)
        return LabelValues(Y=Y, names=names, are_tags=True)
    Y = read_label_columns(table, columns)
    if table.absent_is_zero and len(Y) > _FEWEST_MULTI_CLASS and (Y.sum(axis=1) == 1).all():
        raise ValueError("every line has exactly one label, so it is multi-class")
    return LabelValues(Y=Y, names=[table.names[j] for j in columns])


def _refuse_a_row_for_each_tag(table: Table, tags: int) -> None:
    item = identifiers.item_column(table, tags)
    if item is not None:
        raise ValueError(
            "it has one row for each item and tag; read it with pandas, and pass the DataFrame "
            f"frame.groupby({table.names[item]!r}).agg(dict.fromkeys(frame, 'first') | "
            f"{{{table.names[tags]!r}: list}})"
        )


def is_binary(table: Table, column: int) -> bool:
    """Whether a column holds only what a label could: 0/1, ±1, yes/no, x, or missing values."""
    stored = table.numbers(column)
    if stored is not None:
        present = stored[~np.isnan(stored)]
        return len(present) > 0 and bool(np.isin(present, (-1, 0, 1)).all())
    words = {fold(word[:40]) for word in set(table.text(column))} - MISSING
    if are_ticks(words):
        return True
    return bool(words) and all(_label_value(word) in (-1, 0, 1) for word in words)


def read_label_columns(table: Table, columns: list[int]) -> np.ndarray:
    """A 0/1 column for each of these. Any other value is refused, with its place."""
    limits.check_shape(len(table), labels=len(columns))
    entries = sparse.coo_array(_values(table, columns))
    entries.eliminate_zeros()
    is_wrong = entries.data != 1
    has_no_zero = entries.nnz == len(table) * len(columns)
    if has_no_zero:
        is_wrong &= entries.data != -1
    if is_wrong.any():
        first = is_wrong.argmax()
        row = int(entries.row[first])
        column = columns[entries.col[first]]
        raise ValueError(_fault(table, row, column))
    return np.ascontiguousarray(dense(entries.tocsr() == 1), dtype=np.int64)


def _values(table: Table, columns: list[int]) -> Matrix:
    if not isinstance(table, TextTable) and not any(map(table.has_words, columns)):
        return table.values[:, columns]
    stored = {j: table.numbers(j) for j in columns}
    written = [j for j in columns if stored[j] is None]
    ticked = {j for j in written if are_ticks(map(fold, set(table.text(j))))}
    values = np.empty((len(table), len(columns)), order="F")
    for k, j in enumerate(columns):
        if ticked and not any(table.text(j)):
            values[:, k] = 0  # beside ticked columns, a blank one is a label that nobody ticked
        elif j in written:
            values[:, k] = _written_values(table.text(j), are_ticked=j in ticked)
        else:
            values[:, k] = stored[j]
    return values


def _written_values(cells: Sequence[str], are_ticked: bool) -> list[float]:
    values = {}
    for word in set(cells):
        if are_ticked and word != "?":
            values[word] = float(bool(word))
        else:
            values[word] = _label_value(word)
    return [values[cell] for cell in cells]


def _label_value(word: str) -> float:
    for value in (TRUTH.get(fold(word)), to_number(word, "."), to_number(word, ",")):
        if value is not None:
            return value
    return np.nan


def _fault(table: Table, row: int, column: int) -> str:
    word = table.text(column)[row]
    name = table.names[column]
    if fold(word) in MISSING:
        return f"label {name!r} is missing in {table.place(row)}; every label needs a value"
    if _label_value(word) == -1:
        cause = "the labels mix 0 with -1, and one of them may mean unknown"
    else:
        cause = "a label is 0/1, -1/+1, true/false, yes/no or x/blank, not a count or multi-class"
    return f"label {name!r} is {word[:30]!r} in {table.place(row)}, but {cause}"
