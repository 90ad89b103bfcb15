"""Running a study: each finished fit is saved at once, so an interrupted run resumes."""

import hashlib
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median

from joblib import cpu_count
from tqdm import tqdm

from mlrepro.datasets import Dataset, DatasetUnavailable, load_dataset
from mlrepro.experiments import store, workers
from mlrepro.experiments.fingerprints import code_fingerprint, data_fingerprint
from mlrepro.experiments.jobs import Job, Result
from mlrepro.experiments.progress import progress
from mlrepro.experiments.studies import Study


@dataclass
class Run:
    """What became of a study's jobs. `resumed` counts the results that an earlier run had saved."""

    results: dict[Job, Result] = field(default_factory=dict)
    failures: dict[Job, str] = field(default_factory=dict)
    missing_sets: dict[str, str] = field(default_factory=dict)
    resumed: int = 0


def run_study(
    study: Study,
    out: Path,
    cores: int | None = None,
    scheduler: str | None = None,
    resume: bool = True,
    load: Callable[[str], Dataset] = load_dataset,
) -> Run:
    """Compute a study's jobs and write its result files into `out`.

    A row saved under `out/fits` is reused only for the same job, data, code and libraries.
    """
    if cores is not None and cores < 1 and cores != -1:
        raise ValueError(f"The number of jobs must be at least 1, or -1 for all; not {cores}.")
    run, data, code = Run(), {}, code_fingerprint()
    for name in dict.fromkeys(job.dataset for job in study.jobs):
        try:
            data[name] = load(name)
        except DatasetUnavailable as error:
            run.missing_sets[name] = str(error)

    procedure = code + study.protocol.__name__
    inputs = {name: procedure + data_fingerprint(dataset) for name, dataset in data.items()}
    paths = {
        job: out / "fits" / study.name / _file_name(job, inputs[job.dataset])
        for job in study.jobs
        if job.dataset in data
    }
    done = {job: result for job, path in paths.items() if resume and (result := _read(path))}
    run.resumed = len(done)
    cost = _expected_seconds(study.name, [job for job in paths if job not in done])
    jobs = sorted(cost, key=lambda job: -cost[job])  # long fits first, so no core idles at the end

    task = partial(workers.attempt, study.protocol, code)
    if scheduler:
        outcomes = workers.on_cluster(task, jobs, data, scheduler)
    elif cores == 1 or sum(cost.values()) < 3:  # less than starting the processes would take
        outcomes = ((job, task(job, data[job.dataset])) for job in jobs)
    else:
        cores = cpu_count() if cores in (None, -1) else cores
        outcomes = workers.on_cores(task, jobs, data, cores)
    with progress(study.name, cost, run.resumed) as advance:
        for job, outcome in outcomes:
            if isinstance(outcome, str):
                run.failures[job] = outcome
                tqdm.write(f"Failed: {job}: {outcome}", file=sys.stderr)
            else:
                outcome.counts = outcome.counts if study.keeps_counts else {}
                store.write_atomically(paths[job], json.dumps(vars(outcome)).encode())
                done[job] = outcome
            advance(job)

    run.results = {job: done[job] for job in paths if job in done}
    if run.results:
        store.save_results(study.name, run.results, out)
    return run


def _file_name(job: Job, inputs: str) -> str:
    digest = hashlib.sha256(repr((tuple(job), inputs)).encode()).hexdigest()
    return f"{job.dataset}-{job.method}-{job.split}-{digest[:20]}.json"


def _read(path: Path) -> Result | None:
    try:
        return Result(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # absent or damaged: compute it again
        return None


def _expected_seconds(study: str, jobs: list[Job]) -> dict[Job, float]:
    """The stored time of each job. Fits differ a thousandfold, so counting them would mislead."""
    stored = {}
    if (store.STORED / f"{study}.csv").exists():
        table = store.load_results(study)
        seconds = table.filter(like="seconds").sum(axis=1) + 0.05
        stored = dict(zip(store.jobs_of(table), seconds, strict=True))
    usual = median(stored.values()) if stored else 1.0
    return {job: stored.get(job, max(usual, 1.0)) for job in jobs}
