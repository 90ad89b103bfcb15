"""The features: their kinds are learnt from the training table, and convert any other table."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from mlrepro.arrays import Matrix, dense, tidy
from mlrepro.datasets import limits
from mlrepro.datasets.columns import times, vectors, written_numbers
from mlrepro.datasets.columns.categories import NO_AND_YES, learn_categories, read_categories
from mlrepro.datasets.columns.written_numbers import WrittenNumbers
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.schema import NUMBER_FEATURE, NUMBERED_CATEGORY, Column, Kind, Role

#: Features by their positions in a table.
Features = Mapping[int, Column]


def learn_features(
    table: Table, positions: list[int], nominal: Collection[int]
) -> tuple[Features, Matrix]:
    """The kind of each of these training columns, and their values.

    Those in `nominal` hold categories, whatever they look like.
    """
    if not isinstance(table, TextTable):
        declared = {j: _declared(table, j, j in nominal) for j in positions}
        return declared, convert_features(table, declared)

    columns: dict[int, Column] = {}
    written: dict[int, WrittenNumbers] = {}
    for j in positions:
        column = _by_dtype(table, j, j in nominal)
        if column is None and j not in nominal:
            column = _by_shape(table, j)
        if column is not None:
            columns[j] = column
            continue
        cells = WrittenNumbers(table, j)
        if written_numbers.are_numbers(cells) and not (j in nominal and cells.unit):
            written[j] = cells
            continue
        if j not in nominal:
            written_numbers.refuse_slips(cells)
        columns[j] = learn_categories(table, j)
    values = {j: _convert(table, j, column) for j, column in columns.items()}

    # The decimal mark of one column may show only in another, so these come last.
    proven = written_numbers.proven_marks(written.values())
    for j, cells in written.items():
        style, values[j] = written_numbers.learn_style(cells, proven)
        kind = Kind.CATEGORY if j in nominal else Kind.NUMBER
        columns[j] = Column(role=Role.FEATURE, kind=kind, style=style)

    features = {j: columns[j] for j in positions}
    return features, _side_by_side(table, features, values)


def _declared(table: Table, position: int, is_nominal: bool) -> Column:
    """The kind that a format such as ARFF states."""
    if position in table.categories:
        words = tuple(table.categories[position])
        return Column(role=Role.FEATURE, kind=Kind.CATEGORY, categories=words)
    if is_nominal or position in table.nominal:
        return NUMBERED_CATEGORY
    return NUMBER_FEATURE


def _by_dtype(table: Table, position: int, is_nominal: bool) -> Column | None:
    """The kind that a DataFrame's dtype states, if it states one."""
    typed = table.typed(position)
    if typed is None:
        return None
    if isinstance(typed.dtype, pd.CategoricalDtype):
        if typed.dtype.categories.dtype.kind in "iuf":
            return replace(NUMBERED_CATEGORY, was_categorical=True)
        return replace(learn_categories(table, position), was_categorical=True)
    if typed.dtype.kind == "b":
        return Column(role=Role.FEATURE, kind=Kind.BOOLEAN, categories=NO_AND_YES)
    if typed.dtype.kind in "iuf":
        return NUMBERED_CATEGORY if is_nominal else NUMBER_FEATURE
    return None


def _by_shape(table: Table, position: int) -> Column | None:
    """Vectors, durations and dates."""
    width = vectors.vector_width(table, position)
    if width:
        return Column(role=Role.FEATURE, kind=Kind.VECTOR, width=width)
    if times.holds_durations(table, position):
        return Column(role=Role.FEATURE, kind=Kind.DURATION)
    if times.holds_dates(table, position):
        day_first = times.learn_day_first(table, position)
        return Column(role=Role.FEATURE, kind=Kind.DATE, day_first=day_first)
    return None


def convert_features(table: Table, features: Features) -> Matrix:
    """The values of these columns, each cell converted as its column's kind says."""
    if features and all(_is_stored_as(table, j, column) for j, column in features.items()):
        X = tidy(table.values[:, list(features)])  # in one piece, so that sparse stays sparse
        _refuse_infinite(table, features, X)
        return X

    written: dict[int, WrittenNumbers] = {}
    values: dict[int, np.ndarray] = {}
    for j, column in features.items():
        if _needs_style(table, j, column):
            written[j] = WrittenNumbers(table, j)
        else:
            values[j] = _convert(table, j, column)
    proven = written_numbers.proven_marks(written.values())
    for j, cells in written.items():
        values[j] = written_numbers.read_numbers(cells, features[j].style, proven)
    return _side_by_side(table, features, values)


def _is_stored_as(table: Table, position: int, column: Column) -> bool:
    """Whether `table.values` holds the very numbers that `X` needs."""
    if isinstance(table, TextTable) or _is_percentage(column):
        return False
    if column.categories is not None:
        return tuple(table.categories.get(position, ())) == column.categories
    return column.kind in (Kind.NUMBER, Kind.CATEGORY) and position not in table.categories


def _needs_style(table: Table, position: int, column: Column) -> bool:
    if column.kind is not Kind.NUMBER:
        return False
    return table.numbers(position) is None or _is_percentage(column)


def _is_percentage(column: Column) -> bool:
    """A bare number cannot stand for one, so even stored numbers are checked."""
    return column.style is not None and column.style.unit == "%"


def _convert(table: Table, position: int, column: Column) -> np.ndarray:
    if column.kind is Kind.VECTOR:
        return vectors.read_vectors(table, position, column.width)
    if column.kind is Kind.DURATION:
        return times.read_durations(table, position)
    if column.kind is Kind.DATE:
        return times.read_dates(table, position, column.day_first)
    stored = table.numbers(position)
    if stored is not None and column.categories is None:
        return stored
    if stored is not None and column.categories == NO_AND_YES and np.isin(stored, (0, 1)).all():
        return stored
    return read_categories(table, position, column)


def _side_by_side(table: Table, features: Features, values: Mapping[int, np.ndarray]) -> np.ndarray:
    width = sum(column.width for column in features.values())
    limits.check_dense(len(table), width, "its features")
    X = np.empty((len(table), width), order="F")  # which is far faster to fill by columns
    start = 0
    for j, column in features.items():
        X[:, start : start + column.width] = values[j].reshape(len(table), column.width)
        start += column.width
    _refuse_infinite(table, features, X)
    return dense(tidy(X))


def _refuse_infinite(table: Table, features: Features, X: Matrix) -> None:
    if not np.isinf(X.data if sparse.issparse(X) else X).any():
        return
    rows, columns = (abs(X) == np.inf).nonzero()
    name = feature_names(table, features)[columns[0]]
    raise ValueError(f"{table.place(rows[0])} is infinite in column {name!r}")


def feature_names(table: Table, features: Features) -> list[str]:
    """The name of each column of `X` that these features fill."""
    names = []
    for j, column in features.items():
        names += column.feature_names(table.names[j])
    return names
