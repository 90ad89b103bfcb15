"""Baselines: the prior, a random forest, ridge regression and SVMs."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import linear_model
from sklearn.ensemble import RandomForestClassifier

from mlrepro.arrays import Matrix, dense
from mlrepro.metrics import SET_METRICS, Counts, score_counts
from mlrepro.models.answers import label_scores
from mlrepro.models.base import DecisionClassifier, ProbabilityClassifier
from mlrepro.models.parts.svm import RbfSVM

#: Up to here, one decomposition for all labels beats an iterative solver for each.
MOST_DENSE_CELLS = 4_000_000


@dataclass(eq=False, repr=False)
class Prior(ProbabilityClassifier):
    """Ignore the features: each label's score is its frequency in training.

    Parameters
    ----------
    metric : str, optional
        Predict what is best for this key of `score_all`: one label set for every row or, for the
        macro G-mean, coin tosses. By default, predict the labels that half of the rows have.
    """

    metric: str | None = None

    def _fit(self, X: Matrix, Y: np.ndarray) -> None:
        if self.metric is None:
            return
        self._require_choice("metric", SET_METRICS)
        # The candidates are the k commonest labels for each k, and the commonest label set.
        n, q = Y.shape
        place = np.argsort(np.argsort(-self.label_frequencies_, kind="stable"))
        ((commonest, _),) = Counter(row.tobytes() for row in Y == 1).most_common(1)
        sets = np.vstack([np.arange(q + 1)[:, None] > place, np.frombuffer(commonest, bool)])
        sizes, positives, scores = Y.sum(axis=1), Y.sum(axis=0), []
        for chosen, hits in zip(sets, (sparse.csr_array(Y) @ sets.T).T, strict=True):
            by_row = np.array([hits, chosen.sum() - hits, sizes - hits])
            by_label = np.array([positives * chosen, (n - positives) * chosen, positives * ~chosen])
            scores.append(score_counts(Counts(by_row, by_label)))
        table = pd.DataFrame(scores).eval("hamming_loss = -hamming_loss")
        self.label_sets_ = {key: sets[best] for key, best in table.idxmax().items()}

    def _scores(self, X: Matrix) -> np.ndarray:
        return np.tile(self.label_frequencies_, (X.shape[0], 1))

    def predict(self, X: Any) -> np.ndarray:
        """The predicted labels, as a dense n×q array of 0 and 1."""
        scores = self._label_scores(X)
        return self.best_for(self.metric, len(scores)) if self.metric else (scores >= self.cut) * 1

    def best_for(self, metric: str, n_rows: int) -> np.ndarray:
        """What a prior with this `metric` would predict for so many rows."""
        labels = np.tile(self.label_sets_[metric], (n_rows, 1))
        if metric == "macro_gmean":  # a constant has either no recall or no specificity
            labels = np.random.default_rng(0).random(labels.shape) < 0.5
        return labels.astype(np.int64)


@dataclass(eq=False, repr=False)
class Forest(ProbabilityClassifier):
    """scikit-learn's random forest, whose trees predict all labels at once."""

    n_estimators: int = 100
    random_state: Any = None
    n_jobs: int | None = None
    min_samples_leaf: int = 1

    def _fit(self, X: Matrix, Y: np.ndarray) -> None:
        forest = RandomForestClassifier(criterion="gini", max_features="sqrt", **self.get_params())
        # Threads would add the trees' votes in a varying order.
        self.forest_ = forest.fit(X, Y[:, 0] if Y.shape[1] == 1 else Y).set_params(n_jobs=1)

    def _scores(self, X: Matrix) -> np.ndarray:
        return label_scores(self.forest_, X)


@dataclass(eq=False, repr=False)
class Ridge(DecisionClassifier):
    """Ridge regression on the 0/1 labels: the plainest linear model. Raising `alpha` shrinks it."""

    alpha: float = 1.0

    def _fit(self, X: Matrix, Y: np.ndarray) -> None:
        self._require("alpha")
        X = dense(X) if np.prod(X.shape) <= MOST_DENSE_CELLS else X
        self.regression_ = linear_model.Ridge(self.alpha, tol=1e-12).fit(X, Y.astype(float))

    def _scores(self, X: Matrix) -> np.ndarray:
        return self.regression_.predict(X).reshape(X.shape[0], -1)


@dataclass(eq=False, repr=False)
class SVM(DecisionClassifier):
    """One RBF SVM for each label, as `Transformation("br", base=SVC(C=C))`, on one kernel."""

    cut, ranks_constants_at_the_ends = 0.0, True

    C: float = 1.0

    def _fit(self, X: Matrix, Y: np.ndarray) -> None:
        self._require("C")
        self.svm_ = RbfSVM(self.C).fit(X, Y)

    def _scores(self, X: Matrix) -> np.ndarray:
        return self.svm_.decision_function(X)
