"""New questions about a finished evaluation, answered from the scores that it kept."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mlrepro.experiments.guessing import best_guesses
from mlrepro.experiments.results.kept import MOST_KEPT_CELLS, Kept
from mlrepro.experiments.scoring import Prediction, own_measures
from mlrepro.experiments.terms import Scorer
from mlrepro.metrics import Counts, count
from mlrepro.runner.jobs import Job, Split


def _kept_of(kept: Kept, job: Job, rule: str) -> tuple[np.ndarray, np.ndarray | None]:
    """A job's labels under a rule, and its scores if it has any."""
    arrays = kept.arrays.get(job, {})
    if "own" not in arrays:
        raise ValueError(
            f"The predictions of {job.method} on {job.dataset} were not kept. A study's stored "
            "rows have none, and neither has a folder from before version 0.4.0. Nor are they kept "
            f"past {MOST_KEPT_CELLS:,} test cells in all; then evaluate fewer sets or methods."
        )
    return arrays.get(rule, arrays["own"]).astype(np.int64), arrays.get("scores")


def predictions(kept: Kept, jobs: Sequence[Job], splits: list[Split], rule: str) -> pd.DataFrame:
    """The test rows of one method's jobs on one set, in the order of the user's rows."""
    labels = []
    scores = []
    for job in jobs:
        its_labels, its_scores = _kept_of(kept, job, rule)
        labels.append(its_labels)
        if its_scores is not None:
            scores.append(its_scores)
    tested = [splits[job.split][1] for job in jobs]
    rows = np.concatenate(tested)
    split_of_row = np.repeat([job.split for job in jobs], [len(test) for test in tested])
    order = np.argsort(rows, kind="stable")
    return kept.truth[jobs[0].dataset].table(
        rows=rows[order],
        splits=split_of_row[order],
        labels=np.vstack(labels)[order],
        scores=np.vstack(scores)[order] if len(scores) == len(jobs) else None,
    )


def measures(
    kept: Kept, job: Job, splits: list[Split], rule: str, scorers: Mapping[str, Scorer]
) -> dict[str, float]:
    """The scorers' values for one job."""
    labels, scores = _kept_of(kept, job, rule)
    train, test = splits[job.split]
    Y = kept.truth[job.dataset].Y.astype(np.int64)
    predicted = Prediction(labels, scores, frequencies=Y[train].mean(axis=0))
    if "guess:micro_f1" not in kept.arrays[job]:
        return own_measures(Y[test], predicted, scorers)
    guesses = best_guesses(Y[train], len(test), scorers)
    found: dict[str, float] = {}
    for name, scorer in scorers.items():
        found |= own_measures(Y[test], predicted._replace(labels=guesses[name]), {name: scorer})
    return found


def counts_for(
    metric: str, kept: Kept, job: Job, splits: Mapping[str, list[Split]]
) -> Counts | None:
    """The counts of the prior's guess for this metric; None for a job that made no such guess."""
    guess = kept.arrays.get(job, {}).get(f"guess:{metric}")
    if guess is None:
        return None
    _, test = splits[job.dataset][job.split]
    return count(kept.truth[job.dataset].Y[test], np.tile(guess, (len(test), 1)))


def groups_of_test_rows(
    kept: Kept, dataset: str, splits: Mapping[str, list[Split]]
) -> np.ndarray | None:
    """Which test rows of a set's first split are related, if that is known."""
    truth = kept.truth.get(dataset)
    if truth is None or truth.groups is None:
        return None
    _, test = splits[dataset][0]
    return truth.groups[test]
