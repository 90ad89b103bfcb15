"""Trying other metric definitions on the stored counts, to see which the paper's columns fit."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mlrepro.metrics import METRIC_TITLES, Counts, ratio, score_counts
from mlrepro.reproduction.store import load_counts

#: Definitions beyond the package's own metrics. Each gives values whose mean is the metric.
OTHER_DEFINITIONS: dict[str, Callable[[Counts], np.ndarray]] = {
    "rows with F1 above ½": lambda c: c.rows.f1() > 0.5,
    "rows with Jaccard of at least ½": lambda c: c.rows.jaccard() >= 0.5,
    "rows with some right label": lambda c: c.rows.tp > 0,
    "rows with no wrong label added": lambda c: c.rows.fp == 0,
    "rows with no true label missed": lambda c: c.rows.fn == 0,
    "rows with at most one mistake": lambda c: c.rows.fp + c.rows.fn <= 1,
    "right labels over all labels": lambda c: ratio(c.rows.tp.mean(), len(c.labels.tp)),
    "example √(precision × recall)": lambda c: np.sqrt(c.rows.precision() * c.rows.recall()),
    "macro precision": lambda c: c.labels.precision(),
    "macro recall": lambda c: c.labels.recall(),
    "macro Jaccard": lambda c: c.labels.jaccard(),
    "macro balanced accuracy": lambda c: (c.labels.recall() + c.labels.specificity()) / 2,
    "micro precision": lambda c: c.labels.pooled().precision(),
    "micro recall": lambda c: c.labels.pooled().recall(),
    "micro Jaccard": lambda c: c.labels.pooled().jaccard(),
    "micro G-mean": lambda c: c.labels.pooled().gmean(),
}


def candidate_values(method: str = "mlbtc") -> pd.DataFrame:
    """Every definition's mean over the folds, with a row for each data set."""
    rows = [
        {"dataset": job.dataset}
        | {METRIC_TITLES[key]: value for key, value in score_counts(counts).items()}
        | {name: np.mean(define(counts)) for name, define in OTHER_DEFINITIONS.items()}
        for job, counts in load_counts("mlbtc").items()
        if job.method == method
    ]
    return pd.DataFrame(rows).groupby("dataset", sort=False).mean()
