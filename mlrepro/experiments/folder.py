"""The folder that an evaluation is written to, and read back from."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from mlrepro.experiments.jobs import KEY, Job
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.outcome import PER_LABEL, Evaluation
from mlrepro.experiments.reports import render_report
from mlrepro.files import as_bytes, as_csv, check_free, write_atomically
from mlrepro.metrics import Counts
from mlrepro.wording import with_plain_errors

REPORTS = ("results.csv", "table.tex", "report.html", "evaluation.json")
_UNFINISHED = "fits/unfinished"
_TABLES = ("results", "per_label", "failures")
_PLAIN = ("titles", "protocol", "notes", "metric", "scorers", "latex_titles")


def check_reports(
    folder: Path, overwrite: bool, inputs: Iterable[object], names: list[str]
) -> None:
    """A run in which fits failed is unfinished, so the same call may replace its reports."""
    marker, paths = folder / _UNFINISHED, [folder / name for name in REPORTS]
    digest = _digest(names, (path.read_bytes() for path in paths if path.is_file()))
    check_free(paths, overwrite or (marker.is_file() and marker.read_text() == digest), inputs)


def write_reports(folder: Path, found: Evaluation, how_to_resume: str) -> None:
    """All of the reports, or none."""
    texts = as_csv(found.results.round(6)), found.to_latex(), render_report(found), _as_json(found)
    files = {folder / name: text for name, text in zip(REPORTS, texts, strict=True)}
    digest = _digest([*found.splits, *found.titles], map(as_bytes, texts))
    try:
        write_atomically(files | {folder / _UNFINISHED: digest if len(found.failures) else ""})
    except OSError as error:
        error.add_note(f"The reports were not written. {how_to_resume}")
        raise


def _digest(names: list[str], contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join([ascii(names).encode(), *contents])).hexdigest()


def _as_json(found: Evaluation) -> str:
    parts = {name: getattr(found, name) for name in (*_PLAIN, "splits")}
    parts |= {name: getattr(found, name).to_dict("list") for name in _TABLES}
    parts["counts"] = [(job, of.by_row, of.by_label) for job, of in found.counts.items()]
    return json.dumps({"format": 1} | parts, default=lambda array: array.tolist())


@with_plain_errors
def load_evaluation(folder: str | Path) -> Evaluation:
    """What `evaluate(out=folder)` found. It needs neither the data nor the methods' code.

    A folder from before version 0.3.0 gives the columns that its results.csv has.
    """
    path = Path(folder, REPORTS[-1]).expanduser()
    path = path if path.exists() else path.with_name(REPORTS[0])
    try:
        return _from_json(path) if path.suffix == ".json" else _from_csv(path)
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged, or evaluate did not write it: {error!r}") from None


def _from_json(path: Path) -> Evaluation:
    parts = json.loads(path.read_bytes())
    splits = {
        name: [(np.array(train), np.array(test)) for train, test in of]
        for name, of in parts["splits"].items()
    }
    counts = {Job(*job): Counts(*map(np.array, of)) for job, *of in parts["counts"]}
    results, per_label, failures = (pd.DataFrame(parts[name]) for name in _TABLES)
    return Evaluation(results, per_label, failures, splits, counts, *(parts[n] for n in _PLAIN))


def _from_csv(path: Path) -> Evaluation:
    """The rows alone. One that other methods have, and this method lacks, is a fit that failed."""
    words = {"dataset": str, "method": str}
    results = pd.read_csv(path, dtype=words, keep_default_na=False, na_values=[""])
    for column in ("dataset", "method"):  # as_csv guards these against spreadsheets
        results[column] = results[column].str.replace(r"^'(?=\s*[-+=@])", "", regex=True)
    names = results["method"].unique()
    planned = results[["dataset", "split"]].drop_duplicates()
    planned = planned.merge(pd.DataFrame({"method": names}), how="cross")
    absent = planned.merge(results[KEY[:3]], how="left", indicator=True).query("_merge != 'both'")
    return Evaluation(
        results,
        pd.DataFrame(columns=PER_LABEL),
        absent[KEY[:3]].assign(error="not recorded"),
        {name: [] for name in results["dataset"]},
        {},
        {name: METHODS[name].title if name in METHODS else name for name in names},
        "the splits that report.html describes",
        ["The splits were not kept, so tests assume folds, and a test share of 20% or more."],
    )
