"""Tables from the CFDL comparison, and from the study of its weights."""

import pandas as pd

from mlrepro.experiments.methods import METHODS
from mlrepro.metrics import METRIC_TITLES
from mlrepro.reproduction.protocols import CFDL_METRICS
from mlrepro.reproduction.results import by_method, with_setting
from mlrepro.reproduction.store import load_results
from mlrepro.reproduction.studies import SHARING_WEIGHTS, sensitivity_setting
from mlrepro.stats import mean_ranks

WEIGHT_TITLES = {f"lambda{number}": f"λ{number}" for number in range(1, 5)} | {"sharing": "σ"}
RULE_TITLES = {"feedback": "labels fed back", "no_wy": "Wy = 0", "oracle": "true labels fed in"}


def score_tables(statistic: str = "mean") -> dict[str, pd.DataFrame]:
    """For each of the paper's four measures, a table of data sets by methods."""
    results = load_results("cfdl")
    return {METRIC_TITLES[key]: by_method(results, key, statistic) for key in CFDL_METRICS}


def rank_table() -> pd.DataFrame:
    """Each method's mean rank on each measure."""
    return pd.DataFrame({title: mean_ranks(table) for title, table in score_tables().items()})


def without_leaking_duplicates() -> pd.DataFrame:
    """The comparison's rows, with genbase's from splits that keep its equal rows together."""
    together = {"search": "sweep", "duplicates": "together"}
    others = load_results("cfdl").query("dataset != 'genbase'")
    return pd.concat([others, with_setting(load_results("cfdl-controls"), together)])


def rule_effects(metric: str) -> pd.DataFrame:
    """Each other prediction rule's score minus the closed form's, for every set and split."""
    rows = load_results("cfdl").query("method == 'cfdl'").set_index(["dataset", "split"])
    effects = {
        title: rows[f"{rule}_{metric}"] - rows[metric] for rule, title in RULE_TITLES.items()
    }
    return pd.DataFrame(effects)


def sensitivity(weight: str, reading: str = "fit", scaling: str = "unit-rows") -> pd.DataFrame:
    """The rows of enron in which one weight runs over its grid, indexed by that weight."""
    table = load_results("cfdl-parameters").query("dataset == 'enron'")
    values = SHARING_WEIGHTS if weight == "sharing" else METHODS["cfdl"].grid[weight]
    rows = [
        with_setting(table, sensitivity_setting(reading, scaling, **{weight: v})) for v in values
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
    quality = [rows[list(CFDL_METRICS)].mean(axis=1) for rows in both]
    paired = pd.concat(quality, axis=1, keys=["sweep", "other"], join="inner")
    return paired.groupby(["dataset", "method"], sort=False).mean()
