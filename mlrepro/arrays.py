"""The two forms that a feature matrix takes: a NumPy array, or a SciPy CSR array."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

Matrix: TypeAlias = Any


def dense(X: Matrix) -> np.ndarray:
    """`X` as a NumPy array."""
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def tidy(X: Matrix) -> Matrix:
    """`X`, still dense or sparse, in the one float64 layout that all of scikit-learn accepts."""
    if not sparse.issparse(X):
        return np.ascontiguousarray(X, dtype=np.float64)
    X = sparse.csr_array(X, dtype=np.float64, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    return X
