"""Which of CFDL's weights the data supports. Notebook 32 shows the plain idea, and tests it.

A penalty that predicts well leaves many weights above zero by chance. So each label gets a logistic
regression on the columns that CFDL kept for it. It takes them in a few at a time, which works with
more features than rows, and keeps those that matter given the others.
"""

from typing import Any

import numpy as np
from scipy import linalg, special, stats
from sklearn.utils.extmath import row_norms

from mlrepro.arrays import Matrix, dense
from mlrepro.copies import copy_groups
from mlrepro.models.parts.matrices import side_by_side

FALSE_SHARE = 0.05
MOST_PER_LABEL = 100
#: A weak prior on each weight, which keeps it finite where a column tells the label perfectly.
RIDGE = 0.1


def supported_weights(
    model: Any, X: Matrix, Y: np.ndarray, groups: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """A fitted CFDL's Wx and Wy, with zeros where its training rows `X` and `Y` prove nothing.

    About one in twenty of the weights that stay is expected to be there by chance.
    """
    X = model._checked(X)
    if groups is None:
        groups = copy_groups(X)
    once = np.unique(groups, return_index=True)[1]  # a copy is no further evidence
    Y = (dense(Y)[once] > 0).astype(float)
    Z, W = side_by_side(X[once], Y), np.vstack([model.feature_weights_, model.label_weights_])
    spread = np.sqrt((row_norms(Z.T, squared=True) / len(Y) - Z.mean(axis=0) ** 2).clip(1e-12))
    p_values = np.column_stack([_p_values(Z, spread, y, w) for y, w in zip(Y.T, W.T, strict=True)])
    # Every column counts as tested, as CFDL chose among them all by the same rows.
    kept = W * _discoveries(p_values)
    return kept[: X.shape[1]], kept[X.shape[1] :]


def _discoveries(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's rule."""
    return stats.false_discovery_control(p_values, axis=None).reshape(p_values.shape) <= FALSE_SHARE


def _p_values(Z: Matrix, spread: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For one label, the p-value of each column in the direction of its weight, or else 1."""
    chosen, untried, residual = np.arange(0), weights != 0, y - y.mean()
    p_values, most, misses = np.ones(len(weights)), min(MOST_PER_LABEL, len(y) // 5), 0
    while untried.any() and misses < 2 and len(chosen) < most:
        promise = np.where(untried, np.sign(weights) * (Z.T @ residual) / spread, -np.inf)
        count = min(max(5, len(chosen)), most - len(chosen), untried.sum())
        tried = np.append(chosen, np.argsort(-promise, kind="stable")[:count])
        untried[tried] = False
        p_values[tried] = _logistic_test(Z[:, tried], y, weights[tried])[0]
        passed = np.flatnonzero(_discoveries(p_values))
        misses, chosen = (0 if np.setdiff1d(passed, chosen).size else misses + 1), passed
        p_values[:] = 1
        p_values[chosen], residual = _logistic_test(Z[:, chosen], y, weights[chosen])
    return p_values


def _logistic_test(Z: Matrix, y: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wald's p-value for each column, by Newton's method; and the residuals."""
    Z = dense(Z) - Z.mean(axis=0)
    size = np.sqrt((Z**4).sum(axis=0) / (Z**2).sum(axis=0).clip(1e-300))  # 1 for a rare 0/1 column
    Z = np.column_stack([Z / size.clip(1e-150), np.ones(len(y))])
    w, ridge = np.zeros(Z.shape[1]), RIDGE * np.eye(Z.shape[1])
    for _ in range(100):
        p = special.expit(Z @ w)
        covariance = linalg.inv((Z.T * (p * (1 - p))) @ Z + ridge)
        step = covariance @ (Z.T @ (y - p) - ridge @ w)
        w += step / max(1, np.abs(step).max() / 2)  # a full step may overshoot
        if np.abs(step).max() < 1e-3:
            break
    z = np.sign(signs) * (w / np.sqrt(np.diag(covariance)))[:-1]
    return np.minimum(2 * special.ndtr(-z), 1), y - p
