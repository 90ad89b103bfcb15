"""Finds the line that names the columns. Lines are numbered from 1, and 0 means none."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from mlrepro.datasets.formats.numbers import is_value
from mlrepro.datasets.formats.rows import Row, count_filled, filled_cells, tags_in
from mlrepro.datasets.options import Layout
from mlrepro.datasets.words import TRUTH, fold
from mlrepro.text import option

_SEARCHED_ROWS = 60
_VOTING_ROWS = 8  # the last of those searched show which columns hold values
_TITLE_CELLS = 2  # a title may fill this many, as "Rows, 6" does
_MOST_WORDS_IN_NAME = 3
_LONGEST_NAME = 30
_LONGEST_TRUTH = 12
_MARK_OF_DATA = re.compile(r"[;|\[，。]")


def find_names_line(rows: list[Row], expected: Layout) -> int:
    """By the names that are `expected`, even the header above a single row is found."""
    rows = rows[:_SEARCHED_ROWS]
    line = line_naming(expected.names, rows) or line_naming(expected.labels, rows[:1])
    if line or has_no_names(expected):
        return line
    value_columns = _value_columns(rows)
    if value_columns:
        return _names_above_values(rows, value_columns)
    return _names_above_words(rows, expected.labels)


def has_no_names(expected: Layout) -> bool:
    """Whether there is a training file, and it had no header."""
    if not expected.names:
        return False
    return all(re.fullmatch(r"column\d+", name) for name in expected.names)


def line_naming(names: Sequence[str], rows: Iterable[Row]) -> int:
    """The number of the first line that has all these names; 0 if there is none."""
    if not names:
        return 0
    wanted = set(map(fold, names))
    for number, cells in rows:
        if wanted <= set(map(fold, cells)):
            return number
    return 0


def _lower_half(rows: list[Row]) -> list[Row]:
    return rows[len(rows) // 2 :]


def _value_columns(rows: list[Row]) -> set[int]:
    """The columns in which most cells are numbers, or yes and no."""
    votes: Counter[int] = Counter()
    for _, cells in _lower_half(rows)[-_VOTING_ROWS:]:
        for column, cell in enumerate(cells):
            if cell:
                votes[column] += 1 if is_value(cell) else -1
    return {column for column, vote in votes.items() if vote > 0}


def _names_above_values(rows: list[Row], value_columns: set[int]) -> int:
    """The header is the line with the most different words above columns of values."""
    widest = max(count_filled(cells) for _, cells in rows)
    full_rows = [(number, cells) for number, cells in rows if 2 * count_filled(cells) > widest]
    candidates = full_rows if widest > _TITLE_CELLS else rows
    truth_columns = _truth_columns(rows)

    header = 0
    best_score = (0, 0)
    for number, cells in candidates:
        if not header and _counts_from_zero(cells):
            return number
        words = _words_above_values(cells, value_columns, truth_columns)
        if not words and count_filled(cells) > _TITLE_CELLS:
            break  # the data has begun
        score = (len(words), count_filled(cells))
        if words and score > best_score:
            header = number
            best_score = score

    if not header:
        _refuse_numbers_as_names(full_rows)
        return 0
    has_value = any(is_value(cell) for cell in dict(rows)[header] if cell)
    if has_value and _tags_recur(header, rows):
        raise _names_or_data(header)
    return header


def _truth_columns(rows: list[Row]) -> set[int]:
    columns: set[int] = set()
    for _, cells in _lower_half(rows):
        columns.update(column for column, cell in enumerate(cells) if _is_truth(cell))
    return columns


def _words_above_values(
    cells: list[str], value_columns: set[int], truth_columns: set[int]
) -> set[str]:
    words = set()
    for column, cell in enumerate(cells):
        if column not in value_columns:
            continue
        # Above numbers, "n" is a name and does not mean no.
        if not is_value(cell) or (_is_truth(cell) and column not in truth_columns):
            words.add(cell)
    return words


def _counts_from_zero(cells: list[str]) -> bool:
    """Whether these are the names that pandas gives to unnamed columns. "0, 1" may be data."""
    filled = [cell for cell in cells if cell]
    return len(filled) > 2 and filled == [str(column) for column in range(len(filled))]


def _names_above_words(rows: list[Row], labels: Sequence[str]) -> int:
    """Texts and tags have no numbers to tell a header by, but a row's tags recur below it."""
    widest = max(count_filled(cells) for _, cells in rows)
    # The name of an index may be left out, but a lone cell is a title.
    fewest = max(widest - 1, min(widest, 2))
    first = next(row for row in rows if count_filled(row[1]) >= fewest)
    number, cells = first
    if line_naming(labels, [first]):
        return number
    if _tags_recur(number, rows):
        return 0
    if not all(map(_could_be_name, cells)):
        raise _names_or_data(number)
    return number


def _could_be_name(cell: str) -> bool:
    is_short = len(cell.split()) <= _MOST_WORDS_IN_NAME and len(cell) <= _LONGEST_NAME
    return is_short and not _MARK_OF_DATA.search(cell)


def _is_truth(cell: str) -> bool:
    return cell.isalpha() and fold(cell[:_LONGEST_TRUTH]) in TRUTH


def _tags_recur(line: int, rows: list[Row]) -> bool:
    """Whether a word of this line turns up again in its own column, as a name would not."""
    below = [(number, cells) for number, cells in rows if number > line]
    for column, name in enumerate(dict(rows)[line]):
        if is_value(name):
            continue
        tags = tags_in(name)
        if any(tags & tags_in(cell) for cell in filled_cells(below, column)):
            return True
    return False


def _refuse_numbers_as_names(rows: list[Row]) -> None:
    """A first line such as "name, 2019, 2020, tags" has no words above its numbers."""
    number, first = rows[0]
    words = {cell for cell in first if not is_value(cell)}
    recurs = any(words.intersection(cells) for _, cells in rows[1:])
    has_truth = any(fold(cell) in TRUTH for cell in first)
    if words and not recurs and not has_truth:
        raise _names_or_data(number)


def _names_or_data(line: int) -> ValueError:
    return ValueError(f"line {line} could be names or data; give {option('header', line)} or 0")
