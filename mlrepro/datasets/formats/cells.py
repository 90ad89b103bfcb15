"""Turns columns of text, as people type and spreadsheets export them, into numbers."""

import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, takewhile

import numpy as np
import pandas as pd

from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import BLANK, MISSING, TRUTH, distinct_words, fold

_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[-+]?\d+)?|[-+]?inf(?:inity)?"
    )
    for mark, thousands in (".,", ",.")
}
_UNIT = re.compile(r"^[$€£¥] ?|(?<=\d)(?: ?[$€£¥%]| [^\d\s]{1,5})$")
_FEW_CODES = 10  # as in "2, 3, 4, more": a few whole numbers among words are categories too


def to_number(word: str, mark: str = ".") -> float | None:
    """Read a number with this decimal mark: NaN if it is missing, None if it is no number."""
    word = fold(word).replace("−", "-")
    if word in MISSING:
        return math.nan
    if word[0] + word[-1] == "()":  # an accountant's minus
        word = "-" + word[1:-1]
    if not _NUMBER[mark].fullmatch(word):
        return None
    return float(re.sub(rf"[^\w{mark}+-]", "", word).replace(",", "."))


def is_value(word: str) -> bool:
    """Whether a cell holds what no column would be named: a number, a yes or no, or nothing."""
    return fold(word) in TRUTH or any(to_number(word, mark) is not None for mark in ".,")


class _Column:
    """A column's distinct words, and the numbers they are with each decimal mark that fits."""

    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name, self.unit = name, ""
        self.codes, distinct = pd.factorize(np.array(cells, dtype=object))
        self.words: list[str] = distinct.tolist()
        self.readings = _readings(self.words)
        units = (_UNIT.search(word) for word in self.words if fold(word) not in MISSING)
        if not self.readings and len(found := {unit and unit[0].strip() for unit in units}) == 1:
            self.unit = found.pop() or ""
            self.readings = _readings([word.replace(self.unit, "") for word in self.words])


@dataclass
class TextTable(Table):
    """A table whose cells stay text until they are taken, so unused columns cannot be at fault."""

    cells: list[Sequence[str]] = field(default_factory=list)
    decimal: str | None = None

    def text(self, column: int) -> Sequence[str]:
        return self.cells[column]

    def has_words(self, column: int) -> bool:
        """Numbers with a unit or a few slips among them do not count: ``take`` deals with those."""
        sample = list(islice(filter(None, self.cells[column]), 40))
        return 4 * sum(is_value(_UNIT.sub("", cell)) for cell in sample) < len(sample)

    def take(self, columns: list[int], nominal: Collection[int] = ()) -> Table:
        names = [self.names[j] for j in columns]
        part = Table(names, np.empty((len(self), len(columns))), lines=self.lines)
        parsed = [_Column(self.names[j], self.cells[j]) for j in columns]
        proven = {
            mark for column in parsed if len(column.readings) == 1 for mark in column.readings
        }
        for k, (j, column) in enumerate(zip(columns, parsed, strict=True)):
            if column.readings:
                values = self._numbers(column, proven)
                if column.unit:
                    part.notes.append(f"The unit {column.unit!r} was dropped from {column.name!r}.")
            else:
                if j not in nominal:
                    self._refuse_words_among_numbers(column)
                values, part.categories[k] = _categories(column, part.notes)
            if j in nominal or not column.readings:
                part.nominal.add(k)
            part.values[:, k] = values[column.codes]
        return part

    def _numbers(self, column: _Column, proven: set[str]) -> np.ndarray:
        """1,234 and 1.234 fit both marks; the other columns may show which one is meant."""
        if len(column.readings) == 1:
            return next(iter(column.readings.values()))
        point, comma = column.readings["."], column.readings[","]
        if not (differs := (point != comma) & ~np.isnan(point)).any():
            return point
        word = column.words[differs.argmax()]
        if self.decimal:
            return column.readings[self.decimal]
        if "," not in proven and (proven or "." in word):
            return point
        if proven == {","} and "," in word:
            return comma
        raise ValueError(
            f"{self._cell(column, differs.argmax())}, which could be {point[differs][0]:g} or "
            f"{comma[differs][0]:g}; give the decimal mark with --decimal"
        )

    def _refuse_words_among_numbers(self, column: _Column) -> None:
        """Read as categories, one slip of the keyboard would quietly ruin a numeric feature."""
        read = [[to_number(word, mark) for word in column.words] for mark in ".,"]
        best = min(read, key=lambda numbers: numbers.count(None))
        bare = (to_number(_UNIT.sub("", word), ".,"[read.index(best)]) for word in column.words)
        numbers = [n for n in bare if n is not None and not math.isnan(n)]
        are_codes = len(numbers) <= _FEW_CODES and all(n.is_integer() for n in numbers)
        if not are_codes and 4 * len(numbers) >= len(best):
            raise ValueError(
                f"{self._cell(column, best.index(None))}, among numbers; correct it, "
                "or pass the column to --nominal or --ignore"
            )

    def _cell(self, column: _Column, code: int | np.integer) -> str:
        place = self.place(int((column.codes == code).argmax()))
        return f"{place} has {column.words[code][:30]!r} in column {column.name!r}"


def _readings(words: list[str]) -> dict[str, np.ndarray]:
    readings = {}
    if "_" not in "".join(words):  # Python reads 1_2 as 12
        with suppress(ValueError):
            readings["."] = np.array(words, dtype=np.float64)  # most columns, and far faster
    for mark in {".", ","} - readings.keys():
        numbers = list(takewhile(lambda n: n is not None, (to_number(w, mark) for w in words)))
        if len(numbers) == len(words):
            readings[mark] = np.array(numbers)
    return readings


def _categories(column: _Column, notes: list[str]) -> tuple[np.ndarray, list[str]]:
    """Return the code of each of the column's words, and the text of each code."""
    keys = [fold(word) for word in column.words]
    if all(key in TRUTH or key in MISSING for key in keys):
        return np.array([TRUTH.get(key, math.nan) for key in keys]), ["no", "yes"]
    present = [word for word in column.words if word not in BLANK]
    categories = distinct_words(present)
    if len(categories) < len(present):
        notes.append(f"In {column.name!r}, words that differ in case or spacing are one category.")
    code = {fold(word): k for k, word in enumerate(categories)}
    return np.array([code.get(key, math.nan) for key in keys]), categories
