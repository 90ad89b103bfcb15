"""Labels new rows."""

from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlrepro.datasets import Dataset
from mlrepro.datasets.labels import Labels
from mlrepro.experiments.encoding import make_encoder
from mlrepro.experiments.entrants import check_tuning, enter
from mlrepro.experiments.inputs import Source, read_inputs, read_second
from mlrepro.experiments.jobs import format_setting
from mlrepro.experiments.output import check_free, write_csv
from mlrepro.experiments.procedure import first_lines, recorded_warnings
from mlrepro.experiments.splits import SEED
from mlrepro.labels import as_label_matrix
from mlrepro.models.base import gives_scores, label_scores

DEFAULT_METHOD = "br"
BLEND_HINT = f"The method is {DEFAULT_METHOD}, the default; --method blend usually scores better."


def predict(
    train: Source,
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
    r"""Fit a method on all of ``train`` and label the rows of ``new``, matching columns by name.

    The table has the identifier columns of ``new``, the ``row`` number from 1, the ``predicted``
    labels as text, a 0/1 column for each label, and a ``score:`` column for each. If ``out`` names
    a CSV file, it is written there too. ``labels`` and ``options`` are those of ``read_dataset``,
    and ``method``, ``tune`` and ``metric`` those of ``evaluate``.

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
    entrant = enter(DEFAULT_METHOD if method is None else method)
    check_tuning([entrant], tune, metric)
    (given,) = read_inputs([train], labels, options).values()
    known, unknown = given.data, read_second(given.data, new, False, options)
    notes = [f"In {unknown.name!r}: {note}" for note in unknown.notes]
    replace(given, notes=given.notes + notes).introduce(verbose)
    entrant.check_size(known)

    fitted = entrant.procedure(make_encoder(known), tune, metric).fit(known.X, known.Y, seed)
    with recorded_warnings() as later:
        X = fitted.prepare.transform(unknown.X)
        Y = as_label_matrix(fitted.model.predict(X), "The prediction")
        scores = label_scores(fitted.model, X) if gives_scores(fitted.model) else None
    notes = [f"{entrant.name} warned: {text}" for text in first_lines(fitted.warnings + later)]
    if tune:
        notes.append(
            f"Tuning chose {format_setting(fitted.chosen) or 'nothing, for want of a grid'}."
        )
    if method is None:
        notes.append(BLEND_HINT)
    if verbose:
        print(*(f"Note: {note}\n" for note in notes), sep="", end="")
    table = _as_table(unknown, known.label_names, Y, scores)
    for path in files:
        write_csv(path, table.round(6))
    return table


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
