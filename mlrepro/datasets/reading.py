"""Reads a training table: its format gives cells, and the schema that is learnt gives numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from mlrepro.arrays import Matrix
from mlrepro.datasets.columns import label_columns, text
from mlrepro.datasets.columns.features import Features, feature_names, learn_features
from mlrepro.datasets.columns.groups import codes_of_cells, codes_of_rows
from mlrepro.datasets.columns.label_columns import Labels
from mlrepro.datasets.columns.leaks import Leaks
from mlrepro.datasets.columns.roles import Roles, assign_roles, note_copies
from mlrepro.datasets.dataset import Dataset
from mlrepro.datasets.formats import decoding
from mlrepro.datasets.formats.any_file import read_file
from mlrepro.datasets.formats.frames import frame_rows, read_frame
from mlrepro.datasets.formats.numbers import is_value
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import FOR_TRAINING, UNKNOWN, Layout, ReadOptions, refuse_ignored
from mlrepro.datasets.schema import FLAG_LABEL, TAGS_LABEL, Column, Kind, Role, Schema
from mlrepro.datasets.words import quoted
from mlrepro.text import option

Readable: TypeAlias = str | Path | pd.DataFrame


def read_dataset(path: Readable, labels: Labels = None, **options: object) -> Dataset:
    """Read a DataFrame, or a file: delimited, xlsx, JSON, Parquet, ARFF, MATLAB or LIBSVM.

    ``labels`` is a list of column names, a count (3 for the first three columns, -3 for the last
    three), the name of one column of tags, or the path of a Mulan XML file. It can be left out if
    the file itself says which the labels are. ``options`` are the fields of ``ReadOptions``.

    Raises ``ValueError``, naming the line or column, rather than guess what a file means. An option
    that would have no effect, such as ``sheet`` on a CSV file, is refused too.
    """
    data = read_training(path, labels, **options)
    refuse_ignored(options, data.options_used)
    return data


def read_training(path: Readable, labels: Labels = None, **options: object) -> Dataset:
    """`read_dataset` for one of several tables, which passes over options meant for the others."""
    settings = ReadOptions.from_keywords("read_dataset", options)
    with faults_of(path):
        table = read_table(path, settings, Layout(labels=_names_among(labels)))
        if labels is None and isinstance(path, str | Path) and ".arff" in Path(path).name.lower():
            labels = label_columns.xml_beside(Path(path).expanduser())
        roles = assign_roles(table, labels, settings)
        features, X = _features_without_leaks(table, roles)
        groups = _groups(path, table, roles, settings)
        _note_lookalikes(table, roles, labels)
        data = _assemble(name_of(path), table, roles, features=features, X=X, groups=groups)
    heeded = table.heeds | FOR_TRAINING
    if not data.tags:
        heeded.remove("tag_separator")
    return replace(data, options_used=settings.given_among(heeded))


def name_of(source: Readable) -> str:
    """What the data set is called in tables and messages."""
    if isinstance(source, pd.DataFrame):
        return str(source.attrs.get("name", "table"))
    return decoding.uncompressed_name(Path(source)).stem


def read_table(source: Readable, options: ReadOptions, expected: Layout = UNKNOWN) -> Table:
    """Read every column."""
    if isinstance(source, pd.DataFrame):
        table = read_frame(source, options, expected)
    else:
        table = read_file(Path(source).expanduser(), options, expected)
    if not len(table):
        raise ValueError("it has no rows")
    table.rename_repeats()
    return table


@contextmanager
def faults_of(source: Readable) -> Iterator[None]:
    """Complete a reader's complaint into a sentence that names the file."""
    try:
        yield
    except ValueError as fault:
        name = "the DataFrame" if isinstance(source, pd.DataFrame) else Path(source).name
        raise ValueError(f"Cannot read {name}: {fault}.") from fault


def _names_among(labels: Labels) -> list[str]:
    """The names of columns that the user gave, by which a header can be told from a row."""
    if isinstance(labels, str):
        labels = [labels]
    if not isinstance(labels, list):
        return []
    return [name for name in map(str, labels) if not is_value(name)]


