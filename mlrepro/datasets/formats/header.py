"""Finds the table in rows of cells: its header, and what lies above, beside and below it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import dropwhile

import numpy as np

from mlrepro.datasets import limits
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.numbers import is_value, split_unit, to_number
from mlrepro.datasets.options import UNKNOWN, Layout, ReadOptions
from mlrepro.datasets.words import TRUTH, fold

Row = tuple[int, list[str]]  # a line's number and its stripped cells
INDEX_NAME = "(index)"  # for a first column with no name, as pandas and R write their row names
_SAMPLE = 60
_TOTALS = ("total", "totals", "grand total", "sum", "合计", "总计")


def table_from_rows(rows: list[Row], options: ReadOptions, expected: Layout = UNKNOWN) -> TextTable:
    """By the names that are ``expected``, even one row's header is found."""
    if not rows:
        raise ValueError("it is empty")
    notes = []
    line = options.header
    if line is None:
        line = line_naming(expected.names, rows[:_SAMPLE]) or line_naming(expected.labels, rows[:1])
        had_none = expected.names and all(re.fullmatch(r"column\d+", n) for n in expected.names)
        line = line or (0 if had_none else _find_header(rows[:_SAMPLE], expected.labels))
    if line:
        if (names := dict(rows).get(line)) is None:
            raise ValueError(f"line {line} is blank or absent, so it cannot be the --header")
        body = [row for row in rows if row[0] > line]
    else:
        body = list(dropwhile(lambda row: _filled(row[1]) < min(2, _filled(rows[-1][1])), rows))
        names = [f"column{j + 1}" for j in range(_usual_width(body))]
        notes.append("No header was found (see --header), so the columns are column1, column2, …")
    if not body:
        raise ValueError("it has no rows below its header")
    if (start := line or body[0][0]) > rows[0][0]:
        notes.append(f"The table starts on line {start}; if it does not, use --header.")
    if len(body) > 2 and _holds_sums(body):
        notes.append(f"Line {body.pop()[0]} holds totals and was left out.")

    # In a few new rows, one cell too many is more likely a stray comma than a row name.
    names = _fit_to_rows(names, body, 6 if expected.names and not expected.has_row_names else 2)
    limits.check_shape(len(body), len(names))
    columns = zip(*(cells + [""] * (len(names) - len(cells)) for _, cells in body), strict=False)
    table = TextTable([], np.empty((len(body), 0)), notes=notes, decimal=options.decimal)
    table.lines = [number for number, _ in body]
    for j, (name, cells) in enumerate(zip(names, columns, strict=False)):
        if any(cells) or (name and line):
            table.names.append(name or (f"column{j + 1}" if table.names else INDEX_NAME))
            table.cells.append(cells)
    return table


def line_naming(names: Sequence[str], rows: Iterable[Row]) -> int:
    """The number of the first line that has all these names; 0 if there is none."""
    wanted = set(map(fold, names))
    return next((n for n, cells in rows if wanted <= set(map(fold, cells))), 0) if wanted else 0


