"""What a user should know about the splits and the fits of a comparison."""

from collections import Counter

import numpy as np

from mlrepro.datasets import Dataset
from mlrepro.experiments.comparison import Comparison
from mlrepro.experiments.encoding import RawText, own_input_of
from mlrepro.experiments.methods import BASELINE
from mlrepro.experiments.named_methods import NamedMethod
from mlrepro.experiments.tuning import edges_reached
from mlrepro.runner.jobs import Split
from mlrepro.runner.running import Run
from mlrepro.text import counted, listed, option

#: A method is idle if it gives no label to this share of the rows.
NEARLY_ALL = 0.9
#: Among fewer rows, that may well be chance.
ENOUGH_ROWS = 10
ON_THE_PUBLISHED_PRIOR = (
    "As published, the prior does not make the best guess for each metric, so even a method that "
    "has learnt nothing may beat it."
)


def on_parted_rows(data: Dataset, splits: list[Split]) -> list[str]:
    """For splits that pay no heed to `data.groups`: how many related rows they part."""
    if data.groups is None:
        return []
    parted = sum(np.isin(data.groups[test], data.groups[train]).sum() for train, test in splits)
    if not parted:
        return []
    tested = sum(len(test) for _, test in splits)
    return [
        f"In the splits that you chose, {parted:,} of {counted(tested, 'test row')} are copies of "
        "a training row or related to one, which flatters the scores."
    ]


def on_unused_columns(named: NamedMethod, data: Dataset) -> list[str]:
    """A bare vectoriser can take the text alone, which the other methods are not held to."""
    if data.plain_features and isinstance(own_input_of(named.method.estimator, data), RawText):
        return [
            f"{named.name} begins with a vectoriser, so it gets the text and none of the other "
            "features. A ColumnTransformer would get them all."
        ]
    return []


def notes_on_run(run: Run, comparison: Comparison) -> list[str]:
    """Failures come first."""
    notes = _on_failures(run) + _on_warnings(run) + _on_missing_scores(run)
    if comparison.terms.search:
        notes += _on_tuning(run, comparison)
    return notes + _on_idle_methods(run, comparison)


def _on_failures(run: Run) -> list[str]:
    failed: Counter[tuple[str, str, str]] = Counter()
    for job in sorted(run.failures):
        failed[job.method, job.dataset, run.failures[job].error] += 1
    notes = [
        f"{method} failed on {dataset}, in {count} of its splits: {error}"
        for (method, dataset, error), count in failed.items()
    ]
    if any(failure.traceback for failure in run.failures.values()):
        notes.append(f"{option('on_error', 'raise')} stops at a failure, with its traceback.")
    if failed and run.how_to_resume:
        notes.append(run.how_to_resume)
    return notes


def _on_warnings(run: Run) -> list[str]:
    notes = []
    for job, result in run.results.items():
        notes += [f"{job.method} warned: {text}" for text in result.warnings]
    return list(dict.fromkeys(notes))


def _on_missing_scores(run: Run) -> list[str]:
    scored = {job.method for job, result in run.results.items() if "coverage" in result.columns}
    unscored = dict.fromkeys(job.method for job in run.results if job.method not in scored)
    if not unscored:
        return []
    return [f"No scores, and so no ranking metrics, come from {listed(unscored)}."]


def _on_tuning(run: Run, comparison: Comparison) -> list[str]:
    notes = []
    without_grid = []
    for name, named in comparison.methods.items():
        rows = [result.columns for job, result in run.results.items() if job.method == name]
        if rows and not named.method.grid and name != BASELINE:
            without_grid.append(name)
        edges: Counter[str] = Counter()
        for row in rows:
            for parameter, value in edges_reached(row.get("chosen", ""), named.method.grid).items():
                edges[f"{parameter} = {value:g}"] += 1
        if edges:
            where = listed(f"{edge} in {count}" for edge, count in sorted(edges.items()))
            notes.append(
                f"Tuning {name} ended on the edge of its grid: {where} of "
                f"{counted(len(rows), 'fit')}. A wider grid may do better."
            )
    if without_grid:
        notes.append(f"Without a grid to search: {listed(without_grid)}.")
    return notes


def _on_idle_methods(run: Run, comparison: Comparison) -> list[str]:
    rule = comparison.rule or "own"
    predicted: dict[tuple[str, str], list[int]] = {}
    for job, result in run.results.items():
        counts = result.under_rule(rule).counts
        if counts and job.method != BASELINE:
            tp, fp, _ = counts["by_row"]
            predicted.setdefault((job.dataset, job.method), []).extend(np.add(tp, fp))
    # A report may be under another rule than this note is.
    under = ", under its own rule" if comparison.terms.learns_rules and rule == "own" else ""
    notes = []
    for (dataset, method), per_row in predicted.items():
        empty_share = comparison.inputs[dataset].data.empty_share
        for text in on_empty_predictions(method, np.array(per_row), empty_share, rule):
            notes.append(f"On {dataset}{under}, {text}")
    return notes


def on_empty_predictions(
    method: str, per_row: np.ndarray, empty_share: float, rule: str
) -> list[str]:
    """`per_row` counts each row's predicted labels, and `empty_share` is that of the true ones."""
    if len(per_row) < ENOUGH_ROWS:
        return []
    empty = np.count_nonzero(per_row == 0)
    if empty < NEARLY_ALL * len(per_row) or empty <= empty_share * len(per_row):
        return []
    remedy = ""
    if rule == "own":
        remedy = f" {option('rule', 'tuned')} learns a cut that suits rare labels."
    return [
        f"{method} gave no label to {empty:,} of {counted(len(per_row), 'row')}, while "
        f"{1 - empty_share:.0%} of the labelled rows have one.{remedy}"
    ]
