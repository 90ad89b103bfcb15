"""Tables from the stored results that several notebooks use."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mlrepro.datasets import catalogue
from mlrepro.experiments.jobs import format_setting, parse_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.tuning import DEFAULT_METRICS
from mlrepro.metrics import Counts
from mlrepro.reproduction import studies
from mlrepro.reproduction.store import load_counts, load_results
from mlrepro.reproduction.studies import MLBTC_SETS, SHARING_WEIGHTS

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
    """A study's stored rows for one data set, which may be none."""
    table = load_results(study)
    return table[table["dataset"] == dataset]


def with_setting(table: pd.DataFrame, setting: Mapping[str, Any]) -> pd.DataFrame:
    """The rows that were run with exactly this setting."""
    return table[table["setting"] == format_setting(setting)]


def by_method(table: pd.DataFrame, metric: str, statistic: str = "mean") -> pd.DataFrame:
    """One metric over the splits, with a row for each data set and a column for each method."""
    wide = table.pivot_table(metric, "dataset", "method", statistic, sort=False)
    return wide.rename(columns=TITLES).rename_axis(index=None, columns=None)


#: Each variant's method, and the method and setting that is its leaf with no tree above it.
WITHOUT_THE_TREE = {
    "paper": ("mlbtc", ("mlknn", "")),
    "blog": ("mlbtc-blog", ("mlbtc-blog", "entropy_fraction=2")),
}


def tree_gains() -> pd.DataFrame:
    """For each variant, set and label: its frequency, and the F1 that the tree adds to one leaf."""
    counts = load_counts("mlbtc") | load_counts("mlbtc-controls") | load_counts("mlbtc-claims")
    folds: dict[tuple[str, str, str], list[Counts]] = {}
    for job, part in counts.items():
        folds.setdefault((job.dataset, job.method, job.setting), []).append(part)
    tables = []
    for variant, (tree, leaf) in WITHOUT_THE_TREE.items():
        for dataset in (name for name in MLBTC_SETS if (name, *leaf) in folds):
            whole, alone = (Counts.joined(folds[dataset, *kind]) for kind in ((tree, ""), leaf))
            frequency = (whole.labels.tp + whole.labels.fn) / whole.by_row.shape[1]
            columns = {"frequency": frequency, "gain": whole.labels.f1() - alone.labels.f1()}
            tables.append(pd.DataFrame({"variant": variant, "dataset": dataset, **columns}))
    return pd.concat(tables, ignore_index=True)


#: The paper variant's `imbalance_ratio=None` stands for 10.
DEFAULTS = METHODS["mlbtc"].estimator.get_params() | {"imbalance_ratio": 10, "scaling": "min-max"}


def _changes(setting: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in setting.items() if DEFAULTS.get(name) != value}


def varying(*names: str) -> pd.DataFrame:
    """The rows in which nothing but `names` differs from the defaults, with a column for each."""
    table = load_results("mlbtc-parameters")
    settings = [parse_setting(text) for text in table["setting"]]
    table = table.assign(**{name: [(DEFAULTS | s)[name] for s in settings] for name in names})
    table = table[[set(_changes(setting)) <= set(names) for setting in settings]]
    return table.drop_duplicates(["dataset", "split", *names])


WEIGHT_TITLES = {f"lambda{number}": f"λ{number}" for number in range(1, 5)} | {"sharing": "σ"}


def sensitivity(
    weight: str, reading: str = "fit", scaling: str = "unit-rows", study: str = "cfdl-parameters"
) -> pd.DataFrame:
    """The rows of enron in which one weight runs over its grid, indexed by that weight."""
    table = load_results(study).query("dataset == 'enron'")
    values = SHARING_WEIGHTS if weight == "sharing" else METHODS["cfdl"].grid[weight]
    rows = [
        with_setting(table, studies.sensitivity_setting(reading, scaling, **{weight: v}))
        for v in values
    ]
    return pd.concat(rows).set_axis(pd.Index(values, name=WEIGHT_TITLES[weight]))


def beside_the_sweep(setting: dict[str, str]) -> pd.DataFrame:
    """Another way of tuning beside the comparison's, on the same splits.

    Each entry is the mean of the four measures on the test rows.
    """
    other = with_setting(load_results("cfdl-parameters"), setting)
    both = [
        rows.set_index(["dataset", "method", "split"]) for rows in (load_results("cfdl"), other)
    ]
    quality = [rows[list(DEFAULT_METRICS)].mean(axis=1) for rows in both]
    paired = pd.concat(quality, axis=1, keys=["sweep", "other"], join="inner")
    return paired.groupby(["dataset", "method"], sort=False).mean()
