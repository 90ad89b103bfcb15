"""Excel workbooks (xlsx)."""

import io
import warnings
import zipfile
import zlib
from typing import TYPE_CHECKING

from mlrepro.datasets import limits
from mlrepro.datasets.formats.header import table_from_rows
from mlrepro.datasets.formats.numbers import Exact
from mlrepro.datasets.formats.rows import Row, count_filled
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import UNKNOWN, Layout, ReadOptions
from mlrepro.datasets.words import fold, quoted
from mlrepro.text import option

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

# What zipfile, openpyxl and its parser of XML raise on a damaged file.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
)
_DAMAGED = "it is a zip archive, but cut off, damaged or no xlsx workbook"


def read_workbook(content: bytes, options: ReadOptions, expected: Layout = UNKNOWN) -> Table:
    """Read the sheet that is named or, of several, the one with the widest table."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check_bytes(sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and other looks
            sheets = _read_sheets(content, options)
    except _DAMAGE as error:
        raise ValueError(_DAMAGED) from error

    widths = {title: _width(rows) for title, rows in sheets.items() if rows}
    if not widths:
        raise ValueError("it is empty")
    greatest = max(widths.values())
    widest = [title for title, width in widths.items() if width == greatest]
    title = widest[0]
    if len(widest) > 1:
        raise ValueError(
            f"the sheets {quoted(widest)} all hold a table; choose one, as with "
            f"{option('sheet', title)}"
        )
    rows = sheets[title]
    if expected.names:
        rows = _with_empty_rows(rows)
    table = table_from_rows(rows, options, expected)
    table.heeds.update(("header", "sheet"))
    if len(widths) > 1:
        table.notes.append(f"The sheet {title!r} was read; {option('sheet')} chooses another.")
    return table


def _width(rows: list[Row]) -> int:
    return max(count_filled(cells) for _, cells in rows)


def _with_empty_rows(rows: list[Row]) -> list[Row]:
    """Fill in the rows between the first and the last that hold anything."""
    first, first_cells = rows[0]
    last, _ = rows[-1]
    limits.check_dense(last - first + 1, len(first_cells), "its cells")
    filled = dict(rows)
    empty = [""] * len(first_cells)
    return [(number, filled.get(number, empty)) for number in range(first, last + 1)]


def _read_sheets(content: bytes, options: ReadOptions) -> dict[str, list[Row]]:
    """The rows of the sheet that is named, or else of every visible sheet, by its title."""
    from openpyxl import load_workbook  # parses through defusedxml, so no entity is expanded

    try:
        sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    except ValueError as error:
        raise ValueError(_DAMAGED) from error
    if options.sheet is None:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    else:
        chosen = [sheet for sheet in sheets if fold(sheet.title) == fold(options.sheet)]
        if not chosen:
            titles = quoted([sheet.title for sheet in sheets], most=10)
            raise ValueError(f"it has no sheet {options.sheet!r}, only {titles}")
    return {sheet.title: _filled_rows(sheet, options.decimal or ".") for sheet in chosen}


def _filled_rows(sheet: "ReadOnlyWorksheet", decimal: str) -> list[Row]:
    """The rows that hold anything, all of one width."""
    sheet.reset_dimensions()  # the size that a sheet declares is often wrong
    rows = []
    width = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        limits.check_shape(rows=number)
        cells = [_as_text(value, decimal) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((number, cells))
            width = max(width, len(cells))
            limits.check_dense(len(rows), width, f"the sheet {sheet.title!r}")
    return [(number, cells + [""] * (width - len(cells))) for number, cells in rows]


def _as_text(value: object, decimal: str) -> str:
    if value is None:
        return ""
    if type(value) in (float, int):  # and not bool
        return Exact(repr(value).removesuffix(".0").replace(".", decimal))
    return str(value).strip()
