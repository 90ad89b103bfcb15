"""What a comparison compares, and the one function that turns it into tasks."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import TypeAlias

from mlrepro.datasets import Dataset
from mlrepro.experiments.encoding import has_gaps, has_more_than_numbers
from mlrepro.experiments.inputs import Input
from mlrepro.experiments.measurement import Inspector, Measurement
from mlrepro.experiments.methods import Method
from mlrepro.experiments.procedure import Procedure
from mlrepro.experiments.splits import Splitter
from mlrepro.experiments.terms import Terms
from mlrepro.runner.jobs import Job, Result, Split, Task, Work


@dataclass(frozen=True, kw_only=True, eq=False)
class Arm:
    """One method under some terms.

    Attributes
    ----------
    name, setting : str
        The `method` and the `setting` of its rows. They are labels, and change no fit.
    method : Method
    terms : Terms
    splitter : function
        From a data set, its splits.
    inspect : function, optional
        From the fitted model, further columns of a row.
    """

    name: str
    setting: str = ""
    method: Method
    terms: Terms
    splitter: Splitter
    inspect: Inspector | None = None

    def work_on(self, given: Input) -> Work:
        """What computes this arm's rows on one set."""
        # The papers take a category's code as a number, but no method takes a gap.
        takes_codes = given.is_benchmark and not self.terms.encodes_benchmarks
        encodes = has_gaps(given.data) or (not takes_codes and has_more_than_numbers(given.data))
        procedure = Procedure.of(self.method, self.terms, given.data, encodes)
        return Measurement(procedure=procedure, inspect=self.inspect)

    def run(self, data: Dataset, split: int = 0) -> Result:
        """Compute one row on a benchmark set here and now, as when trying an arm out."""
        job = Job(data.name, self.name, split, self.setting)
        tasks = make_tasks({job: self}, {data.name: Input.benchmark(data.name, data)})
        return tasks[job].run()

    def seed_on(self, given: Input, split: int) -> int:
        if given.is_benchmark and self.terms.seeds_benchmarks_by_name:
            return benchmark_seed(given.source, split, self.terms.seed)
        return self.terms.seed


#: The rows of a comparison, in order, each with the arm that computes it.
Plan: TypeAlias = dict[Job, Arm]


def benchmark_seed(dataset: str, split: int, seed: int) -> int:
    """The seed of a model on a benchmark set. Methods share it, so they are compared in pairs."""
    return zlib.crc32(f"{dataset}/{split}/{seed}".encode())


def plan(datasets: Iterable[str], arms: Iterable[Arm], n_splits: int) -> Plan:
    """Every arm on the first `n_splits` splits of every set."""
    return {
        Job(dataset, arm.name, split, arm.setting): arm
        for dataset, arm, split in product(datasets, arms, range(n_splits))
    }


def make_tasks(
    jobs: Plan, inputs: Mapping[str, Input], *, explains: bool = False, keeps_scores: bool = False
) -> dict[Job, Task]:
    """The task of each job. The two flags are a `Measurement`'s; only a first split `explains`."""

    # Jobs share their work, so that it is hashed and packed for the workers only once.
    @cache
    def work_of(arm: Arm, dataset: str, explains: bool) -> Work:
        work = arm.work_on(inputs[dataset])
        if isinstance(work, Measurement):
            return replace(work, explains=explains, keeps_scores=keeps_scores)
        return work

    @cache
    def splits_of(splitter: Splitter, dataset: str) -> list[Split]:
        return splitter(inputs[dataset].data)

    tasks = {}
    for job, arm in jobs.items():
        given = inputs[job.dataset]
        work = work_of(arm, job.dataset, explains and job.split == 0)
        split = splits_of(arm.splitter, job.dataset)[job.split]
        tasks[job] = Task(work, given.data, split, arm.seed_on(given, job.split))
    return tasks
