"""Reads a data file: recognises its format, then tells labels, identifiers and features apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from mlrepro.arrays import Matrix, tidy
from mlrepro.datasets.columns import identifiers, label_columns
from mlrepro.datasets.columns.groups import codes_of_cells, codes_of_values
from mlrepro.datasets.columns.label_columns import Labels
from mlrepro.datasets.columns.tags import read_tags
from mlrepro.datasets.columns.text import cells_of, with_terms
from mlrepro.datasets.dataset import Dataset
from mlrepro.datasets.formats import decoding
from mlrepro.datasets.formats.any_file import read_file
from mlrepro.datasets.formats.frames import read_frame
from mlrepro.datasets.formats.numbers import is_value
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import UNKNOWN, Layout, ReadOptions
from mlrepro.datasets.words import quoted
from mlrepro.wording import with_plain_errors

Readable: TypeAlias = str | Path | pd.DataFrame


@with_plain_errors
def read_dataset(path: Readable, labels: Labels = None, **options: Any) -> Dataset:
    """Read a DataFrame, or a file: delimited, xlsx, JSON, Parquet, ARFF, MATLAB or LIBSVM.

    ``labels`` is a list of column names, a count (3 for the first three columns, -3 for the last
    three), the name of one column of tags, or the path of a Mulan XML file. It can be left out if
    the file itself says which the labels are. ``options`` are the fields of ``ReadOptions``.

    Raises ``ValueError``, naming the line or column, rather than guess what a file means.
    """
    settings = ReadOptions.from_keywords("read_dataset", options)
    named = [labels] if isinstance(labels, str) else labels if isinstance(labels, list) else []
    named = [name for name in map(str, named) if not is_value(name)]
    with faults_of(path):
        table = read_table(path, settings, Layout(labels=named))
        if labels is None and isinstance(path, str | Path) and ".arff" in Path(path).name.lower():
            labels = label_columns.xml_beside(Path(path).expanduser())
        data = _assemble(name_of(path), table, labels, settings)
        if isinstance(settings.groups, str):
            name = table.names[table.select(settings.groups)[0]]
            return replace(data, groups=codes_of_cells(data.identifiers[name]), group_column=name)
        if settings.groups is not None:
            index = path.index if isinstance(path, pd.DataFrame) else None
            return replace(data, groups=codes_of_values(settings.groups, len(table), index))
        return data


def name_of(source: Readable) -> str:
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
        raise ValueError(f"Cannot read {name}: {fault}.") from None


def finite_features(features: Table) -> Matrix:
    X = tidy(features.values)
    if np.isinf(X.data if sparse.issparse(X) else X).any():
        row, column = (int(axis[0]) for axis in (abs(X) == np.inf).nonzero())
        raise ValueError(f"{features.place(row)} is infinite in column {features.names[column]!r}")
    return X


def _assemble(name: str, table: Table, labels: Labels, options: ReadOptions) -> Dataset:
    everything = set(range(len(table.names)))
    ignored, nominal = set(table.select(options.ignore)), set(table.select(options.nominal))
    if isinstance(options.groups, str):
        ignored.update(table.select(options.groups))
    text = set(table.select(options.text)) - ignored
    index = identifiers.index_columns(table) - nominal - text - set(table.select(options.keep))
    free = (
        identifiers.free_text_columns(
            table, everything - nominal - text - set(table.select(options.keep))
        )
        - index
    )
    # A column of tags looks like free text, so a count of one must be able to reach it.
    skipped = ignored | index | text | (set() if str(labels) in ("1", "-1") else free)
    chosen, source = label_columns.choose_labels(table, labels, skipped)
    if table.labels and table.labels != chosen:
        table.notes.append(f"The labels are {source}, and not those of {table.label_source}.")
    if not (chosen := [j for j in chosen if j not in ignored]):
        raise ValueError("--ignore leaves no label")
    if both := _names(table, text & {*chosen, *nominal}):
        raise ValueError(f"--text names {both}, which cannot be labels or categories as well")
    Y, label_names, tags = _labels(table, chosen, options.tag_separator)

    free -= {*ignored, *chosen}
    plain = everything - ignored - index - free - text - set(chosen)
    if options.text is None:
        text = _text_unasked(table, free, plain, nominal)
    kept, aside = sorted(plain - text), sorted((ignored | index | free) - text - set(chosen))
    if not (kept or text):
        raise ValueError("no column is left as a feature; " + _why_none(table, free))
    if unasked := _names(table, set(aside) - ignored):
        why = "Left out as identifiers or names, unless --keep or --text asks"
        table.notes.append(f"{why}: {unasked}.")
    is_users_choice = not (tags or table.labels or isinstance(labels, Path))
    if near := label_columns.lookalikes(table, chosen, kept, beside=is_users_choice):
        table.notes.append(f"Next to the labels, and like them, but features: {quoted(near)}.")
    features = table.take(kept, nominal)
    X, names, spans = with_terms(finite_features(features), features.names, table, sorted(text))
    return Dataset(
        name,
        X,
        Y,
        names,
        label_names,
        np.isin(np.arange(len(names)), list(features.nominal)),
        features.categories,
        {table.names[j]: list(table.text(j)) for j in aside},
        f"the tags in column {tags[0]!r}" if tags else source,
        table.notes + features.notes,
        tags,
        table.test_rows,
        spans,
        features.styles,
        table.separator,
        table.legacy_encoding,
        cells_of(table, sorted(text)),
    )


def _labels(
    table: Table, chosen: list[int], separator: str | None
) -> tuple[np.ndarray, list[str], tuple[str, str] | None]:
    tags, names = None, [table.names[j] for j in chosen]
    if len(chosen) == 1 and (separator or not label_columns.is_binary(table, *chosen)):
        if (
            separator not in (" ", "space")
            and (item := identifiers.item_column(table, chosen[0])) is not None
        ):
            raise ValueError(
                "it has one row for each item and tag; read it with pandas, and pass the DataFrame "
                f"frame.groupby({table.names[item]!r}).agg(dict.fromkeys(frame, 'first') | "
                f"{{{names[0]!r}: list}})"
            )
        Y, names, separator = read_tags(table, chosen[0], separator)
        tags = table.names[chosen[0]], separator
    else:
        Y = label_columns.read_label_columns(table, chosen)
    if table.absent_is_zero and len(Y) > 20 and (Y.sum(axis=1) == 1).all():
        raise ValueError("every line has exactly one label, so it is multi-class")
    return Y, names, tags


def _text_unasked(table: Table, free: set[int], plain: set[int], nominal: set[int]) -> set[int]:
    """Prose is always learnt from. Shorter phrases are if there is nothing else."""
    prose = {j for j in (free | plain) - nominal if identifiers.is_prose(table, j)}
    if not (prose or free):
        return set()
    varied = {j for j in prose if j in free or len(set(table.text(j))) > 20}
    is_alone = not any(len(set(table.text(j))) > 1 for j in plain - prose)
    if found := {
        j for j in (prose if is_alone else varied) if not identifiers.holds_names(table, j)
    }:
        return found
    return (prose or {j for j in free if identifiers.shares_words(table, j)}) if is_alone else set()


def _why_none(table: Table, free: set[int]) -> str:
    if free:
        return f"no word recurs in {_names(table, free)}; to learn from it anyway, use --text"
    return "all are labels, identifiers or ignored (see --keep)"


def _names(table: Table, columns: set[int]) -> str:
    return quoted([table.names[j] for j in sorted(columns)])
