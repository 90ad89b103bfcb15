"""JSON: an array of objects, or an object on each line. Their keys are the columns."""

import json
import re
from itertools import islice
from typing import TypeAlias

import numpy as np

from mlrepro.datasets import limits
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.decoding import AS_FRAME, numbered_lines
from mlrepro.datasets.formats.names_line import line_naming
from mlrepro.datasets.formats.numbers import Exact
from mlrepro.datasets.options import Layout, ReadOptions

Record: TypeAlias = dict[str, object]

_DECODER = json.JSONDecoder(parse_float=Exact, parse_int=Exact, parse_constant=Exact, strict=False)
# The first key, which may come after rows that are empty.
_START = re.compile(r'\s*+\[?\s*+(\{\s*+\}[\s,]*+)*+\{\s*"[^"\n]*"\s*:')


def is_json(text: str) -> bool:
    return _START.match(text) is not None


def read_json(text: str, options: ReadOptions, expected: Layout) -> TextTable:
    """A list or an object stays JSON in its cell. A key that is absent or null is missing."""
    lines = None
    if _is_json_lines(text):
        by_line = {number: _record_on(number, line) for number, line in numbered_lines(text)}
        lines = list(by_line)
        records = list(by_line.values())
    else:
        records = _records_in_document(text, expected)

    keys: Record = {}
    for record in records:
        keys.update(record)
    names = list(keys or expected.names)  # new rows may all be {}
    limits.check_shape(rows=len(records), features=len(names))
    limits.check_dense(len(records), len(names), "its cells")
    decimal = options.decimal or "."
    return TextTable(
        [_as_text(name, ".") for name in names],
        np.empty((len(records), 0)),
        lines=lines,
        cells=[_column(records, name, decimal) for name in names],
        decimal=options.decimal,
        heeds={"decimal"},
    )


def _is_json_lines(text: str) -> bool:
    """Whether the first of several lines is whole. A document's may open an array, and go on."""
    top = list(islice(numbered_lines(text), 2))
    if len(top) < 2:
        return False
    number, line = top[0]
    return _decoded_line(number, line) is not None


def _decoded_line(number: int, line: str) -> object:
    limits.check_nesting(line, f"line {number}")
    try:
        return _DECODER.decode(line)
    except ValueError:
        return None


def _record_on(number: int, line: str) -> Record:
    record = _decoded_line(number, line)
    if not isinstance(record, dict):
        raise ValueError(f"line {number} is not one whole JSON object, as JSON Lines needs")
    return record


def _records_in_document(text: str, expected: Layout) -> list[Record]:
    """An array of objects, which may be the only such array in an object; or one new row."""
    limits.check_nesting(text, "it")
    try:
        document = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            raise ValueError(
                f"its JSON ends, and more follows in line {error.lineno}; put the rows in one "
                "array, or each on one line"
            ) from error
        raise ValueError(f"its JSON is cut off or broken in line {error.lineno}") from error

    if not isinstance(document, dict):
        parts = [document]
    elif _is_one_new_row(document, expected):
        return [document]
    else:
        parts = list(document.values())
    arrays = [part for part in parts if _is_array_of_objects(part)]
    if len(arrays) != 1:
        raise ValueError(f"its JSON is not one array with an object for each row; {AS_FRAME}")
    return arrays[0]


def _is_one_new_row(document: Record, expected: Layout) -> bool:
    if not document:
        return bool(expected.names)
    if all(isinstance(value, list | dict) for value in document.values()):
        return False  # these are whole columns
    return bool(line_naming(expected.names, [(1, list(document))]))


def _is_array_of_objects(value: object) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(item, dict) for item in value)


def _column(records: list[Record], name: str, decimal: str) -> list[str]:
    return [_as_text(record.get(name), decimal) for record in records]


def _as_text(value: object, decimal: str) -> str:
    if isinstance(value, Exact):
        return value if decimal == "." else Exact(value.replace(".", decimal))
    if value is None:
        return "?"
    text = value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # a cut-off emoji leaves half a character
