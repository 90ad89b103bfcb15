"""The ways of writing a cell of tags that need no separator to be named.

To read another, add an entry to `DIALECTS`. Nothing else needs to change: it then holds for every
format and for test rows, and the tests try its example.
"""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from mlrepro.datasets.columns.tags.literals import read_literal


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """One way of writing a cell of tags.

    `pattern` is a regular expression that must match the whole cell. `read` then returns its tags,
    or None if it is not of this dialect after all. To refuse the cell, `read` raises a `ValueError`
    whose text goes on from "line 3 has … in column 'tags', ". `example` is a cell, and `tags` is
    what it holds.
    """

    name: str
    pattern: str
    read: Callable[[str], list[str] | None]
    example: str
    tags: tuple[str, ...] = ("rock", "pop")

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.DOTALL)


#: The first that fits a cell reads it.
DIALECTS = [
    Dialect(
        name="Python's list of plain strings",  # the commonest, and Python's parser is slow
        pattern=r"\[(?:'[^'\\]*+'(?:, |(?=\])))++\]",
        read=lambda cell: cell.split("'")[1::2],
        example="['rock', 'pop']",
    ),
    Dialect(
        name="Stack Exchange's angle brackets",
        pattern=r"(?:<[^<>]+>\s*)+",
        read=re.compile(r"<([^<>]+)>").findall,
        example="<rock><pop>",
    ),
    Dialect(
        name="angle brackets, escaped for HTML",
        pattern=r"(?:&lt;(?:(?!&[lg]t;).)++&gt;\s*)+",
        read=lambda cell: re.findall(r"<([^<>]+)>", html.unescape(cell)),
        example="&lt;rock&gt;&lt;pop&gt;",
    ),
    Dialect(
        name="NumPy's printed numbers",
        pattern=r"\[(?:\s*+(?:[-\d.]++|True|False))+\s*\]",
        read=lambda cell: cell[1:-1].split(),
        example="[ 3 12]",
        tags=("3", "12"),
    ),
    Dialect(
        name="an empty list",
        pattern=r"\(\)|\[\]|\{\}|character\(0\)",
        read=lambda cell: [],
        example="[]",
        tags=(),
    ),
    Dialect(
        name="a call in Python, NumPy or R",
        pattern=r"(?:np\.|numpy\.)?(?:array|list|set|frozenset|c)\(.*",
        read=read_literal,
        example='c("rock", "pop")',
    ),
    Dialect(
        name="a list or an object in JSON or Python",
        pattern=r"""[\[({].*?(?:['"]|np\.).*""",
        read=read_literal,
        example='[{"id": 3, "name": "rock"}, {"id": 4, "name": "pop"}]',
    ),
]


def read_by_dialect(cell: str) -> list[str] | None:
    """The items of a cell whose own syntax parts them; None if it needs a separator."""
    for dialect in DIALECTS:
        if dialect.regex.fullmatch(cell):
            items = dialect.read(cell)
            if items is not None:
                return items
    return None
