"""Comparing methods on benchmark sets, files or arrays."""

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import FitFailedWarning

from mlrepro.copies import copy_groups, duplicate_groups
from mlrepro.datasets import Dataset
from mlrepro.datasets.columns.label_columns import Labels
from mlrepro.experiments.costs import announce_long_fits
from mlrepro.experiments.encoding import make_encoder, needs_encoding
from mlrepro.experiments.folder import check_reports, write_reports
from mlrepro.experiments.inputs import (
    BASELINE,
    NamedMethod,
    Source,
    check_scorers,
    check_tuning,
    named_methods,
    print_notes,
    read_inputs,
    with_test,
)
from mlrepro.experiments.jobs import Job, Task, benchmark_seed, format_setting
from mlrepro.experiments.methods import with_published_rules
from mlrepro.experiments.model import on_empty_predictions
from mlrepro.experiments.outcome import Evaluation, Request
from mlrepro.experiments.runner import Run, count_cores, run_tasks
from mlrepro.experiments.splits import SEED, Split, make_splits
from mlrepro.experiments.tuning import edges_reached
from mlrepro.files import only_run_in
from mlrepro.text import listed
from mlrepro.wording import for_this_caller, with_plain_errors

DEFAULT_METHODS = ("mlbtc", "cfdl", "mlknn", "br", "blend")
#: The arguments `n_jobs`, `scheduler`, `out`, `overwrite`, `resume` and `verbose`.
Venue = tuple[int | None, str | None, str | Path | None, bool, bool, bool]


@with_plain_errors
def evaluate(
    data: Source | Sequence[Source],
    labels: Labels = None,
    *,
    methods: Any = DEFAULT_METHODS,
    protocol: Any = None,
    splits: int | None = None,
    test_share: float = 0.2,
    test: Source | None = None,
    tune: str | None = None,
    metric: str | None = None,
    scorers: Mapping[str, Callable[..., float]] = {},
    skip_empty_rows: bool | None = None,
    as_published: bool = False,
    seed: int = SEED,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    resume: bool = False,
    verbose: bool = True,
    **options: Any,
) -> Evaluation:
    """Compare methods with each other, and with the prior, which ignores the features.

    Parameters
    ----------
    data : name, path, DataFrame or Dataset, or a list of them
        An existing file wins over a benchmark's name. Files and DataFrames are read by
        `read_dataset`, with `labels` and `options`.
    methods : one method, a list, or a dict by name
        Each is a key of `METHODS`, a `Method`, a scikit-learn classifier or pipeline (which gets
        no scaling), or "module:name" to import either. A binary classifier is fitted once for
        each label.
    protocol : str, scikit-learn splitter, or list of (train rows, test rows)
        "kfold", "stratified", "grouped", "holdout" or "standard". By default, shuffled folds that
        keep the copies of a row together.
    splits, test_share : int and float
        The number of folds (5) or hold-outs (10), and the share of the rows in a hold-out.
    test : path, DataFrame or Dataset, optional
        Test on these rows, in place of splitting.
    tune : {None, "sweep", "grid"}
        How to search each method's grid, on a quarter of the training rows.
    metric : str, optional
        What tuning and the cut of "blend" serve, and the reports open with. By default that is
        micro F1, but tuning serves the mean of subset accuracy and example, micro and macro F1.
    scorers : dict of functions
        Measures of your own, by name. `fn(Y, predicted, scores)` returns a number, of which higher
        is better. `scores` is None for a method that has none. `metric` may name one.
    skip_empty_rows : bool, optional
        False keeps rows with no label in the ranking metrics, as `as_published` does.
    as_published : bool
        Follow the conventions of the papers and of our studies, which the manual lists. A
        benchmark's name then gives the stored rows.
    seed : int
        Of the splits, and of every `random_state` that is None.
    n_jobs, scheduler : int and str, optional
        The number of processes (-1 for one on each core), or the address of a Dask cluster.
    out : path, optional
        A folder for results.csv, table.tex and report.html, which `load_evaluation` reads back.
        Each fit is saved there as it ends, so that a run can resume.
    overwrite : bool
        Replace the reports of a finished run. Saved fits that are still valid are kept.
    resume : bool
        Also reuse the saved fits of methods with code of your own. Pass it only if nothing that
        such a method runs or reads has changed.
    verbose : bool
        Say what was read and which methods will be slow, and show progress.
    """
    by_name = named_methods(methods)
    check_scorers(scorers)
    check_tuning(by_name.values(), tune, metric, scorers)
    count_cores(1 if n_jobs is None else n_jobs)
    sources: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    if test is not None and (protocol not in (None, "kfold") or splits is not None):
        raise ValueError("With --test there is one split, so leave out --protocol and --splits.")
    if test is not None and len(sources) > 1:
        raise ValueError("--test goes with one data set, and not with several.")
    inputs = read_inputs(sources, labels, options)
    if out:
        check_reports(Path(out).expanduser(), overwrite, [*sources, test], [*inputs, *by_name])

    trained_on = next(iter(inputs.values())).data
    if test is not None:
        inputs = {name: with_test(given, test, options) for name, given in inputs.items()}
        protocol = "standard"
    if as_published and protocol is None:
        protocol = "kfold"
    if hasattr(protocol, "__next__"):  # a generator must last for every set
        protocol = list(protocol)
    parts: dict[str, list[Split]] = {}
    for name, given in inputs.items():
        parts[name], description = make_splits(given.data, protocol, splits, test_share, seed)
        description = given.test_in_words or description
    for name, given in inputs.items():
        notes = given.notes + on_copies(given.data, parts[name], is_default=protocol is None)
        inputs[name] = replace(given, notes=notes)
    notes = [
        note for given in inputs.values() for note in given.introduce(verbose, len(inputs) > 1)
    ]

    request = Request(
        inputs, by_name, tune, metric, seed, [*scorers], trained_on, parts, description
    )
    skips = not as_published if skip_empty_rows is None else skip_empty_rows
    tasks, known = _tasks(request, as_published, bool(out), skip_empty_rows=skips, scorers=scorers)
    for name, given in inputs.items() if verbose else ():
        planned = {job.method: by_name[job.method].method for job in tasks if job.dataset == name}
        announce_long_fits(given.data, planned, [len(train) for train, _ in parts[name]], tune)
    where = (n_jobs, scheduler, out, overwrite, resume, verbose)
    return carry_out(request, tasks, known, notes, where, [*sources, test])


