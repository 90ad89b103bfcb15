"""Text tables with commas, semicolons, tabs, bars or spaces between their columns."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from mlrepro.datasets import limits
from mlrepro.datasets.formats.decoding import lines_of
from mlrepro.datasets.formats.header import table_from_rows
from mlrepro.datasets.formats.markdown import is_markdown, read_markdown
from mlrepro.datasets.formats.names_line import line_naming
from mlrepro.datasets.formats.rows import Row
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import UNKNOWN, Layout, ReadOptions
from mlrepro.text import option

_SEPARATORS = "\t;|,"  # on a tie the first wins: commas also turn up in numbers and in tags
_SPELT_OUT = {"tab": "\t", "\\t": "\t", "space": " "}
_NO_SEPARATOR = "\x1f"  # for a single column, whose cells may hold any of the others
_END = "\x00"  # no decoded text has it; if a quote is left open, it does not come out as a row
_HINT_FOR_EXCEL = re.compile(r'"?sep=(.)"?.*', re.IGNORECASE)
_QUOTED_FROM_START = re.compile(r'^"(?:[^"]++|"")*+"(?P<rest>.?)', re.MULTILINE)
_MEASURED_LINES = 5
_COMPARED_ROWS = 60


def read_delimited(text: str, options: ReadOptions, expected: Layout = UNKNOWN) -> Table:
    _check_width(text)
    if is_markdown(text):
        return read_markdown(text, options, expected)

    separator = options.separator
    hint = _HINT_FOR_EXCEL.match(text)
    if hint:
        separator = separator or hint[1]
        text = text[hint.end() :]
    separator = _as_character(separator or _find_separator(text, expected))
    limits.check_dense(text.count(separator), 1, "its cells")

    rows = list(_rows(text, separator))
    number, last = rows.pop()
    if last != [_END]:
        raise ValueError(f"line {number} opens a quote that is never closed, or it is cut off")
    if separator == "\t" and '"' in text:
        _refuse_swallowed_rows(rows)
    if separator == _NO_SEPARATOR:
        _refuse_stray_quotes(text)

    table = table_from_rows(rows, options, expected)
    table.heeds.update(("header", "separator"))
    table.separator = expected.separator if separator == _NO_SEPARATOR else separator
    return table


def _check_width(text: str) -> None:
    for line in islice(lines_of(text), _MEASURED_LINES):
        gaps = max(map(line.count, _SEPARATORS + " "))
        limits.check_shape(features=gaps + 1)


def _as_character(separator: str) -> str:
    separator = _SPELT_OUT.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise ValueError(
            f"{option('separator')} must be one character, tab or space, not {separator!r}"
        )
    return separator


def _refuse_swallowed_rows(rows: list[Row]) -> None:
    """Many programs write tabs with no quoting, so a text that starts with a quote runs on."""
    for number, cells in rows:
        if any("\t" in cell and "\n" in cell for cell in cells):
            raise _runs_on(number)


def _refuse_stray_quotes(text: str) -> None:
    """In a single column, a quote that closes within a later line has swallowed the rows above."""
    for cell in _QUOTED_FROM_START.finditer(text):
        if cell["rest"] and "\n" in cell[0]:
            raise _runs_on(text.count("\n", 0, cell.start()) + 1)


def _runs_on(line: int) -> ValueError:
    return ValueError(f"line {line} opens a quote that runs on into the rows below")


def _rows(text: str, separator: str) -> Iterator[Row]:
    """Yield each row, and then `_END`. A blank line is a row only in a single column."""
    is_single_column = separator == _NO_SEPARATOR
    if is_single_column:
        text = text.rstrip()
    lines = lines_of(text)
    if separator == " ":
        lines = map(_with_plain_spaces, lines)
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_BYTES))
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    number = 1
    for row in reader:
        cells = [cell.strip() for cell in row] or [""]
        if cells != [""] or is_single_column:
            yield number, cells
        number = reader.line_num + 1


def _with_plain_spaces(line: str) -> str:
    line = line.removeprefix("# ")  # numpy.savetxt puts this before the names
    return line.replace("\t", " ").strip() + "\n"


def _first_rows(text: str, separator: str, count: int) -> list[Row]:
    filled = (row for row in _rows(text, separator) if any(row[1]))
    return list(islice(filled, count))


def _find_separator(text: str, expected: Layout) -> str:
    """Choose what cuts the most of the first lines into one same number of cells."""
    if expected.names:
        separator = _separator_like_training(text, expected)
        if separator:
            return separator
    agreeing = {separator: _count_agreeing_rows(text, separator) for separator in _SEPARATORS}
    best = max(agreeing, key=agreeing.__getitem__)
    # Spaces also part the words of a text, so they must win by far.
    if _count_agreeing_rows(text, " ") > 2 * agreeing[best] + 1:
        return " "
    return best


def _separator_like_training(text: str, expected: Layout) -> str | None:
    """The separator with which the first line has the training file's names, if there is one."""
    candidates = expected.separator + _SEPARATORS
    if len(expected.names) == 1:
        candidates = _NO_SEPARATOR + candidates
    for separator in candidates:
        if line_naming(expected.names, _first_rows(text, separator, 1)):
            return separator
    if list(expected.names) == ["column1"] and expected.separator:  # texts with no header
        widths = {len(cells) for _, cells in _rows(text, expected.separator)}
        return expected.separator if len(widths) == 1 else _NO_SEPARATOR
    return None


def _count_agreeing_rows(text: str, separator: str) -> int:
    widths = Counter(len(cells) for _, cells in _first_rows(text, separator, _COMPARED_ROWS))
    del widths[1]
    return max(widths.values(), default=0)
