"""Making a user's raw features usable. Every step learns from the training rows alone."""

from typing import Any, Self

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
from mlrepro.datasets import Dataset
from mlrepro.models import Scaler

MOST_TERMS = 30_000


class TermWeights(TransformerMixin, BaseEstimator):
    """TF-IDF of the terms that most training rows have. Other terms get no column."""

    def fit(self, X: Matrix, y: Any = None) -> Self:
        rows_with = (X != 0).sum(axis=0)
        commonest = np.argsort(-rows_with, kind="stable")[:MOST_TERMS]
        self.kept_ = np.sort(commonest[: max(1, np.count_nonzero(rows_with))])
        self.tfidf_ = TfidfTransformer(sublinear_tf=True).fit(X[:, self.kept_])
        return self

    def transform(self, X: Matrix) -> Matrix:
        return self.tfidf_.transform(X[:, self.kept_])


class RawText(TransformerMixin, BaseEstimator):
    """Hands the texts as they are to an estimator that has a vectoriser of its own.

    It gives a table if the estimator picks columns by their `names`, and else one text for a row.
    """

    def __init__(self, names: list[str] | None) -> None:
        self.names = names

    def fit(self, texts: np.ndarray, y: Any = None) -> Self:
        return self

    def transform(self, texts: np.ndarray) -> Any:
        if self.names:
            return pd.DataFrame(texts, columns=self.names)
        return np.array(["\n".join(row) for row in texts], dtype=object)


def raw_input_of(encoder: Any, data: Dataset) -> Matrix:
    return data.texts if isinstance(encoder, RawText) else data.X


def encoder_for(estimator: Any, data: Dataset, encoder: Any) -> Any:
    """`encoder`, unless the estimator reads text by itself."""
    parts = [estimator, *estimator.get_params().values()]
    if not any(hasattr(part, "build_analyzer") for part in parts):
        return encoder
    if data.texts is None:
        raise ValueError(
            f"A method has a text vectoriser, but {data.name!r} has no text. Name the column with "
            "--text, or drop the vectoriser."
        )
    return RawText(list(data.text) * any(isinstance(part, ColumnTransformer) for part in parts))


def make_encoder(data: Dataset) -> ColumnTransformer:
    """Fill gaps with the mean, give each category a 0/1 column, and weight the terms of texts.

    A missing category gets a column of its own; one that training never saw gets none.
    """
    coded = coded_columns(data)[: len(data.plain_features)]
    numbers = SimpleImputer(keep_empty_features=True)
    if data.text:  # a year or a price would drown the terms, whose weights are below 1
        numbers = make_pipeline(numbers, Scaler("min-max"))
    one_hot = make_pipeline(FunctionTransformer(dense), OneHotEncoder(handle_unknown="ignore"))
    parts = [("numbers", numbers, np.setdiff1d(np.flatnonzero(~coded), data.counters))]
    parts += [("categories", one_hot, np.flatnonzero(coded))]
    spans = (slice(span.start, span.stop) for span in data.text.values())
    texts = [(f"text {k}", TermWeights(), span) for k, span in enumerate(spans)]
    return ColumnTransformer([*parts, *texts], sparse_threshold=1.0)


def encoded_names(prepare: Any, data: Dataset) -> list[str]:
    """The name of each column that a fitted preparation puts out, in the user's own words."""
    encoder, names = prepare[0] if isinstance(prepare, Pipeline) else prepare, data.feature_names
    if not isinstance(encoder, ColumnTransformer):
        return list(names)
    (_, _, numbers), (_, one_hot, coded), *texts = encoder.transformers_[
        : len(encoder.transformers)
    ]
    found = [names[j] for j in numbers]
    for j, codes in zip(coded, one_hot[-1].categories_ if len(coded) else [], strict=True):
        found += [f"{names[j]} = {_category(data, j, code)}" for code in codes]
    for _, weights, span in texts:
        found += [names[span.start + k] for k in weights.kept_]
    return found


def _category(data: Dataset, column: int, code: float) -> str:
    if np.isnan(code):
        return "(missing)"
    return data.categories[column][int(code)] if column in data.categories else f"{code:.16g}"


def encoded_width(data: Dataset) -> int:
    """The most columns that encoding can give."""
    coded = coded_columns(data)
    categories = sum(len(np.unique(column)) for column in dense(data.X[:, coded]).T)
    terms = sum(min(len(span), MOST_TERMS) for span in data.text.values())
    return len(data.plain_features) - int(coded.sum()) + categories + terms


def needs_encoding(data: Dataset, as_stored: bool = False) -> bool:
    """The papers' studies take a category's code as a number, but no method takes a gap."""
    has_gaps = np.isnan(data.X.data if sparse.issparse(data.X) else data.X).any()
    has_words = data.text or data.counters or coded_columns(data).any()
    return bool(has_gaps or (has_words and not as_stored))


def coded_columns(data: Dataset) -> np.ndarray:
    """The nominal columns that are not 0/1 already. A missing value is a third category."""
    entries = sparse.coo_array(data.X[:, data.nominal])
    other = ~np.isin(entries.data, (0, 1))
    columns = np.flatnonzero(data.nominal)[entries.coords[1][other]]
    return np.isin(np.arange(data.X.shape[1]), columns)
