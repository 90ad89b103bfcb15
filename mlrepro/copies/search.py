"""The search for copies: rows that agree far more than chance allows, given the other rows."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from mlrepro.arrays import Matrix, dense, tidy
from mlrepro.copies.edited import edited_groups
from mlrepro.copies.exact import duplicate_groups
from mlrepro.copies.groups import first_rows, is_too_large, joined
from mlrepro.copies.repeats import is_copied
from mlrepro.copies.rounded import rounded_groups

#: The share of a row's cells, and of a text's words, in which a copy may differ. One always may.
EDITED_CELLS = 0.05
EDITED_WORDS = 0.25
#: In a bare table, a column holds texts if its cells have this many words on average.
TEXT_WORDS = 3
#: A link, a character of a script without spaces (Thai to Khmer, kana, Chinese), a word, an emoji.
WORD = re.compile(
    r"https?://\S+|[\u0e00-\u109f\u1780-\u17d3\u3041-\u30fc\u3400-\u9fff]|\w+"
    r"|[\u2600-\u27bf\U0001f300-\U0001faff]"
)
#: What a retweet puts before the text. It would be too large a share of a short one.
RETWEET = re.compile(r"^(rt @\w+:? )+")


def copy_groups(X: Matrix | ArrayLike) -> np.ndarray:
    """Number the rows from 0, in order of appearance, so that copies share a number.

    Copies are equal, or differ by rounding, by a cell or by a few words. Natural repeats, as in a
    table of a few categories, stay apart. `X` may also be a list of texts, or a table with words.
    """
    if sparse.issparse(X):
        return copies_among(X, texts=[])
    table = pd.DataFrame(X).infer_objects()
    words = table.select_dtypes(exclude=["number", "bool"])
    numbers = [table.select_dtypes(["number", "bool"]).to_numpy(float, na_value=np.nan)]
    texts = []
    for _, column in words.items():
        cells = [str(cell) for cell in column]
        if table.shape[1] == 1 or _word_counts(cells).sum() >= TEXT_WORDS * len(cells):
            texts.append(cells)
        else:
            numbers.append(pd.factorize(pd.Series(cells))[0] + 1)
    return copies_among(np.column_stack(numbers), texts)


def copies_among(numbers: Matrix, texts: Iterable[Sequence[str]]) -> np.ndarray:
    """`copy_groups` for a matrix beside columns of text. A copied text suffices to join rows."""
    numbers = _telling_columns(tidy(sparse.csr_array(numbers)))
    counts = [_word_counts(column) for column in texts]
    if not counts:
        return _copies_in_table(numbers)
    groups = np.arange(numbers.shape[0])
    if numbers.shape[1] or len(counts) > 1:
        groups = _copies_in_table(tidy(sparse.hstack([numbers, *counts])))
    for words in counts:
        groups = _unless_too_large(joined(groups, _copies_in_text(words)), groups)
    return groups


def _copies_in_table(X: sparse.csr_array) -> np.ndarray:
    equal = duplicate_groups(X)
    equal = rounded_groups(X[first_rows(equal)])[equal]
    return _copies(X, equal, share=EDITED_CELLS, zeros_count=True)


def _copies_in_text(words: sparse.csr_array) -> np.ndarray:
    return _copies(words, duplicate_groups(words), share=EDITED_WORDS, zeros_count=False)


def _copies(X: sparse.csr_array, equal: np.ndarray, share: float, zeros_count: bool) -> np.ndarray:
    """Keep those of the groups of `equal` rows that are no natural repeats, and add edited rows."""
    rows = np.arange(len(equal))
    distinct = X[first_rows(equal)]
    sizes = np.bincount(equal)
    is_natural = (sizes > 1) & ~is_copied(distinct, sizes)
    stays_apart = is_natural[equal]
    repeats = np.where(stays_apart, -1 - rows, equal)
    edited = edited_groups(distinct, share, zeros_count, is_natural)[equal]
    return _unless_too_large(np.where(stays_apart, -1 - rows, edited), repeats)


def _unless_too_large(groups: np.ndarray, finer: np.ndarray) -> np.ndarray:
    """`groups`, but a chain that has swallowed much of the table falls back into `finer` ones."""
    groups = pd.factorize(groups)[0]
    finer = pd.factorize(finer)[0]
    falls_apart = is_too_large(np.bincount(groups), len(groups))[groups]
    return pd.factorize(np.where(falls_apart, -1 - finer, groups))[0]


def _telling_columns(X: sparse.csr_array) -> sparse.csr_array:
    """`X` without constant columns, and without ids: whole numbers that differ in every row."""
    rows = X.shape[0]
    filled = np.bincount(X.indices, minlength=X.shape[1])
    is_telling = filled > 0
    full = np.flatnonzero(is_telling & (filled >= rows - 1))
    values = dense(X[:, full])
    is_telling[full] = (values != values[0]).any(axis=0)
    is_whole = (values == np.rint(values)).all(axis=0)
    in_order = np.sort(values[:, is_whole], axis=0)
    ids = full[is_whole][(in_order[1:] != in_order[:-1]).all(axis=0)]
    is_telling[ids] = False
    return X[:, is_telling]


def _word_counts(texts: Sequence[str]) -> sparse.csr_array:
    """How often each text has each word, whatever its case."""
    words = [WORD.findall(RETWEET.sub("", text.casefold())) for text in texts]
    rows = np.repeat(np.arange(len(words)), [len(found) for found in words])
    columns, vocabulary = pd.factorize(np.array(list(chain.from_iterable(words)), dtype=object))
    shape = (len(words), len(vocabulary))
    return tidy(sparse.coo_array((np.ones(len(rows)), (rows, columns)), shape=shape))
