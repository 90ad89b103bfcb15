"""Reads new rows by the schema of a training table, which settles what every cell means."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix, dense, tidy
from mlrepro.datasets import limits
from mlrepro.datasets.columns import text
from mlrepro.datasets.columns.features import convert_features
from mlrepro.datasets.columns.groups import codes_of_cells
from mlrepro.datasets.columns.label_values import read_label_columns
from mlrepro.datasets.columns.slots import read_slots
from mlrepro.datasets.columns.tags import read_tags
from mlrepro.datasets.dataset import Dataset, schema_of
from mlrepro.datasets.formats.frames import frame_rows
from mlrepro.datasets.formats.header import INDEX_NAME
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import Layout, ReadOptions, refuse_ignored
from mlrepro.datasets.reading import Readable, faults_of, name_of, read_table
from mlrepro.datasets.schema import TAGS_LABEL, Role, Schema, with_role
from mlrepro.datasets.words import quoted


def read_like(train: Dataset, path: Readable, *, labelled: bool, **options: object) -> Dataset:
    """Read test rows or new rows, matching columns by name. Unlabelled, ``Y`` has no columns.

    Each cell is converted by the schema of ``train``, so no row depends on the others. Of the
    ``options``, only those on a file's layout and its decimal mark apply. Those with which
    ``train`` was read may be given again, and any other that would have no effect is refused.
    """
    settings = ReadOptions.from_keywords("read_like", options)
    schema = schema_of(train)
    features = with_role(schema, Role.FEATURE)
    labels = with_role(schema, Role.LABEL)
    layout = Layout(
        names=[*features, *train.text],
        separator=train.separator,
        legacy_encoding=train.legacy_encoding,
        has_row_names=INDEX_NAME in schema,
        keeps_empty_rows=not labelled,
        subheaders=train.subheaders,
    )
    with faults_of(path):
        table = read_table(path, settings, layout)
    used = settings.given_among(table.heeds)
    refuse_ignored(options, used | train.options_used)

    with faults_of(path):
        if table.absent_is_zero:
            table = _with_zero_columns(table, [*features, *labels])
        plain = _locate(table, list(features))
        texts = _locate(table, list(train.text))
        X = convert_features(table, dict(zip(plain, features.values(), strict=True)))
        X = _with_tokens(_stored_like(train, X), train, table, texts)
        if labelled:
            Y, label_names = _labels(train, table, labels)
        else:
            Y = np.empty((len(table), 0), dtype=np.int64)
            label_names = []

    carried = _carried(table, schema, used=plain, label_names=label_names)
    carried += [plain[j] for j in train.counters]
    return replace(
        train,
        name=name_of(path),
        X=X,
        Y=Y,
        label_names=label_names,
        texts=text.cells_of(table, texts),
        identifiers={table.names[j]: list(table.text(j)) for j in sorted(carried)},
        notes=table.notes,
        test_rows=table.test_rows,
        groups=_groups(train, table),
        group_column=_group_column(train, table),
        frame_rows=frame_rows(table),
        options_used=used,
    )


def _locate(table: Table, names: list[str]) -> list[int]:
    columns = [j for j in map(table.locate, names) if j is not None]
    if len(set(columns)) == len(names):
        return columns
    absent = [name for name in names if table.locate(name) is None]
    if not absent:  # two names that differ in case found the same column
        absent = [name for name in names if name not in table.names]
    raise ValueError(f"it lacks columns of the training data: {quoted(absent)}")


def _with_zero_columns(table: Table, names: list[str]) -> Table:
    absent = [name for name in names if table.locate(name) is None]
    if len(absent) == len(names):
        return table
    zeros = sparse.csr_array((len(table), len(absent)))
    values = sparse.hstack([table.values, zeros], format="csr")
    return replace(table, names=table.names + absent, values=values)


def _stored_like(train: Dataset, X: Matrix) -> Matrix:
    if sparse.issparse(train.X):
        return tidy(sparse.csr_array(X))
    limits.check_dense(X.shape[0], X.shape[1], "its features")
    return dense(X)


def _with_tokens(X: Matrix, train: Dataset, table: Table, columns: list[int]) -> Matrix:
    """Count the tokens that the training texts have, and pass over other words."""
    counts = []
    for (name, span), column in zip(train.text.items(), columns, strict=True):
        prefix = text.token_prefix(name)
        known = [train.feature_names[j].removeprefix(prefix) for j in span]
        block, _ = text.count_tokens(table, column, known)
        counts.append(block)
    return text.with_counts(X, counts)


def _labels(train: Dataset, table: Table, labels: Schema) -> tuple[np.ndarray, list[str]]:
    """The labels of `train`, and after them any that only these rows have."""
    if train.tags:
        name, separator = train.tags
        (column,) = _locate(table, [name])
        Y, names, _ = read_tags(table, column, separator, train.label_names)
    elif TAGS_LABEL in labels.values():
        Y, names = read_slots(table, _locate(table, list(labels)), train.label_names)
    else:
        names = list(train.label_names)
        if table.absent_is_zero:
            own = [table.names[j] for j in table.labels or []]
            names = list(dict.fromkeys(names + own))
        Y = read_label_columns(table, _locate(table, names))
    unseen = names[len(train.label_names) :]
    if unseen:
        table.notes.append(f"Labels that no training row has count as misses: {quoted(unseen)}.")
    return Y, names


def _carried(table: Table, schema: Schema, used: list[int], label_names: list[str]) -> list[int]:
    """The columns that are neither features nor labels, since the user may join on any of them."""
    labels = list(with_role(schema, Role.LABEL))
    if table.absent_is_zero:
        labels += label_names
    others = set(range(len(table.names))) - {*used, *map(table.locate, labels)}
    known = set(map(table.locate, schema))
    extra = [table.names[j] for j in sorted(others - known) if j >= table.index_levels]
    if extra:
        table.notes.append(f"Columns that the training data lacks are not used: {quoted(extra)}.")
    if sparse.issparse(table.values):  # its other columns are features that training never saw
        return [j for j in others if j in known or table.has_words(j)]
    return list(others)


def _group_column(train: Dataset, table: Table) -> str | None:
    """The name that these rows give to the column that relates the training rows."""
    column = table.locate(train.group_column) if train.group_column else None
    return None if column is None else table.names[column]


def _groups(train: Dataset, table: Table) -> np.ndarray | None:
    """A group of the training rows keeps its code."""
    name = _group_column(train, table)
    if name is None or train.group_column is None:
        return None
    known = train.identifiers.get(train.group_column, [])
    cells = table.text(table.names.index(name))
    return codes_of_cells([*known, *cells])[len(known) :]
