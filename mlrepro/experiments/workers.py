"""Computing jobs in this process, on this machine's cores, or on a Dask cluster."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from mlrepro.datasets import Dataset
from mlrepro.experiments.fingerprints import code_fingerprint
from mlrepro.experiments.jobs import Job, Result
from mlrepro.models.parallel import one_thread

#: A result, or the reason why there is none.
Outcome = Result | str
Task = Callable[[Job, Dataset], Outcome]
Outcomes = Iterator[tuple[Job, Outcome]]

WORKER_DIED = "its process died; it may have run out of memory"


def attempt(
    protocol: Callable[[Job, Dataset], Result], code: str, job: Job, data: Dataset
) -> Outcome:
    """Compute one job, provided that this process runs the code which asked for it."""
    if code_fingerprint() != code:
        return "the worker has another version of mlrepro or of its libraries"
    try:
        with one_thread():
            return protocol(job, data)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def _exit_with_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def on_cores(task: Task, jobs: Sequence[Job], data: Mapping[str, Dataset], cores: int) -> Outcomes:
    """Outcomes as they finish. A job that kills its process fails alone."""
    # The pool replaces a process that has grown, as one does after a large set. No job is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    waiting = list(reversed(jobs))
    while waiting:
        running: dict[Future, Job] = {}
        pool = ProcessPoolExecutor(cores, initializer=_exit_with_parent, initargs=(os.getpid(),))
        try:
            while waiting or running:
                while waiting and len(running) < cores:
                    future = pool.submit(task, waiting[-1], data[waiting[-1].dataset])
                    running[future] = waiting.pop()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    outcome = future.result()
                    yield running.pop(future), outcome
        except BrokenExecutor:
            for job in running.values():  # one at a time, to learn which of them it was
                yield from [(job, WORKER_DIED)] if cores == 1 else on_cores(task, [job], data, 1)
        finally:
            pool.shutdown(kill_workers=True)


def on_cluster(
    task: Task, jobs: Sequence[Job], data: Mapping[str, Dataset], address: str
) -> Outcomes:
    """Outcomes as they finish. The data is sent along, so workers need only the package."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise ValueError(
            "--scheduler needs Dask: install mlrepro with its extra, [dask]."
        ) from None

    with Client(address, set_as_default=False) as client, warnings.catch_warnings():
        if not client.nthreads():
            print(f"\nThe scheduler at {address} has no worker; waiting for one.", file=sys.stderr)
        warnings.filterwarnings("ignore", "Sending large graph")
        # Submitted rather than scattered, so the scheduler can restore it after losing a worker.
        sent = {name: client.submit(_same, dataset, pure=False) for name, dataset in data.items()}
        futures = {
            client.submit(_on_worker, task, list(job), sent[job.dataset], pure=False): job
            for job in jobs
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = f"{type(error).__name__}: {error}"
            yield futures[future], outcome


def _same(value: Any) -> Any:
    return value


_ONE_AT_A_TIME = threading.Lock()


def _on_worker(task: Task, job: list, data: Dataset) -> Outcome:
    # Thread limits and warning filters belong to the process, not to a thread.
    with _ONE_AT_A_TIME:
        return task(Job(*job), data)
