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
    sources = _sources_by_target(args.folder)
    folders = {args.folder, *(target.parent for target in sources)}
    for folder in sorted(folders):
        if folder.exists() and not folder.is_dir():
            raise ValueError(f"{folder} is a file, but a folder is needed there.")
    n_copied = 0
    for target, source in sources.items():
        if _write_unless_present(target, _relinked(source)):
            n_copied += 1
    print(f"Copied {n_copied} of {len(sources)} notebooks and manual pages into {args.folder}.")
    if n_copied < len(sources):
        print("The others were there, and stay as they are. For a fresh copy, rename yours first.")
    return 0


def _sources_by_target(folder: Path) -> dict[Path, Path]:
    """Each file that `folder` should get, with the project's file of which it is a copy."""
    sources = {}
    for pattern in HANDED_OUT:
        for notebook in sorted(NOTEBOOKS.glob(pattern)):
            sources[folder / notebook.relative_to(NOTEBOOKS)] = notebook
    if not sources:
        raise ValueError(f"There are no notebooks in {NOTEBOOKS}; install mlrepro again.")
    for page in sorted(MANUAL.glob("*.md")):
        sources[folder / "docs" / page.name] = page
    return sources


def _relinked(source: Path) -> bytes:
    """In a checkout, docs/ lies beside the notebooks' folder. In the copy, it lies inside."""
    content = source.read_bytes()
    if source.suffix == ".md":
        return content.replace(b"](../notebooks/", b"](../")
    return content.replace(b"../docs/", b"docs/")


def _write_unless_present(target: Path, content: bytes) -> bool:
    """Whether the file was written."""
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
