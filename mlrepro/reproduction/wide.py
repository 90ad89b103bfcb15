"""The protocol of the two studies on thirty sets. docs/reproducing.md gives its reasons."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from mlrepro.copies import exact_copy_groups, folds_of
from mlrepro.datasets import Dataset
from mlrepro.experiments.encoding import make_encoder, needs_encoding
from mlrepro.experiments.inputs import NamedMethod
from mlrepro.experiments.jobs import Job, Result
from mlrepro.experiments.methods import Method, with_published_rules
from mlrepro.experiments.splits import N_FOLDS, SEED, Split
from mlrepro.reproduction.extra_columns import label_dependence

MOST_ROWS, MOST_LABELS, TEST_ROWS = 1000, 50, 500
AIM = "average_precision"


def fold_count(rows: int) -> int:
    """The first folds that test 500 rows between them, or all five."""
    return min(ceil(TEST_ROWS * N_FOLDS / rows), N_FOLDS)


def capped_fold(job: Job, data: Dataset) -> Split:
    """One of five shuffled folds that part no copies, with a random sample of its training rows."""
    train, test = folds_of(exact_copy_groups(data.X), N_FOLDS, SEED)[job.split]
    return np.sort(np.random.default_rng([SEED, job.split]).permutation(train)[:MOST_ROWS]), test


def with_commonest_labels(data: Dataset, rows: np.ndarray) -> Dataset:
    kept = np.sort(np.argsort(-data.Y[rows].sum(axis=0), kind="stable")[:MOST_LABELS])
    return replace(data, Y=data.Y[:, kept], label_names=[data.label_names[j] for j in kept])


@dataclass(frozen=True)
class Terms:
    """One sweep of a method's grid: on `equal` terms, or as in the CFDL paper's comparison."""

    method: Method
    equal: bool

    def __call__(self, data: Dataset, split: Split, seed: int) -> Result:
        data, aim = with_commonest_labels(data, split[0]), AIM if self.equal else None
        encoder = make_encoder(data) if needs_encoding(data) else None
        tuned = NamedMethod("", self.method, None).procedure(data, encoder, "sweep", aim)
        if self.equal:
            tuned = replace(tuned, chooses_rules=True, inspect=label_dependence)
        else:
            plain = with_published_rules(tuned.estimator)
            tuned = replace(tuned, estimator=plain, as_published=True, skip_empty_rows=False)
        # No one table of counts would do: labels depend on the fold, and the rule on the metric.
        return replace(tuned(data, split, seed), counts={})
