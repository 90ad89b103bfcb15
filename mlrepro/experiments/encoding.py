"""Making a user's raw features usable. Every step learns from the training rows alone."""

from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from mlrepro.arrays import Matrix, dense
from mlrepro.datasets import Dataset, limits
from mlrepro.models import Scaler
from mlrepro.text import option

#: What an encoder is given: the features as numbers, the cells of the texts, or the whole table.
RawInput: TypeAlias = Matrix | pd.DataFrame

MOST_TOKENS = 30_000


class TermWeights(TransformerMixin, BaseEstimator):
    """TF-IDF of the tokens that most training rows have. Other tokens get no column.

    Nor does a token that every row has. Its weight tells only how long a text is, and scaling would
    blow those small differences up until they drowned the other tokens.
    """

    def fit(self, X: Matrix, y: object = None) -> Self:
        rows_with = (X != 0).sum(axis=0)
        if np.any((rows_with > 0) & (rows_with < X.shape[0])):
            rows_with[rows_with == X.shape[0]] = 0
        commonest = np.argsort(-rows_with, kind="stable")[:MOST_TOKENS]
        n_seen = np.count_nonzero(rows_with)
        self.kept_ = np.sort(commonest[: max(1, n_seen)])
        self.tfidf_ = TfidfTransformer(sublinear_tf=True).fit(X[:, self.kept_])
        return self

    def transform(self, X: Matrix) -> Matrix:
        return self.tfidf_.transform(X[:, self.kept_])


class AsGiven(TransformerMixin, BaseEstimator):
    """Stands in for encoding and scaling, before an estimator that does its own."""

    def read(self, data: Dataset) -> RawInput:
        """What that estimator wants of the data."""
        raise NotImplementedError

    def fit(self, X: RawInput, y: object = None) -> Self:
        return self

    def transform(self, X: RawInput) -> RawInput:
        return X


class RawText(AsGiven):
    """The texts, for an estimator with a vectoriser: one for each row, or a table with `names`."""

    def __init__(self, names: list[str] | None = None) -> None:
        self.names = names

    def read(self, data: Dataset) -> RawInput:
        return data.texts

    def transform(self, X: RawInput) -> RawInput:
        if self.names:
            return pd.DataFrame(X, columns=self.names)
        return np.array(["\n".join(row) for row in X], dtype=object)


class WholeTable(AsGiven):
    """Every feature by name, for a `ColumnTransformer`; and `also` columns that were set aside."""

    def __init__(self, also: list[str]) -> None:
        self.also = also

    def read(self, data: Dataset) -> RawInput:
        limits.check_dense(len(data.Y), len(data.plain_features), "A ColumnTransformer's table")
        return data.to_frame(self.also)


def raw_input_of(encoder: BaseEstimator | None, data: Dataset) -> RawInput:
    return encoder.read(data) if isinstance(encoder, AsGiven) else data.X


def own_input_of(estimator: BaseEstimator, data: Dataset) -> AsGiven | None:
    """What to give an estimator that picks columns or reads text by itself; None for any other."""
    parts = [estimator, *estimator.get_params().values()]
    pickers = [part for part in parts if isinstance(part, ColumnTransformer)]
    reads_text = any(hasattr(part, "build_analyzer") for part in parts)
    if _first_step(estimator) in pickers or (pickers and reads_text):
        return WholeTable(also=_asked_for(pickers, among=data))
    if not reads_text:
        return None
    if data.texts is None:
        raise ValueError(
            f"A method has a text vectoriser, but {data.name!r} has no text. Give "
            f"{option('text')} the column's name, or drop the vectoriser."
        )
    return RawText()


def _first_step(estimator: BaseEstimator) -> object:
    """What sees the features first, inside any pipelines and wrappers."""
    if isinstance(estimator, Pipeline):
        return _first_step(estimator[0])
    inner = getattr(estimator, "estimator", None)
    return estimator if inner is None else _first_step(inner)


def _asked_for(pickers: list[ColumnTransformer], among: Dataset) -> list[str]:
    """The columns that are no features of ours, but that one of the `pickers` names."""
    named: list[object] = []
    for picker in pickers:
        for _, _, columns in picker.transformers:
            named.extend(columns if pd.api.types.is_list_like(columns) else [columns])
    counters = [among.feature_names[j] for j in among.counters]
    return [name for name in [*among.identifiers, *counters] if name in named]


def make_encoder(data: Dataset) -> ColumnTransformer:
    """Fill gaps with the mean, give each category a 0/1 column, and weight the tokens of texts.

    A missing category gets a column of its own; one that training never saw gets none.
    """
    is_coded = coded_columns(data)[: len(data.plain_features)]
    numbers = SimpleImputer(keep_empty_features=True)
    if data.text:  # a year or a price would drown the tokens, whose weights are below 1
        numbers = make_pipeline(numbers, Scaler("min-max"))
    one_hot = make_pipeline(FunctionTransformer(dense), OneHotEncoder(handle_unknown="ignore"))
    parts: list[tuple[str, BaseEstimator, np.ndarray | slice]] = [
        ("numbers", numbers, np.setdiff1d(np.flatnonzero(~is_coded), data.counters)),
        ("categories", one_hot, np.flatnonzero(is_coded)),
    ]
    for number, span in enumerate(data.text.values()):
        parts.append((f"text {number}", TermWeights(), slice(span.start, span.stop)))
    return ColumnTransformer(parts, sparse_threshold=1.0)


def encoded_names(prepare: BaseEstimator, data: Dataset) -> list[str]:
    """The name of each column that a fitted preparation puts out, in the user's own words."""
    encoder = prepare[0] if isinstance(prepare, Pipeline) else prepare
    if isinstance(encoder, WholeTable):
        return list(encoder.read(data))
    if not isinstance(encoder, ColumnTransformer):
        return list(data.feature_names)
    columns = {name: picked for name, _, picked in encoder.transformers}
    steps = encoder.named_transformers_

    names = [data.feature_names[j] for j in columns["numbers"]]
    for place, j in enumerate(columns["categories"]):
        for code in steps["categories"][-1].categories_[place]:
            names.append(f"{data.feature_names[j]} = {_category(data, j, code)}")
    for number, span in enumerate(data.text.values()):
        names += [data.feature_names[span[k]] for k in steps[f"text {number}"].kept_]
    return names


def _category(data: Dataset, column: int, code: float) -> str:
    if np.isnan(code):
        return "(missing)"
    if column in data.categories:
        return data.categories[column][int(code)]
    return f"{code:.16g}"


def encoded_width(data: Dataset) -> int:
    """The most columns that encoding can give."""
    is_coded = coded_columns(data)
    numbers = len(data.plain_features) - int(is_coded.sum())
    categories = sum(len(np.unique(column)) for column in dense(data.X[:, is_coded]).T)
    tokens = sum(min(len(span), MOST_TOKENS) for span in data.text.values())
    return numbers + categories + tokens


def has_gaps(data: Dataset) -> bool:
    cells = data.X if isinstance(data.X, np.ndarray) else data.X.data
    return bool(np.isnan(cells).any())


def has_more_than_numbers(data: Dataset) -> bool:
    return bool(data.text or data.counters or coded_columns(data).any())


def coded_columns(data: Dataset) -> np.ndarray:
    """Marks the nominal columns that are not 0/1 already. A missing value is a third category."""
    entries = sparse.coo_array(data.X[:, data.nominal])
    is_other = ~np.isin(entries.data, (0, 1))
    columns = np.flatnonzero(data.nominal)[entries.coords[1][is_other]]
    return np.isin(np.arange(data.X.shape[1]), columns)
