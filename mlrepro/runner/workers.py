"""Computing tasks in this process, or on this machine's cores."""

import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from typing import TypeAlias

from joblib.externals.loky import ProcessPoolExecutor

from mlrepro.runner.failures import WORKER_DIED, Failure
from mlrepro.runner.jobs import Job, Result, Task

#: Each job with what became of it, in the order of finishing.
Outcomes: TypeAlias = Generator[tuple[Job, Result | Failure], None, None]

#: A library reads its variable as it loads. That reaches one which a fit is the first to import,
#: and Apple's Accelerate, which threadpoolctl cannot limit.
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "BLIS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
}


def attempt(task: Task) -> Result | Failure:
    try:
        return task.run()
    except Exception as error:
        return Failure.of(error)


def in_this_process(tasks: Mapping[Job, Task], raises: bool) -> Outcomes:
    """If it `raises`, an error is not even caught, so that a debugger can enter its frames."""
    for job, task in tasks.items():
        yield job, task.run() if raises else attempt(task)


def on_cores(tasks: Mapping[Job, Task], cores: int) -> Outcomes:
    """Outcomes as they finish. A task that kills its process fails alone."""
    # The pool replaces a process that has grown, as one does after a large set. No job is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    waiting = deque(tasks)
    while waiting:
        running: dict[Future, Job] = {}
        pool = ProcessPoolExecutor(
            cores, initializer=_start_worker, initargs=(os.getpid(),), env=ONE_THREAD
        )
        try:
            while waiting or running:
                while waiting and len(running) < cores:
                    with _ctrl_c_held():
                        future = pool.submit(attempt, tasks[waiting[0]])
                    running[future] = waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    outcome = future.result()
                    yield running.pop(future), outcome
        except BrokenExecutor:
            for job in running.values():
                if cores == 1:
                    yield job, WORKER_DIED
                else:  # alone, to learn which of them it was
                    yield from on_cores({job: tasks[job]}, cores=1)
        finally:
            pool.shutdown(kill_workers=True)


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
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
