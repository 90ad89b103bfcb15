"""Columns of categories and flags: which there are, and the code of each cell."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from mlrepro.datasets.columns.written_numbers import cell_value
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.schema import Column, Kind, Role
from mlrepro.datasets.words import (
    BLANK,
    MISSING,
    TICKS,
    TRUTH,
    are_ticks,
    are_yes_or_no,
    fold,
    quoted,
    tidy_spacing,
)

#: The code of a new category. It is none of the others, and lies halfway between two that are 0/1.
UNSEEN = 0.5
NO_AND_YES = ("no", "yes")
_FEWEST_LETTERS = 3  # different ones, in a word whose case is taken to mean nothing
_PLAIN_NUMBER = re.compile(r"[-+]?\d{1,15}(\.\d+)?")


def learn_categories(table: Table, column: int) -> Column:
    """A flag, or the categories in alphabetical order, each as it was first spelt."""
    words = list(dict.fromkeys(table.text(column)))
    keys = set(map(fold, words))
    if are_ticks(keys):
        return Column(role=Role.FEATURE, kind=Kind.FLAG, categories=("", max(words)))
    answers = keys - MISSING
    if are_yes_or_no(answers):
        kind = Kind.BOOLEAN if answers <= {"true", "false"} else Kind.FLAG
        return Column(role=Role.FEATURE, kind=kind, categories=NO_AND_YES)

    present = [word for word in words if word not in BLANK]
    name = table.names[column]
    key_of: Callable[[str], str] = fold
    clashing = _differing_in_case(present)
    if clashing and (table.is_categorical(column) or not all(map(_is_ordinary, clashing))):
        key_of = tidy_spacing
        table.notes.append(f"In {name!r}, letter case tells categories apart: {quoted(clashing)}.")
    first = {key_of(word): word for word in reversed(present)}
    if len(first) < len(present):
        differences = "case or spacing" if key_of is fold else "spacing"
        table.notes.append(f"In {name!r}, words that differ in {differences} are one category.")
    categories = sorted(first.values(), key=lambda word: (fold(word), word))
    return Column(role=Role.FEATURE, kind=Kind.CATEGORY, categories=tuple(categories))


def _differing_in_case(words: Iterable[str]) -> list[str]:
    """The words that another one differs from by letter case alone."""
    spellings = defaultdict(set)
    for word in words:
        spellings[fold(word)].add(tidy_spacing(word))
    clashing: list[str] = []
    for found in spellings.values():
        if len(found) > 1:
            clashing += sorted(found)
    return clashing


def _is_ordinary(word: str) -> bool:
    """Whether its case looks like a typist's habit, as in Red and RED; not so in Aa or AaBbCc."""
    runs = re.findall(r"[^\W\d_]+", word)
    letters = set("".join(runs).lower())
    is_regular = all(run.islower() or run.isupper() or run.istitle() for run in runs)
    return is_regular and len(letters) >= _FEWEST_LETTERS


def read_categories(table: Table, column: int, learnt: Column) -> np.ndarray:
    """The code of each cell. Categories that are named by numbers have none, and keep the value."""
    cells = table.text(column)
    code_of: Callable[[str], float | None]
    if learnt.categories is None:
        mark = learnt.style.mark if learnt.style else ""
        code_of = partial(cell_value, mark=mark or ".")
    else:
        code_of = _Codes(learnt.categories).get
    codes: dict[str, float] = {}
    unseen = []
    for word in dict.fromkeys(cells):
        code = code_of(word)
        if code is None and fold(word) in MISSING:
            code = math.nan
        if code is None:
            unseen.append(word)
            code = UNSEEN
        codes[word] = code
    if unseen:
        name = table.names[column]
        table.notes.append(
            f"New categories of {name!r} match none of training's: {quoted(unseen)}."
        )
    values = np.array([codes[cell] for cell in cells], dtype=np.float64)
    if not isinstance(table, TextTable):  # ARFF tells a missing value from the category '?'
        values[table.codes(column) < 0] = np.nan
    return values


class _Codes:
    """Finds a cell's category by its exact spelling, and failing that by ever looser ones."""

    def __init__(self, categories: Sequence[str]) -> None:
        spellings: list[Callable[[str], str]] = [str, tidy_spacing]
        if not _differing_in_case(categories):
            spellings += [fold, _as_value]
        self.lookups = [(spell, _unique_codes(map(spell, categories))) for spell in spellings]

        keys = [fold(word) for word in categories]
        if are_ticks(keys) and not keys[0]:
            self.lookups.append((_as_value, TRUTH | dict.fromkeys(TICKS, 1)))
        elif are_yes_or_no(keys) and [TRUTH[key] for key in keys] == [0, 1]:
            self.lookups.append((_as_value, TRUTH))

    def get(self, word: str) -> float | None:
        for spell, codes in self.lookups:
            code = codes.get(spell(word))
            if code is not None:
                return code
        return None


def _unique_codes(keys: Iterable[str]) -> dict[str, int]:
    """The position of each key that occurs once."""
    positions = defaultdict(list)
    for position, key in enumerate(keys):
        positions[key].append(position)
    return {key: found[0] for key, found in positions.items() if len(found) == 1}


def _as_value(word: str) -> str:
    """One spelling for 2, 2.0 and 02, and one for a day with and without its midnight."""
    key = fold(word)
    if _PLAIN_NUMBER.fullmatch(key):
        return repr(float(key)).removesuffix(".0")
    return key.removesuffix(" 00:00:00")
