"""One column of tags, as labels."""

import re
from itertools import chain

import numpy as np

from mlrepro.datasets import limits
from mlrepro.datasets.formats.lists import is_balanced, parse_list, split_list, without_brackets
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import FLAG, distinct_words, fold, quoted

#: Stands for the separator if each cell is a list with a 0 or a 1 for every label.
ONE_HOT = "lists of 0 and 1"
_WITH_VALUE = re.compile(r"(.+?)\s*[-:=_ ]\s*(-?[\d.]+|true|false|yes|no)", re.IGNORECASE)
_SCORE = re.compile(r"-?0?\.\d+|\d(\.\d+)?e-\d+|[01](\.0*)?")
_OPENS_A_LIST = re.compile(r"""[\[{(]\s*['"{\[]|[\[{][^\]})]*$""")
_BRACKET_OR_QUOTE = re.compile(r"""[][(){}<>'"]""")
_BRACKETED = re.compile(r"[\[{(][^\[\]{}()]*+[\]})]")
_MISSING = {"?", "-", "na", "n/a", "nan", "null", "#n/a", "<na>", "\\n", "[nan]", "[null]"}


def read_tags(
    table: Table, column: int, separator: str | None, names: list[str] | None = None
) -> tuple[np.ndarray, list[str], str]:
    """Make a label of each tag, after any that ``names`` has. Also return the separator."""
    cells, texts = _Cells(table, column), table.text(column)
    lists = {cell: cells.parsed(cell) for cell in dict.fromkeys(texts)}
    whole = set(
        chain(*filter(None, lists.values()), names or ())
    )  # tags, even with a comma in them
    lists |= {
        cell: [cell]
        for cell, items in lists.items()
        if items is None and cell in whole and cell != "None"
    }
    typed = [cell for cell, items in lists.items() if items is None]
    if "None" in typed and any(lists.values()):  # how Python prints a missing list
        raise cells.fault("None", "where a list should be; write [] for a row with no tag")
    mark = separator or cells.find_separator(typed, has_lists=any(lists.values()))
    # [WIP] among other tags is a tag, but a list of one where all cells are in brackets.
    are_lists = any(lists.values()) or all(without_brackets(cell) != cell for cell in typed if cell)
    tags = {cell: items for cell, items in lists.items() if items is not None}
    for cell in typed:
        is_list = are_lists or mark in cell
        tags[cell] = cells.split(cell, mark, is_list, is_known=bool(separator))
    tags = {cell: list(filter(None, map(str.strip, items))) for cell, items in tags.items()}
    cells.refuse_shortened(tags)
    if names and mark != ONE_HOT:
        cells.refuse_one_hot(tags)
    elif mark == ONE_HOT or cells.are_one_hot(tags):
        width = len(names or max(tags.values(), key=len))
        names, mark = [f"y{k + 1}" for k in range(width)], ONE_HOT
        tags = {cell: cells.flagged(cell, items, names) for cell, items in tags.items()}

    listed_with_flags = cells.without_flags(tags, names, is_known=bool(separator))
    keys = {tag: fold(tag) for tag in dict.fromkeys(chain(*tags.values(), listed_with_flags))}
    found = distinct_words(list(keys))
    known = set(map(fold, names or ()))
    if not (names := [*(names or ()), *(tag for tag in found if fold(tag) not in known)]):
        raise ValueError(f"column {table.names[column]!r} holds no tag")
    limits.check_shape(len(texts), labels=len(names))
    position = {fold(name): k for k, name in enumerate(names)}
    columns = {cell: [position[keys[tag]] for tag in items] for cell, items in tags.items()}
    Y = np.zeros((len(texts), len(names)), dtype=np.int64)
    for row, cell in enumerate(texts):
        Y[row, columns[cell]] = 1
    return Y, names, mark


