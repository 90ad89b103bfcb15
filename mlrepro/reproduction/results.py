"""Summaries of the stored results."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from mlrepro.datasets import DatasetUnavailable, catalogue, load_dataset
from mlrepro.experiments.jobs import Job, format_setting, parse_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.models.parts.parallel import one_thread
from mlrepro.report.text import listed
from mlrepro.reproduction.store import jobs_of, load_results
from mlrepro.reproduction.studies import STUDIES
from mlrepro.reproduction.verify import mismatches

TITLES = {name: method.title for name, method in METHODS.items()}
SPOT_CHECK_SECONDS = 5


def dataset_statistics() -> pd.DataFrame:
    """`describe` of every benchmark set, as stored, so that no download is needed."""
    table = load_results("statistics").set_index("dataset")
    return table.drop(columns=["method", "split", "setting"])


def introduce(dataset: str) -> str:
    """A sentence on a benchmark set, in Markdown."""
    entry = catalogue().loc[dataset]
    return (
        f"**{dataset}** ({entry['domain']}) has {entry['rows']:,} rows, {entry['features']:,} "
        f"features and {entry['labels']} labels, with {entry['cardinality']:.1f} labels on the "
        f"average row. Credit: {entry['credit']}."
    )


def rows_of(study: str, dataset: str) -> pd.DataFrame:
    """A study's stored rows for one data set."""
    STUDIES[study].select([dataset])  # an unknown name gets the study's own message
    table = load_results(study)
    return table[table["dataset"] == dataset]


def with_setting(table: pd.DataFrame, setting: Mapping[str, Any]) -> pd.DataFrame:
    """The rows that were run with exactly this setting."""
    return table[table["setting"] == format_setting(setting)]


def expand(table: pd.DataFrame, column: str = "setting") -> pd.DataFrame:
    """The table with a column for each parameter in `column` ("setting" or "chosen")."""
    parameters = pd.DataFrame([parse_setting(text) for text in table[column]], index=table.index)
    return table.join(parameters.rename(columns=lambda c: f"{c}_rule" if c in table else c))


def by_method(table: pd.DataFrame, metric: str, statistic: str = "mean") -> pd.DataFrame:
    """One metric over the splits, with a row for each data set and a column for each method."""
    wide = table.pivot_table(metric, "dataset", "method", statistic, sort=False)
    return wide.rename(columns=TITLES).rename_axis(index=None, columns=None)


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
