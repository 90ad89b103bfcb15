"""Reading a table of results as papers print it: their column names, percentages and ± signs."""

import re
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from mlrepro.datasets.options import ReadOptions
from mlrepro.datasets.reading import faults_of, read_table
from mlrepro.metrics import METRICS
from mlrepro.reproduction.published import BLOG_COLUMNS

#: Stands for both of the metrics that papers call accuracy.
ACCURACY = "Acc"


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]|score$", "", name.lower())


_OTHER_NAMES = {
    ACCURACY: "acc accuracy",
    "hamming_loss": "hamming hloss hamloss",
    "subset_accuracy": "subsetacc exactmatch exactmatchratio",
    "jaccard_accuracy": "jaccard jaccardindex",
    "micro_f1": "microf f1micro mif1",
    "macro_f1": "macrof f1macro maf1",
    "example_f1": "examplebasedf1 f1example samplesf1 f1samples",
    "one_error": "oe",
    "coverage": "cov",
    "ranking_loss": "rl rloss rankloss",
    "average_precision": "ap avgprec avgprecision aveprec",
}
_KEYS = (
    {_plain(name): key for key, metric in METRICS.items() for name in (key, metric.title)}
    | {_plain(name): key for name, key in BLOG_COLUMNS.items()}
    | {name: key for key, names in _OTHER_NAMES.items() for name in names.split()}
)
_MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "nan", "dnf"}
_NUMBER = r"\d*[.,]?\d+(?:[eE][-+]?\d+)?"
_CELL = re.compile(
    rf"\**(?P<mean>[-−]?{_NUMBER})\** *%?"
    rf"(?: *(?:±|\+/?-|\$?\\pm\$?) *{_NUMBER} *%?)?"  # a deviation
    rf"(?: *\( *±? *{_NUMBER} *%? *\))?"  # a deviation or a rank
    r"[ *†‡•●◦○▲▼△▽↑↓]*"  # marks of significance
)


class PrintedRow(NamedTuple):
    """`values` keep their printed decimals, by metric key or `ACCURACY`."""

    place: str
    dataset: str
    description: str
    values: dict[str, Decimal]


def read_printed(path: Path, options: ReadOptions) -> tuple[list[PrintedRow], list[str]]:
    """The rows of a table that has a `dataset` column, and notes on how it was understood."""
    with faults_of(path):
        table = read_table(path, options)
        columns = {name: list(table.text(j)) for j, name in enumerate(table.names)}
        places = [table.place(row) for row in range(len(table))]
        sets = [name for name in columns if _plain(name) in ("dataset", "datasets", "data")]
        if not sets:
            raise ValueError(f"it has no column called dataset, only {', '.join(columns)}")
        datasets, keys = columns.pop(sets[0]), _metric_keys(list(columns))
        numbers = {name: _numbers(name, columns[name], places) for name in keys}
        notes = table.notes + _as_shares(numbers, columns, keys)

    others = [name for name in columns if name not in keys]
    numeric = [name for name in others if any(map(_CELL.fullmatch, columns[name]))]
    if renamed := [f"{name} as {key}" for name, key in keys.items() if key not in (name, ACCURACY)]:
        notes.append(f"Read {', '.join(renamed)}.")
    if numeric:
        notes.append(f"Not checked, as the name fits no metric, or several: {', '.join(numeric)}.")
    if "" in datasets:
        notes.append("An empty cell under dataset was taken to repeat the one above it.")
        for row in range(1, len(datasets)):
            datasets[row] = datasets[row] or datasets[row - 1]
    if ACCURACY in keys.values():
        notes.append("If the accuracy is scikit-learn's, call its column subset_accuracy.")
    rows = []
    for row, (place, dataset) in enumerate(zip(places, datasets, strict=True)):
        words = [dataset, *(columns[name][row] for name in others if name not in numeric)]
        values = {key: numbers[name][row] for name, key in keys.items() if row in numbers[name]}
        rows.append(PrintedRow(place, dataset, ", ".join(filter(None, words)), values))
    return rows, notes


def _metric_keys(names: list[str]) -> dict[str, str]:
    keys = {name: _KEYS[_plain(name)] for name in names if _plain(name) in _KEYS}
    if not keys:
        raise ValueError(
            f"none of its columns ({', '.join(names)}) is a known metric; name them from "
            f"{', '.join([*BLOG_COLUMNS, *METRICS])}"
        )
    for key in keys.values():
        if len(same := [name for name in keys if keys[name] == key]) > 1:
            raise ValueError(f"its columns {' and '.join(same)} stand for the same metric")
    return keys


def _numbers(name: str, cells: list[str], places: list[str]) -> dict[int, Decimal]:
    numbers = {}
    for row, cell in enumerate(cells):
        if found := _CELL.fullmatch(cell):
            numbers[row] = Decimal(found["mean"].replace(",", ".").replace("−", "-"))
        elif cell.lower() not in _MISSING:
            raise ValueError(f"{places[row]} has {cell!r} under {name}, which is not a number")
    return numbers


def _as_shares(
    numbers: dict[str, dict[int, Decimal]], columns: dict[str, list[str]], keys: dict[str, str]
) -> list[str]:
    """Divide percentages by 100. Unmarked ones count only if the whole table is made of them."""
    shares = [name for name in numbers if keys[name] != "coverage" and numbers[name]]
    marked = [name for name in shares if "%" in name + "".join(columns[name])]
    above_one = {n: [value > 1 for value in numbers[n].values()] for n in shares if n not in marked}
    notes = []
    if above_one and all(2 * sum(above) >= len(above) for above in above_one.values()):
        notes.append("Values above 1 show that the table is in percent, so it was read as such.")
        marked = shares
    elif odd := [
        name for name, above in above_one.items() if all(above) and max(numbers[name].values()) > 2
    ]:
        raise ValueError(
            f"{odd[0]} seems to be in percent, while other columns may not be; put % into the name "
            "of each column that is"
        )
    for name in marked:
        if (
            "%" not in name
            and not notes
            and any("%" not in columns[name][r] for r in numbers[name])
        ):
            raise ValueError(f"only some cells under {name} have a % sign")
        numbers[name] = {row: value.scaleb(-2) for row, value in numbers[name].items()}
    return notes
