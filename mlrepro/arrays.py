"""The two forms that a feature matrix takes: a NumPy array, or a SciPy CSR array."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mlrepro.text import counted

Matrix: TypeAlias = np.ndarray | sparse.csr_array
#: What a user may pass as a matrix: also nested lists, a DataFrame, or any sparse format.
MatrixLike: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix


def dense(X: MatrixLike) -> np.ndarray:
    """`X` as a NumPy array."""
    if isinstance(X, sparse.sparray | sparse.spmatrix):
        return X.toarray()
    return np.asarray(X)


def stacked(matrices: Sequence[Matrix]) -> Matrix:
    """The rows of all, in turn; sparse if any of them is."""
    if any(map(sparse.issparse, matrices)):
        return sparse.vstack([sparse.csr_array(matrix) for matrix in matrices], format="csr")
    return np.vstack(matrices)


def tidy(X: Matrix) -> Matrix:
    """`X`, still dense or sparse, in the one float64 layout that all of scikit-learn accepts."""
    if not sparse.issparse(X):
        return np.ascontiguousarray(X, dtype=np.float64)
    X = sparse.csr_array(X, dtype=np.float64, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    X.indices = X.indices.astype(np.int32)
    X.indptr = X.indptr.astype(np.int32)
    return X


def names_or_numbers(names: Sequence[str] | None, count: int, prefix: str) -> list[str]:
    """The given names, or numbered stand-ins such as y0, y1, …"""
    if names is None:
        return [f"{prefix}{index}" for index in range(count)]
    if len(names) != count:
        raise ValueError(f"Expected {counted(count, 'name')}, but got {len(names)}.")
    return [str(name) for name in names]
