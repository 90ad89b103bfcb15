"""Finds the table in rows of cells: its header, and what lies above, beside and below it."""

import re
from itertools import dropwhile

import numpy as np

from mlrepro.datasets import limits
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.names_line import find_names_line
from mlrepro.datasets.formats.numbers import is_value, split_unit, to_number
from mlrepro.datasets.formats.rows import Row, count_filled, usual_width, without_empty
from mlrepro.datasets.formats.subheaders import find_subheaders
from mlrepro.datasets.options import UNKNOWN, Layout, ReadOptions, Subheader
from mlrepro.datasets.words import fold
from mlrepro.text import option

INDEX_NAME = "(index)"  # for a first column with no name, as pandas and R write their row names
_TOTALS = ("total", "totals", "grand total", "sum", "合计", "总计")
_ROUNDING_OF_TOTALS = 0.005
_FRACTION = re.compile(r"\d[.,]\d")
_FEWEST_ROW_NAMES = 2
# In a few new rows, one cell too many is more likely a stray comma than a row name.
_FEWEST_UNEXPECTED_ROW_NAMES = 6


def table_from_rows(rows: list[Row], options: ReadOptions, expected: Layout = UNKNOWN) -> TextTable:
    """Make a table of text.

    A row of empty cells is only spacing among labelled rows. Among rows to predict, it is one
    that needs its answer.
    """
    filled_rows = without_empty(rows)
    if not filled_rows:
        raise ValueError("it is empty")
    if not expected.keeps_empty_rows:
        rows = filled_rows
    line = options.header
    if line is None:
        line = find_names_line(filled_rows, expected)

    notes: list[str] = []
    subheaders: list[Subheader] = []
    if line:
        names = _names_on(line, filled_rows)
        body = [row for row in rows if row[0] > line]
        further = find_subheaders(names, without_empty(body), expected)
        if further.doubtful and options.header is None:
            raise _header_or_data(further.doubtful, names_line=line)
        subheaders = further.by_name(names)
        for number, _ in further.rows:
            notes.append(f"Line {number} is a further header, and not data, so it was left out.")
            body = [row for row in body if row[0] > number]
    else:
        body = _rows_below_title(rows, expected)
        names = [f"column{column + 1}" for column in range(usual_width(body))]
        notes.append(
            "No header was found, so the columns are column1, column2, …; "
            f"if there is one, {option('header')} gives its line."
        )
    if not body:
        raise ValueError("it has no rows below its header")
    start = line or body[0][0]
    if start > filled_rows[0][0]:
        notes.append(
            f"The table starts on line {start}; if it does not, {option('header')} gives "
            "the line of its names."
        )
    totals = _line_of_totals(body)
    if totals:
        body = [(number, cells) for number, cells in body if number < totals]
        notes.append(f"Line {totals} holds totals and was left out.")

    if _has_row_names(names, body, expected):
        names = ["", *names]
    _refuse_ragged(names, body)
    limits.check_shape(rows=len(body), features=len(names))
    names, columns = _columns(names, body, keeps_empty=bool(line or expected.names))
    return TextTable(
        names,
        np.empty((len(body), 0)),
        cells=list(columns),
        lines=[number for number, _ in body],
        notes=notes,
        decimal=options.decimal,
        subheaders=subheaders,
        heeds={"decimal"},
    )


def _names_on(line: int, rows: list[Row]) -> list[str]:
    for number, cells in rows:
        if number == line:
            return cells
    raise ValueError(f"{option('header', line)} names a line that is blank or absent")


def _header_or_data(line: int, names_line: int) -> ValueError:
    return ValueError(
        f"line {line} is unlike the rows below it, and could be a further header, of questions or "
        f"units; if it is, delete that line, and if it is data, give {option('header', names_line)}"
    )


def _rows_below_title(rows: list[Row], expected: Layout) -> list[Row]:
    """The rows of a table with no header. A title is a lone word or phrase above wider rows."""
    width = usual_width(rows)
    _, last = without_empty(rows)[-1]
    if count_filled(last) == 1:
        return rows

    def is_title(row: Row) -> bool:
        _, cells = row
        if expected.names and len(cells) == width:
            return False  # a new row may have all its other cells missing
        return count_filled(cells) <= 1 and not is_value(max(cells))

    return list(dropwhile(is_title, rows))


def _line_of_totals(body: list[Row]) -> int:
    """The last filled row, if it is titled as a total and adds up those above; otherwise 0."""
    last_row = next((row for row in reversed(body) if any(row[1])), None)
    if last_row is None:
        return 0
    line, last = last_row
    title = next(cell for cell in last if cell)
    if fold(title).rstrip(":") not in _TOTALS:
        return 0
    above = [cells for number, cells in body if number < line]
    if len(above) > 1 and any(_adds_up(above, last, mark) for mark in ".,"):
        return line
    return 0


def _adds_up(above: list[list[str]], last: list[str], mark: str) -> bool:
    """Whether at least half of the numbers in `last` are the sums of their columns."""
    values = np.full((len(above) + 1, len(last)), np.nan)
    for row, cells in enumerate([*above, last]):
        for column, cell in enumerate(cells[: len(last)]):
            bare, _ = split_unit(cell)
            values[row, column] = to_number(bare, mark)
    stated = values[-1]
    sums = np.nansum(values[:-1], axis=0)
    has_numbers = ~np.isnan(stated) & ~np.isnan(values[:-1]).all(axis=0)
    is_telling = has_numbers & ((sums != 0) | (stated != 0))
    if not is_telling.any():
        return False
    agrees = np.isclose(sums, stated, rtol=_ROUNDING_OF_TOTALS)
    return bool(agrees[is_telling].mean() >= 0.5)


def _has_row_names(names: list[str], body: list[Row], expected: Layout) -> bool:
    """R writes no name above its row names, so that each row has one cell more than the header."""
    if any(len(cells) != len(names) + 1 for _, cells in body):
        return False
    if not any(cells[-1] for _, cells in body):
        return False  # each row merely ends with a separator
    fewest = _FEWEST_ROW_NAMES
    if expected.names and not expected.has_row_names:
        fewest = _FEWEST_UNEXPECTED_ROW_NAMES
    row_names = {cells[0] for _, cells in body if not _FRACTION.search(cells[0])}
    return len(row_names) == len(body) >= fewest


def _refuse_ragged(names: list[str], body: list[Row]) -> None:
    needed = max(column + 1 for column, name in enumerate(names) if name)
    for number, cells in body:
        is_short = len(cells) < needed and any(cells)
        if is_short or any(cells[len(names) :]):
            raise ValueError(
                f"line {number} is ragged or cut off: it has {len(cells)} cells and the header "
                f"has {len(names)} (if that is wrong, {option('separator')} or "
                f"{option('header')} can put it right)"
            )


def _columns(
    names: list[str], body: list[Row], keeps_empty: bool
) -> tuple[list[str], list[tuple[str, ...]]]:
    """The names and cells of the columns. An empty one needs a name, and `keeps_empty`, to stay."""
    padded = (cells + [""] * (len(names) - len(cells)) for _, cells in body)
    columns = zip(*padded, strict=False)
    kept_names: list[str] = []
    kept_columns = []
    for position, (name, cells) in enumerate(zip(names, columns, strict=False), 1):
        if not (any(cells) or (name and keeps_empty)):
            continue
        if not name:
            name = f"column{position}" if kept_names else INDEX_NAME
        kept_names.append(name)
        kept_columns.append(cells)
    return kept_names, kept_columns
