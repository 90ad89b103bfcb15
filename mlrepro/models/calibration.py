"""Probabilities from scores that estimate 0 or 1 by least squares, and may overshoot either."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

#: Within about this distance of 0 and of 1, a score's log-odds level off instead of diverging.
SOFT_EDGE = 0.02
#: The curve always rises, so that the probabilities rank rows and labels as the scores do.
LEAST_SLOPE = 0.01
#: Log-odds are tallied in steps of this size, so that millions of cells fit as fast as a few.
STEP = 0.01


# Saved models name this class and its fields.
@dataclass(frozen=True)
class Calibration:
    """One rising curve for all labels: a logistic regression on the log-odds of the score."""

    slope: float = 1.0
    intercept: float = 0.0

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """The probability of each cell."""
        return expit(self.slope * _log_odds(scores) + self.intercept)


def learn_calibration(scores: np.ndarray, Y: np.ndarray) -> Calibration:
    """The likeliest curve for left-out scores. With few cells, it stays near the scores."""
    if not scores.size:
        return Calibration()
    steps = np.rint(_log_odds(scores.ravel()) / STEP).astype(np.int64)
    lowest = steps.min()
    cells = np.bincount(steps - lowest)
    positives = np.bincount(steps - lowest, weights=Y.ravel())
    log_odds = (lowest + np.arange(len(cells))) * STEP
    design = np.column_stack([log_odds, np.ones(len(cells))])
    unchanged = np.array([1.0, 0.0])

    def loss(curve: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log-posterior under a standard normal prior, and its gradient."""
        logits = design @ curve
        change = curve - unchanged
        value = cells @ np.logaddexp(0, logits) - positives @ logits + change @ change / 2
        gradient = (cells * expit(logits) - positives) @ design + change
        return value, gradient

    bounds = [(LEAST_SLOPE, None), (None, None)]
    found = minimize(loss, unchanged, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-13)
    return Calibration(*found.x.tolist())


def _log_odds(scores: np.ndarray) -> np.ndarray:
    """Nearly log(s / (1 − s)) between 0 and 1, but finite and rising everywhere."""
    return np.arcsinh(scores / SOFT_EDGE) - np.arcsinh((1 - scores) / SOFT_EDGE)
