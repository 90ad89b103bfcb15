"""Tests each column of a small logistic regression, given the others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, special

#: A weak prior on each weight, which keeps it finite where a column tells the label perfectly.
RIDGE = 0.1
MOST_STEPS = 100
#: Newton's method stops when a step would lower the deviance by less than this.
TOLERANCE = 0.01
#: A column whose weight has this many standard errors needs no closer test.
DECISIVE = 6
#: Wald's statistic is trusted if the deviance rises by at most this many times as much.
AGREEMENT = 1.1


@dataclass(frozen=True)
class Regression:
    """A fitted logistic regression. The first column of its `design` is the intercept's."""

    design: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    covariance: np.ndarray
    deviance: float

    @property
    def chances(self) -> np.ndarray:
        """Each row's fitted chance of the label."""
        return special.expit(self.design @ self.weights)

    def with_columns(self, columns: np.ndarray) -> "Regression":
        """The fit with these columns added at the end."""
        start = np.append(self.weights, np.zeros(columns.shape[1]))
        return _fitted(np.hstack([self.design, columns]), self.y, start)

    def without(self, column: int) -> "Regression":
        """The fit without one column of the design."""
        start = np.delete(self._guess_without(column), column)
        return _fitted(np.delete(self.design, column, axis=1), self.y, start)

    @cached_property
    def wald_scores(self) -> np.ndarray:
        """Each weight in its standard errors."""
        return self.weights / np.sqrt(np.diag(self.covariance))

    def z_score(self, column: int) -> float:
        """The signed root of the deviance that a column of the design saves.

        Wald's score stands for that where it can, as it needs no further fit. It collapses where a
        column tells the label perfectly, and then the fit without the column is made.
        """
        wald = float(self.wald_scores[column])
        if abs(wald) >= DECISIVE:
            return wald
        rise = _deviance(self.design, self.y, self._guess_without(column)) - self.deviance
        if rise <= AGREEMENT * wald**2:
            return wald
        saved = self.without(column).deviance - self.deviance
        return float(np.sign(wald) * np.sqrt(max(saved, 0)))

    def _guess_without(self, column: int) -> np.ndarray:
        """The best weights with a zero for this column, if the deviance were quadratic."""
        along = self.covariance[column] / self.covariance[column, column]
        return self.weights - along * self.weights[column]


def intercept_only(y: np.ndarray) -> Regression:
    """The regression of a 0/1 label on no column."""
    return _fitted(np.ones((len(y), 1)), y, np.zeros(1))


def centred(columns: np.ndarray) -> np.ndarray:
    """Columns about zero, on the scale that the prior suits. A rare 0/1 column keeps its scale."""
    columns = columns - columns.mean(axis=0)
    squares = columns**2
    tiny = np.finfo(float).tiny
    size = np.sqrt((squares**2).sum(axis=0) / np.maximum(squares.sum(axis=0), tiny))
    return columns / np.where(size > 0, size, 1)


def _fitted(design: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Regression:
    """Newton's method, from these weights."""
    prior = RIDGE * np.eye(len(weights))
    deviance = _deviance(design, y, weights)
    for _ in range(MOST_STEPS):
        chances = special.expit(design @ weights)
        covariance = linalg.inv((design.T * (chances * (1 - chances))) @ design + prior)
        gradient = design.T @ (y - chances) - RIDGE * weights
        step = covariance @ gradient
        if step @ gradient < TOLERANCE:
            break
        after = _deviance(design, y, weights + step)
        while after > deviance:  # a full step may overshoot
            step /= 2
            after = _deviance(design, y, weights + step)
        weights = weights + step
        deviance = after
    return Regression(design=design, y=y, weights=weights, covariance=covariance, deviance=deviance)


def _deviance(design: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    scores = design @ weights
    return 2 * (np.logaddexp(0, scores).sum() - y @ scores) + RIDGE * weights @ weights
