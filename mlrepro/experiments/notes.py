"""What a user should know about a finished run, in sentences."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from mlrepro.experiments.entrants import BASELINE, Entrant
from mlrepro.experiments.inputs import Input
from mlrepro.experiments.runner import Run
from mlrepro.experiments.tuning import edges_reached
from mlrepro.models.base import gives_scores
from mlrepro.report.text import listed

NEARLY_ALL = 0.9


def notes_on_run(run: Run, entrants: Mapping[str, Entrant], tune: str | None) -> list[str]:
    """Failures come first."""
    failed = Counter((job.method, job.dataset, why) for job, why in sorted(run.failures.items()))
    notes = [
        f"{method} failed on {dataset}, in {count} of its splits: {why}"
        for (method, dataset, why), count in failed.items()
    ]
    warned = ((job.method, text) for job, done in run.results.items() for text in done.warnings)
    notes += [f"{method} warned: {text}" for method, text in dict.fromkeys(warned)]
    if blind := [
        name for name, method, _ in entrants.values() if not gives_scores(method.estimator)
    ]:
        notes.append(f"No scores, and so no ranking metrics, come from {listed(blind)}.")
    if unsaved := dict.fromkeys(job.method for job in run.unsaved):
        notes.append(
            f"Not all the code and settings of {listed(unsaved)} can be read, so a change would go "
            "unnoticed. Those fits are not saved, and are computed every time."
        )
    return notes + (_on_tuning(run, entrants) if tune else [])


def on_empty_rows(inputs: Mapping[str, Input], are_skipped: bool) -> list[str]:
    shares = {name: given.data.empty_share for name, given in inputs.items()}
    where = [f"{share:.1%} of {name}" for name, share in shares.items() if share]
    fate = (
        "They are left out of the ranking metrics."
        if are_skipped
        else "Each scores 1 in average precision, whatever is predicted; --skip-empty-rows leaves "
        "them out of the ranking metrics."
    )
    return [f"Rows with no label are {listed(where)}. {fate}"] if where else []


def on_empty_predictions(method: str, per_row: np.ndarray, empty_share: float) -> list[str]:
    """`per_row` counts each row's predicted labels, and `empty_share` is that of the true ones."""
    empty = np.count_nonzero(per_row == 0)
    if empty < NEARLY_ALL * len(per_row) or empty <= empty_share * len(per_row):
        return []
    remedy = "" if method == "blend" else "--method blend learns its own cut. "
    return [
        f"{method} gave no label to {empty:,} of {len(per_row):,} rows, while "
        f"{1 - empty_share:.0%} of the labelled rows have one. {remedy}If a column of text was "
        "left out, name it with --text."
    ]


def on_idle_methods(run: Run, inputs: Mapping[str, Input]) -> list[str]:
    """Methods that predict next to nothing."""
    per_row: dict[tuple[str, str], list[int]] = {}
    for job, done in run.results.items():
        tp, fp, _ = done.counts["by_row"]
        per_row.setdefault((job.dataset, job.method), []).extend(np.add(tp, fp))
    return [
        f"On {name}, {text}"
        for (name, method), counts in per_row.items()
        if method != BASELINE
        for text in on_empty_predictions(method, np.array(counts), inputs[name].data.empty_share)
    ]


def _on_tuning(run: Run, entrants: Mapping[str, Entrant]) -> list[str]:
    notes = []
    for name, method, _ in entrants.values():
        rows = [done.columns for job, done in run.results.items() if job.method == name]
        edges = Counter(
            f"{parameter} = {value:g}"
            for row in rows
            for parameter, value in edges_reached(row.get("chosen", ""), method.grid).items()
        )
        if edges:
            where = listed(f"{edge} in {count}" for edge, count in sorted(edges.items()))
            notes.append(
                f"Tuning {name} ended on the edge of its grid: {where} of {len(rows)} fits. "
                "A wider grid may do better."
            )
    untuned = [
        name for name, method, _ in entrants.values() if not method.grid and name != BASELINE
    ]
    return notes + ([f"Not tuned, for want of a grid: {listed(untuned)}."] if untuned else [])
