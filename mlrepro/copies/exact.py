"""Rows that equal others in every cell. The stored studies were split by these numbers."""

import numpy as np
import pandas as pd
from scipy import sparse

from mlrepro.arrays import Matrix, tidy

#: A repeat is natural if chance alone would give a row at least this many twins.
NATURAL = 0.01


def duplicate_groups(X: Matrix) -> np.ndarray:
    """Number the rows from 0, so that rows with identical features share a number."""
    X = tidy(X)
    if isinstance(X, np.ndarray):
        keys = ((row + 0.0).tobytes() for row in X)  # adding 0 turns −0 into 0
    else:
        spans = map(slice, X.indptr[:-1], X.indptr[1:])
        keys = (X.indices[span].tobytes() + X.data[span].tobytes() for span in spans)
    seen: dict[bytes, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys], dtype=np.int64)


def exact_copy_groups(X: Matrix) -> np.ndarray:
    """`duplicate_groups`, but a natural repeat, as in a table of a few categories, stays apart."""
    if not sparse.issparse(X) and np.asarray(X[:1]).dtype.kind not in "biuf":
        cells = pd.DataFrame(X).astype(str)
        if np.ndim(X) == 1:
            return pd.factorize(cells.iloc[:, 0])[0]
        X = cells.apply(lambda column: pd.factorize(column)[0])
    groups = duplicate_groups(X)
    rows = np.arange(len(groups))
    if groups.max() in (0, rows[-1]):
        return rows
    return pd.factorize(np.where(_twins_by_chance(tidy(X)) < NATURAL, groups, -1 - rows))[0]


def _twins_by_chance(X: Matrix) -> np.ndarray:
    """How many rows would equal each row, if the columns were filled independently."""
    n = X.shape[0]
    cells = sparse.coo_array(X)

    def log_share(count: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(count - 2, 1e-9) / n)  # the row and its twin are no evidence

    table = pd.DataFrame({"column": cells.col, "value": cells.data})
    alike = table.groupby(["column", "value"], dropna=False)["column"].transform("size").to_numpy()
    of_zero = log_share(n - np.bincount(cells.col, minlength=X.shape[1]))
    per_row = np.bincount(cells.row, log_share(alike) - of_zero[cells.col], n)
    return n * np.exp(of_zero.sum() + per_row)
