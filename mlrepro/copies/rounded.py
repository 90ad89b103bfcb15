"""Finds rows that differ by rounding, or by a little noise.

Such rows are far closer to each other than to the next row. Among points that are spread over D
dimensions, a nearest neighbour is r times as far as the next with the chance r to the power of D.
"""

import numpy as np
from scipy import sparse, stats
from scipy.spatial import KDTree

from mlrepro.copies.cells import hashed
from mlrepro.copies.groups import linked

#: The cells of copies differ by at most this many standard deviations, in the mean square.
TOLERANCE = 0.1
#: The share of the links that may be due to chance.
FALSE_LINKS = 0.01
#: Wider rows are projected on this many axes, among which a tree finds neighbours quickly.
AXES = 6
#: How many neighbours are looked at. A row with more inexact copies than this is missed.
NEIGHBOURS = 32
#: No more dimensions are counted on, since parts of a table may have fewer than the whole.
MOST_DIMENSIONS = 3
#: The dimensions are judged from about this many rows.
SAMPLE = 100


def rounded_groups(X: sparse.csr_array) -> np.ndarray:
    """Codes for the distinct rows `X`, which rows share if only rounding parts them."""
    rows, width = X.shape
    scaled = X.copy()
    scaled.data[~np.isfinite(scaled.data)] = 0
    if rows < 3 or (scaled.data == np.rint(scaled.data)).all():
        return np.arange(rows)
    _standardise(scaled)
    points = _projected(scaled)
    tree = KDTree(points)
    reach = TOLERANCE * np.sqrt(width)
    nearest, _ = tree.query(points, k=[2], distance_upper_bound=reach)
    close = np.flatnonzero(np.isfinite(nearest))
    if not close.size:
        return np.arange(rows)

    # A row is its own first neighbour. Its copies are those before the widest gap.
    distances, neighbours = tree.query(points[close], k=min(NEIGHBOURS, rows))
    distances = np.maximum(distances[:, 1:], np.finfo(float).tiny)
    ratios = np.where(distances[:, :-1] <= reach, distances[:, :-1] / distances[:, 1:], 1)
    last = ratios.argmin(axis=1) + 1
    gaps = scaled[close] - scaled[neighbours[np.arange(len(close)), last]]
    dimensions = np.clip((gaps != 0).sum(axis=1), 1, _dimensions(tree))
    is_near = gaps.power(2).sum(axis=1) <= reach**2

    p_values = np.ones(rows)
    p_values[close] = np.where(is_near, ratios.min(axis=1) ** dimensions, 1)
    is_copy = stats.false_discovery_control(p_values)[close] <= FALSE_LINKS
    is_before_gap = np.arange(neighbours.shape[1]) <= last[:, None]
    row, place = np.nonzero(is_before_gap & is_copy[:, None])
    return linked(rows, close[row], neighbours[row, place])


def _standardise(X: sparse.csr_array) -> None:
    """Divide each column by its standard deviation, in place."""
    rows, width = X.shape
    largest = np.zeros(width)
    np.maximum.at(largest, X.indices, np.abs(X.data))
    X.data /= np.where(largest > 0, largest, 1)[X.indices]  # so that no square overflows
    means = np.bincount(X.indices, X.data, width) / rows
    variances = np.bincount(X.indices, X.data**2, width) / rows - means**2
    least = np.finfo(np.float32).eps  # a column that only rounding varies must stay small
    X.data /= np.sqrt(np.maximum(variances, least))[X.indices]


def _projected(X: sparse.csr_array) -> np.ndarray:
    """Points with about the same distances as the rows. A sparse product needs no BLAS."""
    width = X.shape[1]
    if width <= AXES:
        return X.toarray()
    uniform = hashed(np.arange(width * AXES)) / 2.0**64 - 0.5  # its variance is a twelfth
    return X @ (uniform.reshape(width, AXES) * np.sqrt(12 / AXES))


def _dimensions(tree: KDTree) -> float:
    """Over how many dimensions the points spread, by how much farther twice as many reach."""
    many = min(2 * NEIGHBOURS, tree.n)
    sample = tree.data[:: max(1, tree.n // SAMPLE)]
    distances, _ = tree.query(sample, k=[(many + 1) // 2, many])
    inner, outer = np.maximum(distances, np.finfo(float).tiny).T
    doublings = np.median(np.log2(outer) - np.log2(inner))
    return 1 / np.clip(doublings, 1 / MOST_DIMENSIONS, 1)
