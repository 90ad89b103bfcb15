"""`mlrepro init`"""

import argparse
from pathlib import Path

from mlrepro.resources import MANUAL, NOTEBOOKS

HANDED_OUT = ("[0-9][0-9]_*.ipynb", "assignments/*.ipynb")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="made if needed; no file in it is ever replaced"
    )


def run(args: argparse.Namespace) -> int:
    sources = [source for pattern in HANDED_OUT for source in sorted(NOTEBOOKS.glob(pattern))]
    if not sources:
        raise ValueError(f"There are no notebooks in {NOTEBOOKS}; install mlrepro again.")
    targets = {args.folder / source.relative_to(NOTEBOOKS): source for source in sources}
    targets |= {args.folder / "docs" / page.name: page for page in sorted(MANUAL.glob("*.md"))}
    for folder in sorted({args.folder, *(target.parent for target in targets)}):
        if folder.exists() and not folder.is_dir():
            raise ValueError(f"{folder} is a file, but a folder is needed there.")
    copied = sum(_write_unless_present(target, _relinked(s)) for target, s in targets.items())
    print(f"Copied {copied} of {len(targets)} notebooks and manual pages into {args.folder}.")
    if copied < len(targets):
        print("The others were there, and stay as they are. For a fresh copy, rename yours first.")
    return 0


def _relinked(source: Path) -> bytes:
    """In a checkout, docs/ lies beside the notebooks' folder. In the copy, it lies inside."""
    old, new = (b"](../notebooks/", b"](../") if source.suffix == ".md" else (b"../docs/", b"docs/")
    return source.read_bytes().replace(old, new)


def _write_unless_present(target: Path, content: bytes) -> bool:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = target.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        target.unlink()  # the next run would take half a notebook for a student's work
        raise
    return True
