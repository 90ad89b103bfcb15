"""What the ML-BTC studies read off a fitted tree, besides its scores."""

import numpy as np

from mlrepro.datasets import Dataset
from mlrepro.experiments.procedure import Fitted
from mlrepro.metrics import score_all
from mlrepro.models.answers import label_scores, rounded
from mlrepro.models.tree_node import KNN_SPLIT, MLKNN_LEAF, MLP_LEAF, PURE, SVM_SPLIT
from mlrepro.runner.jobs import Columns, Split

CUTS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
NODE_COLUMNS = {
    "svm_splits": SVM_SPLIT,
    "knn_splits": KNN_SPLIT,
    "pure_leaves": PURE,
    "mlknn_leaves": MLKNN_LEAF,
    "mlp_leaves": MLP_LEAF,
}


def tree_shape(fitted: Fitted, data: Dataset, split: Split) -> Columns:
    """The tree's depth, and its number of nodes of each kind."""
    tree = fitted.model
    kinds = [node.kind for node in tree.nodes_]
    counts = {column: kinds.count(kind) for column, kind in NODE_COLUMNS.items()}
    return {"depth": tree.depth_, **counts}


def training_scores(fitted: Fitted, data: Dataset, split: Split) -> Columns:
    """The same, and how well the tree does on the rows that it learnt from."""
    train, _ = split
    predicted = fitted.model.predict(fitted.prepare.transform(data.X[train]))
    micro_f1 = score_all(data.Y[train], predicted)["micro_f1"]
    return tree_shape(fitted, data, split) | {"train_micro_f1": micro_f1}


def scores_by_cut(fitted: Fitted, data: Dataset, split: Split) -> Columns:
    """Columns such as `micro_f1_at_0.3`: the test scores if labels were predicted from that cut."""
    _, test = split
    scores = rounded(label_scores(fitted.model, fitted.prepare.transform(data.X[test])))
    columns: Columns = {}
    for cut in CUTS:
        predicted = scores >= cut
        found = score_all(data.Y[test], predicted)
        for key in ("hamming_loss", "micro_f1", "macro_f1"):
            columns[f"{key}_at_{cut}"] = found[key]
        columns[f"density_at_{cut}"] = np.mean(predicted)
    return columns
