"""`mlrepro reproduce`"""

import argparse
import time
from collections import Counter
from dataclasses import dataclass, field

from mlrepro.batch import executing
from mlrepro.batch.planning import plan
from mlrepro.commands.notebooks import add_parameter_argument, given_parameters
from mlrepro.commands.run import add_computing_arguments, check_out, computing_options
from mlrepro.report.text import DRIFTED, MATCHED
from mlrepro.reproduction import store
from mlrepro.reproduction.run_study import run_study
from mlrepro.reproduction.studies import STUDIES
from mlrepro.reproduction.studies.mlbtc import verdicts
from mlrepro.reproduction.verify import verify
from mlrepro.runner.jobs import as_table
from mlrepro.runner.running import Run
from mlrepro.text import counted, listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--full", action="store_true", help="every row instead of the quick subset; it resumes"
    )
    add_computing_arguments(parser)
    add_parameter_argument(parser)


@dataclass
class _Recomputed:
    """Each study's run, how many rows had each outcome, and what went wrong or was missing."""

    runs: dict[str, Run] = field(default_factory=dict)
    outcomes: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    missing_sets: dict[str, str] = field(default_factory=dict)


def run(args: argparse.Namespace) -> int:
    start = time.monotonic()
    check_out(args.out)
    executions = plan(parameters=given_parameters(args))
    executions = [execution for execution in executions if args.full or execution.is_quick]
    for name in STUDIES:  # a damaged or foreign file is better found now than after the fits
        store.load_results(name)
        store.check_replaceable(name, args.out)
    executing.claim_folder(executions, args.out)

    found = _recompute(args)
    failures = executing.execute_all(executions, args.out, args.jobs)
    found.problems += [f"Notebook {name} {how}" for name, how in failures.items()]

    print(f"\n{_table(found.runs['mlbtc'])}\n")
    if found.missing_sets:
        print(f"Not recomputed, as the data is not on this machine: {listed(found.missing_sets)}.")
        print(next(iter(found.missing_sets.values())))
    if args.full:
        found.problems += [f"Missing data set: {name}" for name in found.missing_sets]
    else:
        print("This was the quick subset; `mlrepro reproduce --full` recomputes every row.")
    print(_verdict(found, len(executions)))
    minutes = (time.monotonic() - start) / 60
    print(f"It took {minutes:.1f} minutes. Tables, notebooks/ and figures/ are in {args.out}.")
    return 1 if found.problems else 0


def _recompute(args: argparse.Namespace) -> _Recomputed:
    options = computing_options(args)
    found = _Recomputed()
    for name, whole in STUDIES.items():
        study = whole if args.full else whole.where(whole.is_quick)
        done, missing = run_study(study, args.out, options, afresh=not args.full)
        found.runs[name] = done
        found.missing_sets |= missing
        for job, failure in done.failures.items():
            found.problems.append(f"Failed fit in {name}: {job}: {failure.error}")
        verified = verify(whole, done.results)
        found.problems += verified.problems
        found.outcomes.update(verified.outcomes.values())
    return found


def _verdict(found: _Recomputed, n_notebooks: int) -> str:
    if found.problems:
        reasons = counted(len(found.problems), "reason")
        return "\n".join(["", *found.problems, f"\nVerdict: FAILED, for the {reasons} above."])
    rows = sum(len(done.results) for done in found.runs.values())
    resumed = sum(done.resumed for done in found.runs.values())
    total = sum(len(study.plan) for study in STUDIES.values())
    saved = f" ({resumed} of them resumed from an earlier run)" if resumed else ""
    return (
        f"\nVerdict: VERIFIED. {rows} of the {total} stored rows were recomputed{saved}: "
        f"{found.outcomes[MATCHED]} matched, and {found.outcomes[DRIFTED]} drifted within what "
        f"rounding explains. {counted(n_notebooks, 'notebook')} ran."
    )


def _table(mlbtc: Run) -> str:
    """Paper, blog and ours: from this run's rows where it has them, and else from the stored."""
    rows = as_table(store.load_whole("mlbtc") | mlbtc.results)
    recomputed = {job.dataset for job in mlbtc.results}

    def origin(dataset: str, row: str) -> str:
        if row == verdicts.NOTHING:
            return "baseline"
        if row in ("paper", "blog"):
            return "published"
        return "recomputed" if dataset in recomputed else "not recomputed"

    table = verdicts.side_by_side(verdicts.cells(rows))
    table[""] = [origin(dataset, row) for dataset, row in table.index]
    return (
        f"ML-BTC, five folds\n{table.to_string()}\n"
        "HL is the Hamming loss, SA subset accuracy, FM F-measure, Acc accuracy and GM G-mean.\n"
        "The paper's SA is not exact match. Our paper variant's FM, Acc and GM use the\n"
        "definitions that the paper probably used; notebook 21 explains."
    )
