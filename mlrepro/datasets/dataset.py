"""The one in-memory form of a multi-label data set."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from mlrepro.arrays import Matrix, dense, names_or_numbers, stacked, tidy
from mlrepro.datasets.columns.groups import codes_of_cells, codes_of_values
from mlrepro.datasets.columns.matrices import passed_over
from mlrepro.datasets.formats.numbers import NumberStyle
from mlrepro.datasets.options import Subheader
from mlrepro.datasets.schema import FLAG_LABEL, TAGS_LABEL, Column, Kind, Role, Schema, with_role
from mlrepro.labels import as_label_matrix
from mlrepro.text import counted

#: The word in `Dataset.to_frame` for every category that the training table lacked.
NEW_CATEGORY = "(new category)"


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features ``X`` (n×d, float64, NaN where missing) and labels ``Y`` (n×q, 0/1).

    ``X`` has one column per attribute, and is sparse if the file was. ``nominal`` marks the
    columns that hold categories. Categories named by numbers keep their value; for the others,
    code ``i`` of column ``j`` stands for ``categories[j][i]``. ``counters`` are columns of ``X``
    that only number the rows, which `evaluate` and `fit` pass over.

    A column of text becomes a feature for each of its tokens, which counts it. These come last, and
    ``text`` gives their range for each such column; ``texts`` has its cells.

    ``schema`` gives each column of the table its role and its kind, by which new rows are
    converted. ``styles`` has the decimal mark and the unit of each column of ``X`` that was written
    as text, and ``separator`` and ``legacy_encoding`` are those of the file. If the labels came
    from one column of tags, ``tags`` is its name and the separator in it.

    ``identifiers`` holds the cells of the columns that were left out. ``groups`` has a code for
    each row, which is equal for rows that are related, and ``group_column`` names the column that
    they come from, if any. ``test_rows`` numbers the test half of the set's standard split.

    ``label_source`` says how the labels were told from the features, and ``notes`` lists what else
    the reader did. ``subheaders`` are the lines of questions or units that it left out,
    ``frame_rows`` gives the position of each row in the DataFrame that it came from, if any, and
    ``options_used`` names the reading options that had an effect.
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
    schema: Schema | None = None
    subheaders: tuple[Subheader, ...] = ()
    frame_rows: np.ndarray | None = None
    options_used: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if isinstance(self.Y, np.ndarray) and self.Y.min(initial=0) < 0:
            object.__setattr__(self, "Y", as_label_matrix(self.Y))

    @classmethod
    def from_arrays(
        cls,
        X: ArrayLike | Matrix,
        Y: ArrayLike | Matrix,
        name: str = "data",
        *,
        feature_names: Sequence[str] | None = None,
        label_names: Sequence[str] | None = None,
        keep: Sequence[str] = (),
        ignore: Sequence[str] = (),
        groups: ArrayLike | None = None,
    ) -> Self:
        """Check and copy arrays, sparse matrices or DataFrames, whose columns give the names.

        Labels are 0/1, ±1 or booleans. Features are numbers, and NaN marks a missing one. A
        column that numbers the rows, or is named as an identifier, is not learnt from, unless
        ``keep`` names it; nor are those that ``ignore`` names. ``groups`` is a column's name, or a
        value for each row, which related rows share; by default it is an identifier that repeats.
        """
        features = _checked_features(X)
        labels = as_label_matrix(Y)
        rows, width = features.shape
        if rows != len(labels):
            raise ValueError(f"X has {rows} rows, but Y has {len(labels)} rows.")
        _check_same_order(X, Y)
        names = _column_names(feature_names, X, width, "x")

        index = X.index if isinstance(X, pd.DataFrame) else None
        try:
            unfit = passed_over(features, labels, names, keep=keep, ignore=ignore, groups=groups)
            codes = None
            if unfit.group is not None:
                codes = codes_of_values(dense(features[:, [unfit.group]]).ravel(), rows)
            elif groups is not None and not isinstance(groups, str):
                codes = codes_of_values(groups, rows, index)
        except ValueError as fault:
            raise ValueError(f"Cannot read X: {fault}.") from fault
        return cls(
            name=str(name),
            X=features,
            Y=labels,
            feature_names=names,
            label_names=_column_names(label_names, Y, labels.shape[1], "y"),
            nominal=np.zeros(width, dtype=bool),
            notes=unfit.notes,
            counters=unfit.columns,
            groups=codes,
        )

    def to_frame(self, also: Sequence[str] = ()) -> pd.DataFrame:
        """The features by name: numbers with NaN, categories as words, and texts as strings.

        True and false are 1 and 0, each cell of a column of vectors is an array, and a
        ``Categorical`` is one again. ``also`` names columns to add that were left out, such as an
        identifier.
        """
        columns: dict[str, ArrayLike] = {}
        numbers = dense(self.X[:, : len(self.plain_features)])
        start = 0
        for name, column in with_role(schema_of(self), Role.FEATURE).items():
            if start not in self.counters or name in also:
                columns[name] = _as_cells(numbers[:, start : start + column.width], column)
            start += column.width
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
        """The names of the features that are not tokens of a text."""
        tokens = sum(map(len, self.text.values()))
        return self.feature_names[: self.X.shape[1] - tokens]

    @property
    def empty_share(self) -> float:
        """The share of the rows that have no label."""
        return float(1 - self.Y.any(axis=1).mean())

    def __repr__(self) -> str:
        rows, features = self.X.shape
        sizes = {"row": rows, "feature": features, "label": self.Y.shape[1]}
        shape = [counted(size, noun).replace(",", "") for noun, size in sizes.items()]
        return f"Dataset({self.name!r}: {', '.join(shape)})"


def schema_of(data: Dataset) -> Schema:
    """The schema of a set.

    One that was made from arrays, or saved in a model of release 0.3 or earlier, has none. Its
    other fields then say all that there is to know.
    """
    if data.schema is not None:
        return data.schema
    schema = dict.fromkeys(data.identifiers, Column(role=Role.IDENTIFIER, kind=Kind.WORDS))
    if data.tags:
        schema[data.tags[0]] = TAGS_LABEL
    else:
        schema.update(dict.fromkeys(data.label_names, FLAG_LABEL))
    schema.update(dict.fromkeys(data.text, Column(role=Role.TEXT, kind=Kind.WORDS)))
    for j, name in enumerate(data.plain_features):
        words = data.categories.get(j)
        schema.pop(name, None)  # so that the features are in the order of X
        schema[name] = Column(
            role=Role.FEATURE,
            kind=Kind.CATEGORY if data.nominal[j] else Kind.NUMBER,
            style=data.styles.get(j),
            categories=None if words is None else tuple(words),
        )
    return schema


def with_test_half(train: Dataset, test: Dataset) -> Dataset:
    """One set from two with the same columns. Its standard split parts them again."""
    unseen_labels = test.Y.shape[1] - train.Y.shape[1]
    Y = np.vstack([np.pad(train.Y, [(0, 0), (0, unseen_labels)]), test.Y])
    texts = None
    if train.texts is not None and test.texts is not None:
        texts = np.vstack([train.texts, test.texts])
    shared = [name for name in train.identifiers if name in test.identifiers]
    return replace(
        train,
        X=tidy(stacked([train.X, test.X])),
        Y=Y,
        label_names=test.label_names,
        texts=texts,
        identifiers={name: train.identifiers[name] + test.identifiers[name] for name in shared},
        groups=_groups_of_both(train, test),
        test_rows=np.arange(len(train.Y), len(Y)),
        frame_rows=None,
    )


def with_groups(data: Dataset, values: ArrayLike) -> Dataset:
    """The same set, in which rows with equal `values` are related. There is one for each row."""
    return replace(data, groups=codes_of_values(values, len(data.Y)), group_column=None)


def _groups_of_both(train: Dataset, test: Dataset) -> np.ndarray | None:
    """Only a column that both halves have can relate a test row to a training row."""
    ours = train.group_column
    theirs = test.group_column or ours
    if ours in train.identifiers and theirs in test.identifiers:
        return codes_of_cells(train.identifiers[ours] + test.identifiers[theirs])
    if train.groups is None and test.groups is None:
        return None
    first = np.arange(len(train.Y)) if train.groups is None else train.groups
    second = np.arange(len(test.Y)) if test.groups is None else test.groups
    return np.concatenate([first, second + first.max() + 1])


def _as_cells(values: np.ndarray, column: Column) -> ArrayLike:
    """One feature's columns of `X`, as the cells of one column of a DataFrame."""
    if column.kind is Kind.VECTOR:
        return list(values)
    cells = pd.Series(values[:, 0])
    if column.categories is not None and column.kind is not Kind.BOOLEAN:
        words = dict(enumerate(column.categories))
        cells = cells.map(lambda code: words.get(code, NEW_CATEGORY), na_action="ignore")
    if column.was_categorical:
        return cells.astype("category")
    return cells


