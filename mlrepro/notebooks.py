"""Executing the notebooks with papermill, into files that are the same from run to run."""

import ast
import base64
import logging
import re
import shutil
import subprocess
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import papermill
from joblib import cpu_count
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager

from mlrepro.experiments.progress import progress
from mlrepro.reproduction.studies import CFDL_SETS, MLBTC_SETS
from mlrepro.resources import NOTEBOOKS, ROOT

PER_DATASET = {"10": MLBTC_SETS, "11": CFDL_SETS}
MARKER = ".written-by-mlrepro"


class NotebookFailed(ValueError):
    """A cell raised an error."""


@dataclass(frozen=True)
class Execution:
    """A source notebook, its parameters, and its executed copy's path under notebooks/."""

    source: Path
    target: str
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def number(self) -> str:
        """The two digits that start the source's name."""
        return self.source.name[:2]


class _ThisPython(AsyncKernelManager):
    """Starts the running interpreter, whatever kernel the user has registered as "python3"."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        # Only the kernel's own log is dropped: what a cell writes reaches the notebook.
        await super().start_kernel(stderr=subprocess.DEVNULL, **options)


def declared_parameters(source: Path) -> dict[str, Any]:
    """The names in a notebook's parameters cell, with their defaults."""
    cells = nbformat.read(source, as_version=4).cells
    code = "\n".join(cell.source for cell in cells if "parameters" in cell.metadata.get("tags", []))
    return {
        ast.unparse(line.targets[0]): ast.literal_eval(line.value)
        for line in ast.parse(code).body
        if isinstance(line, ast.Assign)
    }


def plan(
    names: tuple[str, ...] = (), parameters: Mapping[str, Any] = {}, folder: Path = NOTEBOOKS
) -> list[Execution]:
    """The notebooks whose names start with one of `names` (or all), and their per-set copies.

    Each gets those of `parameters` that it declares. papermill would only warn of one that no
    notebook declares; here that is an error.
    """
    sources = sorted(folder.glob("[0-9][0-9]_*.ipynb"))
    for name in names:
        if not any(source.name.startswith(name) for source in sources):
            raise ValueError(f"No notebook's name starts with {name!r}.")
    declared = {s: declared_parameters(s) for s in sources if s.name.startswith(names or "")}
    known = sorted({name for defaults in declared.values() for name in defaults})
    if unknown := sorted(set(parameters) - set(known)):
        raise ValueError(
            f"Unknown notebook parameter {unknown[0]!r}; the known ones are: {', '.join(known)}."
        )
    sets = {source: PER_DATASET.get(source.name[:2], ()) for source in declared}
    offered = dict.fromkeys(name for names in sets.values() for name in names)
    if "dataset" in parameters and str(parameters["dataset"]) not in offered:
        raise ValueError(
            f"dataset must be one of {', '.join(offered)}; not {parameters['dataset']!r}."
        )
    executions = []
    for source, defaults in declared.items():
        given = {name: value for name, value in parameters.items() if name in defaults}
        if given.get("dataset") not in sets[source]:  # only the other study has this set
            given.pop("dataset", None)
        executions.append(Execution(source, source.name, given))
        for dataset in () if "dataset" in parameters else sets[source]:
            target = f"per_dataset/{source.stem.removesuffix('_one_dataset')}_{dataset}.ipynb"
            executions.append(Execution(source, target, given | {"dataset": dataset}))
    return executions


def execute(execution: Execution, out: Path) -> Path:
    """Write the executed notebook under `out/notebooks`, and its figures under `out/figures`."""
    target = out / "notebooks" / execution.target
    target.parent.mkdir(parents=True, exist_ok=True)
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        notebook = papermill.execute_notebook(
            # papermill fills in any {field} of a path.
            *(str(p).replace("{", "{{").replace("}", "}}") for p in (execution.source, target)),
            dict(execution.parameters),
            kernel_name="python3",
            kernel_manager_class=_ThisPython,
            progress_bar=False,
            request_save_on_cell_execute=False,
            autosave_cell_every=0,
        )
    except papermill.PapermillExecutionError as error:
        raise NotebookFailed(
            f"{execution.target} failed in cell [{error.exec_count}]: {error.ename}: {error.evalue}"
        ) from None
    except RuntimeError as error:  # the kernel died, or never started
        raise NotebookFailed(f"{execution.target} failed: {error}") from None
    _drop_run_metadata(notebook)
    if "/" in execution.target:
        for cell in notebook.cells:
            if cell.cell_type == "markdown":  # links now start one folder deeper
                cell.source = re.sub(r"\]\((?!https?:|#)", "](../", cell.source)
    nbformat.write(notebook, target)
    _save_figures(notebook, out / "figures", execution.number)
    return target


def claim_folder(executions: list[Execution], out: Path) -> None:
    """Mark `out/notebooks` as ours to overwrite, unless it holds notebooks of the user's."""
    folder = out / "notebooks"
    if not (folder / MARKER).exists():
        for path in (folder / execution.target for execution in executions):
            if path.exists():
                raise ValueError(f"That would overwrite {path}; choose another --out.")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MARKER).write_text("mlrepro overwrites the notebooks here. Edit a copy.\n")


def accept(executions: list[Execution], out: Path) -> None:
    """Put executed notebooks, and their figures, in place of the checkout's."""
    for number in {execution.number for execution in executions}:
        for stale in (ROOT / "figures").glob(f"{number}_*.png"):
            stale.unlink()
    for execution in executions:
        target = NOTEBOOKS / execution.target
        target.parent.mkdir(exist_ok=True)
        shutil.copyfile(out / "notebooks" / execution.target, target)
        _save_figures(nbformat.read(target, as_version=4), ROOT / "figures", execution.number)


def execute_all(executions: list[Execution], out: Path, cores: int | None = None) -> list[str]:
    """Execute notebooks side by side, and return the failures."""
    claim_folder(executions, out)
    workers = cores if cores and cores > 0 else min(cpu_count(), 8)
    pool, failures = ThreadPoolExecutor(workers), []
    try:
        futures = [pool.submit(execute, execution, out) for execution in executions]
        with progress("notebooks", dict.fromkeys(futures, 1.0)) as advance:
            for future in as_completed(futures):
                try:
                    future.result()
                except NotebookFailed as error:
                    failures.append(str(error))
                advance(future)
    finally:
        pool.shutdown(cancel_futures=True)
    return sorted(failures)


def _drop_run_metadata(notebook: nbformat.NotebookNode) -> None:
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    for cell in notebook.cells:
        tags = cell.metadata.get("tags")
        cell.metadata = {"tags": tags} if tags else {}
        if "hide-input" in (tags or ()):  # the site reads the tag, and JupyterLab this
            cell.metadata["jupyter"] = {"source_hidden": True}
        if tags == ["injected-parameters"]:
            cell.id, cell.source = "injected-parameters", cell.source.strip()
        if cell.cell_type == "code":  # where printed text is cut into pieces depends on timing
            joined: list[nbformat.NotebookNode] = []
            for output in cell.outputs:
                if joined and "name" in output and joined[-1].get("name") == output.name:
                    joined[-1].text += output.text
                else:
                    joined.append(output)
            cell.outputs = joined


def _save_figures(notebook: nbformat.NotebookNode, folder: Path, prefix: str) -> None:
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if name := output.get("metadata", {}).get("figure"):
            folder.mkdir(exist_ok=True)
            (folder / f"{prefix}_{name}.png").write_bytes(
                base64.b64decode(output.data["image/png"])
            )
