"""Predictions as a table that a user can read, and join to their own rows."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd


def as_words(Y: np.ndarray, label_names: Sequence[str]) -> list[str]:
    """Each row's labels as one text."""
    return ["; ".join(compress(label_names, row)) for row in Y]


def labelled_rows(
    leading: Sequence[tuple[str, object]],
    label_names: Sequence[str],
    Y: np.ndarray,
    scores: np.ndarray | None,
    true: np.ndarray | None = None,
) -> pd.DataFrame:
    """The `leading` columns, the `predicted` labels, and a 0/1 and a `score:` column for each.

    With the `true` labels, each also has a `true:` column.
    Labels keep their names, and any other column gives way by taking an underscore.
    """
    taken = set(label_names)

    def free(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    columns = {free(name): cells for name, cells in leading}
    columns[free("predicted")] = as_words(Y, label_names)
    columns.update(zip(label_names, Y.T, strict=True))
    for prefix, table in (("score", scores), ("true", true)):
        if table is not None:
            for name, column in zip(label_names, table.T, strict=True):
                columns[free(f"{prefix}:{name}")] = column
    return pd.DataFrame(columns)
