"""Comparing methods on benchmark sets, files or arrays."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import FitFailedWarning

from mlrepro.datasets.label_columns import Labels
from mlrepro.experiments.costs import announce_long_fits
from mlrepro.experiments.encoding import make_encoder, needs_encoding
from mlrepro.experiments.inputs import (
    BASELINE,
    Input,
    NamedMethod,
    Source,
    check_tuning,
    named_methods,
    read_inputs,
    with_test,
)
from mlrepro.experiments.jobs import Job, Task, benchmark_seed, format_setting
from mlrepro.experiments.model import on_empty_predictions
from mlrepro.experiments.outcome import Evaluation, Request
from mlrepro.experiments.reports import check_reports, render_report, write_reports
from mlrepro.experiments.runner import Run, count_cores, run_tasks
from mlrepro.experiments.splits import SEED, Split, make_splits
from mlrepro.experiments.tuning import edges_reached
from mlrepro.models.base import gives_scores
from mlrepro.report.text import listed

DEFAULT_METHODS = ("mlbtc", "cfdl", "mlknn", "br", "blend")


def evaluate(
    data: Source | Sequence[Source],
    labels: Labels = None,
    *,
    methods: Any = DEFAULT_METHODS,
    protocol: Any = "kfold",
    splits: int | None = None,
    test_share: float = 0.2,
    test: Source | None = None,
    tune: str | None = None,
    metric: str | None = None,
    skip_empty_rows: bool = False,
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
    data : name, path or Dataset, or a list of them
        An existing file wins over a benchmark's name. Files are read by `read_dataset`, with
        `labels` and `options`.
    methods : one method, a list, or a dict by name
        Each is a key of `METHODS`, a `Method`, a scikit-learn classifier or pipeline (which gets
        no scaling), or "module:name" to import either.
    protocol : str, scikit-learn splitter, or list of (train rows, test rows)
        "kfold", "stratified", "grouped", "holdout" or "standard".
    splits, test_share : int and float
        The number of folds (5) or hold-outs (10), and the share of the rows in a hold-out.
    test : path or Dataset, optional
        Test on these rows, in place of splitting.
    tune : {None, "sweep", "grid"}
        How to search each method's grid, on a quarter of the training rows.
    metric : str, optional
        What tuning and the cut of "blend" serve, and the reports open with. By default that is
        micro F1, but tuning serves the mean of subset accuracy and example, micro and macro F1.
    skip_empty_rows : bool
        Leave rows with no label out of the ranking metrics. Otherwise they score 1 in average
        precision, whatever is predicted.
    seed : int
        Of the splits, and of every `random_state` that is None.
    n_jobs, scheduler : int and str, optional
        The number of processes (-1 for one on each core), or the address of a Dask cluster.
    out : path, optional
        A folder for results.csv, table.tex and report.html. Each fit is saved there as it ends, so
        that a run can resume.
    overwrite : bool
        Replace the reports of a finished run. Saved fits that are still valid are kept.
    resume : bool
        Also reuse the saved fits of methods with code of your own. Pass it only if nothing that
        such a method runs or reads has changed.
    verbose : bool
        Say what was read and which methods will be slow, and show progress.

    Examples
    --------
    >>> from mlrepro import evaluate
    >>> found = evaluate("yeast", methods=["mlknn"], protocol="standard", verbose=False)
    >>> found.table("micro_f1").round(2)
    method   mlknn  prior
    dataset
    yeast     0.64   0.48
    """
    by_name = named_methods(methods)
    check_tuning(by_name.values(), tune, metric)
    cores, folder = count_cores(1 if n_jobs is None else n_jobs), out and Path(out).expanduser()
    sources: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    if test is not None and (protocol != "kfold" or splits is not None):
        raise ValueError("With --test there is one split, so leave out --protocol and --splits.")
    if test is not None and len(sources) > 1:
        raise ValueError("--test goes with one data set, and not with several.")
    inputs = read_inputs(sources, labels, options)
    if folder:
        check_reports(folder, overwrite, [*sources, test], [*inputs, *by_name])

    trained_on = next(iter(inputs.values())).data
    if test is not None:
        inputs = {name: with_test(given, test, options) for name, given in inputs.items()}
        protocol = "standard"
    if hasattr(protocol, "__next__"):  # a generator must last for every set
        protocol = list(protocol)
    parts: dict[str, list[Split]] = {}
    for name, given in inputs.items():
        parts[name], description = make_splits(given.data, protocol, splits, test_share, seed)
        description = given.test_in_words or description
    notes = [
        note for given in inputs.values() for note in given.introduce(verbose, len(inputs) > 1)
    ]

    tasks, refused = _plan(inputs, by_name, parts, tune, metric, seed, skip_empty_rows)
    for name, given in inputs.items() if verbose else ():
        planned = {job.method: by_name[job.method].method for job in tasks if job.dataset == name}
        rows = [len(train) for train, _ in parts[name]]
        announce_long_fits(given.data, planned, rows, tune)
    run = run_tasks(
        tasks,
        folder / "fits" if folder else None,
        cores=cores,
        scheduler=scheduler,
        resume_own_code=resume,
        title="fits" if verbose else None,
    )
    run.failures |= refused
    later = notes_on_run(run, by_name, tune) + on_idle_methods(run, inputs)
    later += on_empty_rows(inputs, skip_empty_rows)
    if verbose:
        print(*(f"Note: {note}\n" for note in later), sep="", end="")
    elif run.failures:
        warnings.warn(later[0], FitFailedWarning, stacklevel=2)

    request = Request(inputs, by_name, tune, metric, seed)
    found = Evaluation.of(run, request, trained_on, parts, description, notes + later)
    if folder:
        reports = found.results.round(6), found.to_latex(), render_report(found)
        write_reports(folder, *reports, unfinished=[*inputs, *by_name] if run.failures else None)
    return found


