"""What the rules may assume of the test rows, given the data set that they came from."""

from collections.abc import Mapping

import pandas as pd

from mlrepro.audit.rules import Ranges
from mlrepro.datasets import Dataset, describe
from mlrepro.resources import DATA

MOST_FOLDS = 10
#: The share by which the density of the test rows may differ from that of the whole set.
SLACK = 0.1
#: With fewer positive cells than this in a whole set, one of its folds may have none.
_FEW_POSITIVES = 10 * MOST_FOLDS


def benchmark_statistics() -> pd.DataFrame:
    """`describe` of every benchmark set, as stored, so that an audit needs no download."""
    table = pd.read_csv(DATA / "results" / "statistics.csv", index_col="dataset")
    return table.select_dtypes("number")


def facts_of(dataset: str | Dataset | None, slack: float) -> Ranges:
    """The range of each fact that the rules use. With no data set, there are none."""
    if not 0 <= slack <= 1:
        raise ValueError(f"The slack is a share, from 0 to 1; not {slack!r}.")
    if dataset is None:
        return {}
    statistics = _statistics_of(dataset)
    return {
        "labels": (statistics["labels"],),
        "empty_share": (_largest_empty_share(statistics, slack),),
        "density": _density_range(statistics, slack),
    }


def _statistics_of(dataset: str | Dataset) -> Mapping[str, float]:
    if isinstance(dataset, Dataset):
        return describe(dataset)
    known = benchmark_statistics()
    if dataset.lower() not in known.index:
        raise ValueError(
            f"Unknown data set {dataset!r}; the known ones are {', '.join(known.index)}."
        )
    return known.loc[dataset.lower()]


def _heaviest_weight(n_rows: float) -> float:
    """Folds differ in size, and a mean of folds gives the rows of the smaller ones more weight."""
    return n_rows / max(n_rows - MOST_FOLDS + 1, n_rows / 2)


def _largest_empty_share(statistics: Mapping[str, float], slack: float) -> float:
    """The most that the test rows with no label may count for, as a share of all test rows."""
    n_rows = statistics["rows"]
    share = statistics["empty_rows"] / n_rows
    # At the usual slack, three standard errors of that share over ten random 80/20 splits.
    by_chance = 2 * (share * (1 - share) / n_rows) ** 0.5 * slack / SLACK
    return min(1, max(share * _heaviest_weight(n_rows), share + by_chance))


def _density_range(statistics: Mapping[str, float], slack: float) -> tuple[float, float]:
    n_rows = statistics["rows"]
    n_positives = n_rows * statistics["cardinality"]
    if n_positives < _FEW_POSITIVES:
        return 0, 1
    # The fewer labels there are in all, the more their density differs between folds.
    by_chance = 2 / n_positives**0.5
    slack = max(slack, _heaviest_weight(n_rows) - 1, by_chance)
    density = statistics["density"]
    return density * (1 - slack), density * (1 + slack)
