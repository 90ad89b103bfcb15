"""`mlrepro audit`"""

import argparse
from pathlib import Path

from mlrepro.audit.checking import SLACK, Violation, audit_row
from mlrepro.audit.printed_tables import ACCURACY, PrintedRow, read_printed
from mlrepro.commands.arguments import add_read_options
from mlrepro.datasets.options import ReadOptions
from mlrepro.report.text import listed, printable
from mlrepro.reproduction.tables import dataset_statistics

READING = ("separator", "header", "encoding", "sheet")
MEANINGS = {"1 − Hamming loss": "hamming_accuracy", "Jaccard accuracy": "jaccard_accuracy"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE.csv", help="a dataset column, and one for each metric")
    add(
        "--slack",
        type=float,
        default=SLACK,
        metavar="S",
        help="by what share the test rows' label density may differ from the whole set's "
        "(default: %(default)s)",
    )
    add_read_options(parser, READING)


def run(args: argparse.Namespace) -> int:
    options = ReadOptions(**{name: getattr(args, name) for name in READING})
    rows, notes = read_printed(args.table.expanduser(), options)
    known = set(dataset_statistics().index)
    if unknown := dict.fromkeys(
        repr(row.dataset) for row in rows if row.dataset.lower() not in known
    ):
        notes.append(f"Not a benchmark of ours, so fewer rules apply: {listed(unknown)}.")
    print(*(f"Note: {printable(note)}\n" for note in notes), sep="")

    impossible = 0
    for row in rows:
        readings = _readings(row, row.dataset if row.dataset.lower() in known else None, args.slack)
        impossible += all(readings.values())
        print(f"{row.place}, {printable(row.description)}: {_in_words(row, readings)}")
    print(f"\n{impossible} of {len(rows)} rows are impossible under these definitions.")
    if impossible:
        print("The cause may be a misprint, another meaning of a name, or other data.")
    return 1 if impossible else 0


def _readings(row: PrintedRow, dataset: str | None, slack: float) -> dict[str, list[Violation]]:
    """The rules that are broken, for each meaning that the row's accuracy could have."""
    values = {key: float(value) for key, value in row.values.items()}
    digits = {key: max(2, -int(value.as_tuple().exponent)) for key, value in row.values.items()}
    meanings = {title: key for title, key in MEANINGS.items() if key not in values} or MEANINGS
    return {
        title: audit_row(values, dataset, columns={ACCURACY: key}, digits=digits, slack=slack)
        for title, key in (meanings if ACCURACY in values else {"": ""}).items()
    }


def _in_words(row: PrintedRow, readings: dict[str, list[Violation]]) -> str:
    if not row.values:
        return "no figures to check."
    if not all(readings.values()):
        fitting = " or ".join(title for title, broken in readings.items() if not broken)
        few = " One figure alone gives little to check." * (len(row.values) == 1)
        return f"breaks no rule.{few}" + (f" Acc fits as {fitting}." if fitting else "")
    first = next(iter(readings.values()))
    always = [rule for rule in first if all(rule in broken for broken in readings.values())]
    lines = [str(rule) for rule in always] + [
        f"if Acc is {title}: {rule}"
        for title, broken in readings.items()
        for rule in broken
        if rule not in always
    ]
    if any("2 density" in line for line in lines):
        lines.append("(the rules with the density assume that the folds scored roughly alike)")
    if any("coverage" in line for line in lines):
        lines.append("(coverage counts places from 0 here; some papers divide it by the labels)")
    return "\n  ".join(["IMPOSSIBLE.", *lines])
