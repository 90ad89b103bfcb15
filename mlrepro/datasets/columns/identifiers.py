"""Recognises columns that name rows, or what several rows are about, such as a patient.

As features they teach nothing, or they leak: the file's order, or the labels of related rows.
"""

import re
from itertools import islice

import numpy as np
import pandas as pd

from mlrepro.datasets.columns.counters import row_counters
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.header import INDEX_NAME
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import MISSING, fold

#: A column with more different values than this is no ordinary category.
MANY_VALUES = 20
_FEW_VALUES = 5
_FEWEST_NAMED = 3  # values of a column such as patient_id; a label has two
_FEWEST_IN_WORDS = 10  # values of a column such as customer, which may also hold "new" or "loyal"
_MOST = 0.8
_NEARLY_ALL = 0.9
_WIDEST_LONG_TABLE = 1000  # columns; a wider table is not searched for repeated items
_STRAYS = 0.05  # the share of rows that may repeat by accident
_SAMPLE = 200  # cells, which show the shape of a column's values

_SUBJECTS = (
    "patient|subject|subj|participant|respondent|person|individual|user|customer|client|member|"
    "student|pupil|employee|speaker|author|writer|reviewer|donor|animal|mouse|household|family|"
    "account|session|case|mrn|患者|用户"
)
_SUBJECT = re.compile(rf"{_SUBJECTS}|(full )?name|file ?name|姓名")
#: With few values, these are a size or a kind: a household of 4, a case of 12, the animal "cat".
_SIZES_OR_KINDS = {"household", "family", "case", "member", "account", "animal"}
_NUMBERED_SUBJECT = re.compile(
    rf"(.* )?({_SUBJECTS}) ?(id|no|nr|nbr|num|number|code|key|name|#|编号)|id ?({_SUBJECTS})"
)
_IDENTIFIER = re.compile(r"(.* )?(id|uuid|guid|identifier)|id .*|[psu]id|.*编号")
_ROW_NUMBER = re.compile(r"index|idx|level \d|row|no|nr|#|序号")
_UNNAMED = re.compile(rf"{re.escape(INDEX_NAME)}|unnamed: 0(\.\d+)?")
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")
_CODE = re.compile(r"[^\W\d]+[-_ #]?\d\S*")  # P017
_HASH_OR_ADDRESS = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f-]{8,}|[^@\s]+@[^@\s]+\.\w+", re.I)


def saved_index(table: Table) -> set[int]:
    """A DataFrame's index, and the columns as which pandas and R save one that has no name."""
    found = set(range(table.index_levels))
    for j, name in _own_names(table):
        key = name.lower()
        is_next_level = j - 1 in found and key in (f"column{j + 1}", f"unnamed: {j}")
        if _UNNAMED.fullmatch(key) or (is_next_level and j > table.index_levels):
            found.add(j)
    return found


def named_index(table: Table) -> set[int]:
    """The first level of a DataFrame's index, if it has a name, as after `set_index`."""
    if table.index_levels and table.names[0] != INDEX_NAME:
        return {0}
    return set()


def row_numbers(table: Table) -> set[int]:
    """Columns with a name such as index or row, and many values."""
    found = set()
    for j, name in _own_names(table):
        if not (_ROW_NUMBER.fullmatch(_key(name)) and _is_varied(table, j)):
            continue
        # reset_index() puts an index first, fractions and all. Other fractions are measured.
        was_index = j == table.index_levels and name in ("index", "level_0")
        if was_index or not _has_fractions(table, j):
            found.add(j)
    return found


def identifiers(table: Table) -> set[int]:
    """Columns whose name says that they identify something, and whose values bear that out."""
    return {j for j, name in _own_names(table) if _identifies(table, j, _key(name))}


def is_named_as_identifier(name: str) -> bool:
    """Whether the name alone is that of an identifier or of a row's number."""
    key = _key(name)
    return bool(
        _IDENTIFIER.fullmatch(key) or _ROW_NUMBER.fullmatch(key) or _UNNAMED.fullmatch(fold(name))
    )


def holds_codes(table: Table, column: int) -> bool:
    """Whether many values are like P017 but for their digits, or are hashes or mail addresses."""
    if not table.has_words(column):
        return False
    words = _sample(table, column)
    return len(words) > MANY_VALUES and _are_codes(words)