class _Cells:
    """The steps of reading a column of tags. Each refusal shows the cell and its place."""

    def __init__(self, table: Table, column: int) -> None:
        self.table, self.column, self.name = table, column, table.names[column]

    def place(self, cell: str) -> str:
        return self.table.place(self.table.text(self.column).index(cell))

    def fault(self, cell: str, cause: str) -> ValueError:
        shown = cell if len(cell) <= 80 else cell[:80] + "…"
        return ValueError(f"{self.place(cell)} has {shown!r} in column {self.name!r}, {cause}")

    def parsed(self, cell: str) -> list[str] | None:
        if len(cell) > limits.MAX_TAG_CELL:
            raise self.fault(cell, f"past the limit of {limits.MAX_TAG_CELL:,} characters")
        if cell.lower() in _MISSING:
            raise ValueError(
                f"label {self.name!r} is missing in {self.place(cell)}; every label needs a value, "
                "and no tag is an empty cell"
            )
        try:
            limits.check_nesting(cell, "which")
            return parse_list(cell)
        except ValueError as error:
            raise self.fault(cell, str(error)) from None

    def find_separator(self, typed: list[str], has_lists: bool) -> str:
        joined = re.sub(r'"[^"\n]*"', "", "\n".join(typed))
        found = [mark for mark in ";|,；，、" if mark in joined]
        if len(found) > 1:
            raise ValueError(
                f"column {self.name!r} has {quoted(found)} in it; choose with --tag-separator"
            )
        if not (found or has_lists or not any(typed)):
            for cell in typed:
                self.split(cell, ",", is_list=True, is_known=False)
            raise ValueError(
                f"column {self.name!r} has one value in each row, such as "
                f"{max(typed, key=len)[:40]!r}, so it is multi-class; if it does list tags, say "
                "what separates them with --tag-separator"
            )
        return found[0] if found else ","

    def split(self, cell: str, separator: str, is_list: bool, is_known: bool) -> list[str]:
        """With a known separator, a tag may have a lone bracket or quote of its own, as :) has."""
        if separator == ONE_HOT:
            return re.split(r"[\s,;|]+", without_brackets(cell))
        separator = " " if separator == "space" else separator
        if not _BRACKET_OR_QUOTE.search(cell):
            return cell.split(separator)
        inner = without_brackets(cell) if is_list else cell
        parts = split_list(inner, separator)
        is_list = inner != cell or bool(_OPENS_A_LIST.match(cell))
        if is_list and {"None", "NULL"} & set(parts) and not any(map(FLAG.fullmatch, parts)):
            raise self.fault(cell, "but an item of a list must be a tag, and not a missing value")
        opened, closed = (any(part[end] == "'" for part in parts if part) for end in (0, -1))
        is_cut = (opened and closed) or (is_list and (opened or closed) and cell.count("'") > 1)
        is_cut |= any("><" in part for part in parts)
        if is_known and not is_list:
            is_cut |= sum(len(_BRACKETED.findall(p)) for p in parts) < len(_BRACKETED.findall(cell))
        else:
            is_cut |= not all(map(is_balanced, parts))
        if is_cut:
            remedy = "correct it" if is_list else "correct it, or give another --tag-separator"
            cause = f"whose brackets or quotes are unbalanced once it is split at {separator!r}"
            raise self.fault(cell, f"{cause}; {remedy}")
        if is_list and any(re.match(r"""[\[{(]\s*['"]|\w+\(['"]|.*['"]\s*:""", p) for p in parts):
            raise self.fault(cell, "which looks like a list, but is neither JSON nor Python")
        return parts

    def refuse_shortened(self, tags: dict[str, list[str]]) -> None:
        for cell in (cell for cell, items in tags.items() if "..." in items and cell[0] in "[a"):
            raise self.fault(cell, "which was shortened when it was printed")

    def refuse_one_hot(self, tags: dict[str, list[str]]) -> None:
        for cell, items in tags.items():
            if len(set(items)) < len(items) and all(map(FLAG.fullmatch, items)):
                raise self.fault(cell, "a list of 0 and 1, while the training data has tags")

    def are_one_hot(self, tags: dict[str, list[str]]) -> bool:
        """Numbers are tags, unless they are all 0 or 1 and either repeat or fill every row."""
        rows = tags.values()
        is_even = len({len(items) for items in rows if items}) == 1 and max(map(len, rows)) > 1
        repeats = any(len(set(items)) < len(items) for items in rows)
        if all(FLAG.fullmatch(item) for items in rows for item in items):
            return repeats or (is_even and all(rows))
        if is_even and all(
            _SCORE.fullmatch(i) or (repeats and i.isdigit()) for r in rows for i in r
        ):
            cell = next(c for c, items in tags.items() if not all(map(FLAG.fullmatch, items)))
            raise self.fault(cell, "which looks like counts or scores, and not like tags")
        # One stray item, such as nan, is then refused, and does not turn 0 and 1 into tags.
        flags = [bool(FLAG.fullmatch(item)) for items in rows for item in items]
        return is_even and repeats and 2 * sum(flags) > len(flags)

    def without_flags(
        self, tags: dict[str, list[str]], names: list[str] | None, is_known: bool
    ) -> list[str]:
        """If cells are like "a-0;b-1", keep only the tags with a 1. Return all that are named."""
        rows = {cell: [_WITH_VALUE.fullmatch(tag) for tag in items] for cell, items in tags.items()}
        pairs = {cell: {m[1]: m[2] for m in row if m} for cell, row in rows.items() if row}
        if not pairs or any(len(pairs[cell]) < len(rows[cell]) for cell in pairs):
            return []
        stems, values = set(chain(*pairs.values())), set(chain(*map(dict.items, pairs.values())))
        odd = [cell for cell, of in pairs.items() if not all(map(FLAG.fullmatch, of.values()))]
        is_even = all(len(of) == len(stems) > 1 for of in pairs.values())
        if names:
            if not stems & set(names) or set(chain(*tags.values())) & set(names):
                return []
        elif len(values) == len(stems):
            return []
        elif not is_even:
            if is_known or (odd and not re.search(r"[:=] ?0?\.\d", odd[0])):
                return []
            cause = (
                "whose endings may be values; if they are part of the tags, give --tag-separator"
            )
            raise self.fault(max(pairs, key=len), f"{cause}, and if not, keep only the true tags")
        for cell in odd:
            raise self.fault(cell, "where each label has a value; make every value 0 or 1")
        for cell, of in pairs.items():
            tags[cell] = [tag for tag, v in of.items() if (f := FLAG.fullmatch(v)) and f["yes"]]
        return sorted(stems)

    def flagged(self, cell: str, items: list[str], names: list[str]) -> list[str]:
        flags = [flag for item in items if (flag := FLAG.fullmatch(item))]
        if not len(flags) == len(items) == len(names):
            raise self.fault(cell, f"but other rows have a 0 or 1 for each of {len(names)} labels")
        return [name for name, flag in zip(names, flags, strict=True) if flag["yes"]]
