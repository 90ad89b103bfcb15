"""Running tasks. Each finished fit is saved at once, so an interrupted run resumes."""

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from mlrepro.runner import cluster, workers
from mlrepro.runner.failures import Failure
from mlrepro.runner.jobs import Job, Result, Task
from mlrepro.runner.options import RunOptions
from mlrepro.runner.parcels import packed
from mlrepro.runner.progress import progress
from mlrepro.runner.saved_fits import SavedFits
from mlrepro.text import option


@dataclass
class Run:
    """What became of the jobs."""

    results: dict[Job, Result] = field(default_factory=dict)
    failures: dict[Job, Failure] = field(default_factory=dict)
    #: How many of the results an earlier run had saved.
    resumed: int = 0
    #: What to tell a user whose run was left unfinished.
    how_to_resume: str = ""


def run_tasks(
    tasks: Mapping[Job, Task],
    options: RunOptions,
    folder: Path | None,
    *,
    title: str = "fits",
    seconds: Mapping[Job, float] | None = None,
    afresh: bool = False,
) -> Run:
    """Compute the tasks that `folder` does not hold yet, or all if `afresh`, and save them there.

    `title` heads the progress bar. `seconds` is how long each task should take, if that is known.
    """
    saved = SavedFits(folder, tasks)
    if not options.resume:
        saved.set_aside(saved.with_own_code)
    runner = _Runner(tasks, options, saved, title, seconds or {})
    if not afresh:
        runner.take(saved.load())
        runner.run.how_to_resume = _how_to_resume(saved)
    try:
        if options.resume:
            runner.take_back_what_still_holds()
        runner.compute(tasks)
    except (KeyboardInterrupt, OSError) as stop:
        stop.add_note(runner.run.how_to_resume)
        raise
    run = runner.run
    run.results = {job: run.results[job] for job in tasks if job in run.results}
    return run


def _how_to_resume(saved: SavedFits) -> str:
    if not saved:
        return ""
    flag = f" with {option('resume', True)}" if saved.with_own_code else ""
    return f"The finished fits are saved, and the same command{flag} resumes."


@dataclass
class _Runner:
    """Fills `run` with results that were saved, and with new ones."""

    tasks: Mapping[Job, Task]
    options: RunOptions
    saved: SavedFits
    title: str
    seconds: Mapping[Job, float]
    run: Run = field(default_factory=Run)

    def take(self, results: Mapping[Job, Result]) -> None:
        self.run.results.update(results)
        self.run.resumed += len(results)

    def take_back_what_still_holds(self) -> None:
        """Reuse each batch of fits that was set aside, if today's code repeats one of them.

        The user vouches for their code since the last run. These fits are older than that.
        """
        for batch in self.saved.load_set_aside():
            witness = next(iter(batch))
            self.compute([witness])
            if witness in self.run.results and _agree(self.run.results[witness], batch[witness]):
                for job in batch.keys() - self.run.results.keys():
                    self.saved.save(job, batch[job])
                    self.take({job: batch[job]})

    def compute(self, jobs: Iterable[Job]) -> None:
        """Compute those of `jobs` that have neither a result nor a failure yet."""
        settled = self.run.results.keys() | self.run.failures.keys()
        cost = {job: self.seconds.get(job, 1.0) for job in jobs if job not in settled}
        if not cost:
            return
        # Long fits go first, so that no core idles at the end.
        order = sorted(cost, key=lambda job: -cost[job])
        outcomes = _outcomes({job: self.tasks[job] for job in order}, self.options)
        title = self.title if self.options.verbose else None
        with progress(title, cost, len(settled)) as advance, closing(outcomes):
            for job, outcome in outcomes:
                self._keep(job, outcome)
                advance(job)

    def _keep(self, job: Job, outcome: Result | Failure) -> None:
        if isinstance(outcome, Result):
            self.run.results[job] = outcome
            self.saved.save(job, outcome)
            return
        if self.options.on_error == "raise":
            outcome.raise_again()
        self.run.failures[job] = outcome
        if self.options.verbose:
            tqdm.write(f"Failed: {job}: {outcome.error}", file=sys.stderr)


def _outcomes(tasks: Mapping[Job, Task], options: RunOptions) -> workers.Outcomes:
    if options.scheduler:
        return cluster.on_cluster(packed(tasks), options.scheduler)
    if options.cores > 1:
        return workers.on_cores(packed(tasks), min(options.cores, len(tasks)))
    return workers.in_this_process(tasks, raises=options.on_error == "raise")


def _agree(first: Result, second: Result) -> bool:
    """Whether two results differ in their times at most."""

    def timeless(result: Result) -> str:
        columns = {key: cell for key, cell in result.columns.items() if "seconds" not in key}
        return json.dumps([columns, result.counts])  # as text, in which NaN equals NaN

    return timeless(first) == timeless(second)
