"""The flags that `evaluate` and `predict` share for choosing and tuning a method."""

import argparse

from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.tuning import SEARCHES
from mlrepro.metrics import METRICS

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
