"""Parquet files, which pyarrow reads."""

import io

import pandas as pd

from mlrepro.datasets import limits


def read_parquet(content: bytes) -> pd.DataFrame:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise ValueError(
            "Parquet needs pyarrow; install mlrepro with its extra, [parquet]"
        ) from None
    try:
        about = parquet.read_metadata(io.BytesIO(content))
        limits.check_shape(about.num_rows, about.num_columns)
        limits.check_dense(about.num_rows, about.num_columns, "its cells")
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_bytes(sum(group.total_byte_size for group in groups))
        return parquet.ParquetFile(io.BytesIO(content)).read().to_pandas()
    except (ArrowException, OSError) as error:
        raise ValueError("it is a Parquet file, but cut off or damaged") from error
