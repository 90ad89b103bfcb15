"""The largest dense arrays that each kind of method makes, given d features and the labels Y."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

Shapes: TypeAlias = list[tuple[int, int]]
Footprint: TypeAlias = Callable[[int, np.ndarray], Shapes]
HIDDEN_UNITS = 100


def small(d: int, Y: np.ndarray) -> Shapes:
    return []


def linear(d: int, Y: np.ndarray) -> Shapes:
    return [(d, Y.shape[1])]


def stacked(d: int, Y: np.ndarray) -> Shapes:
    return linear(d + Y.shape[1], Y)


def stacked_with_gram(d: int, Y: np.ndarray) -> Shapes:
    return [*stacked(d, Y), (min(len(Y), d), min(len(Y), d))]


def network(d: int, Y: np.ndarray) -> Shapes:
    return [(d, HIDDEN_UNITS)]


def network_on_z_scores(d: int, Y: np.ndarray) -> Shapes:
    return [(len(Y), d), *network(d, Y)]  # a z-score leaves no zeros


def cluster_centres(d: int, Y: np.ndarray) -> Shapes:
    centres = np.minimum(Y.sum(axis=0), len(Y) - Y.sum(axis=0)) // 5
    return [(int(centres.sum()), d), (len(Y), int(centres.max()))]


def label_sets(d: int, Y: np.ndarray) -> Shapes:
    return [(max(len(Y), d), len(np.unique(np.packbits(Y, axis=1), axis=0)))]


def trees(d: int, Y: np.ndarray) -> Shapes:
    return [(200 * len(Y), Y.shape[1])]  # 100 trees, with a value for every node and label
