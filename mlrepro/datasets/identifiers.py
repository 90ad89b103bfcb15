"""Recognises columns that name rows. As features they teach nothing, or leak the file's order."""

import re
from collections.abc import Iterable
from itertools import islice

import numpy as np

from mlrepro.arrays import dense
from mlrepro.datasets.dataset import Dataset
from mlrepro.datasets.formats.header import INDEX_NAME
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.text import terms
from mlrepro.datasets.words import BLANK, fold

_IDENTIFIER = re.compile(r"(.*[ _.-])?(id|uuid)|id[ _.-].*|index|idx|row|no\.?|nr\.?|#|编号|序号")
_FILE_OR_CODE = re.compile(r"[!-~]*[\d_./@][!-~]+")
_UNNAMED = re.compile(rf"{re.escape(INDEX_NAME)}|unnamed: 0(\.\d+)?")


def _is_named_as_identifier(name: str) -> bool:
    key = fold(re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", name))  # imageId
    return bool(_IDENTIFIER.fullmatch(key) or _UNNAMED.fullmatch(key))


def index_columns(table: Table) -> set[int]:
    """Columns that are named like an identifier, hold no fractions, and hardly ever repeat."""
    found = set()
    for j, name in enumerate(table.names):
        if _is_named_as_identifier(name):
            words = set(table.text(j))
            unique = len(words) > max(2, 0.9 * len(table)) or _UNNAMED.fullmatch(fold(name))
            if unique and not any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", word) for word in words):
                found.add(j)
    return found


def free_text_columns(table: Table, columns: Iterable[int]) -> set[int]:
    """Columns of words too varied to be categories: names, titles, time stamps."""
    found = set()
    for j in filter(table.has_words, columns):
        if j in table.categories and len(table.categories[j]) <= 5:
            continue
        words = set(table.text(j)) - BLANK
        if len(words) == len(table) > 5 or len(words) > max(20, len(table) / 2):
            found.add(j)
    return found


def is_prose(table: Table, column: int) -> bool:
    """Whether a column has many different cells, which are several words long and share some."""
    rows = _sample_of_words(table, column)
    return len(rows) > 5 and sum(map(len, rows)) >= 3 * len(rows) and _any_shared(rows)


def shares_words(table: Table, column: int) -> bool:
    return _any_shared(_sample_of_words(table, column))


def _any_shared(rows: list[set[str]]) -> bool:
    return sum(map(len, rows)) > len(set().union(*rows))


def _sample_of_words(table: Table, column: int) -> list[set[str]]:
    if not table.has_words(column) or len(table.categories.get(column, range(6))) <= 5:
        return []
    cells = islice((cell for cell in dict.fromkeys(table.text(column)) if cell not in BLANK), 200)
    sentences = (cell[:2000] for cell in cells if not _FILE_OR_CODE.fullmatch(cell[:200]))
    return [{term for term in terms(cell) if not re.search(r"[\d…]", term)} for cell in sentences]


def identifier_features(data: Dataset) -> list[str]:
    """Features that were kept but count the rows off, or have many values and such a name."""
    first = dense(data.X[:5])
    counting = (np.diff(first, axis=0) == 1).all(axis=0) & (len(first) == 5)
    return [
        name
        for j, name in enumerate(data.plain_features)
        if (counting[j] or _is_named_as_identifier(name))
        and len(np.unique(dense(data.X[:, [j]]))) > (len(data.Y) - 1 if counting[j] else 20)
    ]
