"""Running planned notebooks, and writing their files, figures and rows."""

import base64
import logging
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakSet

import nbformat
import papermill
from joblib import cpu_count
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager

from mlrepro.batch import editing
from mlrepro.batch.planning import Execution, declared_parameters
from mlrepro.experiments.runner import progress
from mlrepro.files import only_run_in, write_atomically
from mlrepro.resources import NOTEBOOKS, ROOT

MARKER = ".written-by-mlrepro"


class NotebookFailed(ValueError):
    """A cell raised an error."""


class _ThisPython(AsyncKernelManager):
    """Starts the running interpreter, whatever kernel the user has registered as "python3"."""

    started: ClassVar[WeakSet["_ThisPython"]] = WeakSet()

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        # Notebooks run side by side, and their threads would compete for the cores.
        options["env"] = {"OMP_NUM_THREADS": "1", **options.get("env", os.environ)}
        # Only the kernel's own log is dropped: what a cell writes reaches the notebook.
        await super().start_kernel(stderr=subprocess.DEVNULL, **options)
        self.started.add(self)

    @classmethod
    def kill_all(cls) -> None:
        for manager in list(cls.started):
            if process := getattr(manager.provisioner, "process", None):
                process.kill()


def execute(execution: Execution, out: Path) -> Path:
    """Write the executed notebook under `out/notebooks`, and its figures under `out/figures`."""
    target = out / "notebooks" / execution.target
    target.parent.mkdir(parents=True, exist_ok=True)
    source, parameters = nbformat.read(execution.source, as_version=4), dict(execution.parameters)
    if execution.is_per_set_copy:
        editing.set_dataset(source, parameters.pop("dataset"))
    for name, default in declared_parameters(execution.source).items():
        if isinstance(default, list) and isinstance(parameters.get(name), int | float):
            parameters[name] = [parameters[name]]
    target.unlink(missing_ok=True)  # an earlier run's copy must not stand for this one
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
            coalesce_streams=True,  # where printed text is cut into pieces depends on timing
        )
    except papermill.PapermillExecutionError as error:
        cause = f"{error.ename}: {error.evalue}"
        raise NotebookFailed(f"failed in cell [{error.exec_count}]: {cause}") from None
    except RuntimeError as error:  # the kernel died, or never started
        raise NotebookFailed(f"failed: {error}") from None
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
    """Put executed notebooks, their figures and their findings in place of the checkout's."""
    for number in {execution.number for execution in executions}:
        for stale in (ROOT / "figures").glob(f"{number}_*.png"):
            stale.unlink()
    for execution in executions:
        target = NOTEBOOKS / execution.target
        target.parent.mkdir(exist_ok=True)
        shutil.copyfile(out / "notebooks" / execution.target, target)
        notebook = nbformat.read(target, as_version=4)
        _save_figures(notebook, ROOT / "figures", execution.number)
        if execution.number == "00":
            readme = ROOT / "README.md"
            write_atomically({readme: editing.with_findings(readme.read_text("utf-8"), notebook)})


def execute_all(executions: list[Execution], out: Path, cores: int | None = None) -> dict[str, str]:
    """Execute notebooks side by side, and return how each target that failed did so."""
    claim_folder(executions, out)
    with only_run_in(out / "notebooks"):
        return _side_by_side(executions, out, cores)


def _side_by_side(executions: list[Execution], out: Path, cores: int | None) -> dict[str, str]:
    pool = ThreadPoolExecutor(cores if cores and cores > 0 else min(cpu_count(), 8))
    futures, failures = {pool.submit(execute, each, out): each.target for each in executions}, {}
    try:
        with progress("notebooks", dict.fromkeys(futures, 1.0)) as advance:
            for future in as_completed(futures):
                try:
                    future.result()
                except NotebookFailed as error:
                    failures[futures[future]] = str(error)
                advance(future)
    finally:
        # Ctrl-C reaches neither these threads nor the kernels, which have their own session.
        running = [future for future in futures if not future.cancel()]
        while wait(running, timeout=0.1).not_done:
            _ThisPython.kill_all()
        pool.shutdown()
    return dict(sorted(failures.items()))


def _save_figures(notebook: nbformat.NotebookNode, folder: Path, prefix: str) -> None:
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    for output in (output for output in outputs if "figure" in output.get("metadata", {})):
        folder.mkdir(exist_ok=True)
        png = base64.b64decode(output.data["image/png"])
        (folder / f"{prefix}_{output.metadata.figure}.png").write_bytes(png)
