"""Turning any estimator's scores into label sets."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, _safe_indexing, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mlrepro.arrays import MatrixLike
from mlrepro.copies import copy_groups, folds_of
from mlrepro.labels import as_label_matrix
from mlrepro.metrics import LOWER_IS_BETTER, SET_METRICS, score_all
from mlrepro.models.answers import fitted_to_labels, label_scores, takes_sparse
from mlrepro.models.base import MultiLabelClassifier, Seed, group_numbers

#: A label with fewer training rows than this is too rare to choose a cut for itself.
FEWEST_FOR_OWN_CUT = 3
#: An empty prediction is nearly sure to be wrong if this share of the rows has a label.
NEARLY_ALL_ROWS = 0.95
#: A cut, and whether a row with no score above it gets its best label.
Rule = tuple[float, bool]


def matching_threshold(scores: np.ndarray, cardinality: float) -> float:
    """The threshold at which the mean number of predicted labels is nearest `cardinality`."""
    return _matching_thresholds(scores, [cardinality])[0]


def _matching_thresholds(scores: np.ndarray, cardinalities: Iterable[float]) -> list[float]:
    cuts, predicted, _ = _every_cut(scores)
    per_row = predicted / len(scores)
    nearest = [np.argmin(np.abs(per_row - wanted)) for wanted in cardinalities]
    return cuts[nearest].astype(float).tolist()


def _every_cut(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cuts between the distinct scores, how many scores reach each, and the scores as compared."""
    # Rounded, so that scores which differ only in their last digits count as tied.
    rounded = np.round(scores, 10)
    values, counts = np.unique(rounded, return_counts=True)
    between = (values[:-1] + values[1:]) / 2
    cuts = np.concatenate([[values[0] - 1], between, [values[-1] + 1]])
    reaching = np.append(np.cumsum(counts[::-1])[::-1], 0)
    return cuts, reaching, rounded


def _candidate_cuts(scores: np.ndarray, Y: np.ndarray) -> list[float]:
    """Thresholds that predict from none to all of the labels."""
    near_the_truth = Y.sum(axis=1).mean() * np.linspace(0, 3, 61)
    whole_range = np.linspace(0, Y.shape[1], 21)
    wanted = np.append(near_the_truth, whole_range)
    return sorted(set(_matching_thresholds(scores, wanted)))


def best_threshold(
    scores: np.ndarray, Y: np.ndarray, metric: str, at_least_one: bool = False
) -> float:
    """The threshold that is best for `metric`."""
    sign = -1 if metric in LOWER_IS_BETTER else 1
    truth = Y.astype(bool)
    always = np.zeros(Y.shape, dtype=bool)
    if at_least_one:
        always[np.arange(len(Y)), scores.argmax(axis=1)] = True

    def merit(cut: float) -> float:
        return sign * score_all(truth, (scores >= cut) | always)[metric]

    return max(_candidate_cuts(scores, Y), key=merit)


def best_rows(table: pd.DataFrame) -> dict[str, int]:
    """For each metric in the columns of a table, the first row with its best value."""
    signs = [-1 if metric in LOWER_IS_BETTER else 1 for metric in table]
    return (table * signs).idxmax().to_dict()


def better_rules(
    labels: np.ndarray, scores: np.ndarray, Y: np.ndarray, frequencies: np.ndarray
) -> dict[str, Rule]:
    """For each metric, the best rule on these rows, if it beats a method's own `labels`."""
    cuts = _candidate_cuts(scores, Y)
    rules = [(cut, False) for cut in cuts] + [(cut, True) for cut in cuts]
    rows = [score_all(Y, labels)]  # first, so that they win a tie
    for cut, at_least_one in rules:
        rows.append(score_all(Y, labels_from(scores, cut, frequencies, at_least_one)))
    best = best_rows(pd.DataFrame(rows).round(12))
    return {metric: rules[row - 1] for metric, row in best.items() if row > 0}


