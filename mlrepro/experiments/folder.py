"""The folder that an evaluation is written to, and read back from."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.outcome import Evaluation
from mlrepro.experiments.page import render_report
from mlrepro.experiments.tables import FAILURES, PER_LABEL
from mlrepro.files import as_bytes, as_csv, check_free, write_atomically
from mlrepro.metrics import Counts
from mlrepro.runner.jobs import Job

REPORTS = ("results.csv", "table.tex", "report.html", "evaluation.json")
FORMAT = 1
#: After a run in which fits failed, it holds a hash of that run's reports.
_UNFINISHED = "fits/unfinished"
#: The fields of an `Evaluation` that JSON takes as they are.
_PLAIN = ("titles", "protocol", "notes", "metric", "scorers", "latex_titles")


def check_reports(
    folder: Path, overwrite: bool, inputs: Iterable[object], names: list[str]
) -> None:
    """Refuse to replace reports unasked, except those of an unfinished run of the same `names`."""
    paths = [folder / name for name in REPORTS]
    marker = folder / _UNFINISHED
    if marker.is_file() and not overwrite:
        contents = [path.read_bytes() for path in paths if path.is_file()]
        overwrite = marker.read_text() == _digest(names, contents)
    check_free(paths, overwrite, inputs)


def write_reports(folder: Path, found: Evaluation, how_to_resume: str) -> None:
    """All of the reports, or none."""
    texts = {
        "results.csv": as_csv(found.results.round(6)),
        "table.tex": found.to_latex(),
        "report.html": render_report(found),
        "evaluation.json": _as_json(found),
    }
    digest = _digest([*found.splits, *found.titles], map(as_bytes, texts.values()))
    texts[_UNFINISHED] = digest if len(found.failures) else ""
    try:
        write_atomically({folder / name: text for name, text in texts.items()})
    except OSError as error:
        error.add_note(f"The reports were not written. {how_to_resume}")
        raise


def _digest(names: list[str], contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join([ascii(names).encode(), *contents])).hexdigest()


def _as_json(found: Evaluation) -> str:
    parts = {
        "format": FORMAT,
        **{name: getattr(found, name) for name in _PLAIN},
        "splits": found.splits,
        "results": found.results.to_dict("list"),
        "per_label": found.per_label.to_dict("list"),
        "failures": found.failures.to_dict("list"),
        "counts": [(job, its.by_row, its.by_label) for job, its in found.counts.items()],
    }
    return json.dumps(parts, default=lambda array: array.tolist())


def load_evaluation(folder: str | Path) -> Evaluation:
    """What `evaluate(out=folder)` found. It needs neither the data nor the methods' code.

    A folder from before version 0.3.0 gives the columns that its results.csv has.
    """
    path = Path(folder, "evaluation.json").expanduser()
    read = _from_json
    if not path.exists():
        path = path.with_name("results.csv")
        read = _from_csv
    try:
        return read(path)
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged, or evaluate did not write it: {error!r}") from error


def _from_json(path: Path) -> Evaluation:
    parts = json.loads(path.read_bytes())
    splits = {}
    for dataset, pairs in parts["splits"].items():
        splits[dataset] = [(np.array(train), np.array(test)) for train, test in pairs]
    counts = {}
    for job, by_row, by_label in parts["counts"]:
        counts[Job(*job)] = Counts(np.array(by_row), np.array(by_label))
    return Evaluation(
        results=pd.DataFrame(parts["results"]),
        per_label=pd.DataFrame(parts["per_label"]),
        failures=pd.DataFrame(parts["failures"]).reindex(columns=FAILURES, fill_value=""),
        splits=splits,
        counts=counts,
        **{name: parts[name] for name in _PLAIN},
    )


def _from_csv(path: Path) -> Evaluation:
    """The rows alone."""
    words = {"dataset": str, "method": str}
    results = pd.read_csv(path, dtype=words, keep_default_na=False, na_values=[""])
    for column in words:  # as_csv guards these against spreadsheets
        results[column] = results[column].str.replace(r"^'(?=\s*[-+=@])", "", regex=True)
    titles = {name: name for name in results["method"]}
    titles |= {name: METHODS[name].title for name in titles if name in METHODS}
    return Evaluation(
        results=results,
        per_label=pd.DataFrame(columns=PER_LABEL),
        failures=_absent_rows(results).assign(error="not recorded", traceback=""),
        splits={name: [] for name in results["dataset"]},
        counts={},
        titles=titles,
        protocol="the splits that report.html describes",
        notes=["The splits were not kept, so tests assume folds, and a test share of 20% or more."],
    )


def _absent_rows(results: pd.DataFrame) -> pd.DataFrame:
    """A row that other methods have, and one method lacks, is a fit that failed."""
    key = ["dataset", "method", "split"]
    places = results[["dataset", "split"]].drop_duplicates()
    planned = places.merge(results[["method"]].drop_duplicates(), how="cross")
    found = planned.merge(results[key], how="left", indicator=True)
    return found.loc[found["_merge"] != "both", key]
