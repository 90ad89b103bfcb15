"""The splits and the terms of the studies on thirty sets. docs/reproducing.md gives the reasons."""

from dataclasses import replace
from math import ceil

import numpy as np

from mlrepro.copies import exact_copy_groups, folds_of
from mlrepro.datasets import Dataset
from mlrepro.experiments.splits import N_FOLDS
from mlrepro.experiments.terms import FAIR, PUBLISHED, SEED
from mlrepro.runner.jobs import Split

MOST_TRAINING_ROWS = 1000
MOST_LABELS = 50
ENOUGH_TEST_ROWS = 500


def fold_count(rows: int) -> int:
    """The first folds that have enough test rows between them, or all five."""
    return min(ceil(ENOUGH_TEST_ROWS * N_FOLDS / rows), N_FOLDS)


def capped_folds(data: Dataset) -> list[Split]:
    """Five shuffled folds that part no exact copies, each with a sample of its training rows."""
    splits = []
    for number, (train, test) in enumerate(folds_of(exact_copy_groups(data.X), N_FOLDS, SEED)):
        shuffled = np.random.default_rng([SEED, number]).permutation(train)
        splits.append((np.sort(shuffled[:MOST_TRAINING_ROWS]), test))
    return splits


def _exact_copies_among(data: Dataset, rows: np.ndarray) -> np.ndarray:
    return exact_copy_groups(data.X[rows])


#: Tuned for a metric that needs no cut, and then given the best cut for each metric.
EQUAL_TERMS = replace(
    FAIR,
    grouping=_exact_copies_among,
    seeds_benchmarks_by_name=True,
    search="sweep",
    aim=("average_precision",),
    cuts_for_each_metric=True,
    most_labels=MOST_LABELS,
)
#: Tuned and scored as in the CFDL paper's comparison.
CFDL_TERMS = replace(PUBLISHED, encodes_benchmarks=True, search="sweep", most_labels=MOST_LABELS)
