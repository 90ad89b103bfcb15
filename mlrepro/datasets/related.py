"""Which rows of a data set are related, so that no split may part them."""

from typing import NamedTuple

import numpy as np

from mlrepro.copies import copy_groups, joined
from mlrepro.datasets.dataset import Dataset


class RelatedRows(NamedTuple):
    """A code for each row, from 0, which related rows share; and what was found and assumed."""

    groups: np.ndarray
    notes: list[str]


def related_rows(data: Dataset) -> RelatedRows:
    """Join the rows that `data.groups` relates with those that are copies. Labels play no part."""
    columns = np.setdiff1d(np.arange(data.X.shape[1]), data.counters)
    groups = copy_groups(data.X[:, columns])
    copies = len(groups) - 1 - groups.max()
    notes = []
    if copies:
        notes.append(
            f"Rows that were taken for copies of another, and kept in its fold: {copies:,}."
        )
    named = getattr(data, "groups", None)
    if named is not None:
        groups = joined(groups, named)
    return RelatedRows(groups, notes)
