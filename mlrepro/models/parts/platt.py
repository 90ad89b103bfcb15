"""Turning a binary classifier's margins into probabilities (Platt 1999)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, get_tags

from mlrepro.arrays import Matrix
from mlrepro.copies import exact_copy_groups, folds_of
from mlrepro.models.base import Seed

FOLDS = 3


@dataclass(eq=False, repr=False)
class Calibrated(BaseEstimator):
    """A classifier with a sigmoid on its margins, learnt from rows that it has not seen.

    Where those margins tell nothing, or a class has too few rows, it gives the classes' shares.
    """

    classifier: BaseEstimator
    random_state: Seed = None

    def fit(self, X: Matrix, y: np.ndarray) -> Self:
        self.share_ = y.mean()
        self.sigmoid_ = fit_sigmoid(self._held_out_margins(X, y), y)
        slope, _ = self.sigmoid_
        self.classifier_ = clone(self.classifier).fit(X, y) if slope > 0 else None
        return self

    def _held_out_margins(self, X: Matrix, y: np.ndarray) -> np.ndarray:
        """Each row's margin from a fit on the other folds; 0 where there can be no such fit."""
        margins = np.zeros(len(y))
        # Exact copies only: the stored rows of soft routing depend on these folds.
        folds = folds_of(exact_copy_groups(X), FOLDS, self.random_state)
        if np.bincount(y).min() < FOLDS:
            return margins
        for train, held_out in folds:
            if y[train].min() < y[train].max():
                model = clone(self.classifier).fit(X[train], y[train])
                margins[held_out] = model.decision_function(X[held_out])
        return margins

    def predict_proba(self, X: Matrix) -> np.ndarray:
        if self.classifier_ is None:
            p = np.full(X.shape[0], self.share_)
        else:
            slope, shift = self.sigmoid_
            p = expit(slope * self.classifier_.decision_function(X) + shift)
        return np.column_stack([1 - p, p])

    def predict(self, X: Matrix) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.classifier)


def fit_sigmoid(margins: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Platt's slope and shift: P(y = 1) = expit(slope × margin + shift)."""
    positives = y.sum()
    negatives = len(y) - positives
    # Platt's targets stop short of 0 and 1, so that separable margins give a finite slope.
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
