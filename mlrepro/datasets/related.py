"""Which rows of a data set are related, so that no split may part them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlrepro.copies import copies_among, duplicate_groups, joined
from mlrepro.datasets.dataset import Dataset
from mlrepro.text import counted

#: Copies may join named groups into one of at most this share of the rows. More cannot be split.
LARGEST_JOINED = 0.5


class RelatedRows(NamedTuple):
    """A code for each row, from 0, which related rows share; and what was found and assumed."""

    groups: np.ndarray
    notes: list[str]


def related_rows(data: Dataset) -> RelatedRows:
    """Join the rows that `data.groups` relates with those that are copies. Labels play no part."""
    columns = np.setdiff1d(np.arange(data.X.shape[1]), data.counters)
    if data.texts is None:
        copies = copies_among(data.X[:, columns], texts=[])
    else:
        plain = columns[columns < len(data.plain_features)]
        copies = copies_among(data.X[:, plain], texts=data.texts.T.tolist())

    groups = copies
    notes: list[str] = []
    if data.groups is not None:
        groups, notes = _with_named(copies, pd.factorize(data.groups)[0], data.group_column)
    kept = _followers(copies * len(groups) + groups)  # copies that also share their final group
    if kept:
        notes.append(
            "Rows that were taken for exact or near copies of another, and kept in its fold: "
            f"{kept:,}."
        )
    natural = _followers(joined(copies, duplicate_groups(data.X[:, columns]))) - _followers(copies)
    if natural and data.groups is None:
        notes.append(
            "Rows that repeat another, as few values make likely, and were taken for separate "
            f"cases: {natural:,}."
        )
    return RelatedRows(groups, notes)


def _with_named(copies: np.ndarray, named: np.ndarray, column: str | None) -> RelatedRows:
    """The named groups, which always stay whole, joined by the copies among them."""
    notes = []
    if _followers(named):
        source = "a group" if column is None else f"a value of {column!r}"
        notes.append(
            f"Rows that share {source} were kept in one fold: "
            f"{len(named):,} rows in {counted(named.max() + 1, 'group')}."
        )
    groups = joined(copies, named)
    is_huge = np.bincount(groups)[groups] > LARGEST_JOINED * len(groups)
    if len(np.unique(named[is_huge])) > 1:
        groups = pd.factorize(np.where(is_huge, -1 - named, groups))[0]
        notes.append(
            "Copies link most of the groups, which would leave nothing to test on. So those groups "
            "were not joined, and the copies that they share flatter the scores."
        )
    return RelatedRows(groups, notes)


def _followers(groups: np.ndarray) -> int:
    """How many rows are not the first of their group."""
    return len(groups) - len(np.unique(groups))
