"""The flags of every command that reads a user's file."""

import argparse
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from mlrepro.datasets.options import ReadOptions


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file")
    group.add_argument(
        "--labels",
        nargs="+",
        metavar="NAME",
        help="the label columns, or a pattern such as 'tag_*'; a count (3 for the first three, "
        "-3 for the last three); one column of tags; or a Mulan XML file",
    )
    add_read_options(group, [option.name for option in fields(ReadOptions)])


def add_read_options(parser: Any, names: Sequence[str]) -> None:
    """A flag for each of these fields of `ReadOptions`."""
    for option in fields(ReadOptions):
        if option.name in names:
            parser.add_argument("--" + option.name.replace("_", "-"), **option.metadata)


def reading_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """Return the flags as keyword arguments of ``read_dataset``."""
    labels = args.labels[0] if args.labels and len(args.labels) == 1 else args.labels
    return {"labels": labels} | {o.name: getattr(args, o.name) for o in fields(ReadOptions)}
