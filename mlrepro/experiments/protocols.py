"""How one job is computed. Nothing here is scaled, tuned or thresholded on test rows."""

import time
import warnings
from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline

from mlrepro.datasets import Dataset, describe, duplicate_groups
from mlrepro.experiments.jobs import Job, Result, format_setting, parse_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.splits import SEED, Split, folds, grouped_folds, holdouts
from mlrepro.experiments.tuning import CFDL_METRICS, tune
from mlrepro.metrics import count, score_all, score_counts, score_ranking
from mlrepro.models import CFDL, MLBTC, MLkNN, Prior, Thresholded, label_scores
from mlrepro.models.llsfdl import FEEDBACK_ROUNDS
from mlrepro.models.mlp import ShallowMLP
from mlrepro.models.tree_node import KNN_SPLIT, MLKNN_LEAF, MLP_LEAF, PURE, SVM_SPLIT

LEAVES = {"mlknn": MLkNN(), "mlp": ShallowMLP(), "majority": Prior()}
NODE_COLUMNS = {
    "svm_splits": SVM_SPLIT,
    "knn_splits": KNN_SPLIT,
    "pure_leaves": PURE,
    "mlknn_leaves": MLKNN_LEAF,
    "mlp_leaves": MLP_LEAF,
}


def fit_and_score(model: Any, X: Any, Y: np.ndarray, split: Split) -> Result:
    """Fit `model` on the training rows, and measure every metric on the test rows."""
    train, test = split
    start = time.process_time()
    counts = count(Y[test], model.fit(X[train], Y[train]).predict(X[test]))
    seconds = time.process_time() - start
    # Rounded, so that scores which are equal but for their last digits tie on every machine.
    ranking = score_ranking(Y[test], label_scores(model, X[test]).round(9))
    return Result(
        {**score_counts(counts), **ranking, "test_rows": len(test), "seconds": seconds},
        {"by_row": counts.by_row.tolist(), "by_label": counts.by_label.tolist()},
    )


def statistics(job: Job, data: Dataset) -> Result:
    """The statistics of a data set, stored so that they can be shown without it."""
    return Result(dict(describe(data)))


def cross_validation(job: Job, data: Dataset) -> Result:
    """One of five shuffled folds.

    Besides the estimator's parameters, a setting may hold `scaling`; `seed`, for other folds and
    weights; `duplicates=together`, to keep equal rows in one fold; `leaves`, to give ML-BTC one
    kind of leaf; and `threshold`, as in `Thresholded`.
    """
    setting = parse_setting(job.setting)
    groups, seed = duplicate_groups(data.X), setting.pop("seed", SEED)
    together = setting.pop("duplicates", None) == "together"
    splits = grouped_folds(groups, seed=seed) if together else folds(len(groups), seed=seed)
    if "leaves" in setting:
        setting["small_leaf"] = setting["low_entropy_leaf"] = LEAVES[setting.pop("leaves")]
    threshold = setting.pop("threshold", None)

    pipeline = METHODS[job.method].pipeline(job.seed, **setting)
    model = pipeline if threshold is None else Thresholded(pipeline, threshold)
    train, test = splits[job.split]
    result = fit_and_score(model, data.X, data.Y, (train, test))
    result.counts["has_twin"] = np.isin(groups[test], groups[train]).astype(int).tolist()
    if threshold is None and isinstance(tree := pipeline["model"], MLBTC):
        kinds = [node.kind for node in tree.nodes_]
        result.columns["depth"] = tree.depth_
        result.columns |= {column: kinds.count(kind) for column, kind in NODE_COLUMNS.items()}
    return result


def holdout(job: Job, data: Dataset) -> Result:
    """One of ten random 80/20 splits.

    Besides the estimator's parameters, a setting may hold `scaling`; `search` ("sweep" or "grid"),
    to tune first; and `reading=sharing`, to tune CFDL with λ1 on the sharing term.
    """
    setting, method = parse_setting(job.setting), METHODS[job.method]
    search, grid = setting.pop("search", None), method.grid
    if setting.pop("reading", None) == "sharing":
        setting["lambda1"] = 1
        grid = {"sharing" if name == "lambda1" else name: values for name, values in grid.items()}
    pipeline = method.pipeline(job.seed, **setting)
    train, _ = split = holdouts(len(data.Y))[job.split]

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        start, chosen = time.process_time(), {}
        if search:
            chosen = tune(pipeline, grid, data.X[train], data.Y[train], search, job.seed)
        tuning_seconds = time.process_time() - start
        pipeline["model"].set_params(**chosen)
        caught.clear()  # a poor setting that lost the search is no news
        result = fit_and_score(pipeline, data.X, data.Y, split)
        raised = {warning.category for warning in caught}
        result.columns |= {"chosen": format_setting(chosen), "tuning_seconds": tuning_seconds}
        if isinstance(model := pipeline["model"], CFDL):
            result.columns |= {
                "wx_nonzero": np.mean(model.feature_weights_ != 0),
                "wy_nonzero": np.mean(model.label_weights_ != 0),
                "converged": int(ConvergenceWarning not in raised),
                "near_singular": int(LinAlgWarning in raised),
            }
            if search:
                result.columns |= other_prediction_rules(pipeline, data, split)
    return result


def other_prediction_rules(fitted: Pipeline, data: Dataset, split: Split) -> dict[str, float]:
    """How a fitted CFDL would score without its closed form.

    `no_wy` is refitted with Wy = 0. `feedback` starts from that model's labels and feeds predicted
    labels back through Wy, as LLSF-DL does. `oracle` feeds in the true labels instead: it is no
    predictor, only the measure of what wrong labels cost.
    """
    (train, test), scale, model = split, fitted["scale"], fitted["model"]
    X, Wy = scale.transform(data.X[test]), model.label_weights_
    from_features = model.decision_function(X) @ (np.eye(len(Wy)) - Wy)
    no_wy = (
        clone(model).set_params(lambda4=np.inf).fit(scale.transform(data.X[train]), data.Y[train])
    )
    predictions = {"no_wy": no_wy.predict(X), "oracle": from_features + data.Y[test] @ Wy >= 0.5}
    predictions["feedback"] = predictions["no_wy"]
    for _ in range(FEEDBACK_ROUNDS):
        predictions["feedback"] = from_features + predictions["feedback"] @ Wy >= 0.5
    scores = {rule: score_all(data.Y[test], labels) for rule, labels in predictions.items()}
    return {f"{rule}_{key}": scores[rule][key] for rule in scores for key in CFDL_METRICS}
