"""Limits on size, checked before the memory that they guard is allocated."""

import re

MAX_BYTES = 2**30
MAX_ROWS = 10_000_000
MAX_FEATURES = 2_000_000
MAX_LABELS = 100_000
MAX_DENSE_CELLS = 250_000_000  # 2 GB of float64
MAX_TAG_CELL = 100_000  # characters
MAX_NESTING = 20

_STRING_OR_BRACKET = re.compile(r""""(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|([][(){}])""")


def check_bytes(size: int) -> None:
    """Refuse content of this size, which is what it takes once decompressed and decoded."""
    if size > MAX_BYTES:
        raise ValueError(f"it holds more than the limit of {MAX_BYTES:,} bytes once unpacked")


def check_shape(rows: int = 0, features: int = 0, labels: int = 0) -> None:
    """Features may be sparse, but the labels are always a dense array."""
    _check_count(rows, MAX_ROWS, "rows")
    _check_count(features, MAX_FEATURES, "features")
    _check_count(labels, MAX_LABELS, "labels")
    check_dense(rows, labels, "the labels")


def _check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {what} are more than the limit of {limit:,}")


def check_dense(rows: int, columns: int, what: str) -> None:
    if rows * columns > MAX_DENSE_CELLS:
        raise ValueError(
            f"{what} would need a dense array of {rows:,} × {columns:,} cells, "
            f"more than the limit of {MAX_DENSE_CELLS:,}"
        )


def check_nesting(text: str, what: str) -> None:
    """Python's and JSON's parsers recurse, so they must not meet deep brackets."""
    if sum(map(text.count, "[({")) <= MAX_NESTING:
        return
    depth = 0
    for match in _STRING_OR_BRACKET.finditer(text):
        bracket = match[1]
        if not bracket:
            continue
        depth += 1 if bracket in "[({" else -1
        if depth > MAX_NESTING:
            raise ValueError(f"{what} is nested deeper than the limit of {MAX_NESTING} brackets")
