"""Summaries of the stored results."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mlrepro.datasets import catalogue
from mlrepro.experiments.jobs import format_setting, parse_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.reproduction.store import load_results
from mlrepro.reproduction.studies import STUDIES

TITLES = {name: method.title for name, method in METHODS.items()}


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
    """The table with a column for each parameter in `column` ("setting" or "chosen").

    A table with no rows gets a column for every parameter that any study sets.
    """
    parameters = pd.DataFrame([parse_setting(text) for text in table[column]], index=table.index)
    if not len(table):
        texts = {job.setting for study in STUDIES.values() for job in study.jobs}
        parameters = parameters.reindex(columns=sorted(set().union(*map(parse_setting, texts))))
    return table.join(parameters.rename(columns=lambda c: f"{c}_rule" if c in table else c))


def by_method(table: pd.DataFrame, metric: str, statistic: str = "mean") -> pd.DataFrame:
    """One metric over the splits, with a row for each data set and a column for each method."""
    wide = table.pivot_table(metric, "dataset", "method", statistic, sort=False)
    return wide.rename(columns=TITLES).rename_axis(index=None, columns=None)
