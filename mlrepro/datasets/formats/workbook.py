"""Excel workbooks (xlsx)."""

import io
import warnings
import zipfile
import zlib
from typing import Any

from mlrepro.datasets import limits
from mlrepro.datasets.formats.header import Row, table_from_rows
from mlrepro.datasets.formats.numbers import Exact
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import UNKNOWN, Layout, ReadOptions
from mlrepro.datasets.words import fold, quoted


def read_workbook(content: bytes, options: ReadOptions, expected: Layout = UNKNOWN) -> Table:
    """Read the sheet that is named or, of several, the one with the widest table."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check_bytes(sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and other looks
            sheets = _read_sheets(content, options)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        SyntaxError,
    ) as error:
        raise ValueError("it is a zip archive, but cut off, damaged or no xlsx workbook") from error
    widths = {
        title: max((len(cells) - cells.count("") for _, cells in rows), default=0)
        for title, rows in sheets.items()
    }
    if not any(widths.values()):
        raise ValueError("it is empty")
    widest = [title for title, width in widths.items() if width == max(widths.values())]
    if len(widest) > 1:
        raise ValueError(f"the sheets {quoted(widest)} all hold a table; choose one with --sheet")
    table = table_from_rows(sheets[widest[0]], options, expected)
    if sum(map(bool, widths.values())) > 1:
        table.notes.append(f"The sheet {widest[0]!r} was read; for another, use --sheet.")
    return table


def _read_sheets(content: bytes, options: ReadOptions) -> dict[str, list[Row]]:
    from openpyxl import load_workbook  # parses through defusedxml, so no entity is expanded

    try:
        sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    except ValueError as error:
        raise OSError from error
    if options.sheet is None:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    elif not (chosen := [sheet for sheet in sheets if fold(sheet.title) == fold(options.sheet)]):
        titles = quoted([sheet.title for sheet in sheets], 10)
        raise ValueError(f"it has no sheet {options.sheet!r}, only {titles}")
    return {sheet.title: _rows(sheet, options.decimal or ".") for sheet in chosen}


def _rows(sheet: Any, decimal: str) -> list[Row]:
    sheet.reset_dimensions()  # the size that a sheet declares is often wrong
    rows, width = [], 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        limits.check_shape(rows=number)
        cells = [_text(value, decimal) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((number, cells))
            width = max(width, len(cells))
            limits.check_dense(len(rows), width, f"the sheet {sheet.title!r}")
    return [(number, cells + [""] * (width - len(cells))) for number, cells in rows]


def _text(value: object, decimal: str) -> str:
    if type(value) in (float, int):
        return Exact(repr(value).removesuffix(".0").replace(".", decimal))
    return "" if value is None else str(value).strip()
