"""Baselines: scikit-multilearn's problem transformations, a random forest, and the prior."""

import warnings
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state

from mlrepro.arrays import Matrix, dense
from mlrepro.metrics import SET_METRICS, Counts, score_counts
from mlrepro.models.answers import label_scores
from mlrepro.models.base import ProbabilityClassifier


class Prior(ProbabilityClassifier):
    """Ignore the features: each label's score is its frequency in training.

    Parameters
    ----------
    metric : str, optional
        Predict what is best for this key of `score_all`: one label set for every row or, for the
        macro G-mean, coin tosses. By default, predict the labels that half of the rows have.

    Examples
    --------
    >>> from mlrepro import load_dataset
    >>> from mlrepro.models import Prior
    >>> data = load_dataset("yeast")
    >>> model = Prior().fit(data.X[:200], data.Y[:200])
    >>> model.predict(data.X[200:201])
    array([[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0]])
    """

    metric: str | None = None  # as in models that were saved before version 0.3.0

    def __init__(self, metric: str | None = None) -> None:
        self.metric = metric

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


class Forest(ProbabilityClassifier):
    """scikit-learn's random forest, whose trees predict all labels at once.

    Examples
    --------
    >>> from mlrepro import load_dataset
    >>> from mlrepro.models import Forest
    >>> data = load_dataset("yeast")
    >>> model = Forest(n_estimators=10, random_state=0).fit(data.X[:200], data.Y[:200])
    >>> model.predict(data.X[200:]).shape
    (2217, 14)
    """

    def __init__(
        self, n_estimators: int = 100, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Matrix, Y: np.ndarray) -> None:
        forest = RandomForestClassifier(criterion="gini", max_features="sqrt", **self.get_params())
        # Threads would add the trees' votes in a varying order.
        self.forest_ = forest.fit(X, Y[:, 0] if Y.shape[1] == 1 else Y).set_params(n_jobs=1)

    def _scores(self, X: Matrix) -> np.ndarray:
        return label_scores(self.forest_, X)


class Transformation(ProbabilityClassifier):
    """One of scikit-multilearn's problem transformations, over logistic regression.

    Parameters
    ----------
    kind : {"br", "cc", "lp", "rakel"}
        Binary relevance; a classifier chain in column order; label powerset; or RAkEL with disjoint
        sets of three labels. The last two predict the likeliest label set, and score each label by
        the total probability of the sets that hold it.
    random_state : int, optional
        Seeds RAkEL's choice of sets.

    Examples
    --------
    >>> from mlrepro import load_dataset
    >>> from mlrepro.models import Scaler, Transformation
    >>> data = load_dataset("yeast")
    >>> X = Scaler("min-max").fit(data.X[:200]).transform(data.X)
    >>> model = Transformation("br").fit(X[:200], data.Y[:200])
    >>> model.predict(X[200:]).shape
    (2217, 14)
    """

    def __init__(self, kind: str = "br", random_state: Any = None) -> None:
        self.kind = kind
        self.random_state = random_state

    def _fit(self, X: Matrix, Y: np.ndarray) -> None:
        self._require_choice("kind", ("br", "cc", "lp", "rakel"))
        # A constant label crashes the library, and is predicted as its constant anyway.
        self.varying_ = np.flatnonzero(np.ptp(Y, axis=0))
        self.model_ = self._library_model(len(self.varying_))
        if len(self.varying_):
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The number of unique classes")
                self.model_.fit(sparse.csr_matrix(X), sparse.csr_matrix(Y[:, self.varying_]))

    def _library_model(self, q: int) -> Any:
        from skmultilearn.cluster import FixedLabelSpaceClusterer
        from skmultilearn.ensemble import LabelSpacePartitioningClassifier
        from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain, LabelPowerset

        kinds = {"br": BinaryRelevance, "cc": ClassifierChain}
        transformation = kinds.get(self.kind, LabelPowerset)
        # Spelt out, as stored rows depend on them and the library's defaults move.
        base = LogisticRegression(solver="lbfgs", tol=1e-4, max_iter=1000)
        model = transformation(base, require_dense=[False, True])
        if self.kind != "rakel":
            return model
        # The library's RakelD, from its own parts: its draw of the sets obeys only the global seed,
        # and crashes unless they are all of one size.
        order = check_random_state(self.random_state).permutation(q).tolist()
        sets = FixedLabelSpaceClusterer([order[start : start + 3] for start in range(0, q, 3)])
        return LabelSpacePartitioningClassifier(model, sets, require_dense=[False, False])

    def _spread(self, X: Matrix, answer: Any) -> np.ndarray:
        """The library's answer for the varying labels, among the constant ones."""
        table = np.tile(self.label_frequencies_, (X.shape[0], 1))
        if len(self.varying_):
            table[:, self.varying_] = dense(answer(sparse.csr_matrix(X)))
        return table

    def _scores(self, X: Matrix) -> np.ndarray:
        return self._spread(X, self._probabilities)

    def _probabilities(self, X: Matrix) -> Matrix:
        if self.kind == "lp":
            return _marginals(self.model_, X)
        if self.kind == "rakel":
            parts = self.model_
            table = np.hstack([_marginals(powerset, X) for powerset in parts.classifiers_])
            return table[:, np.argsort(np.concatenate(parts.partition_))]
        return self.model_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        """The predicted labels, as a dense n×q array of 0 and 1."""
        return self._spread(self._checked(X), self.model_.predict).astype(np.int64)


def _marginals(powerset: Any, X: Matrix) -> np.ndarray:
    """What the library's `predict_proba` adds up cell by cell, as one product."""
    label_sets = dense(powerset.inverse_transform(powerset.classifier.classes_))
    return np.minimum(powerset.classifier.predict_proba(X) @ label_sets, 1)