def carry_out(
    request: Request,
    tasks: Mapping[Job, Task],
    before: Run,
    notes: list[str],
    where: Venue,
    sources: Sequence[Any] = (),
) -> Evaluation:
    """Add the `tasks` to what is known `before`, and write reports that replace no source."""
    n_jobs, scheduler, out, overwrite, resume, verbose = where
    folder = out and Path(out).expanduser()
    with only_run_in(folder / "fits") if folder else nullcontext():
        if folder:  # under the lock, as another run may have ended meanwhile
            check_reports(folder, overwrite, sources, [*request.inputs, *request.methods])
        run = run_tasks(
            tasks,
            folder / "fits" if folder else None,
            cores=count_cores(1 if n_jobs is None else n_jobs),
            scheduler=scheduler,
            resume_own_code=resume,
            title="fits" if verbose else None,
        )
        run.failures |= before.failures
        later = [f"Left out: {why}" for why in before.missing_sets.values()]
        later += notes_on_run(run, request.methods, request.tune) + on_idle_methods(run, request)
        later = [for_this_caller(note) for note in later]
        if verbose:
            print_notes(later)
        elif run.failures or before.missing_sets:
            warnings.warn(later[0], FitFailedWarning if run.failures else UserWarning, stacklevel=4)

        run.results |= before.results
        found = Evaluation.of(run, request, notes + later)
        if folder:
            write_reports(folder, found, run.how_to_resume)
    return found


