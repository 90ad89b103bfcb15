"""Turning a binary classifier's margins into probabilities (Platt 1999)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, get_tags

from mlrepro.arrays import Matrix
from mlrepro.copies import copy_groups, folds_of

FOLDS = 3


@dataclass(eq=False, repr=False)
class Calibrated(BaseEstimator):
    """A classifier with a sigmoid on its margins, learnt from rows that it has not seen.

    Where those margins tell nothing, or a class has too few rows, it gives the classes' shares.
    """

    classifier: Any
    random_state: Any = None

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        margins = np.zeros(len(y))
        folds = folds_of(copy_groups(X), FOLDS, self.random_state)
        for train, test in folds if np.bincount(y).min() >= FOLDS else ():
            if np.ptp(y[train]):
                model = clone(self.classifier).fit(X[train], y[train])
                margins[test] = model.decision_function(X[test])
        self.share_, self.sigmoid_ = y.mean(), fit_sigmoid(margins, y)
        self.classifier_ = clone(self.classifier).fit(X, y) if self.sigmoid_[0] > 0 else None
        return self

    def predict_proba(self, X: Matrix) -> np.ndarray:
        (slope, shift), p = self.sigmoid_, np.full(X.shape[0], self.share_)
        if self.classifier_ is not None:
            p = expit(slope * self.classifier_.decision_function(X) + shift)
        return np.column_stack([1 - p, p])

    def predict(self, X: Matrix) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.classifier)


def fit_sigmoid(margins: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Platt's slope and shift: P(y = 1) = expit(slope × margin + shift)."""
    positives, negatives = y.sum(), len(y) - y.sum()
    target = np.where(y == 1, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    design = np.column_stack([margins, np.ones(len(y))])

    def cross_entropy(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ parameters
        # The faint ridge stops a huge slope from magnifying margins that differ only by rounding.
        ridge = np.array([1e-6 * parameters[0], 0])
        value = np.sum(np.logaddexp(0, odds) - target * odds) + ridge @ parameters / 2
        return value, design.T @ (expit(odds) - target) + ridge

    start = np.array([0, np.log((positives + 1) / (negatives + 1))])
    return minimize(cross_entropy, start, jac=True, method="L-BFGS-B", tol=1e-12).x
