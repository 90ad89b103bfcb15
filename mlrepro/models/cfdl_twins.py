"""Which labels may not explain each other in CFDL, as they would leave the features too little."""

import numpy as np
from scipy.stats import chi2

from mlrepro.models.parts.matrices import cosine_similarity

#: Added to the diagonal of the correlations, which are singular if labels determine each other.
RIDGE = 1e-6
#: A label helps to determine another if its weight is at least this share of the largest.
LEAST_SHARE = 0.2
#: With few rows, many labels fit another by luck. Luck gets past the test about this often.
BY_CHANCE = 1e-4


def forbidden_links(Y: np.ndarray, correlation: float) -> np.ndarray:
    """A symmetric q×q mask of each label itself, its twins, and the labels that determine it.

    Twins correlate by more than `correlation`, in either direction. Labels determine another if
    their best linear combination does, as do the rest of a set of which each row has exactly one.
    """
    correlations = cosine_similarity(Y - Y.mean(axis=0))
    forbidden = np.abs(correlations).round(9) > correlation
    np.fill_diagonal(forbidden, True)
    varying = np.flatnonzero(Y.min(axis=0) < Y.max(axis=0))
    if correlation < 1:
        among = np.ix_(varying, varying)
        forbidden[among] = _with_determining(
            forbidden[among], correlations[among], len(Y), correlation
        )
    return forbidden


def _with_determining(
    twins: np.ndarray, correlations: np.ndarray, n_rows: int, correlation: float
) -> np.ndarray:
    """Forbid each label its main explainers, until the rest no longer determine it."""
    q = len(twins)
    precision = np.linalg.inv(correlations + RIDGE * np.eye(q))
    least_unexplained = 1 - correlation**2
    forbidden = twins.copy()
    # Fewer explainers leave more unexplained, so no other label can be determined.
    for label in np.flatnonzero(1 / np.diag(precision) < least_unexplained).tolist():
        barred = forbidden[label]  # a view
        while not barred.all():
            weights, unexplained = _regression(precision, label, barred)
            spare_rows = n_rows - 1 - np.count_nonzero(~barred)
            if spare_rows < 1:
                break
            at_most = unexplained * (n_rows - 1) / chi2.ppf(BY_CHANCE, spare_rows)
            if at_most >= least_unexplained:
                break
            barred |= np.abs(weights) >= LEAST_SHARE * np.abs(weights).max()
    return forbidden | forbidden.T


def _regression(precision: np.ndarray, label: int, barred: np.ndarray) -> tuple[np.ndarray, float]:
    """A label's standardised weights on those not barred, and the share of its variance left.

    Both can be read from the inverse of the correlations, once the barred labels are eliminated.
    """
    others = np.setdiff1d(np.flatnonzero(barred), [label])
    through_others = np.linalg.solve(precision[np.ix_(others, others)], precision[others, label])
    row = precision[label] - through_others @ precision[others]
    return np.where(barred, 0, -row / row[label]), 1 / row[label]
