"""Cells that say yes or no to every label: by position, as [1, 0] does, or by name, as a-1;b-0."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import TypeAlias

from mlrepro.datasets.columns.tags.column import Items, TagColumn
from mlrepro.datasets.words import FLAG
from mlrepro.text import counted, option

#: Stands for the separator if each cell is a list with a 0 or a 1 for every label.
ONE_HOT = "lists of 0 and 1"

_SCORE = re.compile(r"-?0?\.\d+|\d(\.\d+)?e-\d+|[01](\.0*)?")
_NAME_AND_VALUE = re.compile(r"(.+?)\s*[-:=_ ]\s*(-?[\d.]+|true|false|yes|no)", re.IGNORECASE)
_NAMED_SCORE = re.compile(r"[:=] ?0?\.\d")

#: For each cell, the value that it gives to each name.
_Values: TypeAlias = dict[str, dict[str, str]]


def is_flag(item: str) -> bool:
    return FLAG.fullmatch(item) is not None


def says_yes(item: str) -> bool:
    flag = FLAG.fullmatch(item)
    return bool(flag and flag["yes"])


def are_one_hot(column: TagColumn, items: Items) -> bool:
    """Numbers are tags, unless they are all 0 or 1 and either repeat or fill every row."""
    rows = list(items.values())
    lengths = {len(row) for row in rows if row}
    is_even = len(lengths) == 1 and max(lengths) > 1
    repeats = any(map(_has_repeats, rows))
    everything = list(chain.from_iterable(rows))
    if all(map(is_flag, everything)):
        return repeats or (is_even and all(rows))
    if not is_even:
        return False

    def is_amount(item: str) -> bool:
        return bool(_SCORE.fullmatch(item)) or (repeats and item.isdigit())

    if all(map(is_amount, everything)):
        cell = next(cell for cell, row in items.items() if not all(map(is_flag, row)))
        raise column.fault(cell, "which looks like counts or scores, and not like tags")
    # One stray item, such as nan, is then refused, and does not turn 0 and 1 into tags.
    return repeats and 2 * sum(map(is_flag, everything)) > len(everything)


def read_one_hot(column: TagColumn, items: Items, names: Sequence[str]) -> Items:
    """The names of the labels at whose positions each cell says yes."""
    tags = {}
    for cell, row in items.items():
        if len(row) != len(names) or not all(map(is_flag, row)):
            labels = counted(len(names), "label")
            raise column.fault(cell, f"but other rows have a 0 or 1 for each of {labels}")
        tags[cell] = [name for name, flag in zip(names, row, strict=True) if says_yes(flag)]
    return tags


def refuse_one_hot(column: TagColumn, items: Items) -> None:
    for cell, row in items.items():
        if _has_repeats(row) and all(map(is_flag, row)):
            raise column.fault(cell, "a list of 0 and 1, while the training data has tags")


def _has_repeats(row: list[str]) -> bool:
    return len(set(row)) < len(row)


def read_named_flags(
    column: TagColumn, items: Items, known: Sequence[str], separator: str, is_named: bool
) -> tuple[Items, list[str]]:
    """If cells are like a-0;b-1, return their true tags and all the names. Otherwise, no name.

    `is_named` says that the user gave the separator, and so vouches for tags such as vue-2.
    """
    values = _values_by_name(items)
    if not values:
        return items, []
    names = set(chain.from_iterable(values.values()))
    odd_cells = [cell for cell, given in values.items() if not all(map(is_flag, given.values()))]

    if known:
        has_known_tag = not set(known).isdisjoint(chain.from_iterable(items.values()))
        if has_known_tag or names.isdisjoint(known):
            return items, []
    elif not _any_value_varies(values):
        return items, []
    elif not all(len(given) == len(names) > 1 for given in values.values()):
        are_versions = odd_cells and not _NAMED_SCORE.search(odd_cells[0])
        if is_named or are_versions:
            return items, []
        raise column.fault(
            max(values, key=len),
            "whose endings may be values; if they are part of the tags, give "
            f"{option('tag_separator', separator)}, and if not, keep only the true tags",
        )

    if odd_cells:
        raise column.fault(odd_cells[0], "where each label has a value; make every value 0 or 1")
    tags = dict(items)
    for cell, given in values.items():
        tags[cell] = [name for name, value in given.items() if says_yes(value)]
    return tags, sorted(names)


def _values_by_name(items: Items) -> _Values:
    """Empty, unless every item is a name with a value, and no cell has a name twice."""
    values: _Values = {}
    for cell, row in items.items():
        if not row:
            continue
        matches = filter(None, map(_NAME_AND_VALUE.fullmatch, row))
        values[cell] = {match[1]: match[2] for match in matches}
        if len(values[cell]) < len(row):
            return {}
    return values


def _any_value_varies(values: _Values) -> bool:
    first: dict[str, str] = {}
    for given in values.values():
        for name, value in given.items():
            if first.setdefault(name, value) != value:
                return True
    return False
