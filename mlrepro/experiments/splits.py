"""The training and test rows. They depend on no method, so every method sees the same ones."""

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit

Split = tuple[np.ndarray, np.ndarray]

SEED = 0
N_FOLDS = 5
N_HOLDOUTS = 10


def folds(n_rows: int, n_folds: int = N_FOLDS, seed: int = SEED) -> list[Split]:
    """Shuffled k-fold cross-validation."""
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
