"""Recognises columns of prose, whose words are learnt from even if nobody asks."""

import re
from itertools import islice

import numpy as np

from mlrepro.datasets.columns.identifiers import MANY_VALUES
from mlrepro.datasets.columns.text import tokens
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import BLANK, fold

_SAMPLE = 200  # cells, which show what a column holds
_LONGEST_READ = 2000  # characters of each
_LONGEST_CODE = 200
_LONGEST_NAME = 50
_MOST_WORDS_IN_NAME = 4
_MOST = 0.8  # the share of its cells by which a column is judged
_FEW_CELLS = 5  # so few different sentences are categories
_FEWEST_WORDS = 3  # in a cell of prose, on average
_FILE_OR_CODE = re.compile(r"[!-~]*[\d_./@][!-~]+")
_LIST = re.compile(r"[;|\[]")
_NAME = re.compile(r"(?<![a-z])(full|first|last|user)?(name|author|address)s?$|姓名|名字")


def text_columns(table: Table, free: set[int], plain: set[int], nominal: set[int]) -> set[int]:
    """Prose is always learnt from. Shorter phrases are if there is nothing else.

    `free` are the columns too varied to be categories, and `plain` the other possible features.
    """
    prose = {j for j in (free | plain) - nominal if _is_prose(table, j)}
    if not (prose or free):
        return set()
    has_other_features = any(len(np.unique(table.codes(j))) > 1 for j in plain - prose)
    if has_other_features:
        varied = {j for j in prose if j in free or len(set(table.text(j))) > MANY_VALUES}
        return {j for j in varied if not holds_names(table, j)}
    without_names = {j for j in prose if not holds_names(table, j)}
    phrases = {j for j in free if _any_shared(_sample_of_words(table, j))}
    return without_names or prose or phrases


def holds_names(table: Table, column: int) -> bool:
    """Whether a column's cells are as short as names are, and capitalised or headed as names."""
    cells = list(islice((cell for cell in table.text(column) if cell not in BLANK), _SAMPLE))
    if np.mean([_is_short(cell) for cell in cells]) < _MOST:
        return False
    if _NAME.search(fold(table.names[column])):
        return True
    capitalised = np.mean([_is_capitalised(cell) for cell in cells])
    unspaced = np.mean([" " not in cell and len(cell) > 5 for cell in cells])  # as Chinese is
    return bool(capitalised > _MOST and unspaced <= 0.5)


def holds_names_or_paths(table: Table, column: int) -> bool:
    """Whether a column's cells each name one thing, such as a person or a file."""
    cells = [cell for cell in table.text(column)[:_SAMPLE] if cell not in BLANK]
    if any(_LIST.search(cell) for cell in cells):
        return False
    if all(_FILE_OR_CODE.fullmatch(cell[:_LONGEST_CODE]) for cell in cells):
        return True
    have_two_parts = np.mean([" " in cell for cell in cells]) > _MOST  # unlike most towns
    return bool(have_two_parts) and holds_names(table, column)


def _is_short(cell: str) -> bool:
    return len(cell.split()) <= _MOST_WORDS_IN_NAME and len(cell) <= _LONGEST_NAME


def _is_capitalised(cell: str) -> bool:
    return not any(word[0].islower() for word in cell.split())


def _is_prose(table: Table, column: int) -> bool:
    """Whether a column has many different cells, which are several words long and share some."""
    rows = _sample_of_words(table, column)
    are_long = sum(map(len, rows)) >= _FEWEST_WORDS * len(rows)
    return len(rows) > _FEW_CELLS and are_long and _any_shared(rows)


def _any_shared(rows: list[set[str]]) -> bool:
    return sum(map(len, rows)) > len(set().union(*rows))


def _sample_of_words(table: Table, column: int) -> list[set[str]]:
    """The words, without numbers and stems, of each of the first different cells."""
    if not table.has_words(column):
        return []
    if column in table.categories and len(table.categories[column]) <= _FEW_CELLS:
        return []
    distinct = (cell for cell in dict.fromkeys(table.text(column)) if cell not in BLANK)
    rows = []
    for cell in islice(distinct, _SAMPLE):
        if not _FILE_OR_CODE.fullmatch(cell[:_LONGEST_CODE]):
            found = tokens(cell[:_LONGEST_READ])
            rows.append({token for token in found if not re.search(r"[\d…]", token)})
    return rows
