"""From the cells of a column of tags to a matrix of labels."""

import re
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from mlrepro.datasets import limits
from mlrepro.datasets.columns.tags import choices, flags, typed
from mlrepro.datasets.columns.tags.column import Items, TagColumn
from mlrepro.datasets.columns.tags.dialects import read_by_dialect
from mlrepro.datasets.columns.tags.flags import ONE_HOT
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import distinct_words, fold
from mlrepro.text import option

_MISSING = {"?", "-", "na", "n/a", "nan", "null", "#n/a", "<na>", "\\n", "[nan]", "[null]"}


def read_tags(
    table: Table, column: int, separator: str | None, known: Sequence[str] | None = None
) -> tuple[np.ndarray, list[str], str]:
    """Make a label of each tag. Return the matrix, the labels' names and the separator.

    For a second file, give the training file's `separator`, and its labels as `known`. They keep
    their places, and new tags follow them.
    """
    tag_column = TagColumn(table, column)
    known = list(known or [])
    is_named = bool(separator)
    items, separator = _read_items(tag_column, separator, known)

    if separator == ONE_HOT or (not known and flags.are_one_hot(tag_column, items)):
        width = len(known) or max(map(len, items.values()))
        known = [f"y{position + 1}" for position in range(width)]
        items = flags.read_one_hot(tag_column, items, known)
        separator = ONE_HOT
    elif known:
        flags.refuse_one_hot(tag_column, items)
    items, flagged = flags.read_named_flags(tag_column, items, known, separator, is_named)

    tags = list(dict.fromkeys(chain(*items.values(), flagged)))
    known_keys = set(map(fold, known))
    names = known + [tag for tag in distinct_words(tags) if fold(tag) not in known_keys]
    if not names:
        raise ValueError(f"column {tag_column.name!r} holds no tag")
    position_of_key = {fold(name): position for position, name in enumerate(names)}
    position_of_tag = {tag: position_of_key[fold(tag)] for tag in tags}

    limits.check_shape(rows=len(table), labels=len(names))
    Y = np.zeros((len(table), len(names)), dtype=np.int64)
    for row, cell in enumerate(tag_column.cells):
        for tag in items[cell]:
            Y[row, position_of_tag[tag]] = 1
    return Y, names, separator


def _read_items(column: TagColumn, named: str | None, known: list[str]) -> tuple[Items, str]:
    """The items of each distinct cell, in the order of the rows, and the separator."""
    cells = list(dict.fromkeys(column.cells))
    lists = _read_lists(column, cells)
    # A cell that is one whole tag is not split, whatever it holds.
    whole_tags = dict.fromkeys(chain(known, *lists.values()))
    for cell in cells:
        if cell in whole_tags and cell not in lists and cell != "None":
            lists[cell] = [cell]
    has_lists = any(lists.values())
    typed_cells = [cell for cell in cells if cell not in lists]
    if "None" in typed_cells and has_lists and "None" not in known:  # Python's missing list
        raise column.fault("None", "where a list should be; write [] for a row with no tag")

    if named:
        separator = typed.named_separator(named, typed_cells)
    else:
        separator = typed.find_separator(column, typed_cells, beside_lists=has_lists)
    pieces = _split(column, typed_cells, separator, has_lists=has_lists, is_named=bool(named))
    if separator.strip() == ",":
        pieces = choices.join_known(pieces, whole_tags)
    if separator.strip() == "," and not known and not has_lists:
        pieces = _with_choices_joined(column, pieces, is_named=bool(named))
    _refuse_line_breaks(column, pieces, known)
    if known:
        _refuse_other_separator(column, pieces, separator, known)

    both = lists | pieces
    items = {cell: both[cell] for cell in cells}
    _refuse_shortened(column, items)
    return items, separator


def _read_lists(column: TagColumn, cells: list[str]) -> Items:
    """The items of those cells that are written in a dialect."""
    lists = {}
    for cell in cells:
        if len(cell) > limits.MAX_TAG_CELL:
            raise column.fault(cell, f"past the limit of {limits.MAX_TAG_CELL:,} characters")
        if cell.lower() in _MISSING:
            raise ValueError(
                f"label {column.name!r} is missing in {column.place(cell)}; every label needs a "
                "value, and no tag is an empty cell"
            )
        try:
            limits.check_nesting(cell, "which")
            items = read_by_dialect(cell)
        except ValueError as error:
            raise column.fault(cell, str(error)) from error
        if items is not None:
            lists[cell] = _stripped(items)
    return lists


def _split(
    column: TagColumn, cells: list[str], separator: str, *, has_lists: bool, is_named: bool
) -> Items:
    # [WIP] among other tags is a tag, but a list of one where all cells are in brackets.
    are_lists = has_lists or all(typed.without_brackets(cell) != cell for cell in cells if cell)
    pieces = {}
    for cell in cells:
        may_be_list = are_lists or separator in cell
        row = typed.split_cell(column, cell, separator, may_be_list=may_be_list, is_named=is_named)
        pieces[cell] = _stripped(row)
    return pieces


def _stripped(items: list[str]) -> list[str]:
    return list(filter(None, map(str.strip, items)))


def _with_choices_joined(column: TagColumn, pieces: Items, is_named: bool) -> Items:
    joined = choices.join_choices(column, pieces, is_named=is_named)
    if joined != pieces and max(map(len, joined.values())) == 1:
        raise ValueError(
            f"column {column.name!r} has one choice in each row, such as "
            f"{max(joined, key=len)!r}, so it is multi-class; if its commas do separate tags, "
            f"give {option('tag_separator', ',')}"
        )
    return joined


def _refuse_line_breaks(column: TagColumn, pieces: Items, known: Collection[str]) -> None:
    keys = set(map(fold, known))
    remedy = f"if each tag has a line of its own, give {option('tag_separator', 'newline')}"
    if known:
        remedy = "separate its tags as the training data does"
    for cell, row in pieces.items():
        if "\n" in cell and any("\n" in tag and fold(tag) not in keys for tag in row):
            raise column.fault(cell, f"where a tag holds a line break; take that out or {remedy}")


def _refuse_other_separator(
    column: TagColumn, pieces: Items, separator: str, known: Collection[str]
) -> None:
    """Read with the training file's separator, a;b would be a new tag, and a and b misses."""
    if any(len(row) > 1 for row in pieces.values()):
        return
    keys = set(map(fold, known))
    for cell, row in pieces.items():
        if not row or fold(row[0]) in keys:
            continue
        parts = _stripped(re.split(f"[{typed.SEPARATORS}]", row[0]))
        if len(parts) > 1 and keys.issuperset(map(fold, parts)):
            raise column.fault(
                cell, f"but the training data separates its tags by {separator!r}; do so here too"
            )


def _refuse_shortened(column: TagColumn, items: Items) -> None:
    for cell, row in items.items():
        if "..." in row and cell.startswith(("[", "array")):
            raise column.fault(cell, "which was shortened when it was printed")
