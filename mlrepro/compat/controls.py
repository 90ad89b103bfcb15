"""Analyses of the released notebooks 20 and 21."""

import numpy as np
import pandas as pd

from mlrepro.metrics import Counts, score_counts
from mlrepro.reproduction.results import TITLES
from mlrepro.reproduction.store import load_counts

FREQUENCY_BANDS = {"<1%": 0.01, "1–5": 0.05, "5–20": 0.2, ">20%": 1}


ROW_METRICS = ["hamming_loss", "subset_accuracy", "example_f1", "jaccard_accuracy"]


def label_f1() -> pd.DataFrame:
    """Each label's frequency, and its F1 over all five folds with and without the tree."""
    folds: dict[tuple[str, str], list[Counts]] = {}
    for job, counts in (load_counts("mlbtc") | load_counts("mlbtc-controls")).items():
        if not job.setting and "misread" not in job.dataset:
            folds.setdefault((job.dataset, job.method), []).append(counts)
    tables: dict[str, pd.DataFrame] = {}
    for (dataset, method), parts in folds.items():
        whole = Counts.joined(parts)
        frequency = (whole.labels.tp + whole.labels.fn) / whole.by_row.shape[1]
        table = tables.setdefault(
            dataset, pd.DataFrame({"dataset": dataset, "frequency": frequency})
        )
        table[TITLES[method]] = whole.labels.f1()
    labels = pd.concat(tables.values(), ignore_index=True)
    bands = pd.cut(
        labels["frequency"], [0, *FREQUENCY_BANDS.values()], labels=list(FREQUENCY_BANDS)
    )
    return labels.assign(band=bands)


def scores_by_twin(method: str) -> pd.DataFrame:
    """Yelp's row-wise scores, apart for test rows with and without a copy in training."""
    parts = [c for job, c in load_counts("mlbtc").items() if job[:2] == ("yelp", method)]
    by_row, has_twin = np.hstack([c.by_row for c in parts]), np.hstack([c.has_twin for c in parts])
    rows = {}
    for name, chosen in (("a copy in training", has_twin == 1), ("no copy", has_twin == 0)):
        # The label counts give only the number of labels here; the row-wise metrics need no more.
        scores = score_counts(Counts(by_row[:, chosen], parts[0].by_label))
        rows[name] = {"share of test rows": chosen.mean()} | {
            key: scores[key] for key in ROW_METRICS
        }
    return pd.DataFrame(rows).T
