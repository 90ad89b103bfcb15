"""How a study's job becomes a task of the engine: its split, and what its setting means."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from mlrepro.datasets import Dataset, describe, duplicate_groups
from mlrepro.experiments.jobs import Job, Result, Task, format_setting, parse_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.procedure import Fitted, Procedure
from mlrepro.experiments.splits import SEED, Split, folds, grouped_folds, holdouts
from mlrepro.experiments.tuning import DEFAULT_METRICS
from mlrepro.metrics import score_all
from mlrepro.models import CFDL, MLBTC, MLkNN, Prior, Thresholded
from mlrepro.models.llsfdl import FEEDBACK_ROUNDS
from mlrepro.models.parts.mlp import ShallowMLP
from mlrepro.models.tree_node import KNN_SPLIT, MLKNN_LEAF, MLP_LEAF, PURE, SVM_SPLIT

#: The four metrics that the CFDL paper reports. Tuning serves their mean.
CFDL_METRICS = DEFAULT_METRICS
NO_SPLIT = np.arange(0), np.arange(0)
LEAVES = {"mlknn": MLkNN(), "mlp": ShallowMLP(), "majority": Prior()}
NODE_COLUMNS = {
    "svm_splits": SVM_SPLIT,
    "knn_splits": KNN_SPLIT,
    "pure_leaves": PURE,
    "mlknn_leaves": MLKNN_LEAF,
    "mlp_leaves": MLP_LEAF,
}


@dataclass(frozen=True)
class Protocol:
    """`procedure(method, setting)` says how to fit, and `split(job, data)` on which rows."""

    procedure: Callable[[str, str], Callable[[Dataset, Split, int], Result]]
    split: Callable[[Job, Dataset], Split]

    def __call__(self, job: Job, data: Dataset) -> Result:
        """Compute one job here and now."""
        return self.procedure(job.method, job.setting)(data, self.split(job, data), job.seed)

    def tasks(self, jobs: list[Job], data: dict[str, Dataset]) -> dict[Job, Task]:
        # Jobs share a procedure, so that its code is hashed and sent to the workers once.
        kinds = dict.fromkeys((job.method, job.setting) for job in jobs)
        procedures = {kind: self.procedure(*kind) for kind in kinds}
        return {
            job: Task(
                procedures[job.method, job.setting],
                data[job.dataset],
                self.split(job, data[job.dataset]),
                job.seed,
            )
            for job in jobs
        }


def _procedure(method: str, setting: dict[str, Any], **parts: Any) -> Procedure:
    scaling = setting.pop("scaling", METHODS[method].scaling)
    return Procedure(clone(METHODS[method].estimator).set_params(**setting), scaling, **parts)


def _describe(data: Dataset, split: Split, seed: int) -> Result:
    return Result(dict(describe(data)))


def _fold(job: Job, data: Dataset) -> Split:
    setting = parse_setting(job.setting)
    if setting.get("duplicates") == "together":
        return grouped_folds(duplicate_groups(data.X), seed=setting.get("seed", SEED))[job.split]
    return folds(len(data.Y), seed=setting.get("seed", SEED))[job.split]


def _fold_procedure(method: str, text: str) -> Procedure:
    setting = {k: v for k, v in parse_setting(text).items() if k not in ("seed", "duplicates")}
    if "leaves" in setting:
        setting["small_leaf"] = setting["low_entropy_leaf"] = LEAVES[setting.pop("leaves")]
    threshold = setting.pop("threshold", None)
    wrap = None if threshold is None else partial(Thresholded, threshold=threshold)
    return _procedure(method, setting, wrap=wrap, inspect=_tree_shape)


def _tree_shape(fitted: Fitted, data: Dataset, split: Split) -> dict[str, Any]:
    if not isinstance(tree := fitted.model, MLBTC):
        return {}
    kinds = [node.kind for node in tree.nodes_]
    return {"depth": tree.depth_} | {name: kinds.count(kind) for name, kind in NODE_COLUMNS.items()}


def _holdout_procedure(method: str, text: str) -> Procedure:
    setting, grid = parse_setting(text), METHODS[method].grid
    search = setting.pop("search", None)
    if setting.pop("reading", None) == "sharing":
        setting["lambda1"] = 1
        grid = {"sharing" if name == "lambda1" else name: values for name, values in grid.items()}
    plain = _procedure(method, setting, inspect=_tuning_and_weights)
    tuned = {name: list(values) for name, values in grid.items()}
    return replace(plain, grid=tuned, search=search) if search else plain


def _tuning_and_weights(fitted: Fitted, data: Dataset, split: Split) -> dict[str, Any]:
    columns = {"chosen": format_setting(fitted.chosen), "tuning_seconds": fitted.tuning_seconds}
    if not isinstance(model := fitted.model, CFDL):
        return columns
    raised = {warning.category for warning in fitted.warnings}
    columns |= {
        "wx_nonzero": np.mean(model.feature_weights_ != 0),
        "wy_nonzero": np.mean(model.label_weights_ != 0),
        "converged": int(ConvergenceWarning not in raised),
        "near_singular": int(LinAlgWarning in raised),
    }
    if fitted.chosen:
        columns |= other_prediction_rules(fitted.prepare, model, data, split)
    return columns


def other_prediction_rules(
    scale: Any, model: CFDL, data: Dataset, split: Split
) -> dict[str, float]:
    """How a fitted CFDL would score without its closed form.

    `no_wy` is refitted with Wy = 0. `feedback` starts from that model's labels and feeds predicted
    labels back through Wy, as LLSF-DL does. `oracle` feeds in the true labels instead: it is no
    predictor, only the measure of what wrong labels cost.
    """
    train, test = split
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


#: The statistics of a data set, stored so that they can be shown without it.
statistics = Protocol(lambda method, text: _describe, lambda job, data: NO_SPLIT)

#: One of five shuffled folds. Besides the estimator's parameters, a setting may hold `scaling`;
#: `seed`, for other folds and weights; `duplicates=together`, to keep equal rows in one fold;
#: `leaves`, to give ML-BTC one kind of leaf; and `threshold`, as in `Thresholded`.
cross_validation = Protocol(_fold_procedure, _fold)

#: One of ten random 80/20 splits. Besides the estimator's parameters, a setting may hold `scaling`;
#: `search` ("sweep" or "grid"), to tune first; and `reading=sharing`, to tune CFDL with λ1 on the
#: sharing term.
holdout = Protocol(_holdout_procedure, lambda job, data: holdouts(len(data.Y))[job.split])
