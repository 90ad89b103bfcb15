"""`mlrepro reproduce`"""

import argparse
import time
from collections import Counter

from mlrepro.batch import executing
from mlrepro.batch.planning import plan
from mlrepro.commands.notebooks import add_parameter_argument, given_parameters
from mlrepro.commands.run import add_computing_arguments, check_out
from mlrepro.experiments.jobs import as_table
from mlrepro.experiments.runner import Run
from mlrepro.report.text import DRIFTED, MATCHED
from mlrepro.reproduction import store, verdicts
from mlrepro.reproduction.run_study import run_study
from mlrepro.reproduction.studies import STUDIES
from mlrepro.reproduction.verify import verify
from mlrepro.text import listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--full", action="store_true", help="every row instead of the quick subset; it resumes"
    )
    add_computing_arguments(parser)
    add_parameter_argument(parser)


def run(args: argparse.Namespace) -> int:
    start = time.monotonic()
    check_out(args.out)
    executions = plan(parameters=given_parameters(args))
    executions = [execution for execution in executions if args.full or execution.is_quick]
    executing.claim_folder(executions, args.out)
    runs, problems, outcomes = {}, [], Counter[str]()
    for name in STUDIES:  # a damaged file is better found now than after the fits
        store.load_results(name)
    for name, whole in STUDIES.items():
        study = whole if args.full else whole.where(whole.is_quick)
        runs[name] = done = run_study(study, args.out, args.jobs, args.scheduler, resume=args.full)
        problems += [f"Failed fit in {name}: {job}: {why}" for job, why in done.failures.items()]
        verified = verify(name, done.results)
        problems += verified.problems
        outcomes.update(verified.outcomes.values())
    failures = executing.execute_all(executions, args.out, args.jobs)
    problems += [f"Notebook {name} {how}" for name, how in failures.items()]

    print(f"\n{_table(runs['mlbtc'])}\n")
    missing = {name: why for done in runs.values() for name, why in done.missing_sets.items()}
    if missing:
        print(f"Not recomputed, as the data is not on this machine: {listed(missing)}.")
        print(next(iter(missing.values())))
    if args.full:
        problems += [f"Missing data set: {name}" for name in missing]
    else:
        print("This was the quick subset; `mlrepro reproduce --full` recomputes every row.")

    rows = sum(len(done.results) for done in runs.values())
    resumed = sum(done.resumed for done in runs.values())
    total = sum(len(study.jobs) for study in STUDIES.values())
    if problems:
        print("", *problems, f"\nVerdict: FAILED, for the {len(problems)} reasons above.", sep="\n")
    else:
        saved = f" ({resumed} of them resumed from an earlier run)" if resumed else ""
        print(
            f"\nVerdict: VERIFIED. {rows} of the {total} stored rows were recomputed{saved}: "
            f"{outcomes[MATCHED]} matched, and {outcomes[DRIFTED]} drifted within what rounding "
            f"explains. {len(executions)} notebooks ran."
        )
    minutes = (time.monotonic() - start) / 60
    print(f"It took {minutes:.1f} minutes. Tables, notebooks/ and figures/ are in {args.out}.")
    return 1 if problems else 0


def _table(mlbtc: Run) -> str:
    """Paper, blog and ours: from this run's rows where it has them, and else from the stored."""
    rows = as_table(store.load_whole("mlbtc") | mlbtc.results)
    fresh = {job.dataset for job in mlbtc.results}
    table = verdicts.side_by_side(verdicts.cells(rows))
    kinds = {verdicts.NOTHING: "baseline", "paper": "published", "blog": "published"}
    ours = {name: "recomputed" if name in fresh else "not recomputed" for name, _ in table.index}
    table[""] = [kinds.get(row, ours[name]) for name, row in table.index]
    return (
        f"ML-BTC, five folds\n{table.to_string()}\n"
        "HL is the Hamming loss, SA subset accuracy, FM F-measure, Acc accuracy and GM G-mean.\n"
        "The paper's SA is not exact match. Our paper variant's FM, Acc and GM use the\n"
        "definitions that the paper probably used; notebook 21 explains."
    )
