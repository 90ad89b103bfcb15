"""Running planned notebooks, and writing their files, figures and rows."""

import base64
import io
import logging
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
import papermill
from joblib import cpu_count
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager

from mlrepro.experiments.output import write_csv
from mlrepro.experiments.progress import progress
from mlrepro.notebooks import editing
from mlrepro.notebooks.planning import Execution, declared_parameters
from mlrepro.resources import NOTEBOOKS, ROOT

MARKER = ".written-by-mlrepro"


class NotebookFailed(ValueError):
    """A cell raised an error."""


class _ThisPython(AsyncKernelManager):
    """Starts the running interpreter, whatever kernel the user has registered as "python3"."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        # Only the kernel's own log is dropped: what a cell writes reaches the notebook.
        await super().start_kernel(stderr=subprocess.DEVNULL, **options)


def execute(execution: Execution, out: Path) -> Path:
    """Write the executed notebook under `out/notebooks`, and its figures under `out/figures`."""
    target = out / "notebooks" / execution.target
    target.parent.mkdir(parents=True, exist_ok=True)
    source, parameters = nbformat.read(execution.source, as_version=4), dict(execution.parameters)
    if execution.is_per_set_copy:
        editing.set_dataset(source, parameters.pop("dataset"))
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        notebook = papermill.execute_notebook(
            source,
            str(target).replace("{", "{{").replace("}", "}}"),  # papermill fills in any {field}
            parameters,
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
    editing.drop_run_metadata(notebook)
    if execution.is_per_set_copy:
        editing.open_on_answer(notebook, execution.parameters["dataset"])
    if "/" in execution.target:
        editing.relink(notebook, lambda address: f"../{address}")
    nbformat.write(notebook, target)
    is_in_batch = execution.target.startswith("batch/")
    _save_figures(notebook, out / "figures", target.stem if is_in_batch else execution.number)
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
    """Execute notebooks side by side, and return the failures. Each starts with its target."""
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


def write_batch_table(executions: list[Execution], out: Path) -> int:
    """Put the rows that the notebooks recorded into `out/batch.csv`, and return their number."""
    tables = []
    for execution in executions:
        notebook = nbformat.read(out / "notebooks" / execution.target, as_version=4)
        parameters = declared_parameters(execution.source) | dict(execution.parameters)
        recorded = [
            pd.read_csv(io.StringIO(o.metadata.rows)) for o in _outputs_with(notebook, "rows")
        ]
        for rows in recorded or [pd.DataFrame(index=[0])]:
            columns = {name: str(value) for name, value in parameters.items() if name not in rows}
            tables.append(rows.assign(**columns, notebook=execution.target))
    table = pd.concat(tables) if tables else pd.DataFrame(columns=["notebook"])
    write_csv(out / "batch.csv", table)
    return len(table)


def _outputs_with(notebook: nbformat.NotebookNode, key: str) -> list[nbformat.NotebookNode]:
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output for output in outputs if key in output.get("metadata", {})]


def _save_figures(notebook: nbformat.NotebookNode, folder: Path, prefix: str) -> None:
    for output in _outputs_with(notebook, "figure"):
        folder.mkdir(exist_ok=True)
        png = base64.b64decode(output.data["image/png"])
        (folder / f"{prefix}_{output.metadata.figure}.png").write_bytes(png)
