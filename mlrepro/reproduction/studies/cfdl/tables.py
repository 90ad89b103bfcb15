"""Tables from the stored rows of the CFDL studies."""

import pandas as pd

from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.settings import Parameters
from mlrepro.metrics import MEAN_OF_FOUR
from mlrepro.reproduction.store import load_results
from mlrepro.reproduction.studies.cfdl.studies import SHARING_WEIGHTS, sensitivity_setting
from mlrepro.reproduction.tables import with_setting

WEIGHT_TITLES = {
    "lambda1": "λ1",
    "lambda2": "λ2",
    "lambda3": "λ3",
    "lambda4": "λ4",
    "sharing": "σ",
}


def sensitivity(
    weight: str, reading: str = "fit", scaling: str = "unit-rows", study: str = "cfdl-parameters"
) -> pd.DataFrame:
    """The rows of enron in which one weight runs over its grid, indexed by that weight."""
    table = load_results(study).query("dataset == 'enron'")
    values = SHARING_WEIGHTS if weight == "sharing" else METHODS["cfdl"].grid[weight]
    settings = [sensitivity_setting(reading, scaling, **{weight: value}) for value in values]
    rows = pd.concat([with_setting(table, setting) for setting in settings])
    return rows.set_axis(pd.Index(values, name=WEIGHT_TITLES[weight]))


def beside_the_sweep(setting: Parameters) -> pd.DataFrame:
    """Another way of tuning beside the comparison's, on the same splits.

    Each entry is the mean of the four measures on the test rows.
    """

    def merit(rows: pd.DataFrame) -> pd.Series:
        return rows.set_index(["dataset", "method", "split"])[list(MEAN_OF_FOUR)].mean(axis=1)

    sweep = merit(load_results("cfdl"))
    other = merit(with_setting(load_results("cfdl-parameters"), setting))
    paired = pd.concat({"sweep": sweep, "other": other}, axis=1, join="inner")
    return paired.groupby(["dataset", "method"], sort=False).mean()
