"""Limits on size, checked before the memory that they guard is allocated."""

MAX_BYTES = 2**30
MAX_ROWS = 10_000_000
MAX_FEATURES = 2_000_000
MAX_LABELS = 100_000
MAX_DENSE_CELLS = 250_000_000  # 2 GB of float64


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
