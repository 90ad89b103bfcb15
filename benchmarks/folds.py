"""The training rows on which the benchmarks run."""

import numpy as np
from sklearn.datasets import make_multilabel_classification

from mlrepro import load_dataset
from mlrepro.arrays import Matrix
from mlrepro.experiments.splits import folds
from mlrepro.models import Scaler


def first_fold(name: str, scaling: str) -> tuple[Matrix, np.ndarray, Matrix]:
    """The first fold's scaled training features, their labels, and its scaled test features."""
    data = load_dataset(name)
    train, test = folds(len(data.Y))[0]
    scaler = Scaler(scaling).fit(data.X[train])
    return scaler.transform(data.X[train]), data.Y[train], scaler.transform(data.X[test])


def made_up_rows(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Dense rows with 100 features and 14 labels: a load test, and no benchmark set."""
    return make_multilabel_classification(rows, 100, n_classes=14, n_labels=3, random_state=0)
