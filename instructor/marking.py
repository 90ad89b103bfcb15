"""Steps that nbgrader takes on each notebook that is handed in, before it marks it."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

RELEASE = Path(__file__).resolve().parent / "release"
# A new copy of the module, as a notebook can replace the name and the imported function alike.
FRESH_CHECKER = 'expect = __import__("runpy").run_module("mlrepro.selfcheck")["expect"]'


def _name(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def restore_cells(notebook: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
    """Give the notebook one copy of each cell that nbgrader knows, with checks after answers.

    Of pasted copies, the last is the one that counts. The others still run, as ordinary cells.
    """
    about = resources["nbgrader"]
    path = RELEASE / about["assignment"] / f"{about['notebook']}.ipynb"
    handed_out = nbformat.read(path, as_version=4)
    cells = list(notebook.cells)
    last_of = {}
    for cell in cells:
        last_of[_name(cell) or cell.get("id")] = cell  # some editors drop the metadata
        cell.metadata.pop("nbgrader", None)

    def place_of(wanted: NotebookNode | None) -> int:
        """Where this very cell is, or -1. `index` would take a pasted copy for it."""
        return next((place for place, cell in enumerate(cells) if cell is wanted), -1)

    before = None
    for original in filter(_name, handed_out.cells):
        cell = last_of.get(_name(original)) or last_of.get(original.id) or original
        is_check = original.metadata.nbgrader.grade and not original.metadata.nbgrader.solution
        if is_check and 0 <= place_of(cell) < place_of(before):
            del cells[place_of(cell)]
        if place_of(cell) < 0:
            cells.insert(place_of(before) + 1, cell)
        cell.metadata["nbgrader"] = original.metadata.nbgrader
        before = cell
    notebook.cells = cells
    return notebook, resources


def use_fresh_checker(notebook: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
    """Have every marked cell check with the package's own `expect`."""
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("grade"):
            cell.source = f"{FRESH_CHECKER}\n{cell.source}"
    return notebook, resources
