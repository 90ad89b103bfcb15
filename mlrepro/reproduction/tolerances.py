"""How far a stored cell may move on another processor. docs/reproducing.md has the measurements."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from mlrepro.experiments.jobs import Job, parse_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.metrics import RANKING_METRICS, SET_METRICS
from mlrepro.reproduction.inspections import NODE_COLUMNS
from mlrepro.reproduction.results import dataset_statistics

#: Stored cells have six decimals.
ROUNDING = 1e-6


class Drift(NamedTuple):
    """The most that each kind of figure moves. `coverage` and `counts` are shares of their size."""

    loss: float
    labels: float
    ranking: float
    one_error: float
    coverage: float
    counts: float


STEADY = Drift(ROUNDING, ROUNDING, 1e-4, 1e-4, 1e-4, 0)
MAGNIFYING = Drift(0.001, 0.001, 0.001, 0.005, 0.002, 0.02)
LARGE_NETWORK = Drift(0.002, 0.015, 0.005, 0.015, 0.01, 0.1)
#: For shares of weights or labels, and for the scores of other prediction rules.
OTHER_COLUMNS = 0.001

_WHOLE_NUMBERS = {"test_rows", "depth", *NODE_COLUMNS, "converged", "near_singular"}
_statistics = cache(dataset_statistics)


def drift_of(job: Job, row: Mapping[str, Any]) -> Drift:
    """A network magnifies rounding, and the more so the more rows it is trained on."""
    has_networks = job.method == "mlbtc-blog" or (
        job.method == "mlbtc" and (row.get("mlp_leaves", 1) > 0 or "leaves=mlp" in job.setting)
    )
    if has_networks and parse_setting(job.setting).get("entropy_fraction", 0) > 0.1:
        return LARGE_NETWORK
    magnifies = job.method in METHODS and METHODS[job.method].magnifies_rounding
    return MAGNIFYING if has_networks or magnifies else STEADY


def tolerance(
    job: Job, stored: Mapping[str, Any], column: str, recomputed: Mapping[str, Any] = {}
) -> float:
    """What drift, or one flipped label, can explain.

    A flipped label always moves the Hamming loss by one cell. So a flip explains a change in
    another metric only if the loss of the `recomputed` row shows it.
    """
    if "test_rows" not in stored or column in _WHOLE_NUMBERS:
        return ROUNDING
    rows, drift = stored["test_rows"], drift_of(job, stored)
    if column in RANKING_METRICS:
        one_swap = 0 if drift is STEADY else 1 / rows + ROUNDING
        return {
            "one_error": max(drift.one_error, one_swap),
            "coverage": max(drift.coverage * stored[column], one_swap, ROUNDING),
        }.get(column, drift.ranking)
    metric, at, cut = column.partition("_at_")
    if metric not in SET_METRICS:
        return OTHER_COLUMNS
    usual, loss = drift.loss if "hamming" in metric else drift.labels, f"hamming_loss{at}{cut}"
    if job.dataset not in _statistics().index or loss not in stored or loss not in recomputed:
        return usual
    labels, cardinality = _statistics().loc[job.dataset, ["labels", "cardinality"]]
    cell, moved = 1 / (rows * labels), abs(recomputed[loss] - stored[loss])
    if not (abs(moved - cell) <= ROUNDING or cell <= moved <= drift.loss):
        return usual
    of_one_flip = {
        "hamming_loss": cell,
        "hamming_accuracy": cell,
        "micro_f1": 2 / (rows * cardinality),
        "macro_f1": 1 / labels,
        "macro_gmean": 1 / labels,
        "f_of_means": 2 / rows,
    }
    return max(usual, of_one_flip.get(metric, 1 / rows) + ROUNDING)
