"""Text tables with commas, semicolons, tabs, bars or spaces between columns, and Markdown's."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile

from mlrepro.datasets import limits
from mlrepro.datasets.formats.decoding import lines_of
from mlrepro.datasets.formats.header import Row, line_naming, table_from_rows
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import UNKNOWN, Layout, ReadOptions

_SEPARATORS = "\t;|,"  # on a tie the first wins: commas also turn up in numbers and in tags
_SPELT_OUT = {"tab": "\t", "\\t": "\t", "space": " "}
_NO_SEPARATOR = "\x1f"  # for a single column, whose cells may hold any of the others
_END = "\x00"  # no decoded text has it; if a quote is left open, it does not come out as a row
_MARKDOWN_RULE = re.compile(r"^ *\|? *:?-+:? *(\| *:?-+:? *)+\|? *$", re.MULTILINE)


def read_delimited(text: str, options: ReadOptions, expected: Layout = UNKNOWN) -> Table:
    for line in islice(lines_of(text), 5):
        limits.check_shape(features=1 + max(map(line.count, _SEPARATORS + " ")))
    if (rule := _MARKDOWN_RULE.search(text, 0, 20_000)) and _is_markdown(
        text[: rule.start()], rule[0]
    ):
        return _read_markdown(text, options, expected)
    separator = options.separator
    if hint := re.match(r'"?sep=(.)"?.*', text, re.IGNORECASE):  # a first line meant for Excel
        separator, text = separator or hint[1], text[hint.end() :]
    separator = separator or _find_separator(text, expected)
    separator = _SPELT_OUT.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise ValueError(f"--separator must be one character, tab or space, not {separator!r}")
    limits.check_dense(text.count(separator), 1, "its cells")
    *rows, (number, last) = _rows(text, separator)
    if last != [_END]:
        raise ValueError(f"line {number} opens a quote that is never closed, or it is cut off")
    # Many programs write tabs with no quoting, so a text that starts with a quote swallows rows.
    for number, cells in rows if separator == "\t" and '"' in text else []:
        if any("\t" in cell and "\n" in cell for cell in cells):
            raise ValueError(f"line {number} opens a quote that runs on into the rows below")
    if separator == _NO_SEPARATOR:
        _refuse_stray_quotes(text)
    table = table_from_rows(rows, options, expected)
    table.separator = expected.separator if separator == _NO_SEPARATOR else separator
    return table


def _is_markdown(above: str, rule: str) -> bool:
    """Not so if the rule lies in a quoted text, or is a row of missing values."""
    return "--" in rule and "|" in above.rstrip().rpartition("\n")[2] and above.count('"') % 2 == 0


def _read_markdown(text: str, options: ReadOptions, expected: Layout) -> Table:
    lines = text.split("\n")
    rule, *others = (
        k for k, line in enumerate(lines) if _MARKDOWN_RULE.match(line) and "--" in line
    )
    if others:
        raise ValueError(f"it has a second table, from line {others[0]}; give each a file")
    below = takewhile(lambda row: "|" in row[1], enumerate(lines[rule + 1 :], rule + 2))
    rows = [
        (n, [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)])
        for n, line in [(rule, lines[rule - 1]), *below]
        if (inner := line.strip().removeprefix("|").removesuffix("|")).strip("| ")
    ]
    return table_from_rows(rows, replace(options, header=rule), expected)


def _refuse_stray_quotes(text: str) -> None:
    """In a single column, a quote that closes within a later line has swallowed the rows above."""
    for opened in re.finditer(r'^"(?:[^"]++|"")*+"(.?)', text, re.MULTILINE):
        if opened[1] and "\n" in opened[0]:
            number = text.count("\n", 0, opened.start()) + 1
            raise ValueError(f"line {number} opens a quote that runs on into the rows below")


def _rows(text: str, separator: str) -> Iterator[Row]:
    is_single = separator == _NO_SEPARATOR  # then a blank line between rows is an empty cell
    lines = lines_of(text.rstrip() if is_single else text)
    if separator == " ":  # numpy.savetxt puts "# " before the names
        lines = (line.removeprefix("# ").replace("\t", " ").strip() + "\n" for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_BYTES))
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    number = 1
    for row in reader:
        if any(cells := [cell.strip() for cell in row]) or (is_single and number > 1):
            yield number, cells or [""]
        number = reader.line_num + 1


def _find_separator(text: str, expected: Layout) -> str:
    """Choose what cuts the most of the first lines into one same number of cells."""
    if len(expected.names) == 1 and line_naming(
        expected.names, islice(_rows(text, _NO_SEPARATOR), 1)
    ):
        return _NO_SEPARATOR
    for separator in expected.separator + _SEPARATORS if expected.names else "":
        if line_naming(expected.names, islice(_rows(text, separator), 1)):
            return separator

    def agreeing_rows(separator: str) -> int:
        widths = Counter(len(cells) for _, cells in islice(_rows(text, separator), 60))
        return max((count for width, count in widths.items() if width > 1), default=0)

    if list(expected.names) == ["column1"] and expected.separator:  # texts with no header
        widths = {len(cells) for _, cells in _rows(text, expected.separator)}
        return expected.separator if len(widths) == 1 else _NO_SEPARATOR
    best = max(_SEPARATORS, key=agreeing_rows)
    return " " if agreeing_rows(" ") > 2 * agreeing_rows(best) + 1 else best