def _plan(
    inputs: Mapping[str, Input],
    by_name: Mapping[str, NamedMethod],
    parts: Mapping[str, list[Split]],
    tune: str | None,
    metric: str | None,
    seed: int,
    skip_empty_rows: bool,
) -> tuple[dict[Job, Task], dict[Job, str]]:
    """The task of each job; and, among several sets, the jobs that are too large to try."""
    tasks: dict[Job, Task] = {}
    refused: dict[Job, str] = {}
    for name, given in inputs.items():
        data, is_benchmark = given.data, given.is_benchmark
        encoder = make_encoder(data) if not is_benchmark and needs_encoding(data) else None
        for named in by_name.values():
            procedure = named.procedure(data, encoder, tune, metric)
            procedure = replace(procedure, skip_empty_rows=skip_empty_rows, explains=True)
            searched = {"search": tune} if procedure.grid else {}
            setting = format_setting(searched | named.serving(metric))
            jobs = [Job(name, named.name, split, setting) for split in range(len(parts[name]))]
            try:
                named.check_size(data)
            except ValueError as error:
                if len(inputs) == 1:
                    raise
                refused |= dict.fromkeys(jobs, str(error))
                continue
            for job, split in zip(jobs, parts[name], strict=True):
                own_seed = benchmark_seed(given.source, job.split, seed) if is_benchmark else seed
                tasks[job] = Task(procedure, data, split, own_seed)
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
    if blind := [
        name for name, method, _ in by_name.values() if not gives_scores(method.estimator)
    ]:
        notes.append(f"No scores, and so no ranking metrics, come from {listed(blind)}.")
    return notes + (_on_tuning(run, by_name) if tune else [])


def on_empty_rows(inputs: Mapping[str, Input], are_skipped: bool) -> list[str]:
    shares = {name: given.data.empty_share for name, given in inputs.items()}
    where = [f"{share:.1%} of {name}" for name, share in shares.items() if share]
    fate = (
        "They are left out of the ranking metrics."
        if are_skipped
        else "Each scores 1 in average precision, whatever is predicted; --skip-empty-rows leaves "
        "them out of the ranking metrics."
    )
    return [f"Rows with no label are {listed(where)}. {fate}"] if where else []


def on_idle_methods(run: Run, inputs: Mapping[str, Input]) -> list[str]:
    """Methods that predict next to nothing."""
    per_row: dict[tuple[str, str], list[int]] = {}
    for job, done in run.results.items():
        tp, fp, _ = done.counts["by_row"]
        per_row.setdefault((job.dataset, job.method), []).extend(np.add(tp, fp))
    return [
        f"On {name}, {text}"
        for (name, method), counts in per_row.items()
        if method != BASELINE
        for text in on_empty_predictions(method, np.array(counts), inputs[name].data.empty_share)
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
    untuned = [name for name, method, _ in by_name.values() if not method.grid and name != BASELINE]
    return notes + ([f"Not tuned, for want of a grid: {listed(untuned)}."] if untuned else [])
