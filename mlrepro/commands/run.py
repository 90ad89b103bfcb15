"""`mlrepro run`"""

import argparse
import sys
from pathlib import Path

from mlrepro.experiments.jobs import Job, Result
from mlrepro.experiments.tuning import SEARCHES
from mlrepro.reproduction import store
from mlrepro.reproduction.run_study import run_study
from mlrepro.reproduction.studies import STUDIES, cfdl_study
from mlrepro.reproduction.verify import verify
from mlrepro.resources import IS_CHECKOUT, ROOT


def add_computing_arguments(parser: argparse.ArgumentParser) -> None:
    """The options that say where to compute and where to write."""
    add = parser.add_argument
    add("--out", type=Path, default=Path("mlrepro-out"), metavar="DIR", help="default: %(default)s")
    add("--jobs", type=int, metavar="N", help="processes; by default, one for each core")
    add("--scheduler", metavar="ADDRESS", help="compute on this Dask cluster")


def check_out(out: Path) -> None:
    """Refuse an output folder in which a run would overwrite the project's own files."""
    if out.resolve() in (store.STORED, ROOT):
        raise ValueError("Only --accept may replace the project's own files; choose another --out.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("study", choices=STUDIES, metavar="STUDY", help=", ".join(STUDIES))
    add("--dataset", action="append", default=[], metavar="D", help="only this set; repeatable")
    add("--method", action="append", default=[], metavar="M", help="only this method; repeatable")
    add("--search", choices=SEARCHES, default="sweep", help="how the study cfdl tunes")
    add_computing_arguments(parser)
    add("--check", action="store_true", help="compare these rows with the stored ones")
    add("--accept", action="store_true", help="replace the stored results of these rows")


def run(args: argparse.Namespace) -> int:
    whole = STUDIES[args.study]
    check_out(args.out)
    if args.accept and not IS_CHECKOUT:
        raise ValueError(
            "--accept works in a checkout only: it would change the installed package."
        )
    if args.search != "sweep" and (args.study != "cfdl" or args.accept or args.check):
        raise ValueError("--search grid is for the study cfdl alone, without --accept or --check.")
    if args.check and args.accept:
        raise ValueError("Choose either --check or --accept.")
    study = cfdl_study(args.search) if args.study == "cfdl" else whole
    study = study.select(args.dataset, args.method)
    outcome = run_study(study, args.out, args.jobs, args.scheduler)

    for reason in outcome.missing_sets.values():
        print(reason, file=sys.stderr)
    if outcome.results:
        print(
            f"{len(outcome.results)} of {len(study.jobs)} rows ({outcome.resumed} resumed) "
            f"are in {args.out / f'{study.name}.csv'}."
        )
        if len(study.jobs) < len(whole.jobs):
            print(
                "That table has this selection only; other saved fits stay ready for a wider run."
            )
    matches = not args.check or _check(study.name, outcome.results)
    if outcome.failures or outcome.missing_sets:
        print(
            f"Incomplete: {len(outcome.failures)} fits failed and {len(outcome.missing_sets)} "
            "data sets are missing. The stored results are unchanged.",
            file=sys.stderr,
        )
        return 1
    if args.accept:
        print(f"Stored in {store.accept_results(study.name, outcome.results, whole.jobs)}.")
    return 0 if matches else 1


def _check(study: str, results: dict[Job, Result]) -> bool:
    found = verify(study, results)
    print(*found.problems, f"Against the stored rows: {found.in_words()}.", sep="\n")
    return not found.problems
