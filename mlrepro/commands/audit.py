"""`mlrepro audit`"""

import argparse
from pathlib import Path

from mlrepro.audit.checking import SLACK, Violation, broken_rules
from mlrepro.audit.printed_tables import meanings, read_printed
from mlrepro.commands.arguments import add_read_options
from mlrepro.datasets.options import ReadOptions
from mlrepro.report.text import printable
from mlrepro.reproduction.tables import dataset_statistics
from mlrepro.text import listed

READING = ("separator", "header", "encoding", "sheet")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="CSV, Markdown or xlsx, with the metrics named")
    add("--dataset", default="", metavar="NAME", help="the data set, if the table does not name it")
    slack = "by what share the test rows' label density may differ from the whole set's"
    add("--slack", type=float, default=SLACK, metavar="S", help=f"{slack} (default: {SLACK})")
    add_read_options(parser, READING)


def run(args: argparse.Namespace) -> int:
    options = ReadOptions(**{name: getattr(args, name) for name in READING})
    known = set(dataset_statistics().index)
    rows, notes = read_printed(args.table.expanduser(), options, known)
    sets = [row.dataset or args.dataset for row in rows]
    if "" in sets:
        notes.append("No data set is named, so fewer rules apply; --dataset can name one.")
    if unknown := dict.fromkeys(repr(name) for name in sets if name and name.lower() not in known):
        notes.append(f"Not a benchmark of ours, so fewer rules apply: {listed(unknown)}.")
    print(*(f"Note: {printable(note)}\n" for note in notes), sep="")

    impossible = 0
    for row, name in zip(rows, sets, strict=True):
        keys = {metric: meanings(metric) for metric in row.values}
        readings = broken_rules(
            row.values, name if name.lower() in known else None, args.slack, keys
        )
        impossible += all(readings.values())
        said = _in_words(readings, len(keys)) if keys else "no figures to check."
        print(f"{', '.join(filter(None, [row.place, printable(row.description)]))}: {said}")
    print(f"\n{impossible} of {len(rows)} rows are impossible under every usual convention.")
    if impossible:
        print("The cause may be a misprint, an unusual meaning of a name, or other data.")
    return 1 if impossible else 0


def _in_words(readings: dict[tuple[tuple[str, str], ...], list[Violation]], count: int) -> str:
    if fitting := [reading for reading, broken in readings.items() if not broken]:
        said = ["breaks no rule.", *["One figure alone gives little to check."] * (count == 1)]
        for choices in zip(*fitting, strict=True):
            titles = " or ".join(dict.fromkeys(title for _, title in choices))
            said.append(f"{printable(choices[0][0])} fits as {titles}.")
        return " ".join(said)
    nearest = min(readings, key=lambda reading: sum(rule.excess for rule in readings[reading]))
    lines = [str(rule) for rule in readings[nearest]]
    if any("hits=density" in line for line in lines):
        lines.append("(the rules with the density assume that the folds scored roughly alike)")
    if taken := [f"{printable(name)} as {title}" for name, title in nearest]:
        lines.append(f"(with {listed(taken)}; every other convention fails by as much or more)")
    return "\n  ".join(["IMPOSSIBLE.", *lines])
