"""The training rows on which the benchmarks run."""

import numpy as np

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
