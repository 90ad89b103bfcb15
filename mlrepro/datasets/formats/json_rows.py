"""JSON: an array of objects, or an object on each line. Their keys are the columns."""

import json
import re
from typing import Any

import numpy as np

from mlrepro.datasets import limits
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.decoding import AS_FRAME, numbered_lines
from mlrepro.datasets.formats.header import line_naming
from mlrepro.datasets.formats.numbers import Exact
from mlrepro.datasets.options import Layout, ReadOptions

_DECODER = json.JSONDecoder(parse_float=Exact, parse_int=Exact, parse_constant=Exact, strict=False)


def is_json(text: str) -> bool:
    return re.match(r'\s*\[?\s*\{\s*"[^"\n]*"\s*:', text) is not None


def read_json(text: str, options: ReadOptions, expected: Layout) -> TextTable:
    """A list or an object stays JSON in its cell. A key that is absent or null is missing."""
    lines: Any
    if re.match(r"\s*\{.*\n\s*\{", text):
        lines, rows = zip(
            *((n, _on_line(n, line)) for n, line in numbered_lines(text)), strict=True
        )
    else:
        lines, rows = None, _in_document(text, expected)
    names = dict.fromkeys(name for row in rows for name in row)
    limits.check_shape(len(rows), len(names))
    limits.check_dense(len(rows), len(names), "its cells")
    return TextTable(
        [_cell(name, ".") for name in names],
        np.empty((len(rows), 0)),
        lines=lines,
        cells=[[_cell(row.get(name), options.decimal or ".") for row in rows] for name in names],
        decimal=options.decimal,
    )


def _on_line(number: int, line: str) -> dict[str, Any]:
    limits.check_nesting(line, f"line {number}")
    try:
        row = _DECODER.decode(line)
    except ValueError:
        row = None
    if not isinstance(row, dict):
        raise ValueError(f"line {number} is not one whole JSON object, as JSON Lines needs")
    return row


def _in_document(text: str, expected: Layout) -> Any:
    """An array of objects, which may be the only such array in an object; or one new row."""
    limits.check_nesting(text, "it")
    try:
        whole = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"its JSON is cut off or broken in line {error.lineno}") from None
    parts = list(whole.values()) if isinstance(whole, dict) else [whole]
    is_flat = isinstance(whole, dict) and not all(isinstance(part, list | dict) for part in parts)
    if is_flat and line_naming(expected.names, [(1, list(whole))]):
        return [whole]
    arrays = [p for p in parts if isinstance(p, list) and p and all(type(r) is dict for r in p)]
    if len(arrays) != 1:
        raise ValueError(f"its JSON is not one array with an object for each row; {AS_FRAME}")
    return arrays[0]


def _cell(value: object, decimal: str) -> str:
    if isinstance(value, Exact):
        return value if decimal == "." else Exact(value.replace(".", decimal))
    if value is None:
        return "?"
    text = value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # a cut-off emoji leaves half a character
