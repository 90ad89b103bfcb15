"""The tables of an evaluation, from the results of its jobs."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from mlrepro.experiments.inputs import Input
from mlrepro.experiments.methods import BASELINE
from mlrepro.experiments.settings import parse_value
from mlrepro.metrics import METRICS, Counts, Metric
from mlrepro.runner.failures import Failure
from mlrepro.runner.jobs import KEY, Job, Result, as_table


def _time(what: str) -> Metric:
    about = f"The processor time {what}, without tuning."
    return Metric(f"seconds {what}", about, lower_is_better=True)


#: The columns of times, which can be shown and ranked as a metric can.
TIMES = {
    "fit_seconds": _time("to fit"),
    "predict_seconds": _time("to predict"),
    "seconds": _time("to fit and predict"),
}
PER_LABEL = ["method", "label", "rows", "precision", "recall", "f1", "dataset"]
FAILURES = ["dataset", "method", "split", "error", "traceback"]


class RuleTables(NamedTuple):
    """All of an evaluation that depends on the rule."""

    results: pd.DataFrame
    per_label: pd.DataFrame
    counts: dict[Job, Counts]

    @classmethod
    def of(
        cls, results: Mapping[Job, Result], scorers: Iterable[str], inputs: Mapping[str, Input]
    ) -> "RuleTables":
        counts = counts_of(results)
        return cls(results_table(results, scorers), per_label_table(counts, inputs), counts)


def results_table(results: Mapping[Job, Result], scorers: Iterable[str]) -> pd.DataFrame:
    """It has a column for every metric, scorer and time, even if no fit gave one."""
    table = as_table(results)
    columns = dict.fromkeys([*KEY, *METRICS, *table, *scorers, *TIMES])
    return table.reindex(columns=list(columns)).fillna({"chosen": ""})


def failures_table(failures: Mapping[Job, Failure]) -> pd.DataFrame:
    rows = [
        (job.dataset, job.method, job.split, failures[job].error, failures[job].traceback)
        for job in sorted(failures)
    ]
    return pd.DataFrame(rows, columns=FAILURES)


def counts_of(results: Mapping[Job, Result]) -> dict[Job, Counts]:
    """The counts of each job that kept them."""
    return {
        job: Counts(np.array(result.counts["by_row"]), np.array(result.counts["by_label"]))
        for job, result in results.items()
        if result.counts
    }


def per_label_table(counts: Mapping[Job, Counts], inputs: Mapping[str, Input]) -> pd.DataFrame:
    """Each label's scores over the test rows of all splits together."""
    splits: dict[tuple[str, str], list[Counts]] = {}
    for job, of_split in counts.items():
        if job.dataset in inputs:  # which has the labels' names
            splits.setdefault((job.dataset, job.method), []).append(of_split)
    tables = []
    for (dataset, method), parts in splits.items():
        given = inputs[dataset]
        pooled = Counts.joined(parts).labels
        without_test_file = given.data.Y[: len(given.as_read.Y)]
        columns = {
            "method": method,
            "label": given.data.label_names,
            "rows": without_test_file.sum(axis=0),
            "precision": pooled.precision(),
            "recall": pooled.recall(),
            "f1": pooled.f1(),
            "dataset": dataset,
        }
        tables.append(pd.DataFrame(columns))
    if not tables:
        return pd.DataFrame(columns=PER_LABEL)
    return pd.concat(tables, ignore_index=True)


def by_parameter(table: pd.DataFrame, parameter: str) -> dict[str, pd.DataFrame]:
    """For each set, the parameter's values by the methods that `Method.varied` varied it in."""
    places = {}
    for name in table:
        method, is_varied, value = name.rpartition(f", {parameter}=")
        if is_varied:
            places[name] = (parse_value(value), method)
    if not places:
        raise ValueError(f"No method here varies {parameter}; make some with Method.varied.")
    columns = pd.MultiIndex.from_tuples(list(places.values()), names=[parameter, None])
    means = table[list(places)].set_axis(columns, axis=1)
    values = columns.unique(parameter)
    if is_numeric_dtype(values):  # other values stay in the order given
        values = values.sort_values()
    return {dataset: row.unstack().loc[values] for dataset, row in means.iterrows()}


def without_the_prior(table: pd.DataFrame) -> pd.DataFrame:
    """The other methods' columns, unless fewer than two of them could be ranked."""
    learners = table.drop(columns=BASELINE, errors="ignore")
    return learners if learners.dropna(axis=1).shape[1] > 1 else table
