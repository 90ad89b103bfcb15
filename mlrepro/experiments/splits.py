"""The training and test rows. They depend on no method, so every method sees the same ones."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from iterstrat.ml_stratifiers import MultilabelStratifiedKFold
from sklearn.model_selection import (
    BaseCrossValidator,
    GroupKFold,
    GroupShuffleSplit,
    KFold,
    ShuffleSplit,
)
from sklearn.utils.metadata_routing import get_routing_for_object

from mlrepro.copies import duplicate_groups, joined
from mlrepro.datasets import Dataset
from mlrepro.experiments.terms import SEED
from mlrepro.runner.jobs import Split
from mlrepro.text import counted, option

#: Gives every split of a set.
Splitter: TypeAlias = Callable[[Dataset], list[Split]]
#: A protocol says how rows are split: by name, by a scikit-learn splitter, or row by row.
Protocol: TypeAlias = str | BaseCrossValidator | Iterable[tuple[Iterable[int], Iterable[int]]]

N_FOLDS = 5
N_HOLDOUTS = 10
TEST_SHARE = 0.2
TUNING_SHARE = 0.25
#: The protocols that have a name, each in words.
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
    n_rows: int, repeats: int = N_HOLDOUTS, test_share: float = TEST_SHARE, seed: int = SEED
) -> list[Split]:
    """Repeated random splits, each in row order."""
    splitter = ShuffleSplit(repeats, test_size=test_share, random_state=seed)
    return [(np.sort(train), np.sort(test)) for train, test in splitter.split(np.arange(n_rows))]


def grouped_holdouts(
    groups: np.ndarray, repeats: int = N_HOLDOUTS, test_share: float = TEST_SHARE, seed: int = SEED
) -> list[Split]:
    """Repeated random splits that test on a share of the groups.

    If each row is a group of its own, numbered in order, they are those of `holdouts`.
    """
    splitter = GroupShuffleSplit(repeats, test_size=test_share, random_state=seed)
    return list(splitter.split(groups, groups=groups))


def tuning_split(groups: np.ndarray, seed: int) -> Split:
    """A held-out quarter of the groups."""
    if groups.max() == 0:
        raise ValueError("All the training rows are related, so none can be held out.")
    return grouped_holdouts(groups, repeats=1, test_share=TUNING_SHARE, seed=seed)[0]


def stratified_folds(
    Y: np.ndarray, n_folds: int = N_FOLDS, seed: int = SEED, groups: np.ndarray | None = None
) -> list[Split]:
    """Deal each label's rows evenly over the folds, rarest label first (Sechidis et al. 2011).

    A group is dealt whole, as if it were one row with all the labels of its rows.
    """
    if groups is None:
        groups = np.arange(len(Y))
    of_groups = np.zeros((groups.max() + 1, Y.shape[1]), dtype=np.int64)
    np.maximum.at(of_groups, groups, Y)
    if Y.shape[1] == 1:  # the library wants two columns
        of_groups = np.hstack([of_groups, 1 - of_groups])
    dealer = MultilabelStratifiedKFold(n_folds, shuffle=True, random_state=seed)
    splits = []
    for _, tested in dealer.split(of_groups, of_groups):
        if not len(tested):
            raise ValueError(
                f"The rows are too few to stratify into {n_folds} folds; give {option('splits')} "
                "a lower number."
            )
        is_test = np.isin(groups, tested)
        splits.append((np.flatnonzero(~is_test), np.flatnonzero(is_test)))
    return splits


def standard_split(data: Dataset) -> Split:
    """The training and test halves that come with a set."""
    if data.test_rows is None:
        raise ValueError(f"{data.name!r} has no standard split; choose another protocol.")
    return np.setdiff1d(np.arange(len(data.Y)), data.test_rows), data.test_rows


@dataclass(frozen=True, kw_only=True)
class NamedSplitter:
    """The `Splitter` of one of `PROTOCOLS`. If it `follows_groups`, it parts no `data.groups`."""

    protocol: str
    count: int = N_FOLDS
    test_share: float = TEST_SHARE
    seed: int = SEED
    follows_groups: bool = False

    def __call__(self, data: Dataset) -> list[Split]:
        if self.protocol == "standard":
            return [standard_split(data)]
        groups = np.arange(len(data.Y))
        if self.follows_groups and data.groups is not None:
            groups = data.groups
        if self.protocol == "grouped":
            groups = joined(duplicate_groups(data.X), groups)
        if self.protocol == "holdout":
            return self._holdouts(groups)
        self._check_enough(groups, data)
        return self._folds(groups, data.Y)

    def _check_enough(self, groups: np.ndarray, data: Dataset) -> None:
        n_groups = int(groups.max()) + 1
        if 2 <= self.count <= n_groups:
            return
        units = counted(n_groups, "different row")
        if n_groups < len(groups):
            units = f"{counted(n_groups, 'group')} of related rows"
        message = (
            f"Cannot cut {units} into {counted(self.count, 'fold')}; give {option('splits')} "
            "another number."
        )
        if data.group_column and n_groups < self.count:
            message += (
                f" The column {data.group_column!r} relates them; if it should not, pass "
                f"{option('groups', 'none')}."
            )
        raise ValueError(message)

    def _holdouts(self, groups: np.ndarray) -> list[Split]:
        n_groups = groups.max() + 1
        if self.count < 1 or not 0 < self.test_share * n_groups <= n_groups - 1:
            raise ValueError(
                f"A hold-out needs {option('splits')} of 1 or more, and rows on both sides."
            )
        return grouped_holdouts(groups, self.count, self.test_share, self.seed)

    def _folds(self, groups: np.ndarray, Y: np.ndarray) -> list[Split]:
        if self.protocol == "stratified":
            return stratified_folds(Y, self.count, self.seed, groups)
        if self.protocol == "grouped" or groups.max() + 1 < len(Y):
            return grouped_folds(groups, self.count, self.seed)
        return folds(len(Y), self.count, self.seed)

    def __str__(self) -> str:
        words = PROTOCOLS[self.protocol]
        return words.format(count=self.count, share=self.test_share, seed=self.seed)


@dataclass(frozen=True, eq=False)
class MadeSplits:
    """The `Splitter` of splits that were made beforehand."""

    splits: list[Split]

    def __call__(self, data: Dataset) -> list[Split]:
        return self.splits


class OwnSplitter:
    """The `Splitter` of a scikit-learn splitter, or of a list of (training rows, test rows)."""

    def __init__(self, given: Protocol) -> None:
        self._splitter: BaseCrossValidator | None = None
        self._pairs = []
        if hasattr(given, "split"):
            self._splitter = given
        elif isinstance(given, Iterable):
            self._pairs = list(given)  # a generator must last for every set
        else:
            raise ValueError(
                f"A protocol is a name, a splitter or a list of splits; not {given!r}."
            )

    @property
    def follows_groups(self) -> bool:
        """Whether it is a splitter that asks for groups, as `GroupKFold` does."""
        return bool(get_routing_for_object(self._splitter).consumes("split", ["groups"]))

    def __call__(self, data: Dataset) -> list[Split]:
        every_row = np.arange(len(data.Y))
        try:
            pairs = self._pairs_of(data)
            splits = [(every_row[list(train)], every_row[list(test)]) for train, test in pairs]
        except (IndexError, TypeError, ValueError) as error:
            raise ValueError(f"The protocol cannot split {data.name!r}: {error}") from error
        if not splits or not all(len(train) and len(test) for train, test in splits):
            raise ValueError("The protocol must give splits with rows on both sides.")
        if any(np.isin(test, train).any() for train, test in splits):
            raise ValueError("The protocol puts a row into both the training and the test rows.")
        return splits

    def _pairs_of(self, data: Dataset) -> Iterable:
        if self._splitter is None:
            return self._pairs
        if self.follows_groups:
            return self._splitter.split(data.X, data.Y, groups=data.groups)
        return self._splitter.split(data.X, data.Y)

    def __str__(self) -> str:
        if self._splitter is None:
            return "the given splits"
        return " ".join(repr(self._splitter).split())
