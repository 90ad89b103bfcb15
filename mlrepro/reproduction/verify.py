"""Comparing recomputed rows with the stored ones, by one rule on every machine.

A fit that rounding cannot steer must match. Another may *drift*, as long as its change looks like
rounding's: small or rare, spread over several metrics, and in no one direction.
"""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlrepro.experiments.jobs import KEY, Job, Result
from mlrepro.metrics import METRICS, RANKING_METRICS, Counts
from mlrepro.report.text import DRIFTED, MATCHED, MISMATCHED
from mlrepro.reproduction import store, tolerances
from mlrepro.reproduction.extra_columns import WHOLE_NUMBERS
from mlrepro.reproduction.studies import STUDIES
from mlrepro.reproduction.tolerances import EXACT, FAR, LARGE_NETWORK, ROUNDING, Bounds, Steering
from mlrepro.text import listed

#: Results that were stored before version 0.3.0 lack these.
LATER_METRICS = ("normalised_coverage", "macro_auc")


class Verification(NamedTuple):
    """Each recomputed row's outcome, and a sentence for each thing that is wrong."""

    outcomes: dict[Job, str]
    problems: list[str]

    def in_words(self) -> str:
        found = list(self.outcomes.values())
        said = [f"{found.count(kind)} {kind}" for kind in (MATCHED, DRIFTED, MISMATCHED)]
        return listed(part for part in said if not part.startswith("0"))


class Change(NamedTuple):
    """A stored row, and the same row as it was computed now."""

    job: Job
    old: Mapping[str, Any]
    new: Mapping[str, Any]

    def beyond(self, bounds: Bounds) -> list[str]:
        """The columns, times aside, that differ by more than the bounds allow."""
        new = [column for column in self.new if column not in LATER_METRICS]
        columns = [c for c in dict.fromkeys([*self.old, *new]) if not c.endswith("seconds")]
        return [column for column in columns if not self._is_within(bounds, column)]

    def _is_within(self, bounds: Bounds, column: str) -> bool:
        old, new = self.old.get(column, ""), self.new.get(column, "")
        if not (isinstance(old, Real) and isinstance(new, Real)):
            return old == new or (column == "chosen" and bounds is FAR)
        return abs(self.gap(column)) <= (EXACT if column in WHOLE_NUMBERS else bounds).of(
            column, self.old
        )

    def gap(self, column: str) -> float:
        return self.new.get(column, np.nan) - self.old.get(column, np.nan)

    def described(self, columns: list[str]) -> str:
        def cell(row: Mapping[str, Any], column: str) -> Any:
            return f"{value:.6g}" if isinstance(value := row.get(column), float) else value

        cells = (f"{c} is {cell(self.new, c)}, but {cell(self.old, c)} is stored" for c in columns)
        return f"{self.job}: {next(cells)}" + f" ({len(columns)} cells differ)" * (len(columns) > 1)


def changes(results: Mapping[Job, Result], stored: pd.DataFrame) -> list[Change]:
    """Each of `results` beside its stored row, if there is one."""
    rows = zip(store.jobs_of(stored), stored.drop(columns=KEY).to_dict("records"), strict=True)
    return [
        Change(job, _filled(row), _filled(results[job].columns))
        for job, row in rows
        if job in results
    ]


def _filled(row: Mapping[str, Any]) -> dict[str, Any]:
    return {column: value for column, value in row.items() if pd.notna(value)}


def compare(results: Mapping[Job, Result], stored: pd.DataFrame) -> Verification:
    """Judge those of `results` that have a row in the stored table."""
    found = changes(results, stored)
    wrong = {c.job: c.described(columns) for c in found if (columns := _past_any_drift(c))}
    for method in dict.fromkeys(change.job.method for change in found):
        its_own = [c for c in found if c.job.method == method and tolerances.steering(c.job, c.old)]
        for job, problem in _too_much_drift(its_own, wrong):
            wrong.setdefault(job, problem)
    outcomes = {c.job: DRIFTED if c.beyond(EXACT) else MATCHED for c in found}
    return Verification(
        outcomes | dict.fromkeys(wrong, MISMATCHED), [*dict.fromkeys(wrong.values())]
    )


