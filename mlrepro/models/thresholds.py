"""Turning any estimator's scores into label sets."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, _safe_indexing, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mlrepro.arrays import MatrixLike
from mlrepro.copies import copy_groups, folds_of
from mlrepro.labels import as_label_matrix
from mlrepro.metrics import SET_METRICS
from mlrepro.models.answers import fitted_to_labels, label_scores, takes_sparse
from mlrepro.models.base import MultiLabelClassifier, Seed, group_numbers
from mlrepro.models.cuts import every_cut, matching_cuts, reaching
from mlrepro.models.rules import best_labels, best_threshold, labels_at

#: A label with fewer training rows than this is too rare to choose a cut for itself.
FEWEST_FOR_OWN_CUT = 3


def matching_threshold(scores: np.ndarray, cardinality: float) -> float:
    """The threshold at which the mean number of predicted labels is nearest `cardinality`."""
    return float(matching_cuts(scores, cardinality))


def per_label_thresholds(
    scores: np.ndarray, Y: np.ndarray, at_least_one: bool = False
) -> np.ndarray:
    """The threshold that is best for each label's own F1. Very rare labels share one.

    With `at_least_one`, a label also gets the rows that it leads and that no other label claims.
    That depends on the other thresholds, so a second pass takes the labels in turn.
    """
    thresholds = np.full(Y.shape[1], best_threshold(scores, Y, "macro_f1", at_least_one))
    choosers = np.flatnonzero(Y.sum(axis=0) >= FEWEST_FOR_OWN_CUT)
    for label in choosers:
        thresholds[label] = _best_for_f1(scores[:, label], Y[:, label], np.zeros(len(Y), bool))
    if at_least_one:
        leaders = best_labels(scores, Y.mean(axis=0))
        for label in choosers:
            sure = leaders == label
            claims = np.delete(scores[sure] >= thresholds, label, axis=1)
            sure[sure] = ~claims.any(axis=1)
            thresholds[label] = _best_for_f1(scores[:, label], Y[:, label], sure)
    return thresholds


def _best_for_f1(scores: np.ndarray, y: np.ndarray, sure: np.ndarray) -> float:
    """The best cut for one label, which the `sure` rows get whatever their scores."""
    cuts, _ = every_cut(scores)
    scores = np.where(sure, np.inf, scores)
    hits = reaching(scores[y == 1], cuts)
    f1 = 2 * hits / (reaching(scores, cuts) + y.sum())
    return cuts[np.argmax(f1)]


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
        Give a row that would get no label its highest-scoring one. A threshold that is learnt
        allows for that.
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
            return self._matching_threshold(scores)
        if self.threshold == "tuned":
            return best_threshold(scores, Y, self.metric, self.at_least_one)
        return per_label_thresholds(scores, Y, self.at_least_one)

    def _matching_threshold(self, scores: np.ndarray) -> float:
        cardinality = self.label_frequencies_.sum()
        if not self.at_least_one or scores.shape[1] == 1:
            return matching_threshold(scores, cardinality)
        # Each row has its best label anyway, so the cut decides only on the others.
        others = np.sort(scores, axis=1)[:, :-1]
        return matching_threshold(others, cardinality - 1)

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
        return labels_at(scores, self.threshold_, self.label_frequencies_, self.at_least_one)

    def __setstate__(self, state: dict[str, object]) -> None:
        # Before version 0.3.0 the inner folds took no notice of copies.
        super().__setstate__({"copies_together": False, **state})
