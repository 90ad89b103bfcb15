"""Turns columns of text, as people type and spreadsheets export them, into numbers."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, takewhile

import numpy as np
import pandas as pd

from mlrepro.datasets.formats import numbers
from mlrepro.datasets.formats.numbers import Exact, NumberStyle, is_value, split_unit, to_number
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import (
    BLANK,
    MISSING,
    TRUTH,
    are_ticks,
    are_yes_or_no,
    distinct_words,
    fold,
)

_FEW_CODES = 10  # as in "2, 3, 4, more": a few whole numbers among words are categories too
_CODE = re.compile(r"\d{1,2}[ABDGKX]|\dWD")  # 5G and 3D name kinds, and measure nothing
# Currencies that show their writer's decimal mark, as semicolons between the columns do.
_WITH_POINT = {"$", "US$", "USD", "£", "GBP", "¥", "₹"}
_WITH_COMMA = {"€", "EUR", "R$", "₺", "₽", "kr", "zł", "Kč"}


class _Column:
    """A column's distinct words, and the numbers they are with each decimal mark that fits."""

    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name, self.cells, self.unit = name, cells, ""
        self.codes, distinct = pd.factorize(np.array(cells, dtype=object))
        self.words: list[str] = distinct.tolist()
        self.readings = _readings(self.words)
        if not self.readings and not all(map(_CODE.fullmatch, filter(None, self.words))):
            values, units = zip(*map(split_unit, self.words), strict=True)
            if len(found := set(units) - {""}) == 1 and (readings := _readings(list(values))):
                self.readings, self.unit = readings, found.pop()

    def first_with(self, unit: str) -> int | None:
        """The code of the first number that has this unit. Zero needs none, and is passed over."""
        nonzero = np.flatnonzero(np.nan_to_num(next(iter(self.readings.values()))))
        return next((k for k in nonzero.tolist() if split_unit(self.words[k])[1] == unit), None)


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
        if 4 * sum(map(is_value, sample[:10])) >= len(sample):  # most columns, and far faster
            return False
        parts = [split_unit(cell) for cell in sample]
        has_one_unit = len({unit for _, unit in parts if unit}) == 1
        bare = (
            (number for number, _ in parts)
            if has_one_unit
            else map(numbers.without_sure_unit, sample)
        )
        return 4 * sum(map(is_value, bare)) < len(sample)

    def take(
        self,
        columns: list[int],
        nominal: Collection[int] = (),
        styles: Mapping[str, NumberStyle] = {},
    ) -> Table:
        names = [self.names[j] for j in columns]
        part = Table(names, np.empty((len(self), len(columns))), lines=self.lines)
        parsed = [_Column(self.names[j], self.cells[j]) for j in columns]
        proven = {
            mark for column in parsed if len(column.readings) == 1 for mark in column.readings
        }
        for k, (j, column) in enumerate(zip(columns, parsed, strict=True)):
            learnt = styles.get(column.name)
            if learnt and column.readings:
                self._check_unit(column, learnt.unit)
            elif column.unit and (j in nominal or column.first_with("") is not None):
                column.readings = {}
            if column.readings:
                mark = self._mark(column, proven, learnt.mark if learnt else "", part.notes)
                values = column.readings[mark or "."]
                if not isinstance(next(filter(None, column.cells), ""), Exact):
                    part.styles[k] = NumberStyle(mark, column.unit)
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

    def _mark(self, column: _Column, proven: set[str], learnt: str, notes: list[str]) -> str:
        """1,234 and 1.234 fit both marks. Training, or the other columns, may show which it is."""
        if len(column.readings) == 1:
            return next(iter(column.readings))
        point, comma = column.readings["."], column.readings[","]
        shown = self.decimal or (next(iter(proven)) if len(proven) == 1 else "")
        if not (differs := (point != comma) & ~np.isnan(point)).any():
            return shown
        if self.decimal or any(isinstance(cell, Exact) for cell in column.cells):
            return self.decimal or "."
        word = column.words[differs.argmax()]
        if learnt and (shown == learnt or not shown):
            return learnt
        if shown and not learnt and (shown == "." or "," in word or self.separator == ";"):
            if shown not in word:
                notes.append(f"As in other columns, {word!r} in {column.name!r} marks thousands.")
            return shown
        is_plain = column.unit in _WITH_POINT or ("." in word and column.unit not in _WITH_COMMA)
        if is_plain and self.separator != ";" and not (proven or learnt):
            return "."
        raise ValueError(
            f"{self._cell(column, differs.argmax())}, which could be {point[differs][0]:g} or "
            f"{comma[differs][0]:g}; give the decimal mark with --decimal"
        )

    def _check_unit(self, column: _Column, learnt: str) -> None:
        """A new row may leave the unit out, unless it is %: 0.45 could then be 45%, or 0.45%."""
        odd = column.first_with(column.unit) if column.unit not in ("", learnt) else None
        if odd is None and learnt == "%":
            odd = column.first_with("")
        if odd is not None:
            theirs = f"the unit {learnt!r}" if learnt else "no unit"
            raise ValueError(f"{self._cell(column, odd)}, but the training data has {theirs} there")

    def _refuse_words_among_numbers(self, column: _Column) -> None:
        """Read as categories, one slip of the keyboard would quietly ruin a numeric feature."""
        read = [[to_number(word, mark) for word in column.words] for mark in ".,"]
        best = min(read, key=lambda values: values.count(None))
        bare = [
            to_number(numbers.without_sure_unit(w), ".,"[read.index(best)]) for w in column.words
        ]
        values = [n for n in bare if n is not None and not math.isnan(n)]
        are_codes = len(values) <= _FEW_CODES and all(n.is_integer() for n in values)
        if 4 * len(values) < len(best):
            return
        units = {split_unit(word)[1] for word in column.words} - {"m", "s"}  # as in 3m, 1y or 20s
        if not are_codes or (any(map(numbers.is_measure, units)) and bare.count(None) <= 1):
            where = "among numbers" if None in bare else "but not every number there has that unit"
            slip = bare.index(None) if None in bare else best.index(None)
            raise ValueError(
                f"{self._cell(column, slip)}, {where}; correct it, "
                "or pass the column to --nominal or --ignore"
            )

    def _cell(self, column: _Column, code: int | np.integer) -> str:
        place = self.place(int((column.codes == code).argmax()))
        return f"{place} has {column.words[code][:30]!r} in column {column.name!r}"


