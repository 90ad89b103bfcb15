"""A pandas DataFrame as a table. Its dtypes are believed, and its numbers stay numbers."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np
import pandas as pd

from mlrepro.datasets import limits
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.header import INDEX_NAME
from mlrepro.datasets.formats.numbers import Exact
from mlrepro.datasets.formats.rows import without_empty
from mlrepro.datasets.formats.subheaders import JUDGED_ROWS, FurtherHeaders, find_subheaders
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import Layout, ReadOptions
from mlrepro.text import counted

#: The types of a cell that holds several values.
COLLECTIONS = (list, tuple, set, frozenset, dict, np.ndarray)
_NUMBER_DTYPES = "iufb"  # as `dtype.kind` spells them


@dataclass
class FrameTable(TextTable):
    """A column is spelt as text only if it is asked for, and each cell without regard to others."""

    series: list[pd.Series] = field(default_factory=list)
    positions: np.ndarray = field(default_factory=lambda: np.arange(0))  # of its rows in the frame
    _spelt: dict[int, list[str]] = field(default_factory=dict)

    def place(self, row: int) -> str:
        return f"row {self.positions[row] + 1}"

    def text(self, column: int) -> Sequence[str]:
        if column not in self._spelt:
            self._spelt[column] = _spell_column(self.series[column])
        return self._spelt[column]

    def numbers(self, column: int) -> np.ndarray | None:
        if not self._is_numeric(column):
            return None
        values = self.series[column]
        if isinstance(values.dtype, np.dtype):  # far faster, as it holds no pd.NA
            return values.to_numpy(dtype=np.float64)
        return values.to_numpy(dtype=np.float64, na_value=np.nan)

    def typed(self, column: int) -> pd.Series:
        return self.series[column]

    def codes(self, column: int) -> np.ndarray:
        if self._is_numeric(column):
            return pd.factorize(self.series[column])[0]
        return super().codes(column)

    def has_words(self, column: int) -> bool:
        values = self.series[column]
        if self._is_numeric(column) or values.dtype.kind == "m" or _starts_with_vector(values):
            return False
        return super().has_words(column)

    def _is_numeric(self, column: int) -> bool:
        return self.series[column].dtype.kind in _NUMBER_DTYPES


def read_frame(frame: pd.DataFrame, options: ReadOptions, expected: Layout) -> Table:
    """The levels of the index become the first columns, so that they can be carried along."""
    limits.check_shape(*frame.shape)
    limits.check_dense(len(frame), frame.shape[1], "its cells")
    if frame.columns.empty:
        raise ValueError("it is empty")
    names = [_name(name, position) for position, name in enumerate(frame.columns)]
    columns = [values for _, values in frame.items()]
    levels = _index_levels(frame.index, taken=names)
    series = [*levels.values(), *columns]

    notes = []
    positions = np.arange(len(frame))
    further = _further_headers(names, columns, expected)
    for number, _ in further.rows:
        notes.append(f"Row {number} is a further header, and not data, so it was left out.")
        positions = positions[positions >= number]
    if not expected.keeps_empty_rows:
        empty = _empty_rows(columns)
        if len(empty):
            notes.append(f"Left out for having no value at all: {counted(len(empty), 'row')}.")
            positions = np.setdiff1d(positions, empty)
    if len(positions) < len(frame):
        series = [values.iloc[positions] for values in series]
    return FrameTable(
        names=[*levels, *names],
        values=np.empty((len(positions), 0)),
        notes=notes,
        index_levels=len(levels),
        decimal=options.decimal,
        series=series,
        positions=positions,
        subheaders=further.by_name(names),
        heeds={"decimal"},
    )


def frame_rows(table: Table) -> np.ndarray | None:
    """The position of each row in its DataFrame, if it came from one."""
    return table.positions if isinstance(table, FrameTable) else None


def _further_headers(
    names: list[str], columns: list[pd.Series], expected: Layout
) -> FurtherHeaders:
    """`pandas.read_csv` takes a survey's questions, or a line of units, for the first row."""
    for values in columns:
        if not all(isinstance(cell, str) for cell in values.iloc[:1].dropna()):
            return FurtherHeaders(rows=[], doubtful=None)
    top = [_spell_column(values.iloc[:JUDGED_ROWS]) for values in columns]
    rows = [(number, list(cells)) for number, cells in enumerate(zip(*top, strict=True), 1)]
    further = find_subheaders(names, without_empty(rows), expected)
    if further.doubtful:
        raise ValueError(
            f"row {further.doubtful} is unlike the rows below it, and could be a further header, "
            f"of questions or units; if it is, pass frame.iloc[{further.doubtful}:], and if it is "
            "data, move it to the end"
        )
    return further


def _name(name: Hashable, position: int) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    spelt = " ".join(map(str, parts)).strip()
    if spelt:
        return spelt
    return f"column{position + 1}" if position else INDEX_NAME


def _index_levels(index: pd.Index, taken: list[str]) -> dict[str, pd.Series]:
    """The levels by name, without pandas' own numbering and those that are columns as well."""
    levels: dict[str, pd.Series] = {}
    if index.name is None and pd.api.types.is_integer_dtype(index):
        return levels
    for position, name in enumerate(index.names):
        spelt = _name("" if name is None else name, position)
        if spelt not in taken:
            levels[spelt] = pd.Series(index.get_level_values(position))
    return levels


def _starts_with_vector(values: pd.Series) -> bool:
    """Whether the first cell is a list of floats. A column of those takes long to spell."""
    first = next(iter(values.dropna()), None)
    if not isinstance(first, list | tuple | np.ndarray) or len(first) == 0:
        return False
    return all(isinstance(item, float | np.floating) for item in first)


def _empty_rows(columns: list[pd.Series]) -> np.ndarray:
    rows = np.arange(len(columns[0]))
    for values in columns:
        if not len(rows):
            break
        cells = values.iloc[rows]
        if values.dtype.kind in _NUMBER_DTYPES or _starts_with_vector(values):
            rows = rows[cells.isna().to_numpy()]
        else:
            rows = rows[np.array(_spell_column(cells), dtype=object) == ""]
    return rows


def _spell_column(values: pd.Series) -> list[str]:
    is_missing = values.isna().tolist()
    cells = zip(values.tolist(), is_missing, strict=True)
    return ["" if missing else _spell(cell) for cell, missing in cells]


def _spell(cell: object) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool):
        return str(cell)
    if isinstance(cell, int | float | Decimal | np.integer | np.floating):
        # One missing cell turns the 1 of another row into 1.0.
        return Exact(str(cell).removesuffix(".0"))
    if isinstance(cell, COLLECTIONS):
        return json.dumps(cell, ensure_ascii=False, default=_as_plain)
    if isinstance(cell, pd.Timestamp | pd.Timedelta):
        return str(cell).removesuffix(" 00:00:00")
    return str(_as_plain(cell)).strip()


def _as_plain(item: object) -> object:
    """Something that JSON can write, in place of an item that it cannot."""
    if isinstance(item, np.timedelta64):
        return str(pd.Timedelta(item))
    if isinstance(item, np.datetime64):
        return str(item)
    if isinstance(item, np.ndarray | np.generic):
        return item.tolist()
    if isinstance(item, set | frozenset):
        return sorted(item, key=str)
    if isinstance(item, bytes):
        return item.decode(errors="backslashreplace")
    if item is pd.NA:
        return None
    return str(item)
