"""Parquet files, which pyarrow reads. It is optional, and so is imported where it is used."""

import io
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from mlrepro.datasets import limits

if TYPE_CHECKING:
    import pyarrow
    from pyarrow.parquet import FileMetaData

_BYTES_OF_TYPE = {"BOOLEAN": 1, "INT32": 4, "FLOAT": 4, "INT64": 8, "DOUBLE": 8, "INT96": 12}
_BYTES_OF_OFFSET = 4  # what each text takes beside its characters
_BATCHES_IN_LIMIT = 16  # text is measured in batches of at most this fraction of the limit


def read_parquet(content: bytes) -> pd.DataFrame:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise ValueError(
            "Parquet needs pyarrow; install mlrepro with its extra, [parquet]"
        ) from error
    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        _check_size(content, file.metadata)
        return _with_readable_dtypes(file.read()).to_pandas()
    except (ArrowException, OSError) as error:
        raise ValueError("it is a Parquet file, but cut off or damaged") from error


def _with_readable_dtypes(table: "pyarrow.Table") -> "pyarrow.Table":
    """pandas records dtypes such as list<item: string>[pyarrow], which it cannot read back.

    Only those are struck out, since the same record says which columns are the index.
    """
    record = table.schema.pandas_metadata
    if not record:
        return table
    for column in record.get("columns", []):
        dtype = str(column.get("numpy_type"))
        if dtype.endswith((">[pyarrow]", ")[pyarrow]")) or dtype.startswith("fixed_size"):
            column["numpy_type"] = "object"
    return table.replace_schema_metadata({**table.schema.metadata, b"pandas": json.dumps(record)})


def _check_size(content: bytes, about: "FileMetaData") -> None:
    """Refuse a file that would pass a limit once decoded, without decoding it whole.

    The sizes that a file states are those of its encoded values, where a repeat costs nothing.
    """
    limits.check_shape(rows=about.num_rows, features=about.num_columns)
    limits.check_dense(about.num_rows, about.num_columns, "its cells")
    groups = [about.row_group(group) for group in range(about.num_row_groups)]
    limits.check_bytes(sum(group.total_byte_size for group in groups))

    total = 0
    text_columns = []
    for column in range(about.num_columns):
        kind = about.schema.column(column)
        if kind.physical_type == "BYTE_ARRAY":
            text_columns.append(column)
            width = _BYTES_OF_OFFSET
        else:
            width = _BYTES_OF_TYPE.get(kind.physical_type, kind.length)
        # This counts each item of a list.
        total += width * sum(group.column(column).num_values for group in groups)
    limits.check_bytes(total)

    for size in _sizes_of_text(content, about, text_columns):
        total += size
        limits.check_bytes(total)


def _sizes_of_text(content: bytes, about: "FileMetaData", columns: list[int]) -> Iterator[int]:
    """Yield the decoded bytes of these columns, a part at a time."""
    from pyarrow.parquet import ParquetFile

    plain = ParquetFile(io.BytesIO(content), metadata=about).reader
    coded = ParquetFile(io.BytesIO(content), metadata=about, read_dictionary=columns).reader
    for group in range(about.num_row_groups):
        for column in columns:
            chunk = about.row_group(group).column(column)
            if "DELTA_BYTE_ARRAY" in chunk.encodings:
                # Each text borrows from the one before, so any may be as long as the whole chunk.
                longest = max(chunk.total_uncompressed_size, 1)
                rows = max(limits.MAX_BYTES // (_BATCHES_IN_LIMIT * longest), 1)
                for batch in plain.iter_batches(rows, [group], column_indices=[column]):
                    yield _decoded_bytes(batch.column(0))
            elif chunk.has_dictionary_page:
                part = coded.read_row_group(group, column_indices=[column])
                yield from map(_decoded_bytes, part.column(0).chunks)
            else:
                yield chunk.total_uncompressed_size


def _decoded_bytes(array: "pyarrow.Array") -> int:
    """The size of an array if each code in it were replaced by the text that it stands for."""
    import pyarrow
    from pyarrow import compute

    if isinstance(array, pyarrow.DictionaryArray):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return compute.sum(lengths).as_py() or 0
    if isinstance(array, pyarrow.ExtensionArray):
        return _decoded_bytes(array.storage)
    if isinstance(array, pyarrow.StructArray):
        return sum(map(_decoded_bytes, array.flatten()))
    if pyarrow.types.is_nested(array.type):  # a list or a map
        return _decoded_bytes(array.values)
    return array.nbytes