def _features_without_leaks(table: Table, roles: Roles) -> tuple[Features, Matrix]:
    features, X = learn_features(table, roles.columns(Role.FEATURE), roles.asked.nominal)
    leaks = Leaks(table, roles, features, X)
    copies = leaks.copies_of_labels()
    leaks.refuse_counters()
    leaks.refuse_identifiers()
    if not copies:
        return features, X
    roles.give(copies, Role.IGNORED)
    if not roles.columns(Role.FEATURE, Role.TEXT):
        raise ValueError(
            f"every feature is a copy of a label; if they are true features, {option('keep')} "
            "should name them"
        )
    note_copies(table, copies)
    others = {j: column for j, column in features.items() if j not in copies}
    return others, np.ascontiguousarray(X[:, ~np.isin(leaks.positions, list(copies))])


def _note_lookalikes(table: Table, roles: Roles, labels: Labels) -> None:
    """Point out features that may be labels which the user's choice has missed."""
    is_users_choice = not (roles.labels.are_tags or table.labels or isinstance(labels, Path))
    near = label_columns.lookalikes(
        table, roles.columns(Role.LABEL), roles.columns(Role.FEATURE), beside=is_users_choice
    )
    if near:
        table.notes.append(f"Next to the labels, and like them, but features: {quoted(near)}.")


def _groups(
    source: Readable, table: Table, roles: Roles, options: ReadOptions
) -> np.ndarray | None:
    columns = roles.columns(Role.GROUP)
    if columns:
        return codes_of_cells(table.text(columns[0]))
    if options.groups is None or isinstance(options.groups, str):
        return None
    return codes_of_rows(options.groups, table, source)


def _schema(table: Table, roles: Roles, features: Features) -> Schema:
    schema = {}
    for j, name in enumerate(table.names):
        role = roles.of_column[j]
        if role is Role.FEATURE:
            schema[name] = features[j]
        elif role is Role.LABEL:
            schema[name] = TAGS_LABEL if roles.labels.are_tags else FLAG_LABEL
        else:
            schema[name] = Column(role=role, kind=Kind.WORDS)
    return schema


def _assemble(
    name: str,
    table: Table,
    roles: Roles,
    *,
    features: Features,
    X: Matrix,
    groups: np.ndarray | None,
) -> Dataset:
    """Add the tokens of the texts to `X`, and describe each of its columns."""
    names = feature_names(table, features)
    plain: list[Column] = []
    for column in features.values():
        plain += [column] * column.width

    counts = []
    spans = {}
    for j in roles.columns(Role.TEXT):
        block, tokens = text.count_tokens(table, j)
        counts.append(block)
        spans[table.names[j]] = range(len(names), len(names) + len(tokens))
        prefix = text.token_prefix(table.names[j])
        names += [prefix + token for token in tokens]

    nominal = np.zeros(len(names), dtype=bool)
    nominal[: len(plain)] = [column.is_nominal for column in plain]
    aside = roles.columns(Role.IDENTIFIER, Role.GROUP, Role.IGNORED)
    group_names = [table.names[j] for j in roles.columns(Role.GROUP)]
    tags = None
    if roles.labels.separator:
        tags = (table.names[roles.columns(Role.LABEL)[0]], roles.labels.separator)
    return Dataset(
        name=name,
        X=text.with_counts(X, counts),
        Y=roles.labels.Y,
        feature_names=names,
        label_names=roles.labels.names,
        nominal=nominal,
        categories={
            k: list(column.categories) for k, column in enumerate(plain) if column.categories
        },
        identifiers={table.names[j]: list(table.text(j)) for j in aside},
        label_source=roles.label_source,
        notes=table.notes,
        tags=tags,
        test_rows=table.test_rows,
        text=spans,
        styles={k: column.style for k, column in enumerate(plain) if column.style},
        separator=table.separator,
        legacy_encoding=table.legacy_encoding,
        texts=text.cells_of(table, roles.columns(Role.TEXT)),
        groups=groups,
        group_column=group_names[0] if group_names else None,
        schema=_schema(table, roles, features),
        subheaders=tuple(table.subheaders),
        frame_rows=frame_rows(table),
    )
