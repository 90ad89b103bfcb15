"""Feature scalers that take dense or sparse input and keep mostly-zero data sparse if they can."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted

from mlrepro.arrays import Matrix, MatrixLike, dense
from mlrepro.models.base import SparseEstimator
from mlrepro.models.parts import matrices

SCALINGS = ("none", "min-max", "z-score", "unit-rows", "unit-rows-filled")


@dataclass(eq=False, repr=False)
class Scaler(TransformerMixin, SparseEstimator):
    """Scale features in one of the ways that the studies use.

    Parameters
    ----------
    kind : {"none", "min-max", "z-score", "unit-rows", "unit-rows-filled"}
        "unit-rows" scales each row to unit length, after a z-score. If the training data is mostly
        zeros, as words and categories are, a z-score would fill it. Then columns that run from 0 to
        at most 1 stay as they are, and the others, such as a year, get a range of 1.
        "unit-rows-filled" also makes an empty row uniform, as LLSF's authors do by adding machine
        epsilon.
    """

    kind: str = "min-max"

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Learn each column's shift and spread."""
        if self.kind not in SCALINGS:
            raise ValueError(f"kind must be one of {', '.join(SCALINGS)}; not {self.kind!r}.")
        X = self._checked(X, reset=True)
        if self.kind == "none":
            self.shift_ = np.zeros(X.shape[1])
            self.spread_ = np.ones(X.shape[1])
        elif self.kind == "min-max":
            least, greatest = matrices.column_range(X)
            self.shift_ = least
            self.spread_ = np.where(greatest > least, greatest - least, 1)
        elif self.kind == "z-score" or not matrices.is_mostly_zero(X):
            standard = StandardScaler().fit(dense(X))
            self.shift_ = standard.mean_
            self.spread_ = standard.scale_
        else:  # unit rows of data that is mostly zeros
            least, greatest = matrices.column_range(X)
            is_measured = (least != 0) | (greatest > 1)  # and so no flag, nor a word's weight
            self.shift_ = matrices.offset_from_zero(X)
            self.spread_ = np.where(is_measured & (greatest > least), greatest - least, 1)
        return self

    def transform(self, X: MatrixLike) -> Matrix:
        """The scaled features."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        if sparse.issparse(X) and matrices.is_mostly_zero(self.shift_[None]):
            shifted: sparse.csr_array = matrices.shifted(X, self.shift_)
            shifted.data /= self.spread_[shifted.indices]
            X = shifted
        else:
            X = (dense(X) - self.shift_) / self.spread_
        if self.kind == "unit-rows-filled":
            empty = sparse.csr_array((row_norms(X) == 0)[:, None].astype(float))
            X = X + empty @ sparse.csr_array(np.ones((1, X.shape[1])))
        if self.kind.startswith("unit-rows"):
            X = normalize(X)
        return X

    def _checked(self, X: MatrixLike, reset: bool) -> Matrix:
        return matrices.best_storage(self._validated(X, reset))
