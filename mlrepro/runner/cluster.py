"""Computing tasks on a Dask cluster. The data is sent along, so workers need only the package."""

import sys
import threading
import warnings
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from mlrepro.datasets import Dataset
from mlrepro.runner.failures import WORKER_DIED, Failure
from mlrepro.runner.jobs import Job, Result, Split, Task, Work
from mlrepro.runner.workers import Outcomes, attempt
from mlrepro.text import option

if TYPE_CHECKING:
    from distributed import Client

#: Thread limits and warning filters belong to a worker's process, and not to one of its threads.
_ONE_AT_A_TIME = threading.Lock()


def on_cluster(tasks: Mapping[Job, Task], address: str) -> Outcomes:
    """Outcomes as they finish. A task that kills its worker fails alone."""
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError(
            f"{option('scheduler')} needs Dask: install mlrepro with its extra, [dask]."
        ) from error

    with Client(address, set_as_default=False) as client, warnings.catch_warnings():
        if not client.nthreads():
            print(f"\nThe scheduler at {address} has no worker; waiting for one.", file=sys.stderr)
        warnings.filterwarnings("ignore", "Sending large graph")
        yield from _outcomes(client, tasks)


def _outcomes(client: "Client", tasks: Mapping[Job, Task]) -> Outcomes:
    from distributed import KilledWorker, as_completed

    # Submitted rather than scattered, so the scheduler can restore it after losing a worker.
    sets = dict.fromkeys(task.data for task in tasks.values())
    sent = {data: client.submit(_same, data, pure=False) for data in sets}
    futures = {}
    for job, task in tasks.items():
        given_data = partial(_on_worker, task.work, task.split, task.seed)
        futures[client.submit(given_data, sent[task.data], pure=False)] = job

    suspects = []
    for future in as_completed(futures, loop=client.loop):
        try:
            outcome = future.result()
        except KilledWorker:  # Dask blames every task that was queued on the worker
            suspects.append(futures[future])
            continue
        except Exception as error:
            outcome = Failure.of(error)
        yield futures[future], outcome

    for job in suspects:
        if len(tasks) == 1:
            yield job, WORKER_DIED
        else:  # alone, to learn which of them it was
            yield from _outcomes(client, {job: tasks[job]})


def _same(data: Dataset) -> Dataset:
    return data


def _on_worker(work: Work, split: Split, seed: int, data: Dataset) -> Result | Failure:
    with _ONE_AT_A_TIME:
        return attempt(Task(work, data, split, seed))
