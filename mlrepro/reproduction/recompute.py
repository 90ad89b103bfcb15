"""Which of a notebook's rows are computed while it runs, and which are read from the store."""

from collections.abc import Mapping, Sequence

import pandas as pd

from mlrepro.experiments.jobs import KEY, Result
from mlrepro.metrics import METRICS
from mlrepro.report.text import NOT_COMPUTED, OWN_SETTING
from mlrepro.reproduction.store import jobs_of
from mlrepro.reproduction.tables import TITLES
from mlrepro.reproduction.verify import Verification, compare
from mlrepro.text import listed

COMPUTED, READ = "computed", "read"
#: In the processor seconds that are stored, so that every machine makes the same choice.
SECONDS_FOR_ALL, SECONDS_FOR_FIRST = 60, 40


def splits_to_compute(
    stored: pd.DataFrame, own: Mapping[str, str], n_splits: int, recompute: bool | None
) -> dict[str, int]:
    """How many splits of each method to compute; methods with none are left out.

    `own` has each method's changes from the published setting. A method with any is computed whole.
    The rest are too if that is quick. Otherwise, the quickest have their first split computed.
    """
    rows = _readable(stored, own, n_splits)
    seconds = rows.filter(like="seconds").sum(axis=1)
    first = seconds[rows["split"] == 0].groupby(rows["method"]).sum().sort_values()
    counts = dict.fromkeys(own, n_splits)
    if stored.empty:
        return counts
    if recompute is False:
        counts |= {method: 0 for method, setting in own.items() if not setting}
    elif recompute is None and seconds.sum() > SECONDS_FOR_ALL:
        counts |= (first.cumsum() <= SECONDS_FOR_FIRST).astype(int).to_dict()
    return {method: count for method, count in counts.items() if count}


def _readable(stored: pd.DataFrame, own: Mapping[str, str], n_splits: int) -> pd.DataFrame:
    """The stored rows that can stand in for computing: those of the unchanged methods."""
    return stored[(stored["method"].map(own) == "") & (stored["split"] < n_splits)]


def with_stored(
    computed: Sequence[pd.DataFrame], stored: pd.DataFrame, own: Mapping[str, str], n_splits: int
) -> pd.DataFrame:
    """The computed rows of the methods in `own`, and stored ones for the splits that they lack."""
    read = _readable(stored, own, n_splits)
    parts = [rows.assign(origin=COMPUTED) for rows in computed] + [read.assign(origin=READ)]
    rows = pd.concat([part for part in parts if len(part)]).drop_duplicates(["method", "split"])
    rows = pd.concat([rows[rows["method"] == method].sort_values("split") for method in own])
    changes = rows["method"].map(own)
    rows["setting"] = changes.where(changes != "", rows["setting"])
    columns = ["dataset", "method", "split", "setting", "origin", *METRICS, "test_rows"]
    if "chosen" in stored:  # an untuned method has none
        rows["chosen"] = rows["chosen"].fillna("") if "chosen" in rows else ""
    return rows.filter([*columns, "chosen"]).reset_index(drop=True)


def origins(rows: pd.DataFrame, own: Mapping[str, str], unit: str) -> str:
    """Where each method's rows came from, as a Markdown list. `unit` is "folds" or "splits"."""
    lines = []
    for method, origin in rows.groupby("method", sort=False)["origin"]:
        now, count = (origin == COMPUTED).sum(), len(origin)
        said = [f"**{now} of {count} {unit} computed now**"] if now else []
        said += [f"{count - now} read from the stored results"] if now < count else []
        yours = f", with your own setting (`{own[method]}`)" if own[method] else ""
        lines.append(f"- {TITLES[method]}: {listed(said)}{yours}.")
    return "\n".join(lines)


def check(rows: pd.DataFrame, stored: pd.DataFrame) -> tuple[pd.DataFrame, Verification]:
    """`rows` with an `outcome` each, from comparing the computed ones with the stored."""
    is_read = rows["origin"] == READ if "origin" in rows else [False] * len(rows)
    columns = rows.filter([*METRICS, "chosen", "test_rows"]).fillna({"chosen": ""})
    new = zip(jobs_of(rows), columns.to_dict("records"), is_read, strict=True)
    known = dict(zip(jobs_of(stored), stored.to_dict("records"), strict=True))
    # A notebook's rows lack a study's further columns, so those stay as they are stored.
    results = {
        job: Result({k: v for k, v in known[job].items() if k not in KEY} | row)
        for job, row, read in new
        if job in known and not read
    }
    found = compare(results, stored)
    outcomes = [
        NOT_COMPUTED if read else found.outcomes.get(job, OWN_SETTING)
        for job, read in zip(jobs_of(rows), is_read, strict=True)
    ]
    return rows.assign(outcome=outcomes), found


def in_words(found: Verification) -> str:
    """What `check` verified, as Markdown."""
    if not found.outcomes:
        return "No stored row was computed again here, so this run verifies none."
    sentence = f"Against the stored results, the rows that were computed: **{found.in_words()}**."
    return " ".join([sentence, *(f"{problem}." for problem in found.problems)])
