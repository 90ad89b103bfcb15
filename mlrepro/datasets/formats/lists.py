"""One cell as a list of tags, as programs write it or as people type it."""

import ast
import csv
import html
import json
import re
import warnings
from contextlib import suppress

from mlrepro.datasets.words import FLAG

_QUOTED = r"""'(?:\\.|[^'\\])*+'?|"(?:\\.|[^"\\])*+"?"""
_LITERAL = re.compile(r"""(np\.|numpy\.)?(array|list|set|frozenset|c)\(|[\[({](?s:.*)(['"]|np\.)""")
# NumPy prints no commas, and Python would join the strings into one.
_BEFORE_GAP = re.compile(rf"""({_QUOTED}|(?<![\w.])[\w.]++(?!['"]))(\s*(?=['"])|\s+(?=[-.\w]))?""")
_WRAPPER = re.compile(r"array|list|c|(frozen)?set|str_|bool_?|(u?int|float)\d+")
_ANGLED = re.compile(r"(?:<[^<>]+>\s*)+")
_NUMPY_NUMBERS = re.compile(r"\[(?:\s*+(?:[-\d.]++|True|False))+\s*\]")
_PLAIN_STRINGS = re.compile(r"\[(?:'[^'\\]*+'(?:, |(?=\])))++\]")
_PAIRS = ("()", "[]", "{}")


def parse_list(cell: str) -> list[str] | None:
    """The items of a cell whose own syntax parts them; None if it needs a separator."""
    if _PLAIN_STRINGS.fullmatch(cell):  # the commonest kind, and Python's parser is slow
        return cell.split("'")[1::2]
    if _ANGLED.fullmatch(angled := html.unescape(cell) if cell.startswith("&lt;") else cell):
        return re.findall(r"<([^<>]+)>", angled)
    if _NUMPY_NUMBERS.fullmatch(cell):
        return cell[1:-1].split()
    if cell in (*_PAIRS, "character(0)"):
        return []
    if not _LITERAL.match(cell) or (value := _value(cell)) is None:
        return None
    if isinstance(value, dict):
        value = _tags_of_object(value)
    return [_name(item) for item in (value if isinstance(value, list | tuple | set) else [value])]


def _tags_of_object(cell: dict) -> object:
    """{"a": 1, "b": 0} has the tag a, and so has {"choices": ["a"]} or {"name": "a"}."""
    flags = {tag: flag for tag, value in cell.items() if (flag := FLAG.fullmatch(str(value)))}
    if len(flags) == len(cell):
        return [tag for tag, flag in flags.items() if flag["yes"]]
    if len(cell) == 1 and isinstance(only := next(iter(cell.values())), list):
        return only
    if "name" not in map(str.lower, map(str, cell)):
        raise ValueError("but an object must give each tag a 0 or a 1, or hold one list of tags")
    return cell


def split_list(text: str, separator: str) -> list[str]:
    """Split at `separator`, outside double quotes."""
    has_quoted = '"' in text and text.count('"') % 2 == 0
    if has_quoted and len(separator) == 1 and separator != '"':
        line = text.replace("\n", " ")
        parts = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        parts = text.split(separator)
    stripped = (part.strip() for part in parts)
    return [part[1:-1] if re.fullmatch(r"'.*'|\".*\"", part) else part for part in stripped]


def without_brackets(cell: str) -> str:
    """`cell` less a pair of brackets that holds all of it: [a, b], but not (a); (b)."""
    opening, closing = cell[:1], cell[-1:]
    if opening + closing not in _PAIRS:
        return cell
    inner = cell[1:-1]
    return cell if 0 <= inner.find(closing) < inner.find(opening) else inner


def is_balanced(text: str) -> bool:
    is_paired = all(text.count(pair[0]) == text.count(pair[1]) for pair in _PAIRS)
    return is_paired and text.count('"') % 2 == 0


def _value(cell: str) -> object:
    with suppress(ValueError):
        return json.loads(cell, parse_float=str)
    source = _BEFORE_GAP.sub(lambda m: m[1] + ("" if m[2] is None else ","), cell)
    with (
        suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError),
        warnings.catch_warnings(action="ignore"),  # about backslashes
    ):
        return ast.literal_eval(_Unwrap().visit(ast.parse(source, mode="eval")))
    return None


class _Unwrap(ast.NodeTransformer):
    """np.str_('a') becomes 'a', and array([1], dtype=int8) becomes [1]. Nothing is called."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not _WRAPPER.fullmatch(getattr(node.func, "attr", getattr(node.func, "id", ""))):
            return node
        items = [self.visit(argument) for argument in node.args]
        return items[0] if len(items) == 1 else ast.List(items)  # R writes c("a", "b")

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(None) if node.id.lower() in ("nan", "null") else node


def _name(item: object) -> str:
    if isinstance(item, dict):
        item = {str(key).lower(): value for key, value in item.items()}.get("name")
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    if item is ...:
        return "..."
    if not isinstance(item, str | int | float) or item != item:
        raise ValueError("but an item of a list must be a tag, or an object with a name")
    return str(item).encode(errors="replace").decode()
