"""Lists and objects as JSON, Python, NumPy and R print them. Nothing in them is run."""

import ast
import json
import math
import re
import warnings
from contextlib import suppress

from mlrepro.datasets.columns.tags.flags import is_flag, says_yes

_QUOTED = r"""'(?:\\.|[^'\\])*+'?|"(?:\\.|[^"\\])*+"?"""
_UNQUOTED = r"""(?<![\w.])[\w.]++(?!['"])"""
_GAP = r"""\s*(?=['"])|\s+(?=[-.\w])"""
_ITEM_AND_GAP = re.compile(rf"(?P<item>{_QUOTED}|{_UNQUOTED})(?P<gap>{_GAP})?")
_WRAPPER = re.compile(r"array|list|c|(frozen)?set|str_|bool_?|(u?int|float)\d+")


def read_literal(cell: str) -> list[str] | None:
    """The tags in a list or an object; None if the cell is neither."""
    value = _parse(cell)
    if value is None:
        return None
    if isinstance(value, dict):
        value = _items_of_object(value)
    if isinstance(value, list | tuple | set):
        return [_as_tag(item) for item in value]
    return [_as_tag(value)]


def _parse(cell: str) -> object:
    with suppress(ValueError):
        return json.loads(cell, parse_float=str)
    source = _ITEM_AND_GAP.sub(_with_comma, cell)
    try:
        with warnings.catch_warnings(action="ignore"):  # about backslashes
            tree = ast.parse(source, mode="eval")
        return ast.literal_eval(_Unwrap().visit(tree))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


def _with_comma(match: re.Match[str]) -> str:
    """NumPy prints no commas, and Python would join the strings into one."""
    if match["gap"] is None:
        return match["item"]
    return match["item"] + ","


class _Unwrap(ast.NodeTransformer):
    """np.str_('a') becomes 'a', and array([1], dtype=int8) becomes [1]."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function = ast.unparse(node.func).rpartition(".")[2]
        if not _WRAPPER.fullmatch(function):
            return node
        items = [self.visit(argument) for argument in node.args]
        if len(items) == 1:
            return items[0]
        return ast.List(items)  # R writes c("a", "b")

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id.lower() in ("nan", "null"):
            return ast.Constant(None)
        return node


def _items_of_object(fields: dict[object, object]) -> list[object]:
    """{"a": 1, "b": 0} has the tag a, and so has {"choices": ["a"]} or {"name": "a"}."""
    values = list(fields.values())
    if all(is_flag(str(value)) for value in values):
        return [tag for tag, value in fields.items() if says_yes(str(value))]
    if len(values) == 1 and isinstance(values[0], list):
        return values[0]
    if not any(str(key).lower() == "name" for key in fields):
        raise ValueError("but an object must give each tag a 0 or a 1, or hold one list of tags")
    return [fields]


def _as_tag(item: object) -> str:
    if isinstance(item, dict):
        fields = {str(key).lower(): value for key, value in item.items()}
        item = fields.get("name")
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    if item is ...:
        return "..."
    is_missing = isinstance(item, float) and math.isnan(item)
    if is_missing or not isinstance(item, str | int | float):
        raise ValueError("but an item of a list must be a tag, or an object with a name")
    return str(item).encode(errors="replace").decode()  # a cut-off emoji leaves half a character
