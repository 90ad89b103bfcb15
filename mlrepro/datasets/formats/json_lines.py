"""JSON Lines: an object on each line, whose keys are the columns."""

import json
import re

import numpy as np

from mlrepro.datasets import limits
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.decoding import numbered_lines
from mlrepro.datasets.formats.numbers import Exact
from mlrepro.datasets.options import ReadOptions

_DECODER = json.JSONDecoder(parse_float=Exact, parse_int=Exact, parse_constant=Exact, strict=False)


def is_json_lines(text: str) -> bool:
    return re.match(r'\s*\{\s*"[^"\n]*"\s*:', text) is not None


def read_json_lines(text: str, options: ReadOptions) -> TextTable:
    """A list or an object stays JSON in its cell. A key that is absent or null is missing."""
    rows, lines = [], []
    names: dict[str, str] = {}
    for number, line in numbered_lines(text):
        limits.check_nesting(line, f"line {number}")
        try:
            row = _DECODER.decode(line)
        except ValueError:
            row = None
        if not isinstance(row, dict):
            raise ValueError(f"line {number} is not one whole JSON object, as JSON Lines needs")
        rows.append(row)
        lines.append(number)
        names |= row
    limits.check_shape(len(rows), len(names))
    limits.check_dense(len(rows), len(names), "its cells")
    return TextTable(
        [_cell(name, ".") for name in names],
        np.empty((len(rows), 0)),
        lines=lines,
        cells=[[_cell(row.get(name), options.decimal or ".") for row in rows] for name in names],
        decimal=options.decimal,
    )


def _cell(value: object, decimal: str) -> str:
    if isinstance(value, Exact):
        return value if decimal == "." else Exact(value.replace(".", decimal))
    if value is None:
        return "?"
    text = value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # a cut-off emoji leaves half a character
