"""Rows of cells, as delimited files and workbooks give them before a header is known."""

from collections import Counter
from typing import TypeAlias

#: The number of a line, and its stripped cells.
Row: TypeAlias = tuple[int, list[str]]


def count_filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def without_empty(rows: list[Row]) -> list[Row]:
    return [row for row in rows if any(row[1])]


def usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return widths.most_common(1)[0][0]


def filled_cells(rows: list[Row], column: int) -> list[str]:
    """The cells of one column that are not empty. A short row has none."""
    return [cells[column] for _, cells in rows if column < len(cells) and cells[column]]


def tags_in(cell: str) -> set[str]:
    """A rough reading of a cell as tags, which is enough to see whether they recur."""
    for separator in ";|\n":
        cell = cell.replace(separator, ",")
    return {tag.strip("[]'\" ") for tag in cell.split(",")} - {""}
