"""Comparing methods on benchmark sets, files or arrays."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sklearn.exceptions import FitFailedWarning

from mlrepro.datasets.labels import Labels
from mlrepro.experiments.durations import announce_long_fits
from mlrepro.experiments.encoding import make_encoder, needs_encoding
from mlrepro.experiments.entrants import Entrant, check_tuning, enter_all
from mlrepro.experiments.inputs import Input, Source, read_inputs, with_test
from mlrepro.experiments.jobs import Job, Task, benchmark_seed, format_setting
from mlrepro.experiments.notes import notes_on_run, on_empty_rows, on_idle_methods
from mlrepro.experiments.outcome import Evaluation, Request
from mlrepro.experiments.output import check_reports, write_reports
from mlrepro.experiments.runner import count_cores, run_tasks
from mlrepro.experiments.splits import SEED, Split, make_splits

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
        the same call resumes.
    overwrite : bool
        Replace the reports of a finished run. Saved fits that are still valid are kept.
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
    entrants = enter_all(methods)
    check_tuning(entrants.values(), tune, metric)
    cores, folder = count_cores(1 if n_jobs is None else n_jobs), out and Path(out).expanduser()
    sources: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    if test is not None and (protocol != "kfold" or splits is not None):
        raise ValueError("With --test there is one split, so leave out --protocol and --splits.")
    if test is not None and len(sources) > 1:
        raise ValueError("--test goes with one data set, and not with several.")
    inputs = read_inputs(sources, labels, options)
    if folder:
        check_reports(folder, overwrite, [*sources, test], [*inputs, *entrants])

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

    tasks, refused = _plan(inputs, entrants, parts, tune, metric, seed, skip_empty_rows)
    for name, given in inputs.items() if verbose else ():
        planned = {job.method: entrants[job.method] for job in tasks if job.dataset == name}
        rows = [len(train) for train, _ in parts[name]]
        announce_long_fits(given.data, planned.values(), rows, tune)
    run = run_tasks(
        tasks,
        folder / "fits" if folder else None,
        cores=cores,
        scheduler=scheduler,
        title="fits" if verbose else None,
    )
    run.failures |= refused
    later = notes_on_run(run, entrants, tune) + on_idle_methods(run, inputs)
    later += on_empty_rows(inputs, skip_empty_rows)
    if verbose:
        print(*(f"Note: {note}\n" for note in later), sep="", end="")
    elif run.failures:
        warnings.warn(later[0], FitFailedWarning, stacklevel=2)

    request = Request(inputs, entrants, tune, metric, seed)
    found = Evaluation.of(run, request, trained_on, parts, description, notes + later)
    if folder:
        from mlrepro.experiments.html_report import render_report  # Matplotlib is slow to import

        reports = found.results.round(6), found.to_latex(), render_report(found)
        write_reports(folder, *reports, unfinished=[*inputs, *entrants] if run.failures else None)
    return found


def _plan(
    inputs: Mapping[str, Input],
    entrants: Mapping[str, Entrant],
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
        for entrant in entrants.values():
            procedure = entrant.procedure(data, encoder, tune, metric)
            procedure = replace(procedure, skip_empty_rows=skip_empty_rows, explains=True)
            searched = {"search": tune} if procedure.grid else {}
            setting = format_setting(searched | entrant.serving(metric))
            jobs = [Job(name, entrant.name, split, setting) for split in range(len(parts[name]))]
            try:
                entrant.check_size(data)
            except ValueError as error:
                if len(inputs) == 1:
                    raise
                refused |= dict.fromkeys(jobs, str(error))
                continue
            for job, split in zip(jobs, parts[name], strict=True):
                own_seed = benchmark_seed(given.source, job.split, seed) if is_benchmark else seed
                tasks[job] = Task(procedure, data, split, own_seed)
    return tasks, refused
