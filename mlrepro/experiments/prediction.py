"""Labels new rows."""

import warnings
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlrepro.datasets import Dataset
from mlrepro.datasets.labels import Labels
from mlrepro.experiments.inputs import Source, read_inputs, read_second
from mlrepro.experiments.model import DEFAULT_METHOD, Model, checked_entrant, fit_entrant
from mlrepro.experiments.notes import on_empty_predictions
from mlrepro.experiments.output import check_free, write_csv
from mlrepro.experiments.procedure import first_lines, recorded_warnings
from mlrepro.experiments.splits import SEED
from mlrepro.labels import as_label_matrix
from mlrepro.models.base import gives_scores, label_scores


def predict(
    train: Source | Model,
    new: Source,
    labels: Labels = None,
    *,
    method: Any = None,
    tune: str | None = None,
    metric: str | None = None,
    seed: int = SEED,
    out: str | Path | None = None,
    overwrite: bool = False,
    verbose: bool = True,
    **options: Any,
) -> pd.DataFrame:
    r"""Label the rows of ``new``, matching its columns by name to those of ``train``.

    ``train`` is what `fit` returned; or data, which is then fitted with the arguments that `fit`
    takes. The default method is "br"; we advise "blend".

    The table has the identifier and text columns of ``new``, the ``row`` number from 1, the
    ``predicted`` labels as text, a 0/1 column for each label, and a ``score:`` column for each. If
    ``out`` names a CSV file, it is written there too. It warns if nearly all rows get no label.

    Examples
    --------
    >>> from mlrepro import predict
    >>> from pathlib import Path
    >>> _ = Path("songs.csv").write_text("tempo,genres\n80,folk\n140,rock\n100,folk;rock\n")
    >>> list(predict("songs.csv", "songs.csv", labels="genres", verbose=False))
    ['row', 'predicted', 'folk', 'rock', 'score:folk', 'score:rock']
    """
    files = [Path(out).expanduser()] if out else []
    check_free(files, overwrite, inputs=(train, new))
    if files and files[0].suffix.lower() != ".csv":
        raise ValueError(f"Predictions are written as CSV, so --out must end in .csv, not {out}.")
    if isinstance(train, Model):
        settled = {"labels": labels, "method": method, "tune": tune, "metric": metric}
        for name in (name for name, value in settled.items() if value is not None):
            raise ValueError(f"The model is fitted already, so give {name} to `fit` instead.")
        model, unknown = train, read_second(train.layout, new, False, options)
        notes = _notes_on(unknown)
    else:
        entrant = checked_entrant(method, tune, metric)
        (given,) = read_inputs([train], labels, options).values()
        unknown = read_second(given.data, new, False, options)  # before the fit, which may be long
        replace(given, notes=given.notes + _notes_on(unknown)).introduce(verbose)
        model = fit_entrant(entrant, given.data, tune, metric, seed, verbose)
        hint = f"The method is {DEFAULT_METHOD}, the default; --method blend usually scores better."
        notes = [hint] if method is None else []

    with recorded_warnings() as caught:
        X = model.prepare.transform(unknown.X)
        Y = as_label_matrix(model.estimator.predict(X), "The prediction")
        scores = label_scores(model.estimator, X) if gives_scores(model.estimator) else None
    notes += [f"{model.method} warned: {text}" for text in first_lines(caught)]
    if verbose:
        print(*(f"Note: {note}\n" for note in notes), sep="", end="")
    table = _as_table(unknown, model.label_names, Y, scores)
    for path in files:
        write_csv(path, table.round(6))
    for text in on_empty_predictions(model.method, Y.sum(axis=1), model.empty_share):
        warnings.warn(text, stacklevel=2)
    return table


def _notes_on(new: Dataset) -> list[str]:
    return [f"In {new.name!r}: {note}" for note in new.notes]


def _as_table(
    new: Dataset, names: list[str], Y: np.ndarray, scores: np.ndarray | None
) -> pd.DataFrame:
    taken = set(names)

    def free(name: str) -> str:
        """Labels keep their names; any other column gives way."""
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    columns: dict[str, Any] = {free(name): cells for name, cells in new.identifiers.items()}
    columns[free("row")] = np.arange(1, len(Y) + 1)
    columns[free("predicted")] = ["; ".join(compress(names, row)) for row in Y]
    columns |= zip(names, Y.T, strict=True)
    if scores is not None:
        columns |= zip([free(f"score:{name}") for name in names], scores.T, strict=True)
    return pd.DataFrame(columns)
