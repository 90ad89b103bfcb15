"""Columns of text, as counts of terms. Counting learns nothing, so it may come before any split."""

import re

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from mlrepro.arrays import Matrix, tidy
from mlrepro.datasets import limits
from mlrepro.datasets.dataset import Dataset
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import fold

STEM = 5
# Thai, Lao, Tibetan, Myanmar and Khmer; kana and Chinese characters; Hangul, whose endings join on.
_UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003134f"
)
# Python counts no combining mark as a letter, which would cut Hindi or Arabic words at each vowel.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W{_UNSPACED}]+|[{_MARKS}])++(?:\+\+|#)?|[{_EMOJI}])")


def terms(text: str) -> list[str]:
    """Words and their stems; where there are no spaces, characters and their pairs."""
    found: list[str] = []
    for run, word in _TOKEN.findall(fold(text)):
        if run:
            found += [*run, *(run[k : k + 2] for k in range(len(run) - 1))]
        else:
            found += [word, f"{word[:STEM]}…"] if len(word) >= STEM else [word]
    return found


def with_terms(
    X: Matrix, names: list[str], table: Table, columns: list[int], train: Dataset | None = None
) -> tuple[Matrix, list[str], dict[str, range]]:
    """`X` and its names with the terms of these columns added, and where each column's are.

    With `train`, the terms are those of its text columns, and other words are passed over.
    """
    if not columns:
        return X, names, {}
    blocks, names, spans = [sparse.csr_array(X)], list(names), {}
    titles = list(train.text) if train else [table.names[j] for j in columns]
    for name, column in zip(titles, columns, strict=True):
        cells, prefix = table.text(column), f"{name}: "
        known = train and [train.feature_names[j].removeprefix(prefix) for j in train.text[name]]
        if not (known or any(map(terms, cells))):
            raise ValueError(f"the text column {name!r} holds no word")
        counter = CountVectorizer(analyzer=terms, vocabulary=known, dtype=np.float64)
        blocks.append(sparse.csr_array(counter.fit_transform(cells)))
        spans[name] = range(len(names), len(names) + blocks[-1].shape[1])
        names += [prefix + term for term in counter.get_feature_names_out()]
    limits.check_shape(features=len(names))
    return tidy(sparse.hstack(blocks, format="csr")), names, spans


def cells_of(table: Table, columns: list[int]) -> np.ndarray | None:
    """The texts themselves, with a row for each row; None if there is no column."""
    return np.array([table.text(j) for j in columns], dtype=object).T if columns else None
