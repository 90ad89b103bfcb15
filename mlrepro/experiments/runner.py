"""Running tasks. Each finished fit is saved at once, so an interrupted run resumes."""

import sys
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import count
from numbers import Integral
from pathlib import Path
from typing import Any

from joblib import cpu_count
from tqdm import tqdm

from mlrepro.experiments import workers
from mlrepro.experiments.jobs import Job, Result, Task
from mlrepro.experiments.saved_fits import saved_fits


@dataclass
class Run:
    """What became of the jobs. `resumed` counts the results that an earlier run had saved."""

    results: dict[Job, Result] = field(default_factory=dict)
    failures: dict[Job, str] = field(default_factory=dict)
    missing_sets: dict[str, str] = field(default_factory=dict)
    resumed: int = 0
    #: What to tell a user whose run was left unfinished.
    how_to_resume: str = ""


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
    resume_own_code: bool = False,
    seconds: Mapping[Job, float] = {},
    title: str | None = None,
) -> Run:
    """Compute the tasks that `folder` does not hold yet, and save them there.

    `seconds` is how long each should take, where that is known. With a `title`, a progress bar and
    any failures are shown.
    """
    places, done = saved_fits(folder, tasks) if folder else {}, {}
    for job, place in places.items():
        if resume and (resume_own_code or not place.has_own_code) and (result := place.load()):
            done[job] = result
        else:  # or a run that is interrupted and resumed would mix old code's fits with new
            place.path.unlink(missing_ok=True)
    run = Run(resumed=len(done))
    if places and resume:
        flag = " with --resume" * any(place.has_own_code for place in places.values())
        run.how_to_resume = f"The finished fits are saved, and the same command{flag} resumes."
    cost = {job: seconds.get(job, 1.0) for job in tasks if job not in done}
    # Long fits go first, so that no core idles at the end.
    waiting = {job: tasks[job] for job in sorted(cost, key=lambda job: -cost[job])}

    if waiting and scheduler:
        outcomes = workers.on_cluster(workers.packed(waiting), scheduler)
    elif waiting and cores > 1:
        outcomes = workers.on_cores(workers.packed(waiting), min(cores, len(waiting)))
    else:
        outcomes = workers.in_this_process(waiting)
    try:
        with progress(title, cost, run.resumed) as advance, closing(outcomes):
            for job, outcome in outcomes:
                if isinstance(outcome, Result):
                    done[job] = outcome
                    if job in places:
                        places[job].save(outcome)
                else:
                    run.failures[job] = outcome
                    if title:
                        tqdm.write(f"Failed: {job}: {outcome}", file=sys.stderr)
                advance(job)
    except (KeyboardInterrupt, OSError) as stop:
        stop.add_note(run.how_to_resume)
        raise
    run.results = {job: done[job] for job in tasks if job in done}
    return run


@contextmanager
def progress(
    title: str | None, cost: Mapping[Any, float], done_before: int = 0
) -> Iterator[Callable[[Hashable], None]]:
    """A function to call with each finished item. The time left follows the items' `cost`.

    Without a `title`, nothing is shown.
    """
    finished = count(done_before + 1)
    with tqdm(
        total=sum(cost.values()) * (1 + 1e-9),  # rounding must not carry the bar past its end
        desc=title,
        bar_format="{desc:<17}{percentage:3.0f}%|{bar:20}| {elapsed}, {remaining} left{postfix}",
        mininterval=0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 20,
        miniters=0,
        smoothing=0,
        disable=not (cost and title),
    ) as bar:

        def advance(item: Hashable) -> None:
            bar.set_postfix_str(f"{next(finished)}/{done_before + len(cost)}", refresh=False)
            bar.update(cost[item])

        yield advance
