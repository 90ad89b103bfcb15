"""A row's tags spread over several columns, such as tag1, tag2 and tag3."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mlrepro.datasets.columns.tags import read_tags
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.numbers import is_value
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import FLAG, MISSING, TICKS, TRUTH, fold

_NUMBERED = re.compile(r"(.*?)[ (\[]*\d+[)\]]?")
_SLIPS = 0.05  # the share of rows that may name a tag twice, or leave a gap before one


def are_numbered(names: Sequence[str]) -> bool:
    """Whether several names differ only in the number that ends them."""
    stems = set()
    for name in names:
        numbered = _NUMBERED.fullmatch(name)
        stems.add(fold(numbered[1] if numbered else name))
    return len(names) > 1 and len(stems) == 1


def are_slots(table: Table, columns: list[int]) -> bool:
    """Whether each of these columns holds one of a row's tags, and not a label's value.

    Answers such as low and high recur within a row, while tags do not.
    """
    if len(columns) < 2 or not isinstance(table, TextTable):
        return False
    first = table.numbers(columns[0])
    if first is not None and np.isin(first, (-1, 0, 1)).all():  # the usual case, and far faster
        return False
    if _are_mostly_flags(table.text(columns[0])):
        return False
    cells = _cells(table, columns)
    rows = [[fold(cell) for cell in row if cell] for row in cells]
    repeats = np.mean([len(set(row)) < len(row) for row in rows])
    if repeats > _SLIPS:
        return False
    has_blanks = any(not row[-1] for row in cells)
    fills_from_the_left = has_blanks and np.mean([_has_gap(row) for row in cells]) <= _SLIPS
    is_numbered = are_numbered([table.names[j] for j in columns])
    if all(is_value(row[0]) for row in cells):  # the numbers of tags, or else counts
        return bool(is_numbered and fills_from_the_left)
    later = {tag for row in rows for tag in row[1:]}
    share_tags = any(row[0] in later for row in rows if row)
    return bool(is_numbered or (share_tags and fills_from_the_left))


def read_slots(
    table: Table, columns: list[int], known: list[str] | None = None
) -> tuple[np.ndarray, list[str]]:
    """Make a label of each tag, after any that are `known`."""
    lists = [json.dumps(list(filter(None, row))) for row in _cells(table, columns)]
    joined = TextTable(
        names=[table.names[columns[0]]],
        values=np.empty((len(table), 0)),
        lines=table.lines,
        cells=[lists],
    )
    Y, names, _ = read_tags(joined, 0, ";", known)
    return Y, names


def _cells(table: Table, columns: list[int]) -> list[list[str]]:
    """The rows of these columns, with an empty cell for each missing value."""
    rows = []
    for row in zip(*map(table.text, columns), strict=True):
        rows.append(["" if cell.lower() in MISSING else cell for cell in row])
    return rows


def _are_mostly_flags(cells: Sequence[str]) -> bool:
    present = [cell.lower() for cell in cells if cell.lower() not in MISSING]
    flags = {
        word for word in set(present) if word in TRUTH or word in TICKS or FLAG.fullmatch(word)
    }
    return 2 * sum(word in flags for word in present) >= len(present)


def _has_gap(row: list[str]) -> bool:
    return any(after and not before for before, after in pairwise(row))
