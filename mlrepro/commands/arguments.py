"""The flags that several commands share."""

import argparse
from collections.abc import Collection
from dataclasses import fields
from typing import Any

from mlrepro.datasets.options import ReadOptions
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.tuning import SEARCHES
from mlrepro.metrics import METRICS
from mlrepro.models.rules import RULES

METHOD_HELP = f"{', '.join(METHODS)}, or module:name for an estimator or Method of your own"


def add_tuning_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tune",
        nargs="?",
        const="sweep",
        choices=SEARCHES,
        help="choose parameters inside the training rows: one at a time (sweep), or in every "
        "combination (grid)",
    )
    parser.add_argument(
        "--metric", choices=METRICS, metavar="KEY", help="what matters to you: %(choices)s"
    )


def rule_or_cut(word: str) -> str | float:
    """The value of --rule where it may also be a number."""
    return word if word in RULES else float(word)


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


def add_read_options(parser: argparse._ActionsContainer, names: Collection[str]) -> None:
    """A flag for each of these fields of `ReadOptions`."""
    for option in fields(ReadOptions):
        if option.name in names:
            parser.add_argument("--" + option.name.replace("_", "-"), **option.metadata)


def given(args: argparse.Namespace, names: Collection[str]) -> dict[str, Any]:
    """Those of these flags that the user gave, as keyword arguments."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def reading_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that the user gave, as keyword arguments of ``read_dataset``."""
    keywords = given(args, ["labels", *(option.name for option in fields(ReadOptions))])
    if args.labels and len(args.labels) == 1:  # which may be a count, a pattern or a file
        keywords["labels"] = args.labels[0]
    return keywords
