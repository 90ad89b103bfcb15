"""Running tasks. Each finished fit is saved at once, so an interrupted run resumes."""

import sys
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from mlrepro.experiments import workers
from mlrepro.experiments.code_walk import CodeWalk
from mlrepro.experiments.jobs import Job, Result, Task
from mlrepro.experiments.progress import progress
from mlrepro.experiments.saved_fits import fit_paths, load_fit, save_fit


@dataclass
class Run:
    """What became of the jobs.

    `resumed` counts the results that an earlier run had saved. `unsaved` lists the jobs whose code
    could not be read, and which are therefore computed every time.
    """

    results: dict[Job, Result] = field(default_factory=dict)
    failures: dict[Job, str] = field(default_factory=dict)
    missing_sets: dict[str, str] = field(default_factory=dict)
    resumed: int = 0
    unsaved: list[Job] = field(default_factory=list)


def count_cores(n_jobs: int) -> int:
    if not isinstance(n_jobs, Integral) or (n_jobs < 1 and n_jobs != -1):
        raise ValueError(f"The number of jobs must be at least 1, or -1 for all; not {n_jobs!r}.")
    return cpu_count() if n_jobs == -1 else n_jobs


def run_tasks(
    tasks: Mapping[Job, Task],
    folder: Path | None = None,
    *,
    cores: int = 1,
    scheduler: str | None = None,
    resume: bool = True,
    seconds: Mapping[Job, float] = {},
    title: str | None = None,
    environment: Mapping[str, str] = {},
) -> Run:
    """Compute the tasks that `folder` does not hold yet, and save them there.

    `seconds` is how long each should take, where that is known. With a `title`, a progress bar and
    any failures are shown. With `environment`, new processes that have those variables compute.
    """
    is_elsewhere = bool(scheduler or environment) or cores > 1
    walks = _walk_procedures(tasks) if folder or is_elsewhere else {}
    paths = fit_paths(folder, tasks, walks) if folder else {}
    done = {job: result for job, path in paths.items() if resume and (result := load_fit(path))}
    run = Run(resumed=len(done), unsaved=[job for job in tasks if folder and job not in paths])
    cost = {job: seconds.get(job, 1.0) for job in tasks if job not in done}
    # Long fits go first, so that no core idles at the end.
    waiting = {job: tasks[job] for job in sorted(cost, key=lambda job: -cost[job])}

    if not (waiting and is_elsewhere):
        outcomes = workers.in_this_process(waiting)
    elif scheduler:
        outcomes = workers.on_cluster(workers.packed(waiting, walks), scheduler)
    else:
        cores = min(cores, len(waiting))
        outcomes = workers.on_cores(workers.packed(waiting, walks), cores, environment)
    with progress(title, cost, run.resumed) as advance, closing(outcomes):
        for job, outcome in outcomes:
            if isinstance(outcome, Result):
                done[job] = outcome
                if job in paths:
                    save_fit(paths[job], outcome)
            else:
                run.failures[job] = outcome
                if title:
                    tqdm.write(f"Failed: {job}: {outcome}", file=sys.stderr)
            advance(job)
    run.results = {job: done[job] for job in tasks if job in done}
    return run


def _walk_procedures(tasks: Mapping[Job, Task]) -> dict[int, CodeWalk]:
    walks = {}
    for key, procedure in {id(task.procedure): task.procedure for task in tasks.values()}.items():
        with suppress(Exception):  # a user's objects may refuse to be looked at in any way
            walks[key] = CodeWalk(procedure)
    return walks
