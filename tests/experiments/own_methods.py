"""Methods as a user would write them, and data to try them on."""

import os

import numpy as np
from sklearn.base import BaseEstimator

from mlrepro import Dataset


def made_up(name="toy", seed=0, rows=80):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    return Dataset.from_arrays(X, X[:, :3] + rng.normal(size=(rows, 3)) / 2 > 0, name)


class Cut(BaseEstimator):
    """Predicts label j where feature j is above `at`, and gives no scores."""

    def __init__(self, at=0.0):
        self.at = at

    def fit(self, X, Y):
        self.q_ = Y.shape[1]
        return self

    def predict(self, X):
        return X[:, : self.q_] > self.at


class Fussy(Cut):
    """Fails on sets of more than 70 training rows: by an error, or by ending its process."""

    def __init__(self, at=0.0, dies=False):
        self.at, self.dies = at, dies

    def fit(self, X, Y):
        if len(Y) > 70:
            if self.dies:
                os._exit(1)
            raise RuntimeError("too many rows")
        return super().fit(X, Y)
