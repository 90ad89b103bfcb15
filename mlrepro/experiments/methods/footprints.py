"""The largest dense arrays of each kind of method, by which a set that is too large is refused.

Each function takes the number of features `d` and the labels `Y`, and gives the arrays' shapes.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

Shapes: TypeAlias = list[tuple[int, int]]
Footprint: TypeAlias = Callable[[int, np.ndarray], Shapes]

HIDDEN_UNITS = 100
#: A hundred trees, each with about two nodes for a row.
NODES_PER_ROW = 200


def small(d: int, Y: np.ndarray) -> Shapes:
    return []


def linear(d: int, Y: np.ndarray) -> Shapes:
    """A weight for each feature and label."""
    return [(d, Y.shape[1])]


def stacked(d: int, Y: np.ndarray) -> Shapes:
    """The same, with the labels as further features."""
    return linear(d + Y.shape[1], Y)


def stacked_with_gram(d: int, Y: np.ndarray) -> Shapes:
    """The same, and the products of all pairs of rows or of features, whichever are fewer."""
    side = min(len(Y), d)
    return [*stacked(d, Y), (side, side)]


def network(d: int, Y: np.ndarray) -> Shapes:
    return [(d, HIDDEN_UNITS)]


def network_on_z_scores(d: int, Y: np.ndarray) -> Shapes:
    """A z-score leaves no zeros, so the features themselves are dense too."""
    return [(len(Y), d), *network(d, Y)]


def cluster_centres(d: int, Y: np.ndarray) -> Shapes:
    """LIFT's centres, a fifth of each label's rarer side, and the distances to them."""
    positives = Y.sum(axis=0)
    centres = np.minimum(positives, len(Y) - positives) // 5
    return [(int(centres.sum()), d), (len(Y), int(centres.max()))]


def label_sets(d: int, Y: np.ndarray) -> Shapes:
    """A column for each different set of labels."""
    distinct = np.unique(np.packbits(Y, axis=1), axis=0)
    return [(max(len(Y), d), len(distinct))]


def trees(d: int, Y: np.ndarray) -> Shapes:
    """A value for each node and label."""
    return [(NODES_PER_ROW * len(Y), Y.shape[1])]