def _past_any_drift(change: Change) -> list[str]:
    """The columns that are wrong, whatever the other rows show."""
    differing, steered = change.beyond(EXACT), tolerances.steering(change.job, change.old)
    moved = {column: change.gap(column) for column in differing if column in METRICS}
    if steered and "own_micro_f1" in change.old:  # each metric has its own cut, which may jump
        return change.beyond(FAR)
    if not steered or tolerances.is_lone_change(moved):
        return differing
    return change.beyond(FAR if len(moved) >= 3 else steered.usual)


def _too_much_drift(rows: list[Change], wrong: Mapping[Job, str]) -> Iterator[tuple[Job, str]]:
    """Among one method's rows. Those of one split share their luck, so splits are counted."""

    def splits(some: list[Change]) -> int:
        return len({(change.job.dataset, change.job.split) for change in some})

    total, rows = splits(rows), [change for change in rows if change.job not in wrong]
    kinds = {
        change.job: kind for change in rows if (kind := tolerances.steering(change.job, change.old))
    }
    far = [change for change in rows if change.beyond(kinds[change.job].usual)]
    rare = [c for c in rows if _is_seldom_seen(c, kinds[c.job])]
    for some, most in ((far, (total + 3) // 5), (rare, (total + 2) // 3)):
        why = f"; {splits(some)} of {total} splits differ so, and rounding explains at most {most}"
        for change in some if splits(some) > most else ():
            yield change.job, change.described(change.beyond(EXACT)) + why

    near = [change for change in rows if change not in far]
    for key, lean in leanings(near).items():
        if abs(lean) > max(splits(near) ** -0.5, 0.15):
            way = "higher" if lean > 0 else "lower"
            problem = f"{near[0].job.method}: its rows lean one way, with {key} {way} than stored"
            yield from ((change.job, problem) for change in near if change.beyond(EXACT))


def _is_seldom_seen(change: Change, kind: Steering) -> bool:
    """Other labels in an unchanged ranking are rare in a small model. A moved cut gives them."""
    if not kind.most_splits:
        return bool(change.beyond(EXACT))
    keys = (key for key in RANKING_METRICS if key not in LATER_METRICS)
    ranks_alike = all(abs(change.gap(key)) <= ROUNDING for key in keys)
    return ranks_alike and kind.usual is not LARGE_NETWORK and bool(change.beyond(EXACT))


def leanings(rows: list[Change]) -> pd.Series:
    """Each metric's mean change, with its sign, as a share of the usual drift."""
    shares = [
        {key: c.gap(key) / kind.usual.of(key, c.old) for key in METRICS if key in c.old}
        for c in rows
        if (kind := tolerances.steering(c.job, c.old))
    ]
    return pd.DataFrame(shares).mean()


def _wrong_counts(result: Result, stored: Counts | None, outcome: str) -> Iterator[str]:
    for name, new in result.counts.items():
        old = getattr(stored, name, np.empty(0))
        allowed = 4 + old.sum() / 2 if outcome != MATCHED and name != "has_twin" else 2
        if np.shape(new) != old.shape or np.abs(new - old).sum() > allowed:
            yield name


def verify(study: str, results: Mapping[Job, Result]) -> Verification:
    """Compare recomputed rows with a study's stored ones, and check that it is stored whole."""
    stored, planned = store.load_results(study), set(STUDIES[study].jobs)
    (outcomes, problems), jobs = compare(results, stored), set(store.jobs_of(stored))
    counts = store.load_counts(study) if STUDIES[study].keeps_counts else {}
    for job in outcomes:
        for name in _wrong_counts(results[job], counts.get(job), outcomes[job]):
            outcomes[job] = MISMATCHED
            problems.append(f"{job}: the array {name} is not the stored one")
    problems += [f"{job} is stored, but is no part of the study" for job in sorted(jobs - planned)]
    problems += [f"{job} is not stored" for job in sorted((planned | set(results)) - jobs)]
    return Verification(outcomes, [f"Mismatch in {study}: {problem}" for problem in problems])
