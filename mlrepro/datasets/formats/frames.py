"""A pandas DataFrame, read as its CSV would be."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from mlrepro.datasets import limits
from mlrepro.datasets.formats.header import table_from_rows
from mlrepro.datasets.formats.numbers import Exact
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import Layout, ReadOptions


def read_frame(frame: pd.DataFrame, options: ReadOptions, expected: Layout) -> Table:
    """The index becomes a column, unless it is only pandas' own numbering."""
    limits.check_shape(*frame.shape)
    limits.check_dense(len(frame), frame.shape[1], "its cells")
    is_numbering = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    if not (is_numbering or (frame.index.name and frame.index.name in frame)):
        frame = frame.reset_index(names=[n or "" for n in frame.index.names], allow_duplicates=True)
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame]
    columns = [_cells(column, options.decimal or ".") for _, column in frame.items()]
    body = [list(cells) for cells in zip(*columns, strict=True) if any(cells) or len(cells) == 1]
    rows = list(enumerate([[name.strip() for name in names], *body], 1)) if any(names) else []
    table = table_from_rows(rows, replace(options, header=1), expected)
    table.lines = None
    return table


def _cells(column: pd.Series, decimal: str) -> list[str]:
    if column.dtype == object:
        column = column.map(_as_json, na_action="ignore")
    cells = column.astype(str).where(column.notna(), "").tolist()
    if column.dtype.kind in "iuf":
        return [Exact(cell.replace(".", decimal)) for cell in cells]
    return [cell.strip() for cell in cells]


def _as_json(cell: object) -> object:
    if not isinstance(cell, list | tuple | set | frozenset | dict | np.ndarray):
        return cell
    return json.dumps(cell, ensure_ascii=False, default=_as_plain)


def _as_plain(item: object) -> object:
    if isinstance(item, np.ndarray | np.generic):
        return item.tolist()
    if isinstance(item, set | frozenset):
        return sorted(item, key=str)
    return None if item is pd.NA else item.decode() if isinstance(item, bytes) else str(item)
