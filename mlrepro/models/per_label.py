"""One binary classifier for each label, for those that `OneVsRestClassifier` cannot serve."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from mlrepro.arrays import MatrixLike


def last_step(model: BaseEstimator) -> BaseEstimator:
    """The model itself or, of a pipeline, the step that predicts."""
    while isinstance(model, Pipeline):
        model = model[-1]
    return model


# Saved models name this class.
@dataclass(eq=False, repr=False)
class PerLabel(ClassifierMixin, BaseEstimator):
    """Fit a clone of `estimator` to each label, and ask each for its own prediction.

    The estimator need not give scores. Under hard voting, a label's score is its share of the
    votes. A label that cannot be learnt gets its commoner value in every row.
    """

    estimator: BaseEstimator

    def fit(self, X: MatrixLike, Y: np.ndarray) -> Self:
        """Each clone gets a copy of `X`, as a step may work in place."""
        # A stack fits its members on inner folds, and each of those needs both values.
        fewest = 2 if isinstance(last_step(self.estimator), StackingClassifier) else 1
        positives = Y.sum(axis=0)
        learnable = np.minimum(positives, len(Y) - positives) >= fewest
        self.frequencies_ = Y.mean(axis=0)
        self.estimators_ = {}
        for label in np.flatnonzero(learnable):
            self.estimators_[label] = clone(self.estimator).fit(deepcopy(X), Y[:, label])
        return self

    def predict(self, X: MatrixLike) -> np.ndarray:
        """The predicted labels, as a dense n×q array of 0 and 1."""
        labels = _in_every_row(self.frequencies_ > 0.5, X).astype(np.int64)
        for label, model in self.estimators_.items():
            labels[:, label] = model.predict(deepcopy(X))
        return labels

    def _votes(self) -> bool:
        final = last_step(self.estimator)
        return isinstance(final, VotingClassifier) and final.voting == "hard"

    @available_if(lambda self: self._votes() or hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: MatrixLike) -> np.ndarray:
        """Each label's probability, or its share of the votes."""
        scores = _in_every_row(self.frequencies_, X)
        for label, model in self.estimators_.items():
            if self._votes():
                scores[:, label] = _share_of_votes(model, deepcopy(X))
            else:
                scores[:, label] = model.predict_proba(deepcopy(X))[:, 1]
        return scores

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: MatrixLike) -> np.ndarray:
        """Each label's margin."""
        scores = _in_every_row(2 * self.frequencies_ - 1, X)
        for label, model in self.estimators_.items():
            scores[:, label] = model.decision_function(deepcopy(X))
        return scores


def _in_every_row(values: np.ndarray, X: MatrixLike) -> np.ndarray:
    return np.tile(values, (np.shape(X)[0], 1))


def _share_of_votes(model: BaseEstimator, X: MatrixLike) -> np.ndarray:
    voting = last_step(model)
    weights = None
    if voting.weights is not None:
        pairs = zip(voting.estimators, voting.weights, strict=True)
        weights = [weight for (_, member), weight in pairs if member != "drop"]
    return np.average(np.asarray(model.transform(X)), axis=1, weights=weights)
