"""Computing tasks in this process, on this machine's cores, or on a Dask cluster."""

import os
import pickle
import signal
import sys
import sysconfig
import threading
import time
import warnings
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from functools import partial
from typing import Any

import cloudpickle
from joblib.externals.loky import ProcessPoolExecutor

from mlrepro.datasets import Dataset
from mlrepro.experiments.jobs import Job, Result, Task
from mlrepro.experiments.saved_fits import KNOWN_PACKAGES, code_version
from mlrepro.experiments.splits import Split
from mlrepro.models.parts.parallel import one_thread

#: A result, or the reason why there is none.
Outcome = Result | str
Outcomes = Generator[tuple[Job, Outcome], None, None]

WORKER_DIED = "its process died; it may have run out of memory"
#: threadpoolctl cannot limit Apple's Accelerate, which reads this as it loads.
ONE_THREAD = {"VECLIB_MAXIMUM_THREADS": "1"}


def attempt(task: Task) -> Outcome:
    try:
        with one_thread():
            return task.procedure(task.data, task.split, task.seed)
    except Exception as error:
        return _reason(error)


def _reason(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())}"


def in_this_process(tasks: Mapping[Job, Task]) -> Outcomes:
    for job, task in tasks.items():
        yield job, attempt(task)


def packed(tasks: Mapping[Job, Task]) -> dict[Job, Task]:
    """The tasks, with procedures that bring the user's code along and check mlrepro's own."""
    procedures = {id(task.procedure): task.procedure for task in tasks.values()}
    # A worker may lack the user's modules, or would import a file that has changed since.
    registered = cloudpickle.list_registry_pickle_by_value()
    own = [m for name, m in list(sys.modules.items()) if name not in registered and _is_own(name)]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        parcels = {key: _pack(procedure) for key, procedure in procedures.items()}
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
    return {job: t._replace(procedure=parcels[id(t.procedure)]) for job, t in tasks.items()}


def _is_own(name: str) -> bool:
    """Whether a loaded module is Python source that was not installed."""
    spec = getattr(sys.modules[name], "__dict__", {}).get("__spec__")
    file = str(spec.origin) if spec and spec.name == name else ""
    is_installed = "-packages" in file or file.startswith(sysconfig.get_path("stdlib"))
    return file.endswith(".py") and not (is_installed or name.split(".")[0] in KNOWN_PACKAGES)


def _pack(procedure: Any) -> Any:
    try:
        return partial(_call_packed, cloudpickle.dumps(procedure), code_version())
    except Exception as error:
        return partial(_refuse, f"it cannot be sent to another process ({error}); use one job")


def _refuse(reason: str, *task: Any) -> None:
    raise ValueError(reason)


def _call_packed(parcel: bytes, version: str, data: Dataset, split: Split, seed: int) -> Result:
    if version != code_version():
        raise ValueError("the worker has another version of mlrepro, of Python or of a library")
    return pickle.loads(parcel)(data, split, seed)


def _start_worker(parent: int) -> None:
    def exit_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if os.name == "posix":
        threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A process that starts in here inherits the hold, and prints no traceback while it loads."""
    before = (
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]) if os.name == "posix" else None
    )
    try:
        yield
    finally:
        if before is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def on_cores(tasks: Mapping[Job, Task], cores: int) -> Outcomes:
    """Outcomes as they finish. A task that kills its process fails alone."""
    # The pool replaces a process that has grown, as one does after a large set. No job is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    waiting = list(reversed(list(tasks)))
    while waiting:
        running: dict[Future, Job] = {}
        pool = ProcessPoolExecutor(
            cores, initializer=_start_worker, initargs=(os.getpid(),), env=ONE_THREAD
        )
        try:
            while waiting or running:
                while waiting and len(running) < cores:
                    with _ctrl_c_held():
                        future = pool.submit(attempt, tasks[waiting[-1]])
                    running[future] = waiting.pop()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    outcome = future.result()
                    yield running.pop(future), outcome
        except BrokenExecutor:
            for job in running.values():  # one at a time, to learn which of them it was
                alone = {job: tasks[job]}
                yield from [(job, WORKER_DIED)] if cores == 1 else on_cores(alone, 1)
        finally:
            pool.shutdown(kill_workers=True)


def on_cluster(tasks: Mapping[Job, Task], address: str) -> Outcomes:
    """Outcomes as they finish. The data is sent along, so workers need only the package."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(
            "--scheduler needs Dask: install mlrepro with its extra, [dask]."
        ) from None

    with Client(address, set_as_default=False) as client, warnings.catch_warnings():
        if not client.nthreads():
            print(f"\nThe scheduler at {address} has no worker; waiting for one.", file=sys.stderr)
        warnings.filterwarnings("ignore", "Sending large graph")
        yield from _from_cluster(client, tasks)


def _from_cluster(client: Any, tasks: Mapping[Job, Task]) -> Outcomes:
    from distributed import KilledWorker, as_completed

    # Submitted rather than scattered, so the scheduler can restore it after losing a worker.
    sets = dict.fromkeys(task.data for task in tasks.values())
    sent = {data: client.submit(_same, data, pure=False) for data in sets}
    futures = {
        client.submit(partial(_on_worker, procedure, split, seed), sent[data], pure=False): job
        for job, (procedure, data, split, seed) in tasks.items()
    }
    suspects = []
    for future in as_completed(futures, loop=client.loop):
        try:
            outcome = future.result()
        except KilledWorker:  # Dask blames every task that was queued on the worker
            suspects.append(futures[future])
            continue
        except Exception as error:
            outcome = _reason(error)
        yield futures[future], outcome
    for job in suspects:  # one at a time, to learn which of them it was
        alone = {job: tasks[job]}
        yield from [(job, WORKER_DIED)] if len(tasks) == 1 else _from_cluster(client, alone)


def _same(value: Any) -> Any:
    return value


_ONE_AT_A_TIME = threading.Lock()


def _on_worker(procedure: Any, split: Split, seed: int, data: Dataset) -> Outcome:
    # Thread limits and warning filters belong to the process, not to a thread.
    with _ONE_AT_A_TIME:
        return attempt(Task(procedure, data, split, seed))
