"""What the released notebooks 10 and 11 recompute and tabulate."""

from collections.abc import Sequence

import pandas as pd

from mlrepro.datasets import DatasetUnavailable, load_dataset
from mlrepro.experiments.jobs import Job
from mlrepro.experiments.methods import METHODS
from mlrepro.models.parts.parallel import one_thread
from mlrepro.report.text import listed
from mlrepro.reproduction.results import TITLES, expand, rows_of
from mlrepro.reproduction.store import jobs_of
from mlrepro.reproduction.studies import STUDIES
from mlrepro.reproduction.verify import mismatches

SPOT_CHECK_SECONDS = 5


def spot_check(study: str, dataset: str, recompute: bool | None = None) -> str:
    """Recompute the first split's fits, raise if one differs, and say what was done.

    By default only fits of a few seconds are recomputed; True takes all, and False none.
    """
    stored = rows_of(study, dataset).query("split == 0")
    seconds = stored.filter(like="seconds").sum(axis=1)
    limit = {None: SPOT_CHECK_SECONDS, True: float("inf"), False: -1}[recompute]
    jobs: list[Job] = jobs_of(stored[seconds <= limit])
    command = f"`mlrepro run {study} --dataset {dataset}`"
    if not jobs:
        return f"These are the stored results, **not recomputed** here; {command} recomputes them."
    try:
        data = load_dataset(dataset)
    except DatasetUnavailable:
        return (
            f"These are the stored results, **not recomputed**: {dataset} is not on this machine. "
            "Set `MLREPRO_DATA` to a folder that holds it, or run "
            f"`mlrepro datasets {dataset} --fetch`."
        )
    with one_thread():
        results = {job: STUDIES[study].protocol(job, data) for job in jobs}
    if wrong := mismatches(results, stored):
        raise AssertionError(f"The stored results differ: {'; '.join(map(str, wrong))}.")
    return (
        f"The first split of {listed(TITLES[job.method] for job in jobs)} was **recomputed** just "
        f"now, and matches the stored results. {command} recomputes every split."
    )


def mean_and_deviation(mean: pd.DataFrame, deviation: pd.DataFrame) -> pd.DataFrame:
    """Cells such as "0.512 ± 0.013"."""
    return mean.map("{:.3f}".format) + " ± " + deviation.map("{:.3f}".format)


def summary(table: pd.DataFrame, metrics: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mean and the standard deviation over the splits of each method."""
    groups = table.groupby("method", sort=False)[list(metrics)]
    return groups.mean().rename(index=TITLES), groups.std().rename(index=TITLES)


def choices(table: pd.DataFrame) -> pd.DataFrame:
    """For each method and parameter, the values that tuning chose and how often."""
    rows = {}
    for method, splits in table.groupby("method", sort=False):
        chosen = expand(splits, "chosen")
        for name in METHODS[method].grid:
            counts = chosen[name].value_counts().sort_index()
            rows[TITLES[method], name] = ", ".join(f"{v:g} (×{n})" for v, n in counts.items())
    return pd.Series(rows).to_frame("chosen values")
