"""The features that the blend works on: free of units, and of outliers' pull."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler, normalize
from sklearn.utils.validation import check_is_fitted

from mlrepro.arrays import Matrix, MatrixLike, dense, tidy
from mlrepro.models.base import SparseEstimator
from mlrepro.models.parts.matrices import is_mostly_zero, offset_from_zero, shifted


class LinearQuantiles(QuantileTransformer):
    """Quantiles by linear interpolation, which scikit-learn gave up in its version 1.10."""

    def fit(self, X: np.ndarray, y: object = None) -> Self:
        super().fit(X)
        self.quantiles_ = np.percentile(X, self.references_ * 100, axis=0, method="linear")
        return self


class FeatureWeighting(TransformerMixin, SparseEstimator):
    """Rank dense features, and weight sparse ones by how rare they are.

    A dense column becomes the z-score of its ranks. Data that is mostly zeros is treated as TF-IDF
    treats words, but more gently: a cell becomes √(its value ÷ the column's mean nonzero size ×
    the column's inverse document frequency). Either way, a row's length is about 1.
    """

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Learn each column's quantiles or its weight."""
        X = self._validated(X, reset=True)
        self.is_sparse_ = is_mostly_zero(X)
        if self.is_sparse_:
            self.offset_ = offset_from_zero(X)  # or a column of years would be all but constant
            sizes = abs(tidy(shifted(sparse.csr_array(X), self.offset_)))
            total = sizes.sum(axis=0)
            idf = TfidfTransformer().fit(sizes).idf_
            self.weights_ = idf * (sizes != 0).sum(axis=0) / np.where(total > 0, total, 1)
        else:
            ranks = LinearQuantiles(n_quantiles=min(100, X.shape[0]), subsample=None)
            self.ranks_ = make_pipeline(ranks, StandardScaler()).fit(tidy(dense(X)))
        return self

    def transform(self, X: MatrixLike) -> Matrix:
        """The weighted features, which are sparse if the training data was mostly zeros."""
        check_is_fitted(self)
        X = self._validated(X, reset=False)
        if not self.is_sparse_:
            return tidy(self.ranks_.transform(tidy(dense(X))) / np.sqrt(X.shape[1]))
        Z: sparse.csr_array = tidy(shifted(sparse.csr_array(X), self.offset_))
        Z.data = np.sign(Z.data) * np.sqrt(abs(Z.data) * self.weights_[Z.indices])
        return normalize(Z)

    def __setstate__(self, state: dict[str, object]) -> None:
        if state.get("is_sparse_"):  # before version 0.3.0, no column was shifted
            state = {"offset_": np.zeros(1), **state}
        super().__setstate__(state)
