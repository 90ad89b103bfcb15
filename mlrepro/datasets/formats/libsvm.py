"""LIBSVM's multi-label text, and the Extreme Classification format, which adds a first line."""

import re
from array import array
from itertools import islice

import numpy as np
from scipy import sparse

from mlrepro.datasets import limits
from mlrepro.datasets.formats.decoding import lines_of, numbered_lines
from mlrepro.datasets.formats.table import Table, join_labels

_HEADER = re.compile(r"(\d+)\s+(\d+)\s+(\d+)")
_LABELS = r"[-+\d.]+(?:\s*,\s*[-+\d.]+)*"
_ROW_START = re.compile(rf"(?:{_LABELS}\s+)?\d+:[^\s,:;]+(?:\s+\d+:|\s*#|$)")


def is_libsvm(text: str) -> bool:
    top = [line for _, line in islice(numbered_lines(text), 50) if not line.startswith("#")]
    return (
        any(":" in line and _ROW_START.match(line) for line in top) and top[0][0] in "-+0123456789"
    )


def read_libsvm(text: str) -> Table:
    """scikit-learn's reader names no line in its errors and refuses unsorted indices."""
    features, values, labels = array("q"), array("d"), array("q")
    feature_ends, label_ends, lines = array("q", [0]), array("q", [0]), array("q")
    declared: list[int] = []
    blank_is_row = False
    for number, line in enumerate(lines_of(text), 1):
        if not (line := line.partition("#")[0].strip()) and not blank_is_row:
            continue
        if not lines and not declared and (header := _HEADER.fullmatch(line)):
            declared = [int(count) for count in header.groups()]
            limits.check_shape(*declared)
            # A row with no label and no feature is a blank line; only the count can show it.
            blank_is_row = sum(1 for _ in lines_of(text)) - number == declared[0]
            continue
        try:
            row_labels, row_features, row_values = _parse_row(line)
            labels.extend(row_labels)
            features.extend(row_features)
        except (ValueError, OverflowError):
            raise ValueError(
                f"line {number} is cut off or not of the form 'label,label index:value …', "
                "with whole numbers from 0 up and each index once"
            ) from None
        values.extend(row_values)
        feature_ends.append(len(features))
        label_ends.append(len(labels))
        lines.append(number)

    rows, d, q = declared or (len(lines), None, None)
    if rows != len(lines):
        raise ValueError(
            f"its first line declares {rows:,} rows but {len(lines):,} follow"
            + (", so it seems to be cut off" if rows > len(lines) else "")
        )
    first_feature, d = _numbering(features, d, "feature")
    first_label, q = _numbering(labels, q, "label")
    limits.check_shape(rows, d, q)
    X = sparse.csr_array((values, np.asarray(features) - first_feature, feature_ends), (rows, d))
    ones = np.ones(len(labels))
    Y = sparse.csr_array((ones, np.asarray(labels) - first_label, label_ends), (rows, q))
    table = join_labels(X, Y, first_feature, first_label)
    table.lines, table.absent_is_zero = lines, True
    table.label_source = "the numbers that start each line"
    return table


def _parse_row(line: str) -> tuple[set[int], list[int], list[float]]:
    words = line.split()
    start = next((k for k, word in enumerate(words) if ":" in word), len(words))
    head = re.sub(r" ?, ?", ",", " ".join(words[:start]))
    labels = {int(word.removesuffix(".0")) for word in head.split(",") if word}
    pairs = [word.partition(":") for word in words[start:]]
    indices = [int(index) for index, _, _ in pairs]
    if len(set(indices)) < len(indices) or min([*labels, *indices], default=0) < 0:
        raise ValueError(line)
    return labels, indices, [float(value) for _, _, value in pairs]


def _numbering(indices: array, declared: int | None, what: str) -> tuple[int, int]:
    """Return the first index and the number of columns. LIBSVM counts from 1, others from 0."""
    lowest, highest = min(indices, default=1), max(indices, default=0)
    if declared is None:
        return min(lowest, 1), highest + 1 - min(lowest, 1)
    first = int(highest == declared and lowest > 0)
    if highest - first >= declared:
        raise ValueError(f"it uses {what} {highest:,} but its first line declares {declared:,}")
    return first, declared
