"""Tables of the released notebook 30."""

import pandas as pd

from mlrepro.experiments.jobs import format_setting
from mlrepro.reproduction.comparison import REPRODUCED, verdict
from mlrepro.reproduction.mlbtc_parameters import varying
from mlrepro.reproduction.published import PAPER_COLUMNS, published_by
from mlrepro.reproduction.store import load_results
from mlrepro.reproduction.studies import PARAMETER_SETS, UNSAID_SETTINGS

TARGETS = ["HL", "MacF1", "MicF1"]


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
