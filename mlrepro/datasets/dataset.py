"""The one in-memory form of a multi-label data set."""

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from scipy import sparse

Matrix: TypeAlias = np.ndarray | sparse.csr_array


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features ``X`` (n×d, float64, NaN where missing) and labels ``Y`` (n×q, 0/1).

    ``X`` has one column per attribute, and is sparse if the file was. ``nominal`` marks the
    columns that hold categories. Categories named by numbers keep their value; for the others,
    code ``i`` of column ``j`` stands for ``categories[j][i]``.

    ``identifiers`` holds the columns that name rows rather than describe them, ``label_source``
    says how the labels were told from the features, and ``notes`` lists what else the reader did.
    If the labels came from one column of tags, ``tags`` is its name and the separator in it.
    """

    name: str
    X: Matrix
    Y: np.ndarray
    feature_names: list[str]
    label_names: list[str]
    nominal: np.ndarray
    categories: dict[int, list[str]] = field(default_factory=dict)
    identifiers: dict[str, list[str]] = field(default_factory=dict)
    label_source: str = "as given"
    notes: list[str] = field(default_factory=list)
    tags: tuple[str, str] | None = None

    def __repr__(self) -> str:
        (rows, features), labels = self.X.shape, self.Y.shape[1]
        return f"Dataset({self.name!r}: {rows} rows, {features} features, {labels} labels)"


def dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def tidy(matrix: Matrix) -> Matrix:
    """Return float64 rows in the one layout that every scikit-learn estimator accepts."""
    if not sparse.issparse(matrix):
        return np.ascontiguousarray(matrix, dtype=np.float64)
    rows = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return rows
