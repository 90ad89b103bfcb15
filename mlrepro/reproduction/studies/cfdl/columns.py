"""What the CFDL studies read off a fitted CFDL, besides its scores. Each gives columns of a row."""

from collections.abc import Mapping

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from mlrepro.datasets import Dataset
from mlrepro.experiments.procedure import Fitted
from mlrepro.metrics import MEAN_OF_FOUR, score_all
from mlrepro.models.answers import label_scores, rounded
from mlrepro.models.llsfdl import FEEDBACK_ROUNDS
from mlrepro.models.thresholds import matching_threshold
from mlrepro.runner.jobs import Columns, Split


def sparsity(fitted: Fitted, data: Dataset, split: Split) -> Columns:
    """The shares of the weights that are not zero, and how the solver fared."""
    raised = {warning.category for warning in fitted.warnings}
    return {
        "wx_nonzero": np.mean(fitted.model.feature_weights_ != 0),
        "wy_nonzero": np.mean(fitted.model.label_weights_ != 0),
        "converged": int(ConvergenceWarning not in raised),
        "near_singular": int(LinAlgWarning in raised),
    }


def other_ways_to_predict(fitted: Fitted, data: Dataset, split: Split) -> Columns:
    """The same, and columns such as `no_wy_micro_f1` for three other ways to predict."""
    _, test = split
    scored = _scored(_other_predictions(fitted, data, split), data.Y[test])
    return sparsity(fitted, data, split) | scored


def feedback_at_equal_counts(fitted: Fitted, data: Dataset, split: Split) -> Columns:
    """Labels fed back, beside the closed form cut so that it predicts as many labels."""
    _, test = split
    feedback = _other_predictions(fitted, data, split)["feedback"]
    scores = rounded(label_scores(fitted.model, fitted.prepare.transform(data.X[test])))
    equal_count = scores >= matching_threshold(scores, feedback.sum(axis=1).mean())
    return {
        **_scored({"feedback": feedback, "equal_count": equal_count}, data.Y[test]),
        "feedback_density": feedback.mean(),
        "equal_count_density": equal_count.mean(),
        "density": np.mean(scores >= fitted.model.cut),
    }


def _other_predictions(fitted: Fitted, data: Dataset, split: Split) -> dict[str, np.ndarray]:
    """The test rows' labels, predicted in three other ways.

    `no_wy` is refitted with Wy = 0. `feedback` starts from that model's labels and feeds predicted
    labels back through Wy, as LLSF-DL does. `oracle` feeds in the true labels instead: it is no
    predictor, only the measure of what wrong labels cost.
    """
    train, test = split
    model = fitted.model
    X = fitted.prepare.transform(data.X[test])
    Wy = model.label_weights_
    from_features = model.decision_function(X) @ (np.eye(len(Wy)) - Wy)

    without_wy = clone(model).set_params(lambda4=np.inf)
    without_wy.fit(fitted.prepare.transform(data.X[train]), data.Y[train])
    no_wy = without_wy.predict(X)
    feedback = no_wy
    for _ in range(FEEDBACK_ROUNDS):
        feedback = from_features + feedback @ Wy >= model.cut
    oracle = from_features + data.Y[test] @ Wy >= model.cut
    return {"no_wy": no_wy, "oracle": oracle, "feedback": feedback}


def _scored(predictions: Mapping[str, np.ndarray], Y: np.ndarray) -> Columns:
    columns: Columns = {}
    for way, labels in predictions.items():
        found = score_all(Y, labels)
        columns |= {f"{way}_{key}": found[key] for key in MEAN_OF_FOUR}
    return columns