def _tasks(
    request: Request, as_published: bool, with_report: bool, **options: Any
) -> tuple[dict[Job, Task], Run]:
    """The task of each job; and, among several sets, the failures of those too large to try."""
    inputs, methods, tune, metric, seed, _, _, parts, _ = request
    tasks, refused = dict[Job, Task](), Run()
    for name, given in inputs.items():
        data, as_stored = given.data, given.is_benchmark and as_published
        encoder = make_encoder(data) if needs_encoding(data, as_stored) else None
        for named in methods.values():
            procedure = named.procedure(data, encoder, tune, metric)
            procedure = replace(procedure, as_published=as_published, **options)
            if as_published:
                procedure = replace(procedure, estimator=with_published_rules(procedure.estimator))
            searched = {"search": tune} if procedure.grid else {}
            setting = format_setting(
                searched | (named.serving(metric) if named.name != BASELINE else {})
            )
            explaining = replace(procedure, explains=True)
            jobs = [Job(name, named.name, split, setting) for split in range(len(parts[name]))]
            try:
                named.check_size(data)
            except ValueError as error:
                if len(inputs) == 1:
                    raise
                refused.failures |= dict.fromkeys(jobs, str(error))
                continue
            for job, split in zip(jobs, parts[name], strict=True):
                own_seed = benchmark_seed(given.source, job.split, seed) if as_stored else seed
                explains = with_report and job.split == 0
                tasks[job] = Task(explaining if explains else procedure, data, split, own_seed)
    return tasks, refused


def notes_on_run(run: Run, by_name: Mapping[str, NamedMethod], tune: str | None) -> list[str]:
    """Failures come first."""
    failed = Counter((job.method, job.dataset, why) for job, why in sorted(run.failures.items()))
    notes = [
        f"{method} failed on {dataset}, in {count} of its splits: {why}"
        for (method, dataset, why), count in failed.items()
    ]
    notes += [run.how_to_resume] if failed and run.how_to_resume else []
    warned = ((job.method, text) for job, done in run.results.items() for text in done.warnings)
    notes += [f"{method} warned: {text}" for method, text in dict.fromkeys(warned)]
    scored = {job.method for job, done in run.results.items() if "coverage" in done.columns}
    if blind := dict.fromkeys(job.method for job in run.results if job.method not in scored):
        notes.append(f"No scores, and so no ranking metrics, come from {listed(blind)}.")
    return notes + (_on_tuning(run, by_name) if tune else [])


def on_copies(data: Dataset, splits: list[Split], is_default: bool) -> list[str]:
    """What was assumed of the rows that repeat others."""
    rows, groups = len(data.Y), copy_groups(data.X)
    if not is_default:
        parted = sum(np.isin(groups[test], groups[train]).sum() for train, test in splits)
        tested = sum(len(test) for _, test in splits)
        said = f"In the splits that you chose, {parted:,} of {tested:,} test rows are copies of"
        return [f"{said} a training row, which flatters the scores."] if parted else []
    copies = rows - 1 - groups.max()
    counts = {
        "Rows that were taken for copies of another, and kept in its fold": copies,
        "Rows that repeat another, as few values make likely, and were taken for separate cases": (
            groups.max() - duplicate_groups(data.X).max()
        ),
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count]


def on_idle_methods(run: Run, request: Request) -> list[str]:
    """Methods that predict next to nothing."""
    per_row: dict[tuple[str, str], list[int]] = {}
    for job, done in run.results.items():
        if done.counts:
            tp, fp, _ = done.counts["by_row"]
            per_row.setdefault((job.dataset, job.method), []).extend(np.add(tp, fp))
    empty = {name: given.data.empty_share for name, given in request.inputs.items()}
    return [
        f"On {name}, {text}"
        for (name, method), counts in per_row.items()
        if method != BASELINE
        for text in on_empty_predictions(method, np.array(counts), empty[name])
    ]


def _on_tuning(run: Run, by_name: Mapping[str, NamedMethod]) -> list[str]:
    notes = []
    for name, method, _ in by_name.values():
        rows = [done.columns for job, done in run.results.items() if job.method == name]
        edges = Counter(
            f"{parameter} = {value:g}"
            for row in rows
            for parameter, value in edges_reached(row.get("chosen", ""), method.grid).items()
        )
        if edges:
            where = listed(f"{edge} in {count}" for edge, count in sorted(edges.items()))
            notes.append(
                f"Tuning {name} ended on the edge of its grid: {where} of {len(rows)} fits. "
                "A wider grid may do better."
            )
    ran = {job.method for job in run.results} - {BASELINE}
    gridless = [name for name, method, _ in by_name.values() if not method.grid and name in ran]
    return notes + ([f"Without a grid to search: {listed(gridless)}."] if gridless else [])
