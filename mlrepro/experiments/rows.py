"""Training rows, with their features in whichever form the encoder takes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlrepro.experiments.encoding import RawInput


class Rows(NamedTuple):
    """Rows to learn from. `groups` is None if the terms pay no heed to related rows."""

    X: RawInput
    Y: np.ndarray
    groups: np.ndarray | None

    def take(self, rows: np.ndarray) -> "Rows":
        groups = None if self.groups is None else self.groups[rows]
        return Rows(rows_of(self.X, rows), self.Y[rows], groups)

    @property
    def units(self) -> np.ndarray:
        """A code for each row, which is equal for those that a split must keep together."""
        return np.arange(len(self.Y)) if self.groups is None else self.groups


def rows_of(X: RawInput, rows: np.ndarray) -> RawInput:
    """A copy of some rows."""
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]
