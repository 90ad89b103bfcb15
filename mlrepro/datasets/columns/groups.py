"""Codes that are equal for related rows, such as the visits of one patient."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlrepro.datasets.formats.frames import FrameTable
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import MISSING, quoted
from mlrepro.text import counted, option

#: As the option `groups`, this says that no identifier relates the rows.
NO_GROUPS = "none"
# One missing cell makes pandas write 17 as 17.0, which still names the same patient.
_WHOLE_WITH_POINT = re.compile(r"(-?\d+)\.0")


def named_group(table: Table, groups: object) -> set[int]:
    """The one column that the option `groups` names, or none."""
    if isinstance(groups, list | tuple) and len(groups) == 1 < len(table):
        groups = groups[0]
    if not isinstance(groups, str):
        return set()
    if groups == NO_GROUPS and table.locate(groups) is None:
        return set()
    columns = set(table.select(groups))
    if len(columns) > 1:
        names = quoted([table.names[j] for j in sorted(columns)])
        raise ValueError(f"{option('groups')} takes one column, and not {names}")
    return columns


def codes_of_cells(cells: Sequence[str]) -> np.ndarray:
    """The group of each row of a column of text."""
    keys = {cell: _key(cell) for cell in set(cells)}
    return _codes(np.array([keys[cell] for cell in cells], dtype=object))


def codes_of_values(values: ArrayLike, rows: int, index: pd.Index | None = None) -> np.ndarray:
    """The group of each row, from one value for each. A Series is aligned with `index`.

    Rows that have no index of their own are numbered from 0.
    """
    if not isinstance(values, pd.Series):
        values = np.asarray(values, dtype=object)
    if values.ndim != 1:
        raise ValueError(f"{option('groups')} takes one column's name, or one value for each row")
    if len(values) != rows:
        raise ValueError(
            f"{option('groups')} has {counted(len(values), 'value')} for {counted(rows, 'row')}; "
            "give one value for each row, or the name of a column"
        )
    if isinstance(values, pd.Series):
        values = _aligned(values, pd.RangeIndex(rows) if index is None else index)
    cells = np.array(values, dtype=object)
    cells[pd.Series(cells, dtype=object).isin([""])] = None
    return _codes(cells)


def codes_of_rows(values: ArrayLike, table: Table, source: object) -> np.ndarray:
    """The group of each row of a table, from a value for each row of its source."""
    if isinstance(table, FrameTable) and isinstance(source, pd.DataFrame):
        codes = codes_of_values(values, len(source), source.index)
        return pd.factorize(codes[table.positions])[0]  # the table lacks the empty rows
    return codes_of_values(values, len(table))


def _key(cell: str) -> str | None:
    if cell.lower() in MISSING:
        return None
    whole = _WHOLE_WITH_POINT.fullmatch(cell)
    return whole[1] if whole else cell


def _codes(values: np.ndarray) -> np.ndarray:
    """Number the groups as they first appear. A row whose value is missing is a group alone."""
    codes, _ = pd.factorize(values)
    missing = np.flatnonzero(codes < 0)
    codes[missing] = -1 - missing
    return pd.factorize(codes)[0].astype(np.int64)


def _aligned(values: pd.Series, index: pd.Index) -> pd.Series:
    if values.index.equals(index):
        return values
    if values.index.is_unique and index.is_unique and index.isin(values.index).all():
        return values.reindex(index)
    raise ValueError(
        f"{option('groups')} is a Series whose index is not that of the rows; if its values are "
        "in the order of the rows, pass its .to_numpy()"
    )
