"""The one in-memory form of a multi-label data set."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from mlrepro.arrays import Matrix, dense, names_or_numbers, stacked, tidy
from mlrepro.datasets.columns.counters import row_counters
from mlrepro.datasets.columns.groups import codes_of_cells, codes_of_values
from mlrepro.datasets.formats.numbers import NumberStyle
from mlrepro.labels import as_label_matrix
from mlrepro.wording import tidy_numbers

#: The word in `Dataset.to_frame` for every category that the training table lacked.
NEW_CATEGORY = "(new category)"


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features ``X`` (n×d, float64, NaN where missing) and labels ``Y`` (n×q, 0/1).

    ``X`` has one column per attribute, and is sparse if the file was. ``nominal`` marks the
    columns that hold categories. Categories named by numbers keep their value; for the others,
    code ``i`` of column ``j`` stands for ``categories[j][i]``.

    ``identifiers`` holds the columns that name rows rather than describe them, ``label_source``
    says how the labels were told from the features, and ``notes`` lists what else the reader did.
    If the labels came from one column of tags, ``tags`` is its name and the separator in it.
    ``test_rows`` numbers the test half of the set's standard split, if it has one.

    A column of text becomes a feature for each of its terms, which counts it. These come last, and
    ``text`` gives their range for each such column; ``texts`` has its cells. ``counters`` are
    columns of ``X`` that only number the rows, which `evaluate` and `fit` pass over. ``styles``
    keeps the decimal mark and the unit of each column of numbers, and ``separator`` and
    ``legacy_encoding`` those of the file, so that new rows are read in the same way.

    ``groups`` has a code for each row, which is equal for rows that are related.
    """

    name: str
    X: Matrix
    Y: np.ndarray
    feature_names: list[str]
    label_names: list[str]
    nominal: np.ndarray
    categories: dict[int, list[str]] = field(default_factory=dict)
    identifiers: dict[str, list[str]] = field(default_factory=dict)
    label_source: str = "as given"
    notes: list[str] = field(default_factory=list)
    tags: tuple[str, str] | None = None
    test_rows: np.ndarray | None = None
    text: dict[str, range] = field(default_factory=dict)
    styles: dict[int, NumberStyle] = field(default_factory=dict)
    separator: str = ""
    legacy_encoding: str = ""
    texts: np.ndarray | None = None
    counters: tuple[int, ...] = ()
    groups: np.ndarray | None = None
    group_column: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.Y, np.ndarray) and self.Y.min(initial=0) < 0:
            object.__setattr__(self, "Y", as_label_matrix(self.Y))

    @classmethod
    def from_arrays(
        cls,
        X: Any,
        Y: Any,
        name: str = "data",
        *,
        feature_names: Sequence[str] | None = None,
        label_names: Sequence[str] | None = None,
        keep: Sequence[str] = (),
        groups: ArrayLike | None = None,
    ) -> Self:
        """Check and copy arrays, sparse matrices or DataFrames, whose columns give the names.

        Labels are 0/1, ±1 or booleans. Features are numbers, and NaN marks a missing one. A
        column that numbers the rows is not learnt from, unless `keep` names it.
        """
        features, labels = _checked_features(X), as_label_matrix(Y)
        (n, d), q = features.shape, labels.shape[1]
        if n != len(labels):
            raise ValueError(f"X has {n} rows, but Y has {len(labels)} rows.")
        both_indexed = isinstance(X, pd.DataFrame) and isinstance(Y, pd.DataFrame | pd.Series)
        if both_indexed and not X.index.equals(Y.index) and set(X.index) == set(Y.index):
            raise ValueError("X and Y have the same index in different orders; use Y.loc[X.index].")
        names = _column_names(feature_names, X, d, "x")
        counters = [j for j in row_counters(features) if names[j] not in keep and d > 1]
        notes = [
            f"{names[j]!r} numbers the rows, and so is no feature (see keep)." for j in counters
        ]
        columns = names, _column_names(label_names, Y, q, "y"), np.zeros(d, bool)
        data = cls(str(name), features, labels, *columns, notes=notes, counters=tuple(counters))
        if groups is None:
            return data
        index = X.index if isinstance(X, pd.DataFrame) else None
        return replace(data, groups=codes_of_values(groups, n, index))

    def to_frame(self, also: Sequence[str] = ()) -> pd.DataFrame:
        """The features by name: numbers with NaN, categories as words, and texts as strings.

        ``also`` names columns to add that were set aside, such as an identifier.
        """
        columns: dict[str, ArrayLike] = {}
        numbers = dense(self.X[:, : len(self.plain_features)])
        for j, name in enumerate(self.plain_features):
            if j in self.categories:
                words = dict(enumerate(self.categories[j]))
                codes = pd.Series(numbers[:, j])
                columns[name] = codes.map(words).fillna(NEW_CATEGORY).where(codes.notna())
            elif j not in self.counters or name in also:
                columns[name] = numbers[:, j]
        if self.texts is not None:
            columns.update(zip(self.text, self.texts.T, strict=True))
        for name in also:
            if name in columns:
                continue
            if name not in self.identifiers:
                raise ValueError(f"{self.name} has no column {name!r}.")
            columns[name] = self.identifiers[name]
        return pd.DataFrame(columns)

    @property
    def plain_features(self) -> list[str]:
        """The names of the features that are not terms of a text."""
        return self.feature_names[: self.X.shape[1] - sum(map(len, self.text.values()))]

    @property
    def empty_share(self) -> float:
        """The share of the rows that have no label."""
        return float(1 - self.Y.any(axis=1).mean())

    def __repr__(self) -> str:
        shape = f"{self.X.shape[0]} rows, {self.X.shape[1]} features, {self.Y.shape[1]} labels"
        return f"Dataset({self.name!r}: {tidy_numbers(shape)})"


