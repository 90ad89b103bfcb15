"""`mlrepro predict`"""

import argparse
import sys
import warnings

from mlrepro.commands import arguments
from mlrepro.commands.arguments import METHOD_HELP
from mlrepro.experiments.fitting import DEFAULT_METHOD, predict
from mlrepro.models.rules import RULES
from mlrepro.text import counted

KEYWORDS = ("method", "tune", "metric", "rule", "seed", "out", "overwrite")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("train", metavar="TRAIN", help="the labelled rows")
    add("new", metavar="NEW", help="the rows to label, with the same names for their features")
    add("--method", metavar="M", help=f"{METHOD_HELP} (default: {DEFAULT_METHOD})")
    arguments.add_tuning_arguments(parser)
    add(
        "--rule",
        type=arguments.rule_or_cut,
        metavar="RULE",
        help=f"how scores become labels: {', '.join(RULES)} (the default), or a fixed cut",
    )
    add("--seed", type=int, metavar="N", help="of the method")
    add("--out", default="predictions.csv", metavar="FILE", help="default: %(default)s")
    add("--overwrite", action="store_true", help="replace the output of an earlier run")
    arguments.add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    keywords = arguments.given(args, KEYWORDS) | arguments.reading_arguments(args)
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        table = predict(args.train, args.new, **keywords)
    method = args.method or DEFAULT_METHOD
    print(f"\nWrote the labels that {method} gives {counted(len(table), 'row')} to {args.out}.")
    for warning in caught:
        print(f"Warning: {warning.message}", file=sys.stderr)
    return 0
