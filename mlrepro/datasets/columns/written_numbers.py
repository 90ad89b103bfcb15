"""Columns of numbers that are written as text, with a decimal mark and perhaps a unit."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd

from mlrepro.datasets.formats.cells import SHARE_OF_NUMBERS, TextTable, usual_unit
from mlrepro.datasets.formats.numbers import (
    Exact,
    NumberStyle,
    is_measure,
    is_value,
    split_unit,
    to_number,
    without_sure_unit,
)
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import BLANK, MISSING, TRUTH, fold
from mlrepro.text import option

_OTHER_MARK = {".": ",", ",": "."}
_FEW_CODES = 10  # as in "2, 3, 4, more": a few whole numbers among words are categories too
_CODE = re.compile(r"\d{1,2}[ABDGKX]|\dWD")  # 5G and 3D name kinds, and measure nothing
_UNITS_OF_AGE = {"y", "m", "w", "d"}
# Currencies that show their writer's decimal mark, as semicolons between the columns do.
_WITH_POINT = {"$", "US$", "USD", "£", "GBP", "¥", "₹"}
_WITH_COMMA = {"€", "EUR", "R$", "₺", "₽", "kr", "zł", "Kč"}


class WrittenNumbers:
    """The distinct words of a column, and the numbers that they are with each decimal mark.

    Cells that the source stores as numbers need no mark, and are kept apart in `stored`.
    """

    def __init__(self, table: Table, column: int) -> None:
        self.table = table
        self.column = column
        self.name = table.names[column]
        self.decimal = table.decimal if isinstance(table, TextTable) else None

        cells = np.array(table.text(column), dtype=object)
        self.stored: dict[int, float] = {}
        if Exact in set(map(type, cells)):
            self.stored = {
                row: cell.value for row, cell in enumerate(cells) if isinstance(cell, Exact)
            }
            cells[list(self.stored)] = ""
        self.codes, distinct = pd.factorize(cells)
        self.words: list[str] = distinct.tolist()

        self.bare = self.words  # without their units
        self.units = [""] * len(self.words)
        self._readings: dict[str, np.ndarray | None] = {}
        if not self.marks:
            self._split_units()

    @property
    def marks(self) -> list[str]:
        """The decimal marks with which every word is a number."""
        return [mark for mark in ".," if self.reading(mark) is not None]

    def reading(self, mark: str) -> np.ndarray | None:
        """The number that each word is with this mark; None if some word is no number."""
        if mark not in self._readings:
            self._readings[mark] = _read_all(self.bare, mark)
        return self._readings[mark]

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """The value of each row, from the value of each word."""
        rows = values[self.codes]
        rows[list(self.stored)] = list(self.stored.values())
        return rows

    @cached_property
    def unit(self) -> str:
        """The first unit that any word has."""
        return next(filter(None, self.units), "")

    def first_in_doubt(self, sign: str) -> int | None:
        """The first word, such as 1,234, in which this sign could mark decimals or thousands."""
        for code, word in enumerate(self.bare):
            if sign not in word or len(word.rpartition(sign)[2]) < 3:
                continue
            point = to_number(word, ".")
            comma = to_number(word, ",")
            if point is not None and comma is not None and abs(point - comma) > 0:
                return code
        return None

    def first_row_with(self, unit: str) -> int | None:
        """The first row whose number has this unit. Zero needs none, and is passed over."""
        values = np.array([cell_value(word, ".") or 0.0 for word in self.bare])
        values[np.array(self.units) != unit] = 0
        by_row = values[self.codes] if unit else self.by_row(values)
        rows = np.flatnonzero(np.nan_to_num(by_row))
        return int(rows[0]) if len(rows) else None

    def fault(self, code: int, cause: str) -> ValueError:
        """An error that shows the first cell with this word."""
        row = int(np.argmax(self.codes == code))
        return self.table.fault(row, self.column, cause)

    def _split_units(self) -> None:
        parts = [split_unit(word) for word in self.words]
        self.bare = [bare for bare, _ in parts]
        self.units = [unit for _, unit in parts]
        self._readings.clear()


def proven_marks(columns: Iterable[WrittenNumbers]) -> set[str]:
    """The decimal marks that some column cannot be read without."""
    return {written.marks[0] for written in columns if len(written.marks) == 1}


def are_numbers(written: WrittenNumbers) -> bool:
    """Whether every training cell is a number, and all have the same unit or none."""
    if not written.marks:
        return False
    if not written.unit:
        return True
    if set(written.units) - {"", written.unit}:
        return False
    if all(_CODE.fullmatch(word) for word in written.words if word):
        return False
    return written.first_row_with("") is None


def learn_style(written: WrittenNumbers, proven: set[str]) -> tuple[NumberStyle | None, np.ndarray]:
    """How a training column writes its numbers, and the value of each row."""
    mark = _learn_mark(written, proven)
    values = written.reading(mark or ".")
    assert values is not None
    if written.unit:
        written.table.notes.append(f"The unit {written.unit!r} was dropped from {written.name!r}.")
    if written.stored and set(written.words) <= BLANK:
        return None, written.by_row(values)
    return NumberStyle(mark, written.unit), written.by_row(values)


def _learn_mark(written: WrittenNumbers, proven: set[str]) -> str:
    """1,234 and 1.234 fit both marks. The other columns may show which it is."""
    if len(written.marks) == 1:
        return written.marks[0]
    if written.decimal:
        return written.decimal
    shown = next(iter(proven)) if len(proven) == 1 else ""
    for sign in ".,":
        code = written.first_in_doubt(sign)
        if code is None:
            continue
        # Decimal commas in another column do not make 1.234 a thousand, unless semicolons agree.
        if shown and (shown == "." or sign == "," or written.table.separator == ";"):
            if shown != sign:
                word = written.words[code]
                note = f"As in other columns, {word!r} in {written.name!r} marks thousands."
                written.table.notes.append(note)
            return shown
        if not proven and _point_is_customary(written, sign, written.unit):
            return "."
        raise _doubt(written, code)
    return shown


def _point_is_customary(written: WrittenNumbers, sign: str, unit: str) -> bool:
    if written.table.separator == ";":
        return False
    return unit in _WITH_POINT or (sign == "." and unit not in _WITH_COMMA)


def read_numbers(
    written: WrittenNumbers, style: NumberStyle | None, proven: set[str]
) -> np.ndarray:
    """The value of each new row, in the style of the training column.

    A cell has one reading, whatever the other rows hold. They can only cast doubt on it, and then
    the table is refused.
    """
    style = style or NumberStyle(mark="", unit="")
    mark = written.decimal or _mark_of_new_rows(written, style, proven)
    values = written.reading(mark)
    if values is None:
        cells = [cell_value(word, mark) for word in written.bare]
        if None in cells:
            raise written.fault(cells.index(None), "which holds numbers in the training data")
        values = np.array(cells)
    _check_units(written, style.unit)
    return written.by_row(values)


def _mark_of_new_rows(written: WrittenNumbers, style: NumberStyle, proven: set[str]) -> str:
    shown = proven
    if len(written.marks) < 2:  # its own cells say more than those of other columns do
        shown = {mark for mark in ".," if _needs_mark(written, mark)}
    mark = style.mark or "."
    for sign in ".,":
        code = written.first_in_doubt(sign)
        if code is None:
            continue
        if not (style.mark or _point_is_customary(written, sign, style.unit)):
            mark = sign
            if sign not in shown:
                raise _doubt(written, code)
        if _OTHER_MARK[mark] in shown:
            raise _doubt(written, code)
    return mark


def _needs_mark(written: WrittenNumbers, mark: str) -> bool:
    """Whether some word is a number with this mark alone."""
    if written.marks:
        return written.marks == [mark]
    other = _OTHER_MARK[mark]
    return any(
        to_number(word, mark) is not None and to_number(word, other) is None
        for word in written.bare
    )


def _check_units(written: WrittenNumbers, learnt: str) -> None:
    """A new row may leave the unit out, unless it is %: 0.45 could then be 45%, or 0.45%."""
    wrong = set(written.units) - {"", learnt}
    if learnt == "%":
        wrong.add("")
    for unit in sorted(wrong):
        row = written.first_row_with(unit)
        if row is not None:
            theirs = f"the unit {learnt!r}" if learnt else "no unit"
            cause = f"but the training data has {theirs} there"
            raise written.table.fault(row, written.column, cause)


def refuse_slips(written: WrittenNumbers) -> None:
    """Read as categories, one slip of the keyboard would quietly ruin a numeric feature."""
    code = _odd_unit(written)
    if code is None:
        code = _word_among_numbers(written)
    if code is None:
        return
    where = "among numbers"
    if is_value(written.bare[code]):
        where = "but not every number there has that unit"
    raise written.fault(
        code,
        f"{where}; correct it, or give {option('nominal', written.name)} or "
        f"{option('ignore', written.name)}",
    )


def _odd_unit(written: WrittenNumbers) -> int | None:
    """The first word that lacks the unit of a column of many numbers, as 011M among ages does."""
    present = [code for code, word in enumerate(written.words) if fold(word) not in MISSING]
    numbers = {written.bare[code] for code in present if is_value(written.bare[code])}
    if len(numbers) <= _FEW_CODES:
        return None
    unit = usual_unit([written.words[code] for code in present])
    if not unit and {written.units[code].lower() for code in present} <= _UNITS_OF_AGE:
        unit = written.unit
    if not unit:
        return None
    for code in present:
        if written.units[code] != unit or not is_value(written.bare[code]):
            return code
    return None


def _word_among_numbers(written: WrittenNumbers) -> int | None:
    """The first word that is no plain number, unless the numbers are few enough to be codes."""
    mark = min(".,", key=lambda mark: _read_each(written.words, mark).count(None))
    plain = _read_each(written.words, mark)
    bare = _read_each(map(without_sure_unit, written.words), mark)
    values = {value for value in bare if value is not None and not math.isnan(value)}
    values.update(written.stored.values())
    if len(values) < SHARE_OF_NUMBERS * len(written.words):
        return None
    are_codes = len(values) <= _FEW_CODES and all(value.is_integer() for value in values)
    units = set(written.units) - {"m", "s"}  # as in 3m, 1y or 20s
    are_measures = any(map(is_measure, units)) and bare.count(None) <= 1
    if are_codes and not are_measures:
        return None
    if None in bare:
        return bare.index(None)
    return plain.index(None)


def _doubt(written: WrittenNumbers, code: int) -> ValueError:
    point = to_number(written.bare[code], ".")
    comma = to_number(written.bare[code], ",")
    return written.fault(
        code,
        f"which could be {point:g} or {comma:g}; give {option('decimal', '.')} for the first, or "
        f"{option('decimal', ',')} for the second",
    )


def _read_all(words: list[str], mark: str) -> np.ndarray | None:
    joined = "".join(words)
    # NumPy is far faster, but reads 1_2 as 12, and knows only the point.
    if "_" not in joined and (mark == "." or "." not in joined):
        with suppress(ValueError):
            return np.array([word or "nan" for word in words], dtype=np.float64)
    values = []
    for word in words:
        value = to_number(word, mark)
        if value is None:
            return None
        values.append(value)
    return np.array(values, dtype=np.float64)


def _read_each(words: Iterable[str], mark: str) -> list[float | None]:
    return [to_number(word, mark) for word in words]


def cell_value(word: str, mark: str) -> float | None:
    """A number with this mark, or else with the other one, or else a yes or a no."""
    if isinstance(word, Exact):
        return word.value
    for tried in (mark, _OTHER_MARK[mark]):
        value = to_number(word, tried)
        if value is not None:
            return value
    return TRUTH.get(fold(word))
