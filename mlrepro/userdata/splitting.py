"""The ways to split a user's rows into training and test rows."""

import numpy as np

from mlrepro.datasets import Dataset, duplicate_groups
from mlrepro.experiments.splits import N_FOLDS, N_HOLDOUTS, Split, folds, grouped_folds, holdouts

PROTOCOLS = {
    "kfold": "{count}-fold cross-validation, shuffled",
    "stratified": "{count}-fold cross-validation with iterative stratification",
    "grouped": "{count}-fold cross-validation that keeps duplicate rows together",
    "holdout": "{count} × random hold-out of {share:.0%} of the rows",
}


def make_splits(
    data: Dataset, protocol: str, count: int | None, test_share: float, seed: int
) -> tuple[list[Split], str]:
    """Return the splits, and what they are in words."""
    if protocol not in PROTOCOLS:
        raise ValueError(f"There is no protocol {protocol!r}; choose from {', '.join(PROTOCOLS)}.")
    rows = len(data.Y)
    if protocol == "holdout":
        count = N_HOLDOUTS if count is None else count
        if count < 1 or not 0 < test_share * rows <= rows - 1:
            raise ValueError("A hold-out needs --splits of 1 or more, and rows on both sides.")
        splits = holdouts(rows, count, test_share, seed)
    else:
        count = N_FOLDS if count is None else count
        groups = duplicate_groups(data.X) if protocol == "grouped" else np.arange(rows)
        if not 2 <= count <= (most := groups.max() + 1):
            raise ValueError(f"Cannot cut {most} rows into {count} folds; change --splits.")
        if protocol == "stratified":
            splits = stratified_folds(data.Y, count, seed)
        else:
            splits = (
                grouped_folds(groups, count, seed)
                if protocol == "grouped"
                else folds(rows, count, seed)
            )
    return splits, PROTOCOLS[protocol].format(count=count, share=test_share) + f", seed {seed}"


def stratified_folds(Y: np.ndarray, count: int, seed: int) -> list[Split]:
    """Deal each label's rows evenly over the folds, rarest label first (Sechidis et al. 2011)."""
    from skmultilearn.model_selection import IterativeStratification

    order = np.random.default_rng(seed).permutation(len(Y))
    state = np.random.get_state()  # noqa: NPY002 - the library obeys only the global seed
    np.random.seed(seed)  # noqa: NPY002
    try:
        splits = list(IterativeStratification(count).split(order, Y[order]))
    finally:
        np.random.set_state(state)  # noqa: NPY002
    if not all(len(test) for _, test in splits):
        raise ValueError(f"The rows are too few to stratify into {count} folds; lower --splits.")
    return [(np.sort(order[train]), np.sort(order[test])) for train, test in splits]