def with_test_half(train: Dataset, test: Dataset) -> Dataset:
    """One set from two with the same columns. Its standard split parts them again."""
    unseen = np.zeros((len(train.Y), test.Y.shape[1] - train.Y.shape[1]), train.Y.dtype)
    X, Y = tidy(stacked([train.X, test.X])), np.vstack([np.hstack([train.Y, unseen]), test.Y])
    texts = (
        None if train.texts is None or test.texts is None else np.vstack([train.texts, test.texts])
    )
    both = replace(train, X=X, Y=Y, label_names=test.label_names, texts=texts)
    return replace(
        both,
        identifiers={
            name: cells + test.identifiers[name]
            for name, cells in train.identifiers.items()
            if name in test.identifiers
        },
        groups=_groups_of_both(train, test),
        test_rows=np.arange(len(train.Y), len(Y)),
    )


def with_groups(data: Dataset, values: ArrayLike) -> Dataset:
    """The same set, in which rows with equal `values` are related. There is one for each row."""
    return replace(data, groups=codes_of_values(values, len(data.Y)), group_column=None)


def _groups_of_both(train: Dataset, test: Dataset) -> np.ndarray | None:
    """Only a column that both halves have can relate a test row to a training row."""
    name = train.group_column
    if name in train.identifiers and name in test.identifiers:
        return codes_of_cells(train.identifiers[name] + test.identifiers[name])
    if train.groups is None and test.groups is None:
        return None
    first = np.arange(len(train.Y)) if train.groups is None else train.groups
    second = np.arange(len(test.Y)) if test.groups is None else test.groups
    return np.concatenate([first, second + first.max() + 1])


def _checked_features(X: Any) -> Matrix:
    if isinstance(X, pd.DataFrame):
        for column in X.select_dtypes(exclude=["number", "bool"]):
            raise ValueError(
                f"The column {column!r} of X holds {X.dtypes[column]}, and not numbers. Drop it, "
                "or give its categories a column each with pandas.get_dummies."
            )
    options: Any = {"accept_sparse": "csr", "ensure_all_finite": "allow-nan", "input_name": "X"}
    return tidy(check_array(X, dtype=np.float64, copy=True, **options))


def _column_names(given: Sequence[str] | None, table: Any, count: int, prefix: str) -> list[str]:
    given = getattr(table, "columns", None) if given is None else given
    names = pd.Index(names_or_numbers(given, count, prefix))
    if names.has_duplicates:
        raise ValueError(f"Several columns are called {names[names.duplicated()][0]!r}.")
    return names.tolist()
