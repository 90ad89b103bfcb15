"""`mlrepro notebooks`"""

import argparse
import sys
from pathlib import Path
from typing import Any

import nbformat

from mlrepro.batch import executing
from mlrepro.batch.editing import answer_of
from mlrepro.batch.gathering import gather, outcomes_in_words
from mlrepro.batch.planning import plan, plan_batch, value_of
from mlrepro.files import as_csv, write_atomically
from mlrepro.report.text import MISMATCHED
from mlrepro.resources import IS_CHECKOUT, ROOT


def add_parameter_argument(parser: argparse.ArgumentParser) -> None:
    """The option that sets a notebook's parameter."""
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a notebook's parameter, such as -p dataset flags; repeatable",
    )


def given_parameters(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value_of(word) for name, word in args.parameter}


def _values_by_name(each: list[list[str]]) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {}
    for name, *words in each:
        if not words or name in values:
            raise ValueError(f"Give --each {name} once, and follow it with all its values.")
        values[name] = [value_of(word) for word in dict.fromkeys(words)]
    return values


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NUMBER", help="such as 03 or 21; by default, all")
    add_parameter_argument(parser)
    add(
        "--each",
        nargs="+",
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="execute once for each value, and gather the rows in batch.csv; repeat it for every "
        "combination of several parameters",
    )
    add("--out", type=Path, default=Path("mlrepro-out"), metavar="DIR", help="default: %(default)s")
    add("--jobs", type=int, metavar="N", help="notebooks at a time")
    add(
        "--accept",
        action="store_true",
        help="replace the checkout's notebooks, figures and findings",
    )


def run(args: argparse.Namespace) -> int:
    if args.accept and (args.parameter or args.each or not IS_CHECKOUT):
        raise ValueError("--accept works in a checkout only, and without parameters.")
    names, parameters = tuple(args.names), given_parameters(args)
    if args.each:
        executions = plan_batch(names, _values_by_name(args.each), parameters)
        if not (args.out / "notebooks" / "batch").is_dir() and (args.out / "batch.csv").exists():
            raise ValueError(
                f"That would overwrite {args.out / 'batch.csv'}; choose another --out."
            )
    else:
        executions = plan(names, parameters)
    failures = executing.execute_all(executions, args.out, args.jobs)
    copies = {args.out / "notebooks" / each.target: each.target for each in executions}
    table = gather(*filter(Path.exists, copies))
    table["notebook"] = [copies[Path(path)] for path in table["notebook"]]
    if args.each:
        table = table[~table["notebook"].isin(failures) | (table["run_outcome"] == MISMATCHED)]
        write_atomically({args.out / "batch.csv": as_csv(table)})
        print(f"Wrote {len(table)} rows to {args.out / 'batch.csv'}.")
    if failures:
        print(*(f"{name} {how}" for name, how in failures.items()), sep="\n", file=sys.stderr)
        return 1
    if args.accept:
        executing.accept(executions, args.out)
    elif len(copies) == 1:
        (path,) = copies
        print(*answer_of(nbformat.read(path, as_version=4)), f"The notebook is {path}.", sep="\n\n")
    print(f"The notebooks are in {ROOT if args.accept else args.out}. {outcomes_in_words(table)}")
    return 0
