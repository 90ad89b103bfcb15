"""One node of an ML-BTC tree, and how it talks to whichever classifier it holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from mlrepro.arrays import Matrix, dense, names_or_numbers
from mlrepro.models.answers import label_scores
from mlrepro.models.parts.mlp import ShallowMLP

# The kinds of node.
PURE = "label set"
MLKNN_LEAF = "ML-kNN leaf"
MLP_LEAF = "MLP leaf"
SVM_SPLIT = "SVM split"
KNN_SPLIT = "k-NN split"


@dataclass(eq=False)
class Node:
    """One node of a fitted tree.

    `kind` names the node's place in the flowchart, whichever classifier fills it. `rows` are the
    training rows that belong here, `entropy` is their H, and `children` index `MLBTC.nodes_`.
    """

    index: int
    depth: int
    kind: str
    entropy: float
    rows: np.ndarray = field(repr=False)
    label_frequencies: np.ndarray = field(repr=False)
    children: list[int] = field(default_factory=list)
    model: BaseEstimator = field(default=None, repr=False)
    trained_on_sparse: bool = field(default=False, repr=False)

    @property
    def size(self) -> int:
        """C, the number of training rows."""
        return len(self.rows)

    def main_labels(self, names: Sequence[str] | None = None, most: int = 3) -> list[str]:
        """The node's most frequent labels."""
        names = names_or_numbers(names, len(self.label_frequencies), "y")
        top = np.argsort(-self.label_frequencies, kind="stable")[:most]
        return [names[label] for label in top if self.label_frequencies[label] > 0]

    def route(self, X: Matrix) -> np.ndarray:
        """For each row, the side of this split that it takes: 0 or 1."""
        return self.model.predict(self._as_in_training(X))

    def turn_probabilities(self, X: Matrix) -> np.ndarray:
        """With soft routing: for each row, the probabilities of this split's two sides."""
        return self.model.predict_proba(self._as_in_training(X))

    def label_probabilities(self, X: Matrix) -> np.ndarray:
        """This leaf's answer for each row."""
        scores = np.tile(self.label_frequencies, (X.shape[0], 1))
        if self.model is not None:
            learnt = _learnt_labels(self.model, self.label_frequencies)
            scores[:, learnt] = label_scores(self.model, self._as_in_training(X))
        return scores

    def _as_in_training(self, X: Matrix) -> Matrix:
        """scikit-learn's SVC, for one, refuses sparse rows once it has learnt from dense ones."""
        return _readable(self.model, X) if self.trained_on_sparse else dense(X)


def fit_node_model(model: BaseEstimator, X: Matrix, target: np.ndarray) -> BaseEstimator:
    """Fit a router to a vector of sides, or a leaf to a matrix of labels."""
    if target.ndim == 2:
        target = target[:, _learnt_labels(model, target.mean(axis=0))]
        if target.shape[1] == 1 and get_tags(model).target_tags.single_output:
            target = target.ravel()
    return model.fit(_readable(model, X), target)


def _learnt_labels(model: BaseEstimator, frequencies: np.ndarray) -> np.ndarray:
    """Most classifiers refuse a label that is constant in a leaf. The blog's MLP gets all."""
    if isinstance(model, ShallowMLP):
        return np.ones(len(frequencies), dtype=bool)
    return (frequencies > 0) & (frequencies < 1)


def _readable(model: BaseEstimator, X: Matrix) -> Matrix:
    """`X`, made dense for a model that takes nothing else."""
    return X if get_tags(model).input_tags.sparse else dense(X)
