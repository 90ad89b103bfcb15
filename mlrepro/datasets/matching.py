"""Reads a second file in the terms of a first: the same features, categories and labels."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix, dense, tidy
from mlrepro.datasets import limits
from mlrepro.datasets.dataset import Dataset
from mlrepro.datasets.formats.cells import to_number
from mlrepro.datasets.formats.files import uncompressed_name
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.identifiers import identifier_features
from mlrepro.datasets.labels import read_label_columns, read_tags
from mlrepro.datasets.options import ReadOptions
from mlrepro.datasets.reading import faults_of, finite_features, read_table
from mlrepro.datasets.words import MISSING, TRUTH, fold, listed


def read_like(train: Dataset, path: str | Path, *, labelled: bool, **options: Any) -> Dataset:
    r"""Read test rows or new rows, matching columns by name. Unlabelled, ``Y`` has no columns.

    Examples
    --------
    >>> from mlrepro.datasets import read_dataset, read_like
    >>> from pathlib import Path
    >>> _ = Path("songs.csv").write_text("tempo,genres\n80,folk\n140,rock\n100,folk;rock\n")
    >>> _ = Path("new.csv").write_text("id,Tempo\na,90\nb,120\n")
    >>> read_like(read_dataset("songs.csv", "genres"), "new.csv", labelled=False).X.tolist()
    [[90.0], [120.0]]
    """
    path = Path(path).expanduser()
    with faults_of(path):
        table = read_table(path, ReadOptions(**options))
        label_columns = [train.tags[0]] if train.tags else train.label_names
        if table.absent_is_zero:
            table = _with_zero_columns(table, train.feature_names + label_columns)
        features = _locate(table, train.feature_names)
        X = _features(table, features, train)
        if not labelled:
            Y = np.empty((len(table), 0), dtype=np.int64)
        elif train.tags:
            column = _locate(table, label_columns)[0]
            Y, _ = read_tags(table, column, train.tags[1], train.label_names)
        else:
            Y = read_label_columns(table, _locate(table, label_columns))

    others = set(range(len(table.names))) - {*features, *map(table.locate, label_columns)}
    expected = set(map(table.locate, train.identifiers))
    if extra := [table.names[j] for j in sorted(others - expected)]:
        table.notes.append(f"Columns that the training data lacks are not used: {listed(extra)}.")
    # Any other column may be what the user joins on, except a sparse file's unseen features.
    carried = {j for j in others if not sparse.issparse(table.values) or table.has_words(j)}
    carried |= (others & expected) | set(_locate(table, identifier_features(train)))
    return replace(
        train,
        name=uncompressed_name(path).stem,
        X=X,
        Y=Y,
        label_names=train.label_names if labelled else [],
        identifiers={table.names[j]: list(table.text(j)) for j in sorted(carried)},
        notes=table.notes,
        test_rows=table.test_rows,
    )


def _locate(table: Table, names: list[str]) -> list[int]:
    columns = [j for j in map(table.locate, names) if j is not None]
    if len(set(columns)) < len(names):
        absent = [name for name in names if table.locate(name) is None]
        absent = absent or [name for name in names if name not in table.names]
        raise ValueError(f"it lacks columns of the training data: {listed(absent)}")
    return columns


def _with_zero_columns(table: Table, names: list[str]) -> Table:
    absent = [name for name in names if table.locate(name) is None]
    if set(names) <= set(absent):
        return table
    zeros = sparse.csr_array((len(table), len(absent)))
    values = sparse.hstack([table.values, zeros], format="csr")
    return replace(table, names=table.names + absent, values=values)


def _features(table: Table, columns: list[int], train: Dataset) -> Matrix:
    part = table.take(columns, nominal={columns[k] for k in train.categories})
    table.notes += part.notes
    worded = sorted({*train.categories, *part.categories})
    if differing := [k for k in worded if part.categories.get(k) != train.categories.get(k)]:
        limits.check_dense(len(table), len(columns), "matching its categories")
        part.values = dense(part.values)
        for k in differing:
            part.values[:, k] = _recode(table, columns[k], train.categories.get(k))
    X = finite_features(part)
    if sparse.issparse(train.X):
        return tidy(sparse.csr_array(X))
    limits.check_dense(len(table), len(columns), "its features")
    return dense(X)


def _recode(table: Table, column: int, categories: list[str] | None) -> list[float]:
    """Give a column's words their codes in training. A numeric feature still takes yes and no."""
    cells, name = table.text(column), table.names[column]
    known = {_meaning(word): code for code, word in enumerate(categories or ["0", "1"])}
    known |= {word: code for code, word in enumerate(categories or [])}
    codes = {word: known.get(word, known.get(_meaning(word), np.nan)) for word in set(cells)}
    new = sorted(w for w, code in codes.items() if np.isnan(code) and fold(w) not in MISSING)
    if new and categories is None:
        word = next((word for word in new if to_number(word) is None), new[0])
        raise ValueError(
            f"{table.place(cells.index(word))} has {word[:30]!r} in column {name!r}, "
            "which holds numbers in the training data"
        )
    if new:
        table.notes.append(f"New categories of {name!r} count as missing: {listed(new)}.")
    return [codes[cell] for cell in cells]


def _meaning(word: str) -> str | int:
    return TRUTH.get(fold(word), fold(word))
