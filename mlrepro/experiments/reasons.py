"""What a fitted model goes by: each label's strongest features, and the labels it depends on."""

from itertools import islice

import numpy as np

from mlrepro.datasets import Dataset
from mlrepro.experiments.encoding import encoded_names
from mlrepro.experiments.procedure import Fitted, Procedure
from mlrepro.models.cfdl import nonzero_by_name
from mlrepro.runner.jobs import Weights


def reasons_of(
    procedure: Procedure, fitted: Fitted, data: Dataset, train: np.ndarray, most: int | None = None
) -> dict[str, Weights]:
    """Each label's strongest "features" and "labels" that the rows `train` support.

    It is empty for a method that cannot tell.
    """
    supported_weights = procedure.traits.supported_weights
    if supported_weights is None:
        return {}
    rows = procedure.training_rows(data, train)
    X = fitted.prepare.transform(rows.X)
    Wx, Wy = supported_weights(fitted.model, X, rows.Y, rows.groups)
    features = encoded_names(fitted.prepare, data)
    return {
        "features": _strongest(nonzero_by_name(Wx, features, data.label_names), most),
        "labels": _strongest(nonzero_by_name(Wy, data.label_names, data.label_names), most),
    }


def _strongest(weights: Weights, most: int | None) -> Weights:
    return {label: dict(islice(its.items(), most)) for label, its in weights.items()}
