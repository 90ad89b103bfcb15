"""LIBSVM's multi-label text, and the Extreme Classification format, which adds a first line."""

import re
from array import array
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlrepro.datasets import limits
from mlrepro.datasets.formats.decoding import lines_of, numbered_lines
from mlrepro.datasets.formats.table import Table, join_labels
from mlrepro.text import counted

_HEADER = re.compile(r"\d+\s+\d+\s+\d+")
_LABELS = r"[-+\d.]+(?:\s*,\s*[-+\d.]+)*"
_ROW_START = re.compile(rf"(?:{_LABELS}\s+)?\d+:[^\s,:;]+(?:\s+\d+:|\s*#|$)")
_SPACED_COMMA = re.compile(r" ?, ?")
_SEARCHED_LINES = 50


class _Shape(NamedTuple):
    """What a first line declares."""

    rows: int
    features: int
    labels: int


class _Rows:
    """The rows so far, as the parts of two CSR matrices. Arrays are far smaller than lists."""

    def __init__(self) -> None:
        self.lines = array("q")
        self.values = array("d")
        self.features = array("q")
        self.feature_ends = array("q", [0])
        self.labels = array("q")
        self.label_ends = array("q", [0])

    def add(self, number: int, line: str) -> None:
        try:
            labels, features, values = _parse_row(line)
            self.labels.extend(labels)
            self.features.extend(features)
        except (ValueError, OverflowError) as error:
            raise ValueError(
                f"line {number} is cut off or not of the form 'label,label index:value …', "
                "with whole numbers from 0 up and each index once"
            ) from error
        self.values.extend(values)
        self.feature_ends.append(len(self.features))
        self.label_ends.append(len(self.labels))
        self.lines.append(number)


def is_libsvm(text: str) -> bool:
    top = islice(numbered_lines(text), _SEARCHED_LINES)
    lines = [line for _, line in top if not line.startswith("#")]
    has_row = any(":" in line and _ROW_START.match(line) for line in lines)
    return has_row and lines[0][0] in "-+0123456789"


def read_libsvm(text: str) -> Table:
    """scikit-learn's reader names no line in its errors and refuses unsorted indices."""
    rows, declared = _read_rows(text)
    n = len(rows.lines)
    if declared:
        _check_row_count(n, declared.rows)
        first_feature = _first_index(rows.features, declared.features, "feature")
        first_label = _first_index(rows.labels, declared.labels, "label")
        d = declared.features
        q = declared.labels
    else:
        first_feature, d = _first_index_and_count(rows.features)
        first_label, q = _first_index_and_count(rows.labels)
    limits.check_shape(rows=n, features=d, labels=q)

    features = np.asarray(rows.features) - first_feature
    labels = np.asarray(rows.labels) - first_label
    X = sparse.csr_array((rows.values, features, rows.feature_ends), shape=(n, d))
    Y = sparse.csr_array((np.ones(len(labels)), labels, rows.label_ends), shape=(n, q))
    table = join_labels(X, Y, first_feature=first_feature, first_label=first_label)
    table.lines = rows.lines
    table.absent_is_zero = True
    table.label_source = "the numbers that start each line"
    return table


def _read_rows(text: str) -> tuple[_Rows, _Shape | None]:
    rows = _Rows()
    declared = None
    blank_is_row = False
    for number, line in enumerate(lines_of(text), 1):
        line = line.partition("#")[0].strip()
        if not line and not blank_is_row:
            continue
        is_first = not rows.lines and not declared
        if is_first and _HEADER.fullmatch(line):
            declared = _Shape(*map(int, line.split()))
            limits.check_shape(*declared)
            # A row with no label and no feature is a blank line; only the count can show it.
            lines_below = sum(1 for _ in lines_of(text)) - number
            blank_is_row = lines_below == declared.rows
        else:
            rows.add(number, line)
    return rows, declared


def _parse_row(line: str) -> tuple[set[int], list[int], list[float]]:
    """The labels of a row, the indices of its features, and their values."""
    words = line.split()
    start = next((position for position, word in enumerate(words) if ":" in word), len(words))
    head = _SPACED_COMMA.sub(",", " ".join(words[:start]))
    labels = {int(word.removesuffix(".0")) for word in head.split(",") if word}
    pairs = [word.partition(":") for word in words[start:]]
    indices = [int(index) for index, _, _ in pairs]
    if len(set(indices)) < len(indices):
        raise ValueError("an index is repeated")
    if min([*labels, *indices], default=0) < 0:
        raise ValueError("an index is negative")
    return labels, indices, [float(value) for _, _, value in pairs]


def _check_row_count(found: int, declared: int) -> None:
    if found == declared:
        return
    message = f"its first line declares {counted(declared, 'row')} but it has {found:,}"
    if found < declared:
        message += ", so it seems to be cut off"
    raise ValueError(message)


def _first_index_and_count(indices: array) -> tuple[int, int]:
    """LIBSVM counts from 1, and others from 0."""
    first = 0 if 0 in indices else 1
    return first, max(indices, default=0) + 1 - first


def _first_index(indices: array, declared: int, what: str) -> int:
    """A file that declares its shape counts from 0, unless only counting from 1 fits."""
    highest = max(indices, default=0)
    first = 1 if highest == declared and 0 not in indices else 0
    if highest - first >= declared:
        raise ValueError(f"it uses {what} {highest:,} but its first line declares {declared:,}")
    return first
