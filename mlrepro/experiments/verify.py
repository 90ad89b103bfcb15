"""Comparing recomputed rows with the stored ones, cell by cell."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from mlrepro.experiments.jobs import Job, Result
from mlrepro.experiments.store import KEY, jobs_of

TOLERANCE = 0.002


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
    # Single-precision MLPs differ in their last digits between processors, which can flip a label.
    has_mlp = job.method == "mlbtc-blog" or stored.get("mlp_leaves", 0) > 0
    return (TOLERANCE + has_mlp / stored.get("test_rows", 1)) * max(1, abs(value))


def mismatches(results: Mapping[Job, Result], stored: pd.DataFrame) -> list[Mismatch]:
    """Every cell of `results`, times aside, that differs from the stored table."""
    rows = dict(zip(jobs_of(stored), stored.drop(columns=KEY).to_dict("records"), strict=True))
    found = []
    for job, result in results.items():
        if job not in rows:
            found.append(Mismatch(job, "the row", "none", "computed"))
            continue
        for column, new in result.columns.items():
            old = rows[job].get(column)
            if isinstance(new, str) or pd.isna(old):
                agrees = new == old
            else:
                agrees = abs(new - old) <= tolerance(job, rows[job], column)
            if not (agrees or column.endswith("seconds")):
                found.append(Mismatch(job, column, old, new))
    return found
