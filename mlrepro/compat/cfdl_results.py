"""Tables of the released notebooks 22 and 31."""

import pandas as pd

from mlrepro.experiments.methods import METHODS
from mlrepro.metrics import METRIC_TITLES
from mlrepro.reproduction.cfdl_results import sensitivity
from mlrepro.reproduction.protocols import CFDL_METRICS
from mlrepro.reproduction.results import by_method
from mlrepro.reproduction.store import load_results
from mlrepro.stats import mean_ranks


def leaders_by_split(metric: str) -> pd.Series:
    """For each method, on how many of the splits, taken singly, no other has a better mean rank."""
    splits = load_results("cfdl").groupby("split")
    ranks = pd.DataFrame([mean_ranks(by_method(rows, metric)) for _, rows in splits]).round(9)
    return ranks.eq(ranks.min(axis=1), axis=0).sum()


def figure_two(reading: str, scaling: str) -> dict[str, pd.DataFrame]:
    """The paper's Figure 2: the four measures along each of the four weights."""
    return {
        f"({letter})": sensitivity(weight, reading, scaling)[list(CFDL_METRICS)].rename(
            columns=METRIC_TITLES
        )
        for letter, weight in zip("abcd", METHODS["cfdl"].grid, strict=True)
    }
