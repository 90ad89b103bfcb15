"""Writes files for the user: whole or not at all, never over another unasked."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from mlrepro.files import write_atomically

REPORTS = ("results.csv", "table.tex", "report.html")
_UNFINISHED = "fits/unfinished"

# Where the list separator is a semicolon, Excel starts a new cell after each one.
_BEFORE_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=\s*[-+=@])")
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def check_free(paths: Iterable[Path], overwrite: bool, inputs: Iterable[object] = ()) -> None:
    """Called before the work starts, so that no run ends in a refusal to save it."""
    sources = [Path(p).expanduser() for p in inputs if isinstance(p, str | Path)]
    for path in paths:
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder; give --out the name of a file.")
        if path.exists() and any(s.exists() and path.samefile(s) for s in sources):
            raise FileExistsError(f"{path} is an input; choose another --out.")
        if path.exists() and not overwrite:
            raise FileExistsError(f"{path} exists; choose another --out, or pass --overwrite.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise PermissionError(f"{folder} is not a folder that can be written to.")


def check_reports(
    folder: Path, overwrite: bool, inputs: Iterable[object], names: list[str]
) -> None:
    """A run in which fits failed is unfinished, so the same call may replace its reports."""
    marker = folder / _UNFINISHED
    is_unfinished = marker.is_file() and marker.read_text() == _reports_digest(folder, names)
    check_free([folder / name for name in REPORTS], overwrite or is_unfinished, inputs)


def write_reports(
    folder: Path, results: pd.DataFrame, latex: str, page: str, unfinished: list[str] | None
) -> None:
    """`unfinished` names the sets and methods of a run in which fits failed."""
    table_path, latex_path, page_path = (folder / name for name in REPORTS)
    write_csv(table_path, results)
    write_atomically(latex_path, latex)
    write_atomically(page_path, page)
    if unfinished:
        write_atomically(folder / _UNFINISHED, _reports_digest(folder, unfinished))
    else:
        (folder / _UNFINISHED).unlink(missing_ok=True)


def _reports_digest(folder: Path, names: list[str]) -> str:
    contents = [(folder / name).read_bytes() for name in REPORTS if (folder / name).is_file()]
    return hashlib.sha256(b"".join([ascii(names).encode(), *contents])).hexdigest()


def write_csv(path: Path, frame: pd.DataFrame) -> None:
    """Write a table that a spreadsheet shows as it is, and does not run."""
    safe = frame.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude="number"):
        safe[column] = safe[column].map(_as_text)
    text = safe.to_csv(index=False, lineterminator="\r\n")
    # Excel needs the byte-order mark to recognise UTF-8; other readers are happier without.
    write_atomically(path, text if text.isascii() else "\ufeff" + text)


def _as_text(cell: object) -> object:
    if isinstance(cell, str) and not _PLAIN_NUMBER.fullmatch(cell):
        return _BEFORE_FORMULA.sub("'", cell)
    return cell
