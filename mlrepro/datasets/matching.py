"""Reads a second file in the terms of a first: the same features, categories and labels."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix, dense, tidy
from mlrepro.datasets import limits
from mlrepro.datasets.columns.groups import codes_of_cells
from mlrepro.datasets.columns.label_columns import read_label_columns
from mlrepro.datasets.columns.tags import read_tags
from mlrepro.datasets.columns.text import cells_of, with_terms
from mlrepro.datasets.dataset import Dataset
from mlrepro.datasets.formats.header import INDEX_NAME
from mlrepro.datasets.formats.numbers import to_number
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import Layout, ReadOptions
from mlrepro.datasets.reading import Readable, faults_of, finite_features, name_of, read_table
from mlrepro.datasets.words import MISSING, TICKS, TRUTH, are_ticks, are_yes_or_no, fold, quoted
from mlrepro.wording import with_plain_errors

#: The code of a new category. It is none of the others, and lies halfway between two that are 0/1.
UNSEEN = 0.5


@with_plain_errors
def read_like(train: Dataset, path: Readable, *, labelled: bool, **options: Any) -> Dataset:
    """Read test rows or new rows, matching columns by name. Unlabelled, ``Y`` has no columns.

    The encoding, decimal marks, units, categories and terms are those of ``train``.
    """
    names, has_row_names = [*train.plain_features, *train.text], INDEX_NAME in train.identifiers
    layout = Layout(names, train.separator, train.legacy_encoding, has_row_names)
    settings = ReadOptions.from_keywords("read_like", options)
    with faults_of(path):
        table = read_table(path, settings, layout)
        label_columns = [train.tags[0]] if train.tags else train.label_names
        if table.absent_is_zero:
            table = _with_zero_columns(table, train.feature_names + label_columns)
        plain, text = _locate(table, train.plain_features), _locate(table, list(train.text))
        X, _, _ = with_terms(
            _features(table, plain, train), train.plain_features, table, text, train
        )
        labels = train.label_names if labelled else []
        if not labelled:
            Y = np.empty((len(table), 0), dtype=np.int64)
        elif train.tags:
            column = _locate(table, label_columns)[0]
            Y, labels, _ = read_tags(table, column, train.tags[1], train.label_names)
        else:
            own = [table.names[j] for j in table.labels or ()] if table.absent_is_zero else []
            label_columns = labels = list(dict.fromkeys(labels + own))
            Y = read_label_columns(table, _locate(table, label_columns))
        if unseen := labels[len(train.label_names) :]:
            table.notes.append(
                f"Labels that no training row has count as misses: {quoted(unseen)}."
            )

    others = set(range(len(table.names))) - {*plain, *text, *map(table.locate, label_columns)}
    expected = set(map(table.locate, train.identifiers))
    if extra := [table.names[j] for j in sorted(others - expected)]:
        table.notes.append(f"Columns that the training data lacks are not used: {quoted(extra)}.")
    # Any other column may be what the user joins on, except a sparse file's unseen features.
    carried = {j for j in others if not sparse.issparse(table.values) or table.has_words(j)}
    carried |= {j for j in (*expected, *text) if j is not None}
    carried |= {plain[j] for j in train.counters}
    return replace(
        train,
        name=name_of(path),
        X=X,
        Y=Y,
        label_names=labels,
        texts=cells_of(table, text),
        identifiers={table.names[j]: list(table.text(j)) for j in sorted(carried)},
        notes=table.notes,
        test_rows=table.test_rows,
        groups=_groups(train, table),
    )


def _groups(train: Dataset, table: Table) -> np.ndarray | None:
    """A group of the training rows keeps its code."""
    name = train.group_column
    column = table.locate(name) if name else None
    if name is None or column is None:
        return None
    known = train.identifiers.get(name, [])
    return codes_of_cells([*known, *table.text(column)])[len(known) :]


def _locate(table: Table, names: list[str]) -> list[int]:
    columns = [j for j in map(table.locate, names) if j is not None]
    if len(set(columns)) < len(names):
        absent = [name for name in names if table.locate(name) is None]
        absent = absent or [name for name in names if name not in table.names]
        raise ValueError(f"it lacks columns of the training data: {quoted(absent)}")
    return columns


def _with_zero_columns(table: Table, names: list[str]) -> Table:
    absent = [name for name in names if table.locate(name) is None]
    if set(names) <= set(absent):
        return table
    zeros = sparse.csr_array((len(table), len(absent)))
    values = sparse.hstack([table.values, zeros], format="csr")
    return replace(table, names=table.names + absent, values=values)


def _features(table: Table, columns: list[int], train: Dataset) -> Matrix:
    worded = {
        k for k, words in train.categories.items() if table.categories.get(columns[k]) != words
    }
    rest = [k for k in range(len(columns)) if k not in worded]
    styles = {table.names[columns[k]]: style for k, style in train.styles.items()}
    part = table.take([columns[k] for k in rest], styles=styles)
    table.notes += part.notes
    X = finite_features(part)
    if worded := worded | ({rest[k] for k in part.categories} - train.categories.keys()):
        limits.check_dense(len(table), len(columns), "matching its categories")
        numbers, X = dense(X), np.empty((len(table), len(columns)))
        X[:, rest] = numbers
        for k in sorted(worded):
            X[:, k] = _recode(table, columns[k], train.categories.get(k))
    if sparse.issparse(train.X):
        return tidy(sparse.csr_array(X))
    limits.check_dense(len(table), len(columns), "its features")
    return dense(X)


def _recode(table: Table, column: int, categories: list[str] | None) -> np.ndarray:
    """Give a column's words their codes in training. A numeric feature still takes yes and no."""
    cells, name, words = table.text(column), table.names[column], categories or ["0", "1"]
    keys = [fold(word) for word in words]
    known: dict[str, float] = {}
    if are_ticks(keys) and not keys[0]:
        known = {**TRUTH, **dict.fromkeys(TICKS, 1)}
    elif are_yes_or_no(keys) and [TRUTH[key] for key in keys] == [0, 1]:
        known = {**TRUTH}
    known |= {key: code for code, key in enumerate(keys)}
    exact = {word: code for code, word in enumerate(words)}
    codes = {word: exact.get(word, known.get(fold(word), np.nan)) for word in set(cells)}
    new = sorted(w for w, code in codes.items() if np.isnan(code) and fold(w) not in MISSING)
    if new and categories is None:
        word = next((word for word in new if to_number(word) is None), new[0])
        raise ValueError(
            f"{table.place(cells.index(word))} has {word[:30]!r} in column {name!r}, "
            "which holds numbers in the training data"
        )
    if new:
        table.notes.append(f"New categories of {name!r} match none of training's: {quoted(new)}.")
        codes |= dict.fromkeys(new, UNSEEN)
    recoded = np.array([codes[cell] for cell in cells], dtype=float)
    if column in table.categories:  # ARFF tells a missing value from the category '?'
        recoded[np.isnan(dense(table.values[:, [column]])).ravel()] = np.nan
    return recoded
