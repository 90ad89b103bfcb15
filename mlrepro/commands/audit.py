"""`mlrepro audit`"""

import argparse
from pathlib import Path

from mlrepro.audit.checking import Reading, nearest_reading, readings_of
from mlrepro.audit.facts import SLACK, benchmark_statistics, facts_of
from mlrepro.audit.metric_names import meanings
from mlrepro.audit.printed_tables import read_printed
from mlrepro.commands.arguments import add_read_options
from mlrepro.datasets.options import ReadOptions
from mlrepro.report.text import printable
from mlrepro.text import listed

READ_OPTIONS = ("separator", "header", "encoding", "sheet")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", type=Path, metavar="TABLE", help="CSV, Markdown or xlsx, with the metrics named"
    )
    parser.add_argument(
        "--dataset", default="", metavar="NAME", help="the data set, if the table does not name it"
    )
    parser.add_argument(
        "--slack",
        type=float,
        default=SLACK,
        metavar="S",
        help="by what share the test rows' label density may differ from the whole set's "
        "(default: %(default)s)",
    )
    add_read_options(parser, READ_OPTIONS)


def run(args: argparse.Namespace) -> int:
    options = ReadOptions(**{name: getattr(args, name) for name in READ_OPTIONS})
    benchmarks = set(benchmark_statistics().index)
    rows, notes = read_printed(args.table.expanduser(), options, benchmarks)
    datasets = [row.dataset or args.dataset for row in rows]
    notes += _notes_on_datasets(datasets, benchmarks)
    for note in notes:
        print(f"Note: {printable(note)}")
    print()

    n_impossible = 0
    for row, dataset in zip(rows, datasets, strict=True):
        benchmark = dataset if dataset.lower() in benchmarks else None
        keys = {name: meanings(name) for name in row.values}
        readings = readings_of(row.values, keys, facts_of(benchmark, args.slack))
        fitting = [reading for reading in readings if not reading.violations]
        if fitting:
            verdict = _how_it_fits(fitting, n_figures=len(row.values))
        else:
            n_impossible += 1
            verdict = _why_it_is_impossible(nearest_reading(readings))
        where = [part for part in (row.place, printable(row.description)) if part]
        print(f"{', '.join(where)}: {verdict}")

    print(f"\n{n_impossible} of {len(rows)} rows are impossible under every usual convention.")
    if n_impossible:
        print("The cause may be a misprint, an unusual meaning of a name, or other data.")
        return 1
    return 0


def _notes_on_datasets(datasets: list[str], benchmarks: set[str]) -> list[str]:
    notes = []
    if "" in datasets:
        notes.append("No data set is named, so fewer rules apply; --dataset can name one.")
    named = [name for name in dict.fromkeys(datasets) if name]
    unknown = [repr(name) for name in named if name.lower() not in benchmarks]
    if unknown:
        notes.append(f"Not a benchmark of ours, so fewer rules apply: {listed(unknown)}.")
    return notes


def _how_it_fits(fitting: list[Reading], n_figures: int) -> str:
    """Say, for each ambiguous name, the meanings under which the row breaks no rule."""
    if n_figures == 0:
        return "no figures to check."
    sentences = ["breaks no rule."]
    if n_figures == 1:
        sentences.append("One figure alone gives little to check.")
    titles: dict[str, list[str]] = {}
    for reading in fitting:
        for meaning in reading.choices:
            titles.setdefault(meaning.name, []).append(meaning.title)
    for name in titles:
        distinct = dict.fromkeys(titles[name])
        sentences.append(f"{printable(name)} fits as {' or '.join(distinct)}.")
    return " ".join(sentences)


def _why_it_is_impossible(nearest: Reading) -> str:
    lines = [str(violation) for violation in nearest.violations]
    if any("hits=density" in violation.rule for violation in nearest.violations):
        lines.append("(the rules with the density assume that the folds scored roughly alike)")
    taken = [f"{printable(meaning.name)} as {meaning.title}" for meaning in nearest.choices]
    if taken:
        lines.append(f"(with {listed(taken)}; every other convention fails by as much or more)")
    return "\n  ".join(["IMPOSSIBLE.", *lines])