def per_label_thresholds(scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The threshold that is best for each label's own F1. Very rare labels share one."""
    thresholds = np.full(Y.shape[1], best_threshold(scores, Y, "macro_f1"))
    for label in np.flatnonzero(Y.sum(axis=0) >= FEWEST_FOR_OWN_CUT):
        cuts, predicted, rounded = _every_cut(scores[:, label])
        positives = np.sort(rounded[Y[:, label] == 1])
        hits = len(positives) - np.searchsorted(positives, cuts)
        f1 = 2 * hits / (predicted + len(positives))
        thresholds[label] = cuts[np.argmax(f1)]
    return thresholds


def needs_one_label(Y: np.ndarray, metric: str) -> bool:
    """Whether an empty prediction is nearly sure to be wrong, and a doubtful label worth a try."""
    return bool(Y.any(axis=1).mean() >= NEARLY_ALL_ROWS and not metric.startswith("hamming"))


def labels_from(
    scores: np.ndarray, cut: float | np.ndarray, frequencies: np.ndarray, at_least_one: bool
) -> np.ndarray:
    """The labels whose scores reach the cut. One that was constant in training stays so."""
    scores = np.where(frequencies == 0, -np.inf, scores)
    predicted = (scores >= cut) | (frequencies == 1)
    if at_least_one:
        empty = np.flatnonzero(~predicted.any(axis=1))
        predicted[empty, scores[empty].argmax(axis=1)] = True
    return predicted.astype(np.int64)


@dataclass(eq=False, repr=False)
class Thresholded(MultiLabelClassifier):
    """Predict the labels whose score, from another estimator, reaches a threshold.

    Parameters
    ----------
    estimator : classifier or pipeline with `predict_proba` or `decision_function`
    threshold : float, "cardinality", "tuned" or "per-label"
        A fixed value; the value that predicts as many labels per row as the training rows have; the
        value that is best for `metric`; or, for macro F1, a value for each label that is best for
        its own F1. Labels with under three training rows share the value that is best for macro F1.
    metric : str
        The key of `score_all` that "tuned" serves.
    cv : int or None
        Inner folds that supply the scores from which a threshold is learnt. None uses the scores of
        the training rows themselves, which is faster but misleads for a model that memorises them.
    at_least_one : bool
        Give a row that would get no label its highest-scoring one.
    copies_together : bool
        Keep the copies of a row in one inner fold, so that their scores are those of new rows.
    random_state : int, optional
        Seeds the inner folds.

    Attributes
    ----------
    estimator_ : the fitted estimator
    threshold_ : float, or array of shape (q,) for "per-label"
        The threshold in use, which `cut` gives too.
    """

    estimator: BaseEstimator
    threshold: float | str = "cardinality"
    _: KW_ONLY
    metric: str = "micro_f1"
    cv: int | None = 3
    at_least_one: bool = False
    copies_together: bool = True
    random_state: Seed = 0

    @property
    def cut(self) -> float | np.ndarray:  # type: ignore[override]
        """The score from which a label is predicted. One that is learnt needs `fit` first."""
        if isinstance(self.threshold, str):
            check_is_fitted(self, "threshold_")
        return vars(self).get("threshold_", self.threshold)

    @property
    def n_features_in_(self) -> int:
        """The number of features that the estimator saw."""
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        """Their names, if they came in a DataFrame."""
        return self.estimator_.feature_names_in_

    def fit(self, X: MatrixLike, y: MatrixLike, groups: ArrayLike | None = None) -> Self:
        """Fit the estimator, then learn the threshold from the same rows.

        `groups` has a value for each row. Rows that share one are related, and stay in one inner
        fold, whatever `copies_together` says. An estimator whose `fit` takes `groups` gets them.
        """
        if isinstance(self.threshold, str):
            self._require_choice("threshold", ("cardinality", "tuned", "per-label"))
        else:
            self._require("threshold", least=-np.inf)
        self._require_choice("metric", SET_METRICS)
        if self.cv is not None:
            self._require("cv", least=2, whole=True)
        Y = as_label_matrix(y)
        if groups is not None:
            groups = group_numbers(groups, len(Y))
        # X goes to the estimator unchecked: a pipeline may take text or missing values.
        self.estimator_ = fitted_to_labels(clone(self.estimator), X, Y, groups)
        self._remember_labels(y, Y)
        self.threshold_ = self._learnt_threshold(X, Y, groups)
        return self._finish_fit(Y)

    def _learnt_threshold(
        self, X: MatrixLike, Y: np.ndarray, groups: np.ndarray | None
    ) -> float | np.ndarray:
        if not isinstance(self.threshold, str):
            return float(self.threshold)
        scores = self._inner_scores(X, Y, groups)
        if self.threshold == "cardinality":
            return matching_threshold(scores, self.label_frequencies_.sum())
        if self.threshold == "tuned":
            return best_threshold(scores, Y, self.metric)
        return per_label_thresholds(scores, Y)

    def _inner_scores(self, X: MatrixLike, Y: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
        """Each training row's scores, from a fit on the other inner folds."""
        if self.cv is None or len(Y) < 2:
            return label_scores(self.estimator_, X)
        (X,) = indexable(X)
        if groups is not None:
            together = groups
        elif self.copies_together:
            together = copy_groups(X)
        else:
            together = np.arange(len(Y))
        scores = np.empty(Y.shape)
        for train, held_out in folds_of(together, self.cv, self.random_state):
            X_train = _safe_indexing(X, train)
            groups_train = None if groups is None else groups[train]
            model = fitted_to_labels(clone(self.estimator), X_train, Y[train], groups_train)
            scores[held_out] = label_scores(model, _safe_indexing(X, held_out))
        return scores

    def _label_scores(self, X: MatrixLike) -> np.ndarray:
        check_is_fitted(self, "classes_")
        return label_scores(self.estimator_, X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = takes_sparse(self.estimator)
        return tags

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: MatrixLike) -> np.ndarray:
        """The estimator's probabilities."""
        return self._label_scores(X)

    @available_if(lambda self: not hasattr(self.estimator, "predict_proba"))
    def decision_function(self, X: MatrixLike) -> np.ndarray:
        """The estimator's scores."""
        return self._label_scores(X)

    def predict(self, X: MatrixLike) -> np.ndarray:
        """The predicted labels, as a dense n×q array of 0 and 1."""
        scores = self._label_scores(X)
        return labels_from(scores, self.threshold_, self.label_frequencies_, self.at_least_one)

    def __setstate__(self, state: dict[str, object]) -> None:
        # Before version 0.3.0 the inner folds took no notice of copies.
        super().__setstate__({"copies_together": False, **state})
