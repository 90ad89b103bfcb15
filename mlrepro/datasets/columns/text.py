"""Columns of text, as counts of tokens. Counting learns nothing, so it may precede any split."""

import re

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from mlrepro.arrays import Matrix, tidy
from mlrepro.datasets import limits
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


def tokens(text: str) -> list[str]:
    """Words and their stems; where there are no spaces, characters and their pairs."""
    found: list[str] = []
    for run, word in _TOKEN.findall(fold(text)):
        if run:
            found += run
            found += [run[k : k + 2] for k in range(len(run) - 1)]
            continue
        found.append(word)
        if len(word) >= STEM:
            found.append(f"{word[:STEM]}…")
    return found


def count_tokens(
    table: Table, column: int, known: list[str] | None = None
) -> tuple[sparse.csr_array, list[str]]:
    """The count of each token in each cell, and the tokens. Only `known` ones count, if given."""
    cells = table.text(column)
    if not (known or any(map(tokens, cells))):
        raise ValueError(f"the text column {table.names[column]!r} holds no word")
    counter = CountVectorizer(analyzer=tokens, vocabulary=known, dtype=np.float64)
    counts = sparse.csr_array(counter.fit_transform(cells))
    return counts, counter.get_feature_names_out().tolist()


def with_counts(X: Matrix, counts: list[sparse.csr_array]) -> Matrix:
    """`X` with the counts of each text's tokens to its right."""
    if not counts:
        return X
    limits.check_shape(features=X.shape[1] + sum(block.shape[1] for block in counts))
    return tidy(sparse.hstack([sparse.csr_array(X), *counts], format="csr"))


def token_prefix(name: str) -> str:
    """What precedes a token of the column `name`, in the name of its feature."""
    return f"{name}: "


def cells_of(table: Table, columns: list[int]) -> np.ndarray | None:
    """The texts themselves, with a row for each row; None if there is no column."""
    if not columns:
        return None
    return np.array([table.text(j) for j in columns], dtype=object).T
