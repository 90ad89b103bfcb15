"""Carrying out a comparison: its fits, the notes on them, and its reports."""

import warnings
from contextlib import nullcontext

from sklearn.exceptions import FitFailedWarning

from mlrepro.experiments.arms import make_tasks
from mlrepro.experiments.comparison import Comparison
from mlrepro.experiments.folder import check_reports, write_reports
from mlrepro.experiments.inputs import print_notes
from mlrepro.experiments.notes import notes_on_run
from mlrepro.experiments.outcome import Evaluation
from mlrepro.files import only_run_in
from mlrepro.runner.options import RunOptions
from mlrepro.runner.running import run_tasks


def compare(comparison: Comparison, options: RunOptions) -> Evaluation:
    """Compute the comparison's jobs, add the rows that are known, and write any reports."""
    folder = options.folder
    fits = folder / "fits" if folder else None
    tasks = make_tasks(
        comparison.jobs,
        comparison.inputs,
        explains=bool(folder),
        keeps_scores=comparison.keeps_scores,
    )
    _check_folder(comparison, options)
    with only_run_in(fits) if fits else nullcontext():
        _check_folder(comparison, options)  # again, as another run may have ended meanwhile
        run = run_tasks(tasks, options, fits)
        run.failures |= comparison.known.failures

        notes = [f"Left out: {why}" for why in comparison.left_out]
        notes += notes_on_run(run, comparison)
        if options.verbose:
            print_notes(notes)
        elif run.failures or comparison.left_out:
            category = FitFailedWarning if run.failures else UserWarning
            warnings.warn(notes[0], category, stacklevel=3)

        run.results |= comparison.known.results
        found = Evaluation.of(run, comparison, comparison.notes + notes)
        if folder:
            write_reports(folder, found, run.how_to_resume)
    return found


def _check_folder(comparison: Comparison, options: RunOptions) -> None:
    if options.folder:
        names = [*comparison.splits, *comparison.methods]
        check_reports(options.folder, options.overwrite, comparison.sources, names)
