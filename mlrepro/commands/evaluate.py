"""`mlrepro evaluate`"""

import argparse
import sys
from pathlib import Path

from mlrepro.commands import arguments
from mlrepro.experiments.evaluation import DEFAULT_METHODS, evaluate
from mlrepro.experiments.folder import REPORTS
from mlrepro.experiments.reports import answer
from mlrepro.experiments.splits import N_FOLDS, N_HOLDOUTS, PROTOCOLS
from mlrepro.reproduction.joining import compare_with_study
from mlrepro.reproduction.studies import COMPARISONS
from mlrepro.text import listed

SHARED = ("metric", "scheduler", "out", "overwrite", "resume")
SPLITTING = ("protocol", "splits", "test_share", "test", "seed")
TERMS = (*SPLITTING, "tune", "skip_empty_rows", "as_published")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    formats = "CSV, xlsx, JSON, Parquet, ARFF, MATLAB or LIBSVM"
    add("data", nargs="*", metavar="DATA", help=f"a benchmark's name, or a file: {formats}")
    methods = f"{arguments.METHOD_HELP}; may be repeated (default: {', '.join(DEFAULT_METHODS)})"
    add("--method", action="append", metavar="M", help=methods)
    add("--study", choices=COMPARISONS, help="compute only --method, and join this study's rows")
    add("--protocol", choices=PROTOCOLS, help="how to split (default: folds that part no copies)")
    add("--splits", type=int, metavar="N", help=f"folds ({N_FOLDS}) or hold-outs ({N_HOLDOUTS})")
    add("--test-share", type=float, metavar="S", help="of a hold-out (default: 0.2)")
    add("--test", metavar="FILE", help="test on this file instead of splitting")
    arguments.add_tuning_arguments(parser)
    add(
        "--skip-empty-rows",
        action=argparse.BooleanOptionalAction,
        help="leave rows with no label out of the ranking metrics, as is the default",
    )
    add("--as-published", action="store_const", const=True, help="follow the papers' conventions")
    add("--seed", type=int, metavar="N", help="of the splits and the methods")
    add("--jobs", type=int, metavar="N", help="processes, or -1 for one on each core (default: 1)")
    add("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")
    add("--out", type=Path, default="evaluation", metavar="DIR", help="default: %(default)s")
    add("--overwrite", action="store_true", help="replace the reports of a finished run")
    add("--resume", action="store_true", help="also reuse the saved fits of your own methods")
    arguments.add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    common = {name: getattr(args, name) for name in SHARED} | {"n_jobs": args.jobs}
    terms = {name: getattr(args, name) for name in TERMS} | arguments.reading_arguments(args)
    terms = {name: value for name, value in terms.items() if value is not None}
    if not args.study:
        found = evaluate(args.data, methods=args.method or DEFAULT_METHODS, **common, **terms)
        print(f"\n{found}\n")
    else:
        for name in terms:
            raise ValueError(f"A study has its own terms, so leave out --{name.replace('_', '-')}.")
        found = compare_with_study(args.study, args.method or (), datasets=args.data, **common)
        first = found.table().dropna(axis=1).columns[0]
        print(f"\nThe lead of {first} in {found.about().title}, set by set:")
        print(found.differences(first).to_string(float_format="{:z.3f}".format), end="\n\n")
    print(*answer(found).sentences, sep="\n")
    if found.resumed:
        print(f"{found.resumed} of the {len(found.results)} fits were saved by an earlier run.")
    print(f"Wrote {listed(args.out / name for name in REPORTS)}.")
    if len(found.failures):
        print(f"mlrepro: {len(found.failures)} fits failed, as noted above.", file=sys.stderr)
    return 1 if len(found.failures) else 0
