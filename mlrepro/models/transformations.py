"""scikit-multilearn's problem transformations, which build on any ordinary classifier."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from mlrepro.arrays import Matrix, dense
from mlrepro.models.answers import gives_scores, takes_sparse
from mlrepro.models.base import MultiLabelClassifier

CHAINS = 10


@dataclass(eq=False, repr=False)
class Transformation(MultiLabelClassifier):
    """A multi-label problem, turned into problems that an ordinary classifier can learn.

    Parameters
    ----------
    kind : {"br", "cc", "ecc", "lp", "rakel"}
        Binary relevance; a classifier chain in column order; the mean of ten chains in random
        orders; label powerset; or RAkEL with disjoint sets of three labels. The last two predict
        the likeliest label set, and score each label by the total probability of the sets that
        hold it.
    random_state : int, optional
        Seeds the chains' orders and RAkEL's choice of sets.
    base : scikit-learn classifier, optional
        The default is logistic regression. With a base that gives margins and no probabilities,
        as `SVC()` does, the scores come from `decision_function` and are cut at 0. A powerset then
        scores a label by the best set with it, minus the best set without it.
    C : float
        The C of the default base. Raising it lets the weights grow.
    """

    kind: str = "br"
    random_state: Any = None
    _: KW_ONLY
    base: Any = None
    C: float = 1.0

    def _has_probabilities(self) -> bool:
        return self.base is None or hasattr(self.base, "predict_proba")

    cut = property(lambda self: 0.5 * self._has_probabilities())
    ranks_constants_at_the_ends = property(lambda self: not self._has_probabilities())

    def _fit(self, X: Matrix, Y: np.ndarray) -> None:
        self._require_choice("kind", ("br", "cc", "ecc", "lp", "rakel"))
        self._require("C", least=1e-12)
        if self.base is not None and self.C != 1:
            raise ValueError("C belongs to the default base. For your own base, set base__C.")
        if not (self.base is None or gives_scores(self.base)):
            raise ValueError(f"The base needs predict_proba or decision_function: {self.base!r}.")
        if self.kind == "ecc":
            draw = check_random_state(self.random_state).permutation
            orders, chain = [draw(Y.shape[1]) for _ in range(CHAINS)], clone(self)
            chain.set_params(kind="cc")
            self.chains_ = [(clone(chain).fit(X, Y[:, order]), order) for order in orders]
            return
        # A constant label crashes the library, and is predicted as its constant anyway.
        self.varying_ = np.flatnonzero(np.ptp(Y, axis=0))
        self.model_ = self._library_model(len(self.varying_), sparse.issparse(X))
        if len(self.varying_):
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The number of unique classes")
                self.model_.fit(sparse.csr_matrix(X), sparse.csr_matrix(Y[:, self.varying_]))

    def _library_model(self, q: int, is_sparse: bool) -> Any:
        from skmultilearn.cluster import FixedLabelSpaceClusterer
        from skmultilearn.ensemble import LabelSpacePartitioningClassifier
        from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain, LabelPowerset

        if self.base is None:  # spelt out, as stored rows depend on it and defaults move
            base, stays_sparse = LogisticRegression(solver="lbfgs", tol=1e-4, max_iter=1000), True
            # From scikit-learn 1.10 on, C gives a warning, and alpha is its inverse.
            base.set_params(**{"alpha": 1 / self.C} if hasattr(base, "alpha") else {"C": self.C})
        else:
            base, stays_sparse = clone(self.base), is_sparse and takes_sparse(self.base)
        kinds = {"br": BinaryRelevance, "cc": ClassifierChain}
        model = kinds.get(self.kind, LabelPowerset)(base, require_dense=[not stays_sparse, True])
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
        if self.kind == "ecc":
            return np.mean([c._scores(X)[:, np.argsort(order)] for c, order in self.chains_], 0)
        return self._spread(X, self._varying_scores)

    def _varying_scores(self, X: Matrix) -> Matrix:
        model = self.model_
        if self.kind == "lp":
            return _powerset_scores(model, X)
        if self.kind == "rakel":
            table = np.hstack([_powerset_scores(powerset, X) for powerset in model.classifiers_])
            return table[:, np.argsort(np.concatenate(model.partition_))]
        if self._has_probabilities():
            return model.predict_proba(X)
        Z, d = sparse.hstack([X, model.predict(X)], format="csr"), X.shape[1]
        Z, is_chain = dense(Z) if model.require_dense[0] else Z, self.kind == "cc"
        parts = enumerate(model.classifiers_)
        return np.column_stack([p.decision_function(Z[:, : d + j * is_chain]) for j, p in parts])

    def predict(self, X: Any) -> np.ndarray:
        """The predicted labels, as a dense n×q array of 0 and 1."""
        if self.kind == "ecc":
            return super().predict(X)
        return self._spread(self._checked(X), self.model_.predict).astype(np.int64)

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each label, as a dense n×q array."""
        return self._label_scores(X)

    @available_if(lambda self: not self._has_probabilities())
    def decision_function(self, X: Any) -> np.ndarray:
        """The margin of each label, if the base has no probabilities."""
        return self._label_scores(X)


def _powerset_scores(powerset: Any, X: Matrix) -> np.ndarray:
    classifier, X = powerset.classifier, dense(X) if powerset.require_dense[0] else X
    label_sets = dense(powerset.inverse_transform(classifier.classes_))
    if hasattr(classifier, "predict_proba"):  # what the library adds up cell by cell
        return np.minimum(classifier.predict_proba(X) @ label_sets, 1)
    margins = classifier.decision_function(X)
    margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    holders = label_sets.T == 1
    return np.column_stack([margins[:, h].max(1) - margins[:, ~h].max(1) for h in holders])
