"""`mlrepro datasets`"""

import argparse
import sys
from pathlib import Path

from mlrepro.commands.arguments import add_reading_arguments, reading_arguments
from mlrepro.datasets import DatasetUnavailable, describe, read_dataset
from mlrepro.datasets.benchmarks import catalogue, is_local, load_dataset
from mlrepro.datasets.summary import cautions, what_was_read


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="NAME|FILE", help="a set or file to describe")
    parser.add_argument("--fetch", action="store_true", help="download what is not yet here")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.source is None:
        return _list_sets(args.fetch)
    sets, name = catalogue(), args.source.lower()
    if name in sets.index and not Path(args.source).is_file():
        if not (args.fetch or is_local(name)):
            _print_facts(sets.loc[name].to_dict())
            print(f"It is not on this machine; `mlrepro datasets {name} --fetch` downloads it.")
            return 0
        data = load_dataset(name)
        _print_facts(sets.loc[name, ["domain", "credit", "third_party", "notes"]].to_dict())
    elif Path(args.source).exists():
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
    for name in sets.index:
        if fetch and not is_local(name):
            try:
                load_dataset(name)
            except DatasetUnavailable as error:
                print(error, file=sys.stderr)
    sets["here"] = ["yes" if is_local(name) else "no" for name in sets.index]
    print(sets.rename_axis(None).to_string())
    return int(fetch and "no" in set(sets["here"]))


def _print_facts(facts: dict) -> None:
    for key, value in facts.items():
        if value != "":
            print(f"{key:<15}", round(value, 4) if isinstance(value, float) else value)
    print()
