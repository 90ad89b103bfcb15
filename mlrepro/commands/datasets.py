"""`mlrepro datasets`"""

import argparse
import sys
from collections.abc import Mapping
from pathlib import Path

from mlrepro.commands.arguments import add_reading_arguments, reading_arguments
from mlrepro.datasets import DatasetUnavailable, describe, read_dataset
from mlrepro.datasets.benchmarks import catalogue, is_local, load_dataset
from mlrepro.datasets.summary import cautions, what_was_read
from mlrepro.experiments.checks import refuse_unused


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="NAME|FILE", help="a set or file to describe")
    parser.add_argument("--fetch", action="store_true", help="download what is not yet here")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.source is None:
        refuse_unused("No file is named", **reading_arguments(args))
        return _list_sets(args.fetch)
    sets = catalogue()
    name = args.source.lower()
    path = Path(args.source)
    if name in sets.index and not path.is_file():
        refuse_unused("A benchmark is already read", **reading_arguments(args))
        entry = sets.loc[name]
        if not (args.fetch or is_local(name)):
            _print_facts(entry.to_dict())
            print(f"It is not on this machine; `mlrepro datasets {name} --fetch` downloads it.")
            return 0
        data = load_dataset(name)
        _print_facts(entry[["domain", "credit", "third_party", "notes"]].to_dict())
    elif path.exists():
        data = read_dataset(args.source, **reading_arguments(args))
    else:
        raise ValueError(f"{args.source!r} is neither a file nor one of {', '.join(sets.index)}.")
    print(*what_was_read(data), "", sep="\n")
    _print_facts(describe(data))
    for caution in cautions(data):
        print("Note:", caution)
    return 0


def _list_sets(fetch: bool) -> int:
    sets = catalogue().drop(columns=["credit", "notes", "reading"])
    if fetch:
        for name in sets.index:
            _fetch_if_missing(name)
    are_local = [is_local(name) for name in sets.index]
    sets["here"] = ["yes" if local else "no" for local in are_local]
    print(sets.rename_axis(None).to_string())
    if fetch and not all(are_local):
        return 1
    return 0


def _fetch_if_missing(name: str) -> None:
    """A set that cannot be had is reported, and does not stop the others."""
    if is_local(name):
        return
    try:
        load_dataset(name)
    except DatasetUnavailable as error:
        print(error, file=sys.stderr)


def _print_facts(facts: Mapping[str, object]) -> None:
    for key, value in facts.items():
        if isinstance(value, float):
            value = round(value, 4)
        if value != "":
            print(f"{key:<15}", value)
    print()
