"""Columns in which each cell is a list of numbers, such as an embedding."""

import re
from collections.abc import Sequence
from itertools import filterfalse, islice

import numpy as np
import pandas as pd

from mlrepro.datasets import limits
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import MISSING
from mlrepro.text import counted, option

_SAMPLE = 40  # cells, which show what a column holds
# Not (5), which is an accountant's minus, nor (0, 5], which is an interval.
_LIST = re.compile(r"\[[^][()]*\]|\([^][(),]*, [^][()]*\)")


def vector_width(table: Table, column: int) -> int | None:
    """The length of a column's vectors; None unless it holds vectors.

    Lists of whole numbers whose lengths differ are sets of codes, and no vectors.
    """
    cells = _cells(table, column)
    if cells is None:
        return None
    vectors = []
    for cell in islice(filterfalse(_is_missing, cells), _SAMPLE):
        vector = _as_vector(cell)
        if vector is None:
            return None
        vectors.append(vector)
    widths = [len(vector) for vector in vectors]
    if not widths:
        return None
    if len(set(widths)) > 1 and not any((vector % 1).any() for vector in vectors):
        return None
    return max(widths, key=widths.count)


def read_vectors(table: Table, column: int, width: int) -> np.ndarray:
    """A row of numbers for each cell, all NaN where it is missing."""
    limits.check_dense(len(table), width, "its vectors")
    cells = _cells(table, column)
    values = np.full((len(table), width), np.nan)
    for row, cell in enumerate(table.text(column) if cells is None else cells):
        if _is_missing(cell):
            continue
        vector = _as_vector(cell)
        if vector is None or len(vector) != width:
            name = table.names[column]
            raise table.fault(
                row,
                column,
                f"where a list of {counted(width, 'number')} should be; correct it, or train "
                f"with {option('ignore', name)}",
            )
        values[row] = vector
    return values


def _cells(table: Table, column: int) -> Sequence[object] | pd.Series | None:
    """A DataFrame's own objects, so that its numbers do not go through text."""
    typed = table.typed(column)
    if typed is not None:
        return typed if typed.dtype.kind == "O" else None
    return table.text(column) if table.has_words(column) else None


def _is_missing(cell: object) -> bool:
    if isinstance(cell, str):
        return cell.lower() in MISSING or cell == "[]"
    if isinstance(cell, list | tuple | np.ndarray):
        return len(cell) == 0
    return pd.api.types.is_scalar(cell) and pd.isna(cell)


def _as_vector(cell: object) -> np.ndarray | None:
    if isinstance(cell, str):
        if not _LIST.fullmatch(cell):
            return None
        cell = re.findall(r'[^\s,"]+', cell[1:-1].replace("null", "nan"))
    if not isinstance(cell, list | tuple | np.ndarray):
        return None
    try:
        vector = np.asarray(cell, dtype=np.float64)
    except (TypeError, ValueError):
        return None
    return vector if vector.ndim == 1 else None
