"""ML-kNN (Zhang and Zhou 2007)."""

from dataclasses import dataclass

import numpy as np

from mlrepro.arrays import Matrix
from mlrepro.metrics import ratio
from mlrepro.models.base import ProbabilityClassifier
from mlrepro.models.parts.neighbours import NeighbourIndex


@dataclass(eq=False, repr=False)
class MLkNN(ProbabilityClassifier):
    """Bayes' rule on how many of a row's k neighbours carry each label.

    Parameters
    ----------
    k : int
        Neighbours, but at most a quarter of the training rows. With more, a row that carries a
        label sees fewer others with it than the rest do, and the label is learnt backwards.
    s : float
        Laplace smoothing of the prior and the likelihood.

    Attributes
    ----------
    prior_ : array of shape (q,)
        The probability of each label.
    posterior_ : array of shape (k + 1, q)
        The probability of each label, given that t neighbours carry it.
    """

    k: int = 10
    s: float = 1.0

    def _fit(self, X: Matrix, Y: np.ndarray) -> None:
        self._require("k", least=1, whole=True)
        self._require("s")
        n, q = Y.shape
        s = self.s
        self.k_ = k = min(self.k, n // 4)
        self.index_, self.labels_ = NeighbourIndex(X), Y.astype(bool)
        self.prior_ = (s + Y.sum(axis=0)) / (2 * s + n)

        cell = self._votes(None, n) * q + np.arange(q)

        def likelihood(among: np.ndarray) -> np.ndarray:
            c = np.bincount(cell[among], minlength=(k + 1) * q).reshape(k + 1, q)
            return ratio(s + c, np.tile(s * (k + 1) + c.sum(axis=0), (k + 1, 1)))

        present = self.prior_ * likelihood(self.labels_)
        absent = (1 - self.prior_) * likelihood(~self.labels_)
        # Without smoothing, a count that training never met says nothing: keep the prior.
        seen = present + absent > 0
        self.posterior_ = np.where(seen, ratio(present, present + absent), self.prior_)

    def _votes(self, X: Matrix | None, n: int) -> np.ndarray:
        votes = np.zeros((n, self.labels_.shape[1]), dtype=np.intp)
        if self.k_ > 0:
            for neighbour in self.index_.nearest(self.k_, X).T:
                votes += self.labels_[neighbour]
        return votes

    def _scores(self, X: Matrix) -> np.ndarray:
        return np.take_along_axis(self.posterior_, self._votes(X, X.shape[0]), axis=0)
