"""Compares methods on the user's data."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from tqdm import tqdm

from mlrepro.arrays import Matrix, dense
from mlrepro.datasets import Dataset, duplicate_groups
from mlrepro.datasets.labels import Labels
from mlrepro.experiments.jobs import Job, Result
from mlrepro.experiments.protocols import fit_and_score
from mlrepro.experiments.splits import SEED, Split
from mlrepro.experiments.store import as_table
from mlrepro.metrics import Counts
from mlrepro.userdata.inputs import Source, introduce, read_second, read_training
from mlrepro.userdata.outcome import Evaluation
from mlrepro.userdata.output import check_free, write_csv, write_text
from mlrepro.userdata.pipelines import build_pipeline, check_method, warnings_as_notes
from mlrepro.userdata.splitting import make_splits

DEFAULT_METHODS = ("mlbtc", "cfdl", "mlknn", "br")


def evaluate(
    data: Source,
    labels: Labels = None,
    *,
    methods: str | Sequence[str] = DEFAULT_METHODS,
    protocol: str = "kfold",
    splits: int | None = None,
    test_share: float = 0.2,
    test: Source | None = None,
    seed: int = SEED,
    out: str | Path | None = None,
    overwrite: bool = False,
    verbose: bool = True,
    **options: Any,
) -> Evaluation:
    """Compare methods, at their default settings, with the prior, which ignores the features.

    ``data`` is a ``Dataset``, or a file that ``read_dataset`` reads with ``labels`` and
    ``options``. ``protocol`` is "kfold", "stratified", "grouped" or "holdout", and ``splits`` the
    number of folds or hold-outs; a ``test`` file takes their place. If ``out`` names a folder,
    ``results.csv`` and ``report.html`` are written into it.
    """
    files = (
        [Path(out).expanduser() / name for name in ("results.csv", "report.html")] if out else []
    )
    check_free(files, overwrite, inputs=(data, test))
    if test is not None and (protocol != "kfold" or splits is not None):
        raise ValueError("With --test there is one split, so leave out --protocol and --splits.")
    train = read_training(data, labels, options)
    given = None if test is None else read_second(train, test, True, options)
    notes = introduce(train, given, verbose)
    said = len(notes)
    names = list(dict.fromkeys([*([methods] if isinstance(methods, str) else methods), "prior"]))
    for name in names:
        check_method(name, train)

    if given is None:
        X, Y = train.X, train.Y
        parts, description = make_splits(train, protocol, splits, test_share, seed)
    else:
        X, Y, parts = _joined(train, given, notes)
        description = f"one test on the {len(given.Y):,} rows of {given.name!r}"
    results = {}
    jobs = [Job(train.name, name, split) for name, split in product(names, range(len(parts)))]
    for job in tqdm(jobs, unit="fit", leave=False, disable=None if verbose else True):
        with warnings_as_notes(job.method, notes):
            pipeline = build_pipeline(job.method, train, seed)
            results[job] = fit_and_score(pipeline, X, Y, parts[job.split])

    found = Evaluation(train, description, as_table(results), _per_label(train, results), notes)
    if verbose:
        print(*(f"Note: {note}\n" for note in notes[said:]), sep="", end="")
    if files:
        from mlrepro.userdata.html_report import render_report  # Matplotlib is slow to import

        write_csv(files[0], found.results.round(6))
        write_text(files[1], render_report(found))
    return found


def _joined(
    train: Dataset, test: Dataset, notes: list[str]
) -> tuple[Matrix, np.ndarray, list[Split]]:
    if sparse.issparse(train.X):
        X = sparse.vstack([train.X, sparse.csr_array(test.X)], format="csr")
    else:
        X = np.vstack([train.X, dense(test.X)])
    cut, groups = len(train.Y), duplicate_groups(X)
    if twins := np.isin(groups[cut:], groups[:cut]).sum():
        notes.append(f"Test rows that duplicate the features of a training row: {twins:,}.")
    return X, np.vstack([train.Y, test.Y]), [(np.arange(cut), np.arange(cut, X.shape[0]))]


def _per_label(data: Dataset, results: dict[Job, Result]) -> pd.DataFrame:
    tables = []
    for method in dict.fromkeys(job.method for job in results):
        counts = [result.counts for job, result in results.items() if job.method == method]
        by_row, by_label = ([c[key] for c in counts] for key in ("by_row", "by_label"))
        pooled = Counts(np.hstack(by_row), np.sum(by_label, axis=0)).labels
        scores = {"precision": pooled.precision(), "recall": pooled.recall(), "f1": pooled.f1()}
        columns = {"method": method, "label": data.label_names, "rows": data.Y.sum(axis=0)}
        tables.append(pd.DataFrame(columns | scores))
    return pd.concat(tables, ignore_index=True)
