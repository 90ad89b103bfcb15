"""Rows that repeat others. A split that parts two copies tests on a row that was trained on."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import GroupKFold, KFold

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


def copy_groups(X: Any) -> np.ndarray:
    """`duplicate_groups`, but a natural repeat, as in a table of a few categories, stays apart.

    `X` may also be a list of texts, or a table with words in it.
    """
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
    n, cells = X.shape[0], sparse.coo_array(X)

    def log_share(count: Any) -> np.ndarray:
        return np.log(np.maximum(count - 2, 1e-9) / n)  # the row and its twin are no evidence

    table = pd.DataFrame({"column": cells.col, "value": cells.data})
    alike = table.groupby(["column", "value"], dropna=False)["column"].transform("size").to_numpy()
    of_zero = log_share(n - np.bincount(cells.col, minlength=X.shape[1]))
    per_row = np.bincount(cells.row, log_share(alike) - of_zero[cells.col], n)
    return n * np.exp(of_zero.sum() + per_row)


def folds_of(groups: np.ndarray, count: int, seed: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    """At most `count` shuffled folds that keep each group whole; plain ones if no group has two."""
    distinct = len(np.unique(groups))
    if distinct in (1, len(groups)):
        return list(KFold(min(count, len(groups)), shuffle=True, random_state=seed).split(groups))
    splitter = GroupKFold(min(count, distinct), shuffle=True, random_state=seed)
    return list(splitter.split(groups, groups=groups))