def _are_codes(words: list[str]) -> bool:
    shapes = {re.sub(r"\d+", "0", word) for word in words}
    if len(shapes) == 1 and _CODE.fullmatch(shapes.pop()):
        return True
    matches = [word for word in words if _HASH_OR_ADDRESS.fullmatch(word)]
    return len(matches) > _NEARLY_ALL * len(words)


def holds_free_words(table: Table, column: int) -> bool:
    """Whether a column's words are too varied to be categories, as names and titles are."""
    if not table.has_words(column):
        return False
    counts = value_counts(table, column)
    rows = counts.sum()
    if table.is_categorical(column):
        return len(counts) == rows > MANY_VALUES
    mostly_differ = len(counts) > max(_FEW_VALUES, _MOST * rows)
    return mostly_differ or len(counts) > max(MANY_VALUES, rows / 2)


def value_counts(table: Table, column: int) -> np.ndarray:
    """How many rows have each of a column's values, the missing ones aside."""
    codes = table.codes(column)
    return np.bincount(codes[codes >= 0])


def item_column(table: Table, tags: int) -> int | None:
    """The column that names the items, if the table has one row for each item and tag."""
    several = [bool(re.search(r"[;|,\[{]", cell)) for cell in table.text(tags)]
    if len(table.names) > _WIDEST_LONG_TABLE or np.mean(several) > 1 - _MOST:
        return None
    frame = pd.DataFrame({j: table.codes(j) for j in range(len(table.names))})
    described = frame.drop(columns={tags, *row_counters(table)})
    different_rows = len(described.drop_duplicates())
    for j in described:
        items = frame[j].nunique()
        repeats = items < (1 - _STRAYS) * len(frame)
        repeats_tags = frame.duplicated([j, tags]).mean() >= _STRAYS
        names_items = is_named_as_identifier(table.names[j]) or different_rows == items
        if repeats and names_items and not repeats_tags:
            return j
    return None


def _own_names(table: Table) -> list[tuple[int, str]]:
    """The columns and their names. Those of LIBSVM, which may be millions, are only numbered."""
    if table.absent_is_zero:
        return []
    return list(enumerate(table.names))


def _key(name: str) -> str:
    """A name in lower case, with spaces between its words: imageId gives "image id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name)
    return fold(spaced)


def _identifies(table: Table, column: int, key: str) -> bool:
    is_numbered_subject = _NUMBERED_SUBJECT.fullmatch(key)
    is_identifier = _IDENTIFIER.fullmatch(key)
    # In a matrix of word counts, "user" is a word.
    is_subject = _SUBJECT.fullmatch(key) and isinstance(table, TextTable)
    if not (is_numbered_subject or is_identifier or is_subject):
        return False
    if _has_fractions(table, column):
        return False
    if (is_numbered_subject or is_identifier) and _is_varied(table, column):
        return True

    counts = value_counts(table, column)
    if 2 * counts.max(initial=0) > counts.sum():  # as 0 is, in the counts of a word
        return False
    if is_numbered_subject:
        return len(counts) >= _FEWEST_NAMED
    if is_identifier and key != "id":
        return False  # a category_id with few values is a category
    words = _sample(table, column)
    if key in _SIZES_OR_KINDS and len(counts) <= MANY_VALUES and not _are_codes(words):
        return False
    if all(re.search(r"\d", word) and len(word.split()) <= 2 for word in words):
        return len(counts) >= _FEW_VALUES
    if key in ("subject", "case", "family"):  # in words: of a mail or a lesson, or of plants
        return False
    return len(counts) >= _FEWEST_IN_WORDS


def _is_varied(table: Table, column: int) -> bool:
    """Whether it has many values, or in a short table nearly one for each row."""
    values = len(value_counts(table, column))
    return values > min(MANY_VALUES, max(2, _NEARLY_ALL * len(table)))


def _has_fractions(table: Table, column: int) -> bool:
    stored = table.numbers(column)
    if stored is not None:
        return bool((stored[np.isfinite(stored)] % 1).any())
    return any(map(_FRACTION.fullmatch, set(table.text(column))))


def _sample(table: Table, column: int) -> list[str]:
    distinct = dict.fromkeys(table.text(column))
    return list(islice((word for word in distinct if word.lower() not in MISSING), _SAMPLE))