def _checked_features(X: ArrayLike | Matrix) -> Matrix:
    if isinstance(X, pd.DataFrame):
        others = X.select_dtypes(exclude=["number", "bool"])
        if not others.columns.empty:
            raise ValueError(
                f"The column {others.columns[0]!r} of X holds {others.dtypes.iloc[0]}, and not "
                "numbers. Drop it, or give its categories a column each with pandas.get_dummies."
            )
    checked = check_array(
        X,
        accept_sparse="csr",
        dtype=np.float64,
        copy=True,
        ensure_all_finite="allow-nan",
        input_name="X",
    )
    return tidy(checked)


def _check_same_order(X: object, Y: object) -> None:
    if not (isinstance(X, pd.DataFrame) and isinstance(Y, pd.DataFrame | pd.Series)):
        return
    if not X.index.equals(Y.index) and set(X.index) == set(Y.index):
        raise ValueError("X and Y have the same index in different orders; use Y.loc[X.index].")


def _column_names(given: Sequence[str] | None, table: object, count: int, prefix: str) -> list[str]:
    if given is None:
        given = getattr(table, "columns", None)
    names = pd.Index(names_or_numbers(given, count, prefix))
    if names.has_duplicates:
        raise ValueError(f"Several columns are called {names[names.duplicated()][0]!r}.")
    return names.tolist()
