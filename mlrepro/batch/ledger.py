"""The files that batch runs wrote into a folder. A later run replaces those, and no others.

A file is known by its name and its content, so one that a user has edited counts as theirs.
"""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from threading import Lock

from mlrepro.files import as_bytes, write_atomically
from mlrepro.text import counted, option

LEDGER = ".written-by-notebooks"
_ONE_WRITER = Lock()  # notebooks finish side by side, and two may draw the same figure


def check_ours(out: Path, paths: Iterable[Path]) -> None:
    """Refuse if any of these paths under `out` holds a file of the user's."""
    ledger = out / LEDGER
    entries = set(ledger.read_bytes().splitlines()) if ledger.exists() else set()
    theirs = []
    for path in dict.fromkeys(paths):
        if path.exists() and _entry(out, path, path.read_bytes()) not in entries:
            theirs.append(path)
    if not theirs:
        return
    named = str(theirs[0])
    if len(theirs) > 1:
        named += f" and {counted(len(theirs) - 1, 'other file')}"
    raise ValueError(
        f"That could overwrite {named}, which may hold work of yours. Move or delete what is in "
        f"the way, or give {option('out')} another folder."
    )


def write_ours(out: Path, files: Mapping[Path, bytes | str]) -> None:
    """Write files under `out`, as ones that a later run may replace."""
    out.mkdir(parents=True, exist_ok=True)
    with _ONE_WRITER:
        check_ours(out, files)
        # Entered first, so that a run that is killed leaves no file that it would not know again.
        with (out / LEDGER).open("ab") as ledger:
            for path, content in files.items():
                ledger.write(_entry(out, path, as_bytes(content)) + b"\n")
        write_atomically(files)


def _entry(out: Path, path: Path, content: bytes) -> bytes:
    digest = hashlib.sha256(content).hexdigest()
    return as_bytes(f"{digest}  {path.relative_to(out).as_posix()}")
