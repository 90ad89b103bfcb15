"""Writing files for the user: whole or not at all, and never over another unasked."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

# Where the list separator is a semicolon, Excel starts a new cell after each one.
_BEFORE_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=\s*[-+=@])")
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def write_atomically(files: Mapping[Path, bytes | str]) -> None:
    """Write bytes, or text as UTF-8. A full disk or an interruption leaves all as they were."""
    drafts = {path: path.with_name(f".{uuid.uuid4().hex}.draft") for path in files}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path].write_bytes(as_bytes(content))
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def as_bytes(content: bytes | str) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


@contextmanager
def only_run_in(folder: Path) -> Iterator[None]:
    """Refuse if another run is using the folder. A killed run leaves no lock behind."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise FileExistsError(
            f"Another run is using {folder}; wait for it, or choose another --out."
        ) from None
    with held:
        yield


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


def as_csv(frame: pd.DataFrame) -> str:
    """A table that a spreadsheet shows as it is, and does not run."""
    safe = frame.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude="number"):
        safe[column] = safe[column].map(_as_text)
    text = safe.to_csv(index=False, lineterminator="\r\n")
    # Excel needs the byte-order mark to recognise UTF-8; other readers are happier without.
    return text if text.isascii() else "\ufeff" + text


def _as_text(cell: object) -> object:
    if isinstance(cell, str) and not _PLAIN_NUMBER.fullmatch(cell):
        return _BEFORE_FORMULA.sub("'", cell)
    return cell
