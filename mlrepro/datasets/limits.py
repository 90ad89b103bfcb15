"""Limits on size, checked before the memory that they guard is allocated."""

import re
from itertools import accumulate

MAX_BYTES = 2**30
MAX_ROWS = 10_000_000
MAX_FEATURES = 2_000_000
MAX_LABELS = 100_000
MAX_DENSE_CELLS = 250_000_000  # 2 GB of float64
MAX_TAG_CELL = 100_000  # characters
MAX_NESTING = 20

_STRING_OR_BRACKET = re.compile(r""""(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|([][(){}])""")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"it holds more than the limit of {MAX_BYTES:,} bytes once decompressed")


def check_shape(rows: int = 0, features: int = 0, labels: int = 0) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (features, MAX_FEATURES, "features"),
        (labels, MAX_LABELS, "labels"),
    ):
        if count > limit:
            raise ValueError(f"{count:,} {what} are more than the limit of {limit:,}")
    check_dense(rows, labels, "the labels")


def check_dense(rows: int, columns: int, what: str) -> None:
    if rows * columns > MAX_DENSE_CELLS:
        raise ValueError(
            f"{what} would need a dense array of {rows:,} × {columns:,} cells, "
            f"more than the limit of {MAX_DENSE_CELLS:,}"
        )


def check_nesting(text: str, what: str) -> None:
    """Python's and JSON's parsers recurse, so they must not meet deep brackets."""
    if sum(map(text.count, "[({")) > MAX_NESTING:
        steps = (1 if m[1] in "[({" else -1 for m in _STRING_OR_BRACKET.finditer(text) if m[1])
        if any(depth > MAX_NESTING for depth in accumulate(steps)):
            raise ValueError(f"{what} is nested deeper than the limit of {MAX_NESTING} brackets")
