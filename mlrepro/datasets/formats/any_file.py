"""Recognising the format of a file, and handing it to that format's reader."""

import re
from pathlib import Path

from mlrepro.datasets.formats import decoding
from mlrepro.datasets.formats.arff import is_arff, read_arff
from mlrepro.datasets.formats.decoding import AS_ARRAYS, AS_FRAME
from mlrepro.datasets.formats.delimited import read_delimited
from mlrepro.datasets.formats.frames import read_frame
from mlrepro.datasets.formats.json_rows import is_json, read_json
from mlrepro.datasets.formats.libsvm import is_libsvm, read_libsvm
from mlrepro.datasets.formats.matlab import read_matlab
from mlrepro.datasets.formats.parquet import read_parquet
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.formats.workbook import read_workbook
from mlrepro.datasets.options import Layout, ReadOptions

_NOT_READ = "pkl pickle xml html feather arrow orc h5 hdf5 dta sav rds rdata db sqlite tar xz zst"
_FASTTEXT = (
    "it is in fastText's format; with lines = pandas.Series(open(path)), pass the DataFrame "
    "pandas.DataFrame({'text': lines.str.replace(r'__label__\\S+', '', regex=True), "
    "'tags': lines.str.findall(r'__label__(\\S+)')}), and labels='tags'"
)


def read_file(path: Path, options: ReadOptions, expected: Layout) -> Table:
    """The content decides the format, since files are often misnamed."""
    content, suffix = decoding.read_bytes(path), decoding.uncompressed_name(path).suffix.lower()
    if not content:
        raise ValueError("it is empty")
    if content.startswith(b"PK\x03\x04"):
        return read_workbook(content, options, expected)
    if content.startswith(b"PAR1\x15") or content[:4] == content[-4:] == b"PAR1":
        return read_frame(read_parquet(content), options, expected)
    if suffix == ".mat" or content.startswith((b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT")):
        return read_matlab(content, options.variables)
    if content.startswith(b"\x93NUMPY"):
        raise ValueError(AS_ARRAYS)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError(
            f"it is an old or password-protected workbook; save it as xlsx, or {AS_FRAME}"
        )
    if suffix[1:] in _NOT_READ.split():
        raise ValueError(f"{suffix} files are not read; {AS_FRAME}")
    text, legacy = decoding.decode(content, options.encoding, expected.legacy_encoding)
    del content
    if suffix == ".arff" or is_arff(text):
        table = read_arff(text)
    elif suffix in (".json", ".jsonl", ".ndjson") or is_json(text):
        table = read_json(text, options, expected)
    elif (
        re.match(r"\s*(.*\s)?__label__\S", text[:10_000].lstrip().partition("\n")[0])
        and options.header is None
    ):
        raise ValueError(_FASTTEXT)
    elif is_libsvm(text) and not options.separator:
        table = read_libsvm(text)
    else:
        table = read_delimited(text, options, expected)
    table.legacy_encoding = legacy
    if legacy and not options.encoding:
        table.notes.append(
            f"It is not UTF-8 and was read as {legacy}; if names look wrong, use --encoding."
        )
    return table
