"""Compare methods on a file of your own, and write results.csv and report.html."""

import argparse
from pathlib import Path

from mlrepro.commands.reading_arguments import add_reading_arguments, reading_arguments
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.splits import N_FOLDS, N_HOLDOUTS, SEED
from mlrepro.userdata.evaluation import DEFAULT_METHODS, evaluate
from mlrepro.userdata.splitting import PROTOCOLS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="ARFF, MATLAB, LIBSVM, delimited text or xlsx")
    add(
        "--method",
        action="append",
        choices=METHODS,
        metavar="M",
        help=f"one of %(choices)s; may be repeated (default: {', '.join(DEFAULT_METHODS)})",
    )
    add("--protocol", choices=PROTOCOLS, default="kfold", help="how to split (default: kfold)")
    add("--splits", type=int, metavar="N", help=f"folds ({N_FOLDS}) or hold-outs ({N_HOLDOUTS})")
    add("--test-share", type=float, default=0.2, metavar="S", help="of a hold-out (default: 0.2)")
    add("--test", metavar="FILE", help="test on this file instead of splitting")
    add("--seed", type=int, default=SEED, metavar="N", help="of the splits and the methods")
    add("--out", type=Path, default="evaluation", metavar="DIR", help="default: %(default)s")
    add("--overwrite", action="store_true", help="replace the output of an earlier run")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    found = evaluate(
        args.file,
        methods=args.method or DEFAULT_METHODS,
        protocol=args.protocol,
        splits=args.splits,
        test_share=args.test_share,
        test=args.test,
        seed=args.seed,
        out=args.out,
        overwrite=args.overwrite,
        **reading_arguments(args),
    )
    print(f"\n{found}\n\nWrote {args.out / 'results.csv'} and {args.out / 'report.html'}.")
    return 0
