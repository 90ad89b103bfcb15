"""Reading a table of results as papers print it: their layouts, names, percentages and ± signs."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mlrepro.datasets.options import ReadOptions
from mlrepro.datasets.reading import faults_of, read_table
from mlrepro.metrics import METRICS

#: The metrics that a name may stand for, and its spellings.
_OTHER_NAMES = {
    ("hamming_accuracy", "jaccard_accuracy", "subset_accuracy"): "acc accuracy accuracyscore",
    ("example_f1", "f_of_means"): "fm examplef1 examplebasedf1 f1example",
    ("macro_gmean", "example_gmean"): "gm",
    ("hamming_loss",): "hl hamming hloss hamloss",
    ("subset_accuracy",): "sa subsetacc exactmatch exactmatchratio",
    ("jaccard_accuracy",): "jaccard jaccardindex jaccardsamples",
    ("micro_f1",): "micf1 microf f1micro mif1",
    ("macro_f1",): "macf1 macrof f1macro maf1",
    ("example_f1",): "samplesf1 f1samples",
    ("example_precision",): "precisionsamples",
    ("example_recall",): "recallsamples",
    ("one_error",): "oe",
    ("coverage",): "cov coverageerror",
    ("ranking_loss",): "rl rloss rankloss labelrankingloss",
    ("average_precision",): "ap avgprec avgprecision aveprec lrap labelrankingaverageprecision",
}


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", re.sub(r"\\[a-z]+arrow", "", name.lower()))


_MEANINGS = {_plain(name): (key,) for key, m in METRICS.items() for name in (key, m.title)} | {
    name: keys for keys, names in _OTHER_NAMES.items() for name in names.split()
}


def meanings(name: str) -> tuple[str, ...]:
    """The keys of the metrics that papers print under this name."""
    if (plain := _plain(name)) in ("averageprecisionscore", "jaccardscore"):
        return ()  # scikit-learn averages these over the labels, or in any other way
    return _MEANINGS.get(plain) or _MEANINGS.get(plain.replace("score", ""), ())


_SUMMARY_ROW = re.compile(r"(avg|ave|average|mean|total|overall)?rank(s|ing)?|wins?|wintieloss|wtl")
_NO_METHOD = re.compile(r"(?i)(?<![a-z])(std|sd|stdev|deviation|se|rank|p|fold|split|gain|diff)$")
_MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "nan", "dnf"}
_NUMBER = r"\d*[.,]?\d+(?:[eE][-+]?\d+)?"
_CELL = re.compile(
    rf"\**(?P<mean>[-−]?{_NUMBER})\** *%?"
    rf"(?: *(?:±|\+/?-|\$?\\pm\$?) *{_NUMBER} *%?)?"  # a deviation
    rf"(?: *\( *±? *{_NUMBER} *%? *\))?"  # a deviation or a rank
    r"[ *†‡•●◦○▲▼△▽↑↓]*"  # marks of significance
)


class PrintedRow(NamedTuple):
    """`values` keep their printed names and decimals. `dataset` may be empty."""

    place: str
    dataset: str
    description: str
    values: dict[str, Decimal]


def read_printed(
    path: Path, options: ReadOptions, benchmarks: Collection[str]
) -> tuple[list[PrintedRow], list[str]]:
    """The results in a table, and notes on how it was understood."""
    with faults_of(path):
        table = read_table(path, options)
        columns = {name.strip("*"): table.text(j) for j, name in enumerate(table.names)}
        cells = pd.DataFrame(columns, [table.place(row) for row in range(len(table))], dtype=object)
        words = [n for n in cells if not (meanings(n) or any(map(_CELL.fullmatch, cells[n])))]
        # An empty cell repeats the one above it.
        cells[words] = cells[words].map(lambda cell: cell.strip("*") or None).ffill().fillna("")
        is_summary = cells.map(lambda cell: bool(_SUMMARY_ROW.fullmatch(_plain(cell)))).any(axis=1)
        notes = [
            f"{place.capitalize()} holds ranks, and no result." for place in cells.index[is_summary]
        ]
        cells = cells[~is_summary]
        if not any(map(meanings, cells)):
            cells, words = _with_metrics_as_columns(cells, words)
        keys = {name: meanings(name) for name in cells if meanings(name)}
        values, on_percent = numbers_of(cells, keys)

    notes = table.notes + notes + on_percent
    if renamed := [f"{n} as {of[0]}" for n, of in keys.items() if len(of) == 1 and of[0] != n]:
        notes.append(f"Read {', '.join(renamed)}.")
    if numeric := [name for name in cells if name not in keys and name not in words]:
        notes.append(f"Not checked, as the name fits no metric, or several: {', '.join(numeric)}.")
    named = [n for n in words if _plain(n) in ("dataset", "datasets", "data")]
    sets = named or [n for n in words if cells[n].str.lower().isin(benchmarks).any()]
    return [
        PrintedRow(
            str(place), row[sets[0]] if sets else "", ", ".join(filter(None, row[words])), of
        )
        for (place, row), of in zip(cells.iterrows(), values, strict=True)
    ], notes


def _with_metrics_as_columns(
    cells: pd.DataFrame, words: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Turn a table that has a row for each metric, and a column for each method or data set."""
    metric = next((name for name in words if any(map(meanings, cells[name]))), None)
    if metric is None:
        raise ValueError(
            f"none of its columns ({', '.join(cells)}) or rows is a known metric; name them from "
            f"{', '.join(METRICS)}"
        )
    words, results = [name for name in words if name != metric], dict[tuple, dict[str, str]]()
    for column in (n for n in cells if n not in (*words, metric) and not _NO_METHOD.search(n)):
        for place, row in cells.iterrows():
            result = results.setdefault((*row[words], column), {"": place})
            if row[metric] in result:
                raise ValueError(f"{place} repeats the {row[metric]} of a line above it")
            result[row[metric]] = row[column]
    words.append("(column)")
    rows = [dict(zip(words, key, strict=True)) | result for key, result in results.items()]
    return pd.DataFrame(rows, dtype=object).fillna("").set_index(""), words


def numbers_of(
    cells: pd.DataFrame, keys: Mapping[str, tuple[str, ...]]
) -> tuple[list[dict[str, Decimal]], list[str]]:
    """Each row's numbers in the columns `keys`, with percentages as shares; and notes."""
    for of in keys.values():
        if len(same := [name for name in keys if keys[name] == of]) > len(of):
            raise ValueError(f"its columns {' and '.join(same)} stand for the same metric")
    columns = {name: cells[name].tolist() for name in keys}
    numbers = {name: _numbers(name, columns[name], list(cells.index)) for name in keys}
    notes = _as_shares(numbers, columns, [name for name in keys if keys[name] != ("coverage",)])
    rows = [{n: of[row] for n, of in numbers.items() if row in of} for row in range(len(cells))]
    return rows, notes


def _numbers(name: str, cells: list[str], places: list[str]) -> dict[int, Decimal]:
    numbers = {}
    for row, cell in enumerate(cells):
        if found := _CELL.fullmatch(cell):
            numbers[row] = Decimal(found["mean"].replace(",", ".").replace("−", "-"))
        elif cell.lower() not in _MISSING:
            raise ValueError(f"{places[row]} has {cell!r} under {name}, which is not a number")
    return numbers


def _as_shares(
    numbers: dict[str, dict[int, Decimal]], columns: dict[str, list[str]], shares: list[str]
) -> list[str]:
    """Divide percentages by 100. Unmarked ones count only if the whole table is made of them."""
    shares = [name for name in shares if numbers[name]]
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
