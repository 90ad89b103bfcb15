"""A study as a call of the engine, with its rows written as result files."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np

from mlrepro.datasets import Dataset, DatasetUnavailable, duplicate_groups, load_dataset
from mlrepro.experiments.jobs import Job
from mlrepro.experiments.runner import Run, count_cores, run_tasks
from mlrepro.files import only_run_in
from mlrepro.reproduction import store
from mlrepro.reproduction.studies import Study

SECONDS_TO_START_WORKERS = 3


def run_study(
    study: Study,
    out: Path,
    cores: int | None = None,
    scheduler: str | None = None,
    resume: bool = True,
    load: Callable[[str], Dataset] = load_dataset,
) -> Run:
    """Compute a study's jobs, saving each under `out/fits`, and write its result files."""
    cores, data, missing = count_cores(-1 if cores is None else cores), {}, {}
    for name in dict.fromkeys(job.dataset for job in study.jobs):
        try:
            data[name] = load(name)
        except DatasetUnavailable as error:
            missing[name] = str(error)
    tasks = study.protocol.tasks([job for job in study.jobs if job.dataset in data], data)
    seconds = _expected_seconds(study.name, list(tasks))
    with only_run_in(out / "fits" / study.name):
        run = run_tasks(
            tasks,
            out / "fits" / study.name,
            cores=cores if sum(seconds.values()) > SECONDS_TO_START_WORKERS else 1,
            scheduler=scheduler,
            resume=resume,
            seconds=seconds,
            title=study.name,
        )
        run.missing_sets = missing
        groups = cache(lambda name: duplicate_groups(data[name].X))
        for job, result in run.results.items():
            if not study.keeps_counts:
                result.counts = {}
            elif result.counts and "has_twin" not in result.counts:
                train, test = (groups(job.dataset)[rows] for rows in tasks[job].split)
                result.counts["has_twin"] = np.isin(test, train).astype(int).tolist()
        if run.results:
            store.save_results(study.name, run.results, out)
    return run


def _expected_seconds(study: str, jobs: list[Job]) -> dict[Job, float]:
    """The stored time of each job. Fits differ a thousandfold, so counting them would mislead."""
    stored = {}
    with suppress(FileNotFoundError, ValueError):  # a new study, or a file that needs this very run
        table = store.load_results(study)
        seconds = table.filter(like="seconds").sum(axis=1) + 0.05
        stored = dict(zip(store.jobs_of(table), seconds, strict=True))
    usual = median(stored.values()) if stored else 1.0
    return {job: stored.get(job, max(usual, 1.0)) for job in jobs}
