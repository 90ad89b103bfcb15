"""Comparing recomputed rows with the stored ones, cell by cell."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlrepro.experiments.jobs import KEY, Job, Result
from mlrepro.experiments.methods import METHODS
from mlrepro.metrics import Counts
from mlrepro.reproduction.store import jobs_of

TOLERANCE = 0.002
COUNT_SHARE = 0.02


class Mismatch(NamedTuple):
    """A recomputed cell that is not the stored one."""

    job: Job
    column: str
    stored: Any
    recomputed: Any

    def __str__(self) -> str:
        stored, new = (f"{v:.6g}" if isinstance(v, float) else v for v in self[2:])
        return f"{self.job}: {self.column} is {new}, but {stored} is stored"


def tolerance(job: Job, stored: Mapping[str, Any], column: str) -> float:
    """How far a cell may move on another machine. docs/reproducing.md gives the measurements."""
    value = stored[column]
    if column.startswith("hamming"):
        return TOLERANCE
    if value >= 1 and value == int(value) and column != "coverage":  # a count
        return TOLERANCE
    may_flip = METHODS[job.method].magnifies_rounding or stored.get("mlp_leaves", 0) > 0
    return (TOLERANCE + may_flip / stored.get("test_rows", 1)) * max(1, abs(value))


def mismatches(results: Mapping[Job, Result], stored: pd.DataFrame) -> list[Mismatch]:
    """Every cell of `results`, times aside, that differs from the stored table."""
    rows = dict(zip(jobs_of(stored), stored.drop(columns=KEY).to_dict("records"), strict=True))
    found = []
    for job, result in results.items():
        if job not in rows:
            found.append(Mismatch(job, "the row", "none", "computed"))
            continue
        row = {column: value for column, value in rows[job].items() if not pd.isna(value)}
        for column in row | result.columns:
            old, new = row.get(column), result.columns.get(column)
            if isinstance(new, Real) and isinstance(old, Real):
                agrees = abs(float(new) - float(old)) <= tolerance(job, row, column)
            else:
                agrees = new == old
            if not (agrees or column.endswith("seconds")):
                found.append(Mismatch(job, column, old, new))
    return found


def count_mismatches(results: Mapping[Job, Result], stored: Mapping[Job, Counts]) -> list[Mismatch]:
    """The arrays of counts that differ from the stored ones by more than a few flipped labels."""
    found = []
    for job, result in results.items():
        for name, new in result.counts.items():
            old = getattr(stored.get(job), name, np.empty(0))
            if np.shape(new) != old.shape or np.abs(new - old).sum() > 2 + COUNT_SHARE * old.sum():
                found.append(Mismatch(job, f"the array {name}", "another", "recomputed"))
    return found