def _readings(words: list[str]) -> dict[str, np.ndarray]:
    readings, joined = {}, "".join(words)
    if "_" not in joined:  # Python reads 1_2 as 12
        with suppress(ValueError):
            readings["."] = np.array(words, dtype=np.float64)  # most columns, and far faster
            if "." not in joined:
                readings[","] = readings["."]
    for mark in {".", ","} - readings.keys():
        values = list(takewhile(lambda n: n is not None, (to_number(w, mark) for w in words)))
        if len(values) == len(words):
            readings[mark] = np.array(values)
    return readings


def _categories(column: _Column, notes: list[str]) -> tuple[np.ndarray, list[str]]:
    """Return the code of each of the column's words, and the text of each code."""
    keys = [fold(word) for word in column.words]
    if are_ticks(keys):
        ticks = [math.nan if key == "?" else bool(key) for key in keys]
        return np.array(ticks, dtype=float), ["", max(column.words)]
    if are_yes_or_no(set(keys) - MISSING):
        return np.array([TRUTH.get(key, math.nan) for key in keys]), ["no", "yes"]
    present = [word for word in column.words if word not in BLANK]
    categories = distinct_words(present)
    if len(categories) < len(present):
        notes.append(f"In {column.name!r}, words that differ in case or spacing are one category.")
    code = {fold(word): k for k, word in enumerate(categories)}
    return np.array([code.get(key, math.nan) for key in keys]), categories
