"""What the studies read off a fitted model, besides its scores. Each gives columns of a row."""

from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from mlrepro.datasets import Dataset
from mlrepro.experiments.jobs import format_setting
from mlrepro.experiments.procedure import Fitted
from mlrepro.experiments.splits import Split
from mlrepro.experiments.tuning import DEFAULT_METRICS
from mlrepro.metrics import score_all
from mlrepro.models import CFDL, MLBTC, Blend
from mlrepro.models.answers import label_scores, rounded
from mlrepro.models.llsfdl import FEEDBACK_ROUNDS
from mlrepro.models.thresholds import matching_threshold
from mlrepro.models.tree_node import KNN_SPLIT, MLKNN_LEAF, MLP_LEAF, PURE, SVM_SPLIT

CUTS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
NODE_COLUMNS = {
    "svm_splits": SVM_SPLIT,
    "knn_splits": KNN_SPLIT,
    "pure_leaves": PURE,
    "mlknn_leaves": MLKNN_LEAF,
    "mlp_leaves": MLP_LEAF,
}

WHOLE_NUMBERS = {"test_rows", "depth", *NODE_COLUMNS, "converged", "near_singular"}


def tree_shape(fitted: Fitted, data: Dataset, split: Split) -> dict[str, Any]:
    if not isinstance(tree := fitted.model, MLBTC):
        return {}
    kinds = [node.kind for node in tree.nodes_]
    return {"depth": tree.depth_} | {name: kinds.count(kind) for name, kind in NODE_COLUMNS.items()}


def blend_weights(fitted: Fitted, data: Dataset, split: Split) -> dict[str, Any]:
    if not isinstance(blend := fitted.model, Blend):
        return {}
    return {"cut": blend.cut} | {f"{name}_weight": share for name, share in blend.weights_.items()}


def dependence(residuals: np.ndarray) -> float:
    """Roughly, a label's squared correlations with the others, added up. Notebook 25 derives it."""
    R = residuals - residuals.mean(axis=0)
    squared = (R.T @ R) ** 2 - (R**2).T @ R**2  # without a row's product with itself
    return float(squared.sum() / np.trace(squared) - 1)


def label_dependence(fitted: Fitted, data: Dataset, split: Split) -> dict[str, Any]:
    """Among the test rows' labels, and among what the blend leaves unexplained of them."""
    if not isinstance(blend := fitted.model, Blend):
        return {}
    Y = data.Y[split[1]]
    explained = blend.decision_function(fitted.prepare.transform(data.X[split[1]])).clip(0, 1)
    kinds = {"marginal_dependence": Y, "conditional_dependence": Y - explained}
    return {name: dependence(residuals) for name, residuals in kinds.items()}


def scores_by_cut(fitted: Fitted, data: Dataset, split: Split) -> dict[str, Any]:
    """Columns such as `micro_f1_at_0.3`: the test scores if labels were predicted from that cut."""
    _, test = split
    scores = rounded(label_scores(fitted.model, fitted.prepare.transform(data.X[test])))
    columns: dict[str, Any] = {}
    for cut in CUTS:
        found = score_all(data.Y[test], scores >= cut) | {"density": np.mean(scores >= cut)}
        keys = "hamming_loss", "micro_f1", "macro_f1", "density"
        columns |= {f"{key}_at_{cut}": found[key] for key in keys}
    return columns


def training_scores(fitted: Fitted, data: Dataset, split: Split) -> dict[str, Any]:
    """How well a tree does on the rows that it learnt from."""
    train, _ = split
    found = score_all(data.Y[train], fitted.model.predict(fitted.prepare.transform(data.X[train])))
    return tree_shape(fitted, data, split) | {"train_micro_f1": found["micro_f1"]}


def tuning_and_weights(fitted: Fitted, data: Dataset, split: Split) -> dict[str, Any]:
    columns = sparsity(fitted, data, split)
    if fitted.chosen and isinstance(fitted.model, CFDL):
        columns |= _scored(
            _other_predictions(fitted.prepare, fitted.model, data, split), data.Y[split[1]]
        )
    return columns


def sparsity(fitted: Fitted, data: Dataset, split: Split) -> dict[str, Any]:
    columns = {"chosen": format_setting(fitted.chosen), "tuning_seconds": fitted.tuning_seconds}
    if not isinstance(model := fitted.model, CFDL):
        return columns
    raised = {warning.category for warning in fitted.warnings}
    return columns | {
        "wx_nonzero": np.mean(model.feature_weights_ != 0),
        "wy_nonzero": np.mean(model.label_weights_ != 0),
        "converged": int(ConvergenceWarning not in raised),
        "near_singular": int(LinAlgWarning in raised),
    }


def feedback_at_equal_counts(fitted: Fitted, data: Dataset, split: Split) -> dict[str, Any]:
    """Labels fed back, beside the closed form cut so that it predicts as many labels."""
    _, test = split
    feedback = _other_predictions(fitted.prepare, fitted.model, data, split)["feedback"]
    scores = rounded(label_scores(fitted.model, fitted.prepare.transform(data.X[test])))
    equal = scores >= matching_threshold(scores, feedback.sum(axis=1).mean())
    predictions = {"feedback": feedback, "equal_count": equal}
    densities = {f"{rule}_density": labels.mean() for rule, labels in predictions.items()}
    densities["density"] = np.mean(scores >= fitted.model.cut)
    return _scored(predictions, data.Y[test]) | densities


def _other_predictions(scale: Any, model: CFDL, data: Dataset, split: Split) -> dict[str, Any]:
    """The test rows' labels by three other rules.

    `no_wy` is refitted with Wy = 0. `feedback` starts from that model's labels and feeds predicted
    labels back through Wy, as LLSF-DL does. `oracle` feeds in the true labels instead: it is no
    predictor, only the measure of what wrong labels cost.
    """
    train, test = split
    X, Wy = scale.transform(data.X[test]), model.label_weights_
    from_features = model.decision_function(X) @ (np.eye(len(Wy)) - Wy)
    no_wy = clone(model).set_params(lambda4=np.inf)
    no_wy.fit(scale.transform(data.X[train]), data.Y[train])
    predictions = {"no_wy": no_wy.predict(X), "oracle": from_features + data.Y[test] @ Wy >= 0.5}
    predictions["feedback"] = predictions["no_wy"]
    for _ in range(FEEDBACK_ROUNDS):
        predictions["feedback"] = from_features + predictions["feedback"] @ Wy >= 0.5
    return predictions


def _scored(predictions: dict[str, Any], Y: np.ndarray) -> dict[str, float]:
    scores = {rule: score_all(Y, labels) for rule, labels in predictions.items()}
    return {f"{rule}_{key}": scores[rule][key] for rule in scores for key in DEFAULT_METRICS}
