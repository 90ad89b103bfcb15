"""The blog's procedure, written as plainly as it describes it: the oracle and the speed baseline.

It shares no code with the package. Like the blog, it fills an n×n table in Python loops and
calibrates SVM probabilities that nothing uses.
"""

import warnings
from dataclasses import dataclass
from math import log2
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC


@dataclass
class PlainNode:
    rows: np.ndarray
    model: Any = None
    label_set: np.ndarray | None = None
    children: tuple["PlainNode", ...] = ()


def entropy(Y: np.ndarray) -> float:
    return -sum(p * log2(p) + (1 - p) * log2(1 - p) for p in Y.mean(axis=0) if 0 < p < 1)


def sides(Y: np.ndarray) -> np.ndarray:
    n = len(Y)
    table = np.zeros((n, n))
    for i in range(n):
        for j in range(i + 1, n):
            table[i, j] = table[j, i] = np.sum(Y[i] != Y[j])
    first, second = 0, 0
    for i in range(n):
        for j in range(i + 1, n):
            if table[i, j] > table[first, second]:
                first, second = i, j
    return np.array([int(table[i, second] < table[i, first]) for i in range(n)])


def router(X: np.ndarray, side: np.ndarray) -> Any:
    if len(X) < 50:
        return KNeighborsClassifier(1).fit(X, side)
    if min(np.bincount(side)) < 5:
        return SVC().fit(X, side)
    # The work of the deprecated SVC(probability=True): five more fits, then the one that predicts.
    calibrated = CalibratedClassifierCV(SVC(), ensemble=False).fit(X, side)
    return calibrated.calibrated_classifiers_[0].estimator


def grow(X: np.ndarray, Y: np.ndarray) -> PlainNode:
    """The splits and their routers. `fit_leaf` does the rest, so that each can be timed."""
    least_entropy, least_rows = entropy(Y) / 10, len(Y) / 10

    def build(rows: np.ndarray) -> PlainNode:
        if (Y[rows] == Y[rows[0]]).all():
            return PlainNode(rows, label_set=Y[rows[0]])
        if entropy(Y[rows]) < least_entropy or len(rows) < least_rows:
            return PlainNode(rows)
        side = sides(Y[rows])
        children = build(rows[side == 0]), build(rows[side == 1])
        return PlainNode(rows, router(X[rows], side), children=children)

    return build(np.arange(len(Y)))


def fit_leaf(leaf: PlainNode, X: np.ndarray, Y: np.ndarray) -> None:
    if leaf.label_set is None:
        with warnings.catch_warnings(action="ignore"):  # the MLP stops at its cap of epochs
            mlp = MLPClassifier((100,), max_iter=500, random_state=0)
            leaf.model = mlp.fit(X[leaf.rows], Y[leaf.rows])


def depth_first(node: PlainNode) -> list[PlainNode]:
    return [node, *(below for child in node.children for below in depth_first(child))]


def leaf_of(node: PlainNode, x: np.ndarray) -> PlainNode:
    while node.children:
        node = node.children[node.model.predict(x[None])[0]]
    return node
