"""Labels new rows."""

from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlrepro.datasets import Dataset
from mlrepro.datasets.labels import Labels
from mlrepro.experiments.splits import SEED
from mlrepro.models import label_scores
from mlrepro.userdata.inputs import Source, introduce, read_second, read_training
from mlrepro.userdata.output import check_free, write_csv
from mlrepro.userdata.pipelines import build_pipeline, check_method, warnings_as_notes

DEFAULT_METHOD = "br"  # on the leaderboard, its scores rank the labels best


def predict(
    train: Source,
    new: Source,
    labels: Labels = None,
    *,
    method: str = DEFAULT_METHOD,
    seed: int = SEED,
    out: str | Path | None = None,
    overwrite: bool = False,
    verbose: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Fit a method on all of ``train`` and label the rows of ``new``, matching columns by name.

    The table has the identifier columns of ``new``, the ``row`` number from 1, the ``predicted``
    labels as text, a 0/1 column for each label, and a ``score:`` column for each. If ``out`` names
    a CSV file, it is written there too. ``labels`` and ``options`` are those of ``read_dataset``.
    """
    files = [Path(out).expanduser()] if out else []
    check_free(files, overwrite, inputs=(train, new))
    if files and files[0].suffix.lower() != ".csv":
        raise ValueError(f"Predictions are written as CSV, so --out must end in .csv, not {out}.")
    known = read_training(train, labels, options)
    unknown = read_second(known, new, False, options)
    introduce(known, unknown, verbose)
    check_method(method, known)

    notes: list[str] = []
    with warnings_as_notes(method, notes):
        model = build_pipeline(method, known, seed).fit(known.X, known.Y)
        Y, scores = model.predict(unknown.X), label_scores(model, unknown.X)
    if verbose:
        print(*(f"Note: {note}\n" for note in notes), sep="", end="")
    table = _as_table(unknown, known.label_names, Y, scores)
    for path in files:
        write_csv(path, table.round(6))
    return table


def _as_table(new: Dataset, names: list[str], Y: np.ndarray, scores: np.ndarray) -> pd.DataFrame:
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
    columns |= zip([free(f"score:{name}") for name in names], scores.T, strict=True)
    return pd.DataFrame(columns)
