"""The training and test rows. They depend on no method, so every method sees the same ones."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from iterstrat.ml_stratifiers import MultilabelStratifiedKFold
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, KFold, ShuffleSplit

from mlrepro.copies import copy_groups, duplicate_groups
from mlrepro.datasets import Dataset

Split = tuple[np.ndarray, np.ndarray]

SEED = 0
N_FOLDS = 5
N_HOLDOUTS = 10
PROTOCOLS = {
    "kfold": "{count}-fold cross-validation, shuffled, seed {seed}",
    "stratified": "{count}-fold cross-validation with iterative stratification, seed {seed}",
    "grouped": "{count}-fold cross-validation that keeps duplicate rows together, seed {seed}",
    "holdout": "{count} × random hold-out of {share:.0%} of the rows, seed {seed}",
    "standard": "the standard split into a training and a test half",
}


def folds(n_rows: int, n_folds: int = N_FOLDS, seed: int = SEED) -> list[Split]:
    """Shuffled k-fold cross-validation, as (training rows, test rows) for each fold."""
    return list(KFold(n_folds, shuffle=True, random_state=seed).split(np.arange(n_rows)))


def grouped_folds(groups: np.ndarray, n_folds: int = N_FOLDS, seed: int = SEED) -> list[Split]:
    """Shuffled k-fold cross-validation that keeps each group on one side."""
    return list(GroupKFold(n_folds, shuffle=True, random_state=seed).split(groups, groups=groups))


def holdouts(
    n_rows: int, repeats: int = N_HOLDOUTS, test_share: float = 0.2, seed: int = SEED
) -> list[Split]:
    """Repeated random splits, each in row order."""
    splitter = ShuffleSplit(repeats, test_size=test_share, random_state=seed)
    return [(np.sort(train), np.sort(test)) for train, test in splitter.split(np.arange(n_rows))]


def grouped_holdouts(groups: np.ndarray) -> list[Split]:
    """Repeated random splits that test on a fifth of the groups."""
    splitter = GroupShuffleSplit(N_HOLDOUTS, test_size=0.2, random_state=SEED)
    return list(splitter.split(groups, groups=groups))


def tuning_split(groups: np.ndarray, seed: int) -> Split:
    """A held-out quarter of the rows, which parts no group."""
    ((_, held_out),) = holdouts(groups.max() + 1, repeats=1, test_share=0.25, seed=seed)
    return np.flatnonzero(~np.isin(groups, held_out)), np.flatnonzero(np.isin(groups, held_out))


def stratified_folds(Y: np.ndarray, n_folds: int = N_FOLDS, seed: int = SEED) -> list[Split]:
    """Deal each label's rows evenly over the folds, rarest label first (Sechidis et al. 2011)."""
    if Y.shape[1] == 1:  # the library wants two columns
        Y = np.hstack([Y, 1 - Y])
    splits = list(MultilabelStratifiedKFold(n_folds, shuffle=True, random_state=seed).split(Y, Y))
    if not all(len(test) for _, test in splits):
        raise ValueError(f"The rows are too few to stratify into {n_folds} folds; lower --splits.")
    return splits


def standard_split(data: Dataset) -> Split:
    """The training and test halves that come with a set."""
    if data.test_rows is None:
        raise ValueError(f"{data.name!r} has no standard split; choose another --protocol.")
    return np.setdiff1d(np.arange(len(data.Y)), data.test_rows), data.test_rows


def make_splits(
    data: Dataset, protocol: Any, count: int | None, test_share: float, seed: int
) -> tuple[list[Split], str]:
    """The splits of a protocol, a splitter or a list of pairs; and what they are in words."""
    rows, is_own = len(data.Y), not isinstance(protocol, str | None)
    if count is not None and (is_own or protocol == "standard"):
        raise ValueError("This protocol fixes the number of splits, so leave out --splits.")
    if is_own:
        return _own_splits(data, protocol)
    if protocol not in (None, *PROTOCOLS):
        raise ValueError(f"There is no protocol {protocol!r}; choose from {', '.join(PROTOCOLS)}.")
    if protocol == "standard":
        splits = [standard_split(data)]
    elif protocol == "holdout":
        count = N_HOLDOUTS if count is None else count
        if count < 1 or not 0 < test_share * rows <= rows - 1:
            raise ValueError("A hold-out needs --splits of 1 or more, and rows on both sides.")
        splits = holdouts(rows, count, test_share, seed)
    else:
        count = N_FOLDS if count is None else count
        grouping = {None: copy_groups, "grouped": duplicate_groups}.get(protocol)
        groups = grouping(data.X) if grouping else np.arange(rows)
        if not 2 <= count <= (most := groups.max() + 1):
            raise ValueError(
                f"Cannot cut {most} different rows into {count} folds; change --splits."
            )
        if protocol == "stratified":
            splits = stratified_folds(data.Y, count, seed)
        elif protocol == "grouped" or most < rows:
            splits = grouped_folds(groups, count, seed)
        else:
            splits = folds(rows, count, seed)
    return splits, PROTOCOLS[protocol or "kfold"].format(count=count, share=test_share, seed=seed)


def _own_splits(data: Dataset, given: Any) -> tuple[list[Split], str]:
    is_splitter, every_row = hasattr(given, "split"), np.arange(len(data.Y))
    if not (is_splitter or isinstance(given, Iterable)):
        raise ValueError(f"A protocol is a name, a splitter or a list of splits; not {given!r}.")
    try:
        pairs = given.split(data.X, data.Y) if is_splitter else given
        splits = [(every_row[list(train)], every_row[list(test)]) for train, test in pairs]
    except (IndexError, TypeError, ValueError) as error:
        raise ValueError(f"The protocol cannot split {data.name!r}: {error}") from error
    if not splits or not all(len(train) and len(test) for train, test in splits):
        raise ValueError("The protocol must give splits with rows on both sides.")
    if any(np.isin(test, train).any() for train, test in splits):
        raise ValueError("The protocol puts a row into both the training and the test rows.")
    return splits, " ".join(repr(given).split()) if is_splitter else "the given splits"
