"""Tables from the study of ML-BTC's parameters."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mlrepro.experiments.jobs import format_setting, parse_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.reproduction.store import load_results
from mlrepro.reproduction.studies import ABLATIONS, PARAMETER_SETS

METHOD = METHODS["mlbtc"]
#: The paper variant's `imbalance_ratio=None` stands for 10.
DEFAULTS = METHOD.estimator.get_params() | {"imbalance_ratio": 10, "scaling": METHOD.scaling}


def _changes(setting: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in setting.items() if DEFAULTS.get(name) != value}


def varying(*names: str) -> pd.DataFrame:
    """The rows in which nothing but `names` differs from the defaults, with a column for each."""
    table = load_results("mlbtc-parameters")
    settings = [parse_setting(text) for text in table["setting"]]
    table = table.assign(**{name: [(DEFAULTS | s)[name] for s in settings] for name in names})
    table = table[[set(_changes(setting)) <= set(names) for setting in settings]]
    return table.drop_duplicates(["dataset", "split", *names])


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