def _find_header(rows: list[Row], labels: Sequence[str]) -> int:
    """The header is the line with the most words above columns of values; 0 if there is none."""
    votes: Counter[int] = Counter()
    for _, cells in rows[len(rows) // 2 :][-8:]:
        votes.update({j: 1 if is_value(cell) else -1 for j, cell in enumerate(cells) if cell})
    of_values = {j for j, vote in votes.items() if vote > 0}
    widest = max(_filled(cells) for _, cells in rows)
    if not of_values:
        first = next(row for row in rows if _filled(row[1]) >= max(widest - 1, min(widest, 2)))
        return line_naming(labels, [first]) or _header_above_words(first, rows)
    of_truths = {
        j for _, cells in rows[len(rows) // 2 :] for j, cell in enumerate(cells) if _is_truth(cell)
    }

    def is_word(column: int, cell: str) -> bool:
        """Above numbers, "n" is a name and does not mean no."""
        return not is_value(cell) or (_is_truth(cell) and column not in of_truths)

    best, header = (0, 0), 0
    for number, row in rows:
        if 2 * _filled(row) <= widest and widest > 2:
            continue
        words = {cell for j, cell in enumerate(row) if j in of_values and is_word(j, cell)}
        counted = [cell for cell in row if cell]
        if len(counted) > 2 and counted == [str(j) for j in range(len(counted))] and not header:
            return number  # the names that pandas gives to unnamed columns
        if not words and _filled(row) > 2:
            break
        if words and (score := (len(words), _filled(row))) > best:
            best, header = score, number
    if not header:
        _refuse_numbers_as_names([row for row in rows if 2 * _filled(row[1]) > widest])
    elif any(map(is_value, filter(None, dict(rows)[header]))) and _tags_recur(header, rows):
        raise _names_or_data(header)
    return header


def _header_above_words(first: Row, rows: list[Row]) -> int:
    """Texts and tags have no numbers to tell a header by, but a row's tags recur below it."""
    if _tags_recur(first[0], rows):
        return 0
    if any(
        len(cell.split()) > 3 or len(cell) > 30 or re.search(r"[;|\[，。]", cell)
        for cell in first[1]
    ):
        raise _names_or_data(first[0])
    return first[0]


def _names_or_data(line: int) -> ValueError:
    return ValueError(f"line {line} could be names or data; give --header {line} or 0")


def _is_truth(cell: str) -> bool:
    return cell.isalpha() and fold(cell[:12]) in TRUTH


def _tags_recur(line: int, rows: list[Row]) -> bool:
    def tags(cell: str) -> set[str]:
        return {tag.strip("[]'\" ") for tag in re.split("[;|,]", cell)} - {""}

    names, below = dict(rows)[line], [cells for number, cells in rows if number > line]
    return any(
        tags(name) & {tag for cells in below if j < len(cells) for tag in tags(cells[j])}
        for j, name in enumerate(names)
        if tags(name) and not is_value(name)
    )


def _refuse_numbers_as_names(rows: list[Row]) -> None:
    """A first line such as "name, 2019, 2020, tags" has no words above its numbers."""
    (number, first), below = rows[0], {cell for _, cells in rows[1:] for cell in cells}
    words = {cell for cell in first if not is_value(cell)}
    if words and not words & below and not any(fold(cell) in TRUTH for cell in first):
        raise _names_or_data(number)


def _fit_to_rows(names: list[str], body: list[Row], fewest_named: int) -> list[str]:
    """Return one name for each cell of a row, after checking that no row is ragged."""
    if all(len(cells) == len(names) + 1 for _, cells in body) and any(c[-1] for _, c in body):
        row_names = {cells[0] for _, cells in body if not re.search(r"\d[.,]\d", cells[0])}
        if len(row_names) == len(body) >= fewest_named:
            names = ["", *names]  # R writes no name above its row names
    needed = max(j + 1 for j, name in enumerate(names) if name)
    for number, cells in body:
        if len(cells) < needed or any(cells[len(names) :]):
            raise ValueError(
                f"line {number} is ragged or cut off: it has {len(cells)} cells and the header "
                f"has {len(names)} (if that is wrong, give --separator or --header)"
            )
    return names


def _usual_width(rows: list[Row]) -> int:
    return Counter(len(cells) for _, cells in rows).most_common(1)[0][0]


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _holds_sums(body: list[Row]) -> bool:
    """Whether the last row is titled as a total, and most of its numbers add up those above."""
    *above, (_, last) = body
    if fold(next(filter(None, last), "")).rstrip(":") not in _TOTALS:
        return False
    for mark in ".,":
        rows = [cells + [""] * len(last) for _, cells in [*above, (0, last)]]
        numbers = [[to_number(split_unit(c)[0], mark) for c in row[: len(last)]] for row in rows]
        values = np.array(numbers, dtype=float)
        sums, stated = np.nansum(values[:-1], axis=0), values[-1]
        telling = (
            ~np.isnan(stated) & ~np.isnan(values[:-1]).all(axis=0) & ((sums != 0) | (stated != 0))
        )
        if telling.any() and np.isclose(sums, stated, rtol=0.005)[telling].mean() >= 0.5:
            return True
    return False
