"""Multi-label metrics, on predicted label sets and on scores.

Every set-based metric is a function of `Counts`, so stored counts are enough to try another one.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata

from mlrepro.arrays import dense
from mlrepro.labels import as_label_matrix

SET_METRICS = (
    "hamming_loss",
    "subset_accuracy",
    "macro_f1",
    "micro_f1",
    "example_f1",
    "hamming_accuracy",
    "macro_gmean",
    "jaccard_accuracy",
    "example_precision",
    "example_recall",
    "f_of_means",
    "example_gmean",
)
RANKING_METRICS = ("one_error", "coverage", "ranking_loss", "average_precision")
LOWER_IS_BETTER = frozenset({"hamming_loss", "one_error", "coverage", "ranking_loss"})


def ratio(numerator: Any, denominator: Any, zero_division: float = 0) -> np.ndarray:
    """Divide elementwise, with `zero_division` as the value of 0/0."""
    out = np.full(np.shape(denominator), float(zero_division))
    return np.divide(numerator, denominator, out=out, where=np.asarray(denominator) != 0)


@dataclass(frozen=True)
class Confusion:
    """True and false positives and negatives of each row, or of each label."""

    tp: np.ndarray
    fp: np.ndarray
    fn: np.ndarray
    tn: np.ndarray

    def precision(self, zero_division: float = 0) -> np.ndarray:
        """tp / (tp + fp)"""
        return ratio(self.tp, self.tp + self.fp, zero_division)

    def recall(self, zero_division: float = 0) -> np.ndarray:
        """tp / (tp + fn)"""
        return ratio(self.tp, self.tp + self.fn, zero_division)

    def specificity(self, zero_division: float = 0) -> np.ndarray:
        """tn / (tn + fp)"""
        return ratio(self.tn, self.tn + self.fp, zero_division)

    def f1(self, zero_division: float = 0) -> np.ndarray:
        """2 tp / (2 tp + fp + fn)"""
        return ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn, zero_division)

    def jaccard(self, zero_division: float = 0) -> np.ndarray:
        """tp / (tp + fp + fn)"""
        return ratio(self.tp, self.tp + self.fp + self.fn, zero_division)

    def gmean(self, zero_division: float = 0) -> np.ndarray:
        """√(recall × specificity)"""
        return np.sqrt(self.recall(zero_division) * self.specificity(zero_division))

    def pooled(self) -> "Confusion":
        """The counts over all cells, for micro averages."""
        return Confusion(self.tp.sum(), self.fp.sum(), self.fn.sum(), self.tn.sum())


@dataclass(frozen=True)
class Counts:
    """tp, fp and fn of each row (`by_row`, 3×n) and of each label (`by_label`, 3×q)."""

    by_row: np.ndarray
    by_label: np.ndarray

    @property
    def rows(self) -> Confusion:
        """The confusion of each row."""
        tp, fp, fn = self.by_row
        return Confusion(tp, fp, fn, self.by_label.shape[1] - tp - fp - fn)

    @property
    def labels(self) -> Confusion:
        """The confusion of each label."""
        tp, fp, fn = self.by_label
        return Confusion(tp, fp, fn, self.by_row.shape[1] - tp - fp - fn)


def count(Y_true: Any, Y_pred: Any) -> Counts:
    """Count the hits and misses of a prediction."""
    true = as_label_matrix(Y_true, "Y_true") == 1
    predicted = as_label_matrix(Y_pred, "Y_pred") == 1
    if true.shape != predicted.shape:
        raise ValueError(f"Y_true has shape {true.shape}, but Y_pred has {predicted.shape}.")
    cells = np.stack([true & predicted, ~true & predicted, true & ~predicted])
    return Counts(by_row=cells.sum(axis=2), by_label=cells.sum(axis=1))


def score_counts(counts: Counts, zero_division: float = 0) -> dict[str, float]:
    """Every metric of `SET_METRICS`, from counts."""
    if zero_division not in (0, 1):
        raise ValueError(f"zero_division must be 0 or 1, not {zero_division!r}.")
    rows, labels = counts.rows, counts.labels
    wrong = rows.fp + rows.fn
    hamming_loss = wrong.mean() / len(labels.tp)
    precision = rows.precision(zero_division).mean()
    recall = rows.recall(zero_division).mean()
    scores = {
        "hamming_loss": hamming_loss,
        "subset_accuracy": np.mean(wrong == 0),
        "macro_f1": labels.f1(zero_division).mean(),
        "micro_f1": labels.pooled().f1(zero_division),
        "example_f1": rows.f1(zero_division).mean(),
        "hamming_accuracy": 1 - hamming_loss,
        "macro_gmean": labels.gmean(zero_division).mean(),
        "jaccard_accuracy": rows.jaccard(zero_division).mean(),
        "example_precision": precision,
        "example_recall": recall,
        "f_of_means": ratio(2 * precision * recall, precision + recall),
        "example_gmean": rows.gmean(zero_division).mean(),
    }
    return {key: float(value) for key, value in scores.items()}


def score_all(Y_true: Any, Y_pred: Any, zero_division: float = 0) -> dict[str, float]:
    """Every set-based metric of a prediction, by name.

    0/0 scores `zero_division`: 0 as in the blog and the LLSF code, or 1 as in Mulan.
    """
    return score_counts(count(Y_true, Y_pred), zero_division)


def score_ranking(Y_true: Any, scores: Any) -> dict[str, float]:
    """Every metric of `RANKING_METRICS`, from real-valued scores.

    Tied labels share their worst rank, and a row with nothing to order is ranked perfectly, as in
    scikit-learn. Coverage is 0-based as in the papers; scikit-learn's is one higher. One-error
    takes the first of tied top labels, and always counts a row with no label as an error.
    """
    true = as_label_matrix(Y_true, "Y_true") == 1
    scores = dense(scores).astype(float)
    scores = scores[:, None] if scores.ndim == 1 else scores
    if scores.shape != true.shape:
        raise ValueError(f"Y_true has shape {true.shape}, but the scores have {scores.shape}.")
    if not np.isfinite(scores).all():
        raise ValueError("The scores contain NaN or infinity.")
    rank = rankdata(-scores, method="max", axis=1)
    rank_among_true = rankdata(np.where(true, -scores, np.inf), method="max", axis=1)
    n_true = true.sum(axis=1)
    swapped_pairs = ((rank - rank_among_true) * true).sum(axis=1)
    per_row = {
        "one_error": ~true[np.arange(len(true)), scores.argmax(axis=1)],
        "coverage": ((rank - 1) * true).max(axis=1),
        "ranking_loss": ratio(swapped_pairs, n_true * (true.shape[1] - n_true)),
        "average_precision": ratio((rank_among_true / rank * true).sum(axis=1), n_true, 1),
    }
    return {key: float(values.mean()) for key, values in per_row.items()}
