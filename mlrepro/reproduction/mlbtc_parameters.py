"""Tables from the study of ML-BTC's parameters."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mlrepro.experiments.jobs import format_setting, parse_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.reproduction.comparison import REPRODUCED, verdict
from mlrepro.reproduction.published import PAPER_COLUMNS, published_by
from mlrepro.reproduction.store import load_results
from mlrepro.reproduction.studies import ABLATIONS, PARAMETER_SETS, UNSAID_SETTINGS

METHOD = METHODS["mlbtc"]
#: The paper variant's `imbalance_ratio=None` stands for 10.
DEFAULTS = METHOD.estimator.get_params() | {"imbalance_ratio": 10, "scaling": METHOD.scaling}
TARGETS = ["HL", "MacF1", "MicF1"]


def _changes(setting: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in setting.items() if DEFAULTS.get(name) != value}


def varying(*names: str) -> pd.DataFrame:
    """The rows in which nothing but `names` differs from the defaults, with a column for each."""
    table = load_results("mlbtc-parameters")
    settings = [parse_setting(text) for text in table["setting"]]
    table = table.assign(**{name: [(DEFAULTS | s)[name] for s in settings] for name in names})
    table = table[[set(_changes(setting)) <= set(names) for setting in settings]]
    return table.drop_duplicates(["dataset", "split", *names])


def curve(name: str, metric: str) -> pd.DataFrame:
    """A metric's mean at each value of one parameter, with a column for each set."""
    return varying(name).pivot_table(metric, name, "dataset")[list(PARAMETER_SETS)]


def threshold_grids(value: str) -> dict[str, pd.DataFrame]:
    """For each set, a column's mean over the grid of both thresholds."""
    table = varying("entropy_fraction", "size_fraction")
    table = table.query("entropy_fraction < 1 and size_fraction < 1")  # the rest have no tree
    return {
        name: rows.pivot_table(value, "entropy_fraction", "size_fraction").rename_axis(
            index="Hₜ / H(root)", columns="Cₜ / n"
        )
        for name, rows in table.groupby("dataset", sort=False)
    }


def ablation_effects(metric: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What each ablation changes, fold by fold: the mean and its standard error, by set."""
    table = (
        load_results("mlbtc-parameters")
        .set_index(["setting", "dataset", "split"])[metric]
        .sort_index()
    )
    whole = varying().set_index(["dataset", "split"])[metric]
    effects = {name: table[format_setting(setting)] - whole for name, setting in ABLATIONS.items()}
    by_set = pd.DataFrame(effects).groupby("dataset")
    return by_set.mean().T[list(PARAMETER_SETS)], by_set.sem().T[list(PARAMETER_SETS)]


def search_toward_the_paper() -> pd.DataFrame:
    """For each set and setting of what the paper leaves unsaid: how near its HL and F1 come.

    This selects on test scores, toward a known target. It explains; it must not be reported as a
    result of the method.
    """
    table, paper = load_results("mlbtc-parameters"), published_by("paper")
    table = table[table["setting"].isin(map(format_setting, UNSAID_SETTINGS))]
    rows = []
    for (dataset, setting), folds in table.groupby(["dataset", "setting"], sort=False):
        ours = folds[[PAPER_COLUMNS[column] for column in TARGETS]].set_axis(TARGETS, axis=1)
        mean, deviation, target = ours.mean(), ours.std(), paper.loc[dataset, TARGETS]
        met = sum(
            verdict(mean[column], target[column], deviation[column], PAPER_COLUMNS[column])
            == REPRODUCED
            for column in TARGETS
        )
        distance = (mean - target).abs().mean()
        rows.append(
            {"dataset": dataset, "setting": setting, **mean, "distance": distance, "met": met}
        )
    return pd.DataFrame(rows)
