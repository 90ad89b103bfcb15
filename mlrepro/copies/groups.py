"""Groups of related rows, given as a code for each row, and folds that keep them whole."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import GroupKFold, KFold

#: More rows than this share of a table, and than this number, are a kind of case, and not one case.
LARGEST_SHARE = 0.1
ALWAYS_ALLOWED = 10


def is_too_large(sizes: np.ndarray, rows: int) -> np.ndarray:
    """Whether groups of these sizes hold too many of a table's rows to be copies of one."""
    return sizes > max(ALWAYS_ALLOWED, LARGEST_SHARE * rows)


def first_rows(groups: np.ndarray) -> np.ndarray:
    """The first row of each group, in the order of their codes."""
    return np.unique(groups, return_index=True)[1]


def linked(rows: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Codes from 0, in order of appearance, under which `first[i]` and `second[i]` share one."""
    links = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(rows, rows))
    _, components = connected_components(links, directed=False)
    return pd.factorize(components)[0]


def _first_of_group(groups: np.ndarray) -> np.ndarray:
    """For each row, the first row of its group."""
    _, firsts, codes = np.unique(groups, return_index=True, return_inverse=True)
    return firsts[codes]


def joined(*groupings: np.ndarray) -> np.ndarray:
    """The smallest groups that keep whole every group of each of the groupings."""
    rows = len(groupings[0])
    first = np.concatenate([_first_of_group(groups) for groups in groupings])
    return linked(rows, first, np.tile(np.arange(rows), len(groupings)))


def folds_of(
    groups: np.ndarray, count: int, seed: int | np.integer | np.random.RandomState | None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """At most `count` shuffled folds that keep each group whole; plain ones if no group has two."""
    distinct = len(np.unique(groups))
    if distinct in (1, len(groups)):
        return list(KFold(min(count, len(groups)), shuffle=True, random_state=seed).split(groups))
    splitter = GroupKFold(min(count, distinct), shuffle=True, random_state=seed)
    return list(splitter.split(groups, groups=groups))
