"""How far another machine's rounding moves each kind of fit. docs/reproducing.md has the data."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from mlrepro.experiments.jobs import Job, parse_setting
from mlrepro.metrics import SET_METRICS

#: Stored cells have six decimals.
ROUNDING = 1e-6


class Bounds(NamedTuple):
    """The most that each kind of cell may move; `coverage` as a share of its size.

    To each is added what `rows` test rows are worth, which matters on a small set.
    """

    hamming: float
    label_sets: float
    ranking: float
    coverage: float
    rows: int

    def of(self, column: str, stored: Mapping[str, Any]) -> float:
        worth = self.rows / stored.get("test_rows", 1)
        if column == "coverage":
            return ROUNDING + self.coverage * stored[column] + worth
        if column in ("ranking_loss", "average_precision"):
            return ROUNDING + self.ranking + worth / 4
        if column in ("macro_auc", "normalised_coverage"):
            return ROUNDING + self.ranking + self.label_sets + worth
        if column.startswith("hamming"):
            return ROUNDING + self.hamming + worth / 4
        return ROUNDING + self.label_sets + worth


EXACT = Bounds(0, 0, 1e-4, 1e-4, 0)
SLIGHT = Bounds(0.002, 0.005, 0.002, 0.005, 1)
LARGE_NETWORK = Bounds(0.003, 0.015, 0.005, 0.02, 1)
#: Another tie in a clustering, or another choice in tuning, makes a different model.
FAR = Bounds(0.02, 0.06, 0.06, 0.25, 2)


class Steering(NamedTuple):
    """The `usual` size of a kind of fit's drift, and whether `most_splits` may show it."""

    usual: Bounds
    most_splits: bool


def steering(job: Job, row: Mapping[str, Any]) -> Steering | None:
    """How rounding steers a fit; None if it cannot.

    Networks and logistic regressions stop short of a minimum, so their whole path counts. SVMs,
    k-means and the blend's trees take another path only where two steps nearly tie.
    """
    only_networks = job.method == "mlbtc-blog" or "leaves=mlp" in job.setting
    stops_early = parse_setting(job.setting).get("entropy_fraction", 0) > 0.1
    if (only_networks or row.get("mlp_leaves")) and (stops_early or row["test_rows"] > 1000):
        return Steering(LARGE_NETWORK, most_splits=True)
    if only_networks or job.method in ("br", "cc", "ecc", "lp", "rakel", "cfdl-solved"):
        return Steering(SLIGHT, most_splits=True)
    if job.method in ("mlbtc", "mlbtc-soft", "mlbtc-flat", "lift", "mlsf", "blend", "svm"):
        return Steering(SLIGHT, most_splits=False)
    return None


def is_lone_change(moved: Mapping[str, float]) -> bool:
    """Whether just one metric of label sets has moved. A changed label moves several."""
    sizes = [abs(moved[key]) for key in SET_METRICS if key in moved]
    return len(sizes) == 1 and sizes[0] > 1e-4
