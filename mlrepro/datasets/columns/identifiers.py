"""Recognises columns that name rows. As features they teach nothing, or leak the file's order."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd

from mlrepro.datasets.columns.counters import FEWEST_COUNTED, counts_rows, row_counters
from mlrepro.datasets.columns.text import terms
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.header import INDEX_NAME
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import BLANK, MISSING, fold

_IDENTIFIER = re.compile(r"(.*[ _.-])?(id|uuid)|id[ _.-].*|index|idx|row|no\.?|nr\.?|#|编号|序号")
_FILE_OR_CODE = re.compile(r"[!-~]*[\d_./@][!-~]+")
_NAME = re.compile(r"(?<![a-z])(full|first|last|user)?(name|author|address)s?$|姓名|名字")
_WHOLE = re.compile(r"-?\d+(\.0+)?")
_UNNAMED = re.compile(rf"{re.escape(INDEX_NAME)}|unnamed: 0(\.\d+)?")


def _is_named_as_identifier(name: str) -> bool:
    key = fold(re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", name))  # imageId
    return bool(_IDENTIFIER.fullmatch(key) or _UNNAMED.fullmatch(key))


def index_columns(table: Table) -> set[int]:
    """Columns that number the rows, or are named like an identifier and have many values."""
    found = set(_counters(table))
    for j, name in enumerate(table.names):
        if _is_named_as_identifier(name):
            words = set(table.text(j))
            varied = len(words) > min(20, max(2, 0.9 * len(table))) or _UNNAMED.fullmatch(
                fold(name)
            )
            if varied and not any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", word) for word in words):
                found.add(j)
    return found


def _counters(table: Table) -> list[int]:
    if not isinstance(table, TextTable):
        return [j for j in row_counters(table.values) if j not in table.nominal]
    return [
        j
        for j, cells in enumerate(table.cells)
        if sum(map(bool, map(_WHOLE.fullmatch, set(cells[:FEWEST_COUNTED])))) > FEWEST_COUNTED / 2
        and counts_rows(pd.to_numeric(np.array(cells, dtype=object), errors="coerce"))
    ]


def item_column(table: Table, tags: int) -> int | None:
    """The column that names the items, if the table has one row for each item and tag."""
    cells = table.text(tags)
    if len(table.names) > 1000 or np.mean([bool(re.search(r"[;|,\[{]", c)) for c in cells]) > 0.2:
        return None
    frame = pd.DataFrame({j: table.text(j) for j in range(len(table.names))})
    described = frame.drop(columns={tags, *_counters(table)})
    for j in described:
        items = frame[j].nunique()
        if items < 0.95 * len(frame) and frame.duplicated([j, tags]).mean() < 0.05:
            is_named = _is_named_as_identifier(table.names[j])
            if is_named or len(described.drop_duplicates()) == items:
                return j
    return None


def free_text_columns(table: Table, columns: Iterable[int]) -> set[int]:
    """Columns of words too varied to be categories: names, titles, time stamps."""
    found = set()
    for j in filter(table.has_words, columns):
        if j in table.categories and len(table.categories[j]) <= 5:
            continue
        cells = Counter(table.text(j))
        counts = [count for cell, count in cells.items() if cell.lower() not in MISSING]
        if len(counts) > max(5, 0.8 * sum(counts)) or len(counts) > max(20, sum(counts) / 2):
            found.add(j)
    return found


def holds_names(table: Table, column: int) -> bool:
    """Whether a column's cells are as short as names are, and capitalised or headed as names."""
    cells = [cell for cell in table.text(column)[:200] if cell not in BLANK]
    if np.mean([len(cell.split()) > 4 or len(cell) > 50 for cell in cells]) > 0.2:
        return False
    is_titled = np.mean([all(not word[0].islower() for word in cell.split()) for cell in cells])
    is_unspaced = np.mean([" " not in cell and len(cell) > 5 for cell in cells]) > 0.5
    return bool(_NAME.search(fold(table.names[column])) or (is_titled > 0.8 and not is_unspaced))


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
