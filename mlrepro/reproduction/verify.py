"""Comparing recomputed rows with the stored ones, cell by cell."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlrepro.experiments.jobs import KEY, Job, Result
from mlrepro.metrics import Counts
from mlrepro.reproduction import store
from mlrepro.reproduction.store import jobs_of
from mlrepro.reproduction.studies import STUDIES
from mlrepro.reproduction.tolerances import ROUNDING, drift_of, tolerance


class Mismatch(NamedTuple):
    """A recomputed cell that is not the stored one."""

    job: Job
    column: str
    stored: Any
    recomputed: Any

    def __str__(self) -> str:
        stored, new = (f"{v:.6g}" if isinstance(v, float) else v for v in self[2:])
        return f"{self.job}: {self.column} is {new}, but {stored} is stored"


def mismatches(results: Mapping[Job, Result], stored: pd.DataFrame) -> list[Mismatch]:
    """Every cell of `results`, times aside, that differs from the stored table."""
    rows = dict(zip(jobs_of(stored), stored.drop(columns=KEY).to_dict("records"), strict=True))
    twice = jobs_of(stored[stored.duplicated(KEY)])
    found = [Mismatch(job, "the row", "more than one", "one") for job in twice]
    for job, result in results.items():
        if job not in rows:
            found.append(Mismatch(job, "the row", "none", "computed"))
            continue
        row = {column: value for column, value in rows[job].items() if not pd.isna(value)}
        for column in row | result.columns:
            blank = "" if column == "chosen" else None
            old, new = row.get(column, blank), result.columns.get(column, blank)
            if isinstance(new, Real) and isinstance(old, Real):
                agrees = abs(float(new) - float(old)) <= tolerance(job, row, column, result.columns)
            else:
                agrees = new == old
            if not (agrees or column.endswith("seconds")):
                found.append(Mismatch(job, column, old, new))
    return found


def count_mismatches(results: Mapping[Job, Result], stored: Mapping[Job, Counts]) -> list[Mismatch]:
    """The arrays of counts that differ from the stored ones by more than drift explains."""
    found = []
    for job, result in results.items():
        for name, new in result.counts.items():
            old = getattr(stored.get(job), name, np.empty(0))
            allowed = (
                0 if name == "has_twin" else 2 + drift_of(job, result.columns).counts * old.sum()
            )
            if np.shape(new) != old.shape or np.abs(new - old).sum() > allowed:
                found.append(Mismatch(job, f"the array {name}", "another", "recomputed"))
    return found


class Verification(NamedTuple):
    """What is wrong with a study's stored rows, and how many matched to the last decimal."""

    problems: list[str]
    exact: int
    differing: frozenset[Job] = frozenset()
    needed_avx2: int = 0


def verify(study: str, results: Mapping[Job, Result]) -> Verification:
    """Compare recomputed rows with a study's stored ones, and check that it is stored whole."""
    stored = store.load_results(study)
    wrong = mismatches(results, stored)
    if STUDIES[study].keeps_counts:
        wrong += count_mismatches(results, store.load_counts(study))
    problems, jobs = list(map(str, wrong)), jobs_of(stored)
    problems += [
        f"{job} is stored, but is no part of the study"
        for job in sorted(set(jobs) - set(STUDIES[study].jobs))
    ]
    problems += [
        f"{job} is not stored"
        for job in sorted(set(STUDIES[study].jobs) - set(jobs) - set(results))
    ]
    rows = dict(zip(jobs, stored.to_dict("records"), strict=True))
    matching = set(results) - {mismatch.job for mismatch in wrong}
    exact = sum(_is_exact(results[job].columns, rows[job]) for job in matching)
    problems = [f"Mismatch in {study}: {problem}" for problem in problems]
    return Verification(problems, exact, frozenset(results.keys() & rows.keys()) - matching)


def _is_exact(new: Mapping[str, Any], old: Mapping[str, Any]) -> bool:
    numbers = [c for c, value in new.items() if isinstance(value, Real) and "seconds" not in c]
    return all(abs(new[column] - old[column]) <= ROUNDING for column in numbers)
