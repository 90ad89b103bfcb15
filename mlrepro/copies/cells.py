"""A row as the set of its filled cells, which is one form for tables and for texts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(frozen=True)
class Cells:
    """The cells of a matrix that are not zero, row by row. Each field has an entry for each."""

    shape: tuple[int, int]
    row: np.ndarray
    column: np.ndarray
    #: A hash of the column and the value. Sums of these are keys to any part of a row.
    key: np.ndarray
    #: A code from 0, which cells with the same column and value share.
    kind: np.ndarray

    def sum_by_row(self, values: np.ndarray) -> np.ndarray:
        """For each row, the sum of the values of its cells. Hashes wrap around."""
        sums = np.zeros(self.shape[0], values.dtype)
        np.add.at(sums, self.row, values)
        return sums


def cells_in(X: sparse.csr_array) -> Cells:
    """The filled cells of `X`. A missing value is a value like any other."""
    entries = X.tocoo()
    values = np.where(np.isnan(entries.data), np.nan, entries.data)  # NaN has many bit patterns
    key = hashed(hashed(entries.col) + values.view(np.uint64))
    kind, _ = pd.factorize(key)
    return Cells(shape=X.shape, row=entries.row, column=entries.col, key=key, kind=kind)


def hashed(numbers: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each whole number, which is the same on every machine."""
    return pd.util.hash_array(numbers.astype(np.uint64) + np.uint64(1))  # 0 would hash to 0


def total_by_key(keys: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each entry, the total weight of all that have its key."""
    codes, _ = pd.factorize(keys)
    return np.bincount(codes, weights)[codes]
