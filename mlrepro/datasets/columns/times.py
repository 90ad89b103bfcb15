"""Dates and durations, whether a DataFrame's dtype says so or they are written as text."""

import math
import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.words import MISSING
from mlrepro.text import option

_SAMPLE = 40  # cells, which show what a column holds
_DATE_DTYPE = "M"  # as `dtype.kind` spells it
_DURATION_DTYPE = "m"
_MONTHS_IN_YEAR = 12
_SECONDS_IN_DAY = 86_400

_TIME = r"(?P<time>,?[ T]\d{1,2}:\d\d.{0,20})?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_YEAR_FIRST = re.compile(rf"[12]\d{{3}}([-/.])[01]?\d\1[0-3]?\d{_TIME}")
_YEAR_AND_MONTH = re.compile(r"(19|20)\d\d-(0[1-9]|1[0-2])")
_WITH_MONTH_NAME = re.compile(
    rf"(?:\d\d?[- ]{_MONTH}[- ](?:\d\d)?|{_MONTH} \d\d?,? \d\d)\d\d{_TIME}", re.IGNORECASE
)
# With points the year has four digits, since 1.2.10 is more often a version.
_YEAR_LAST = re.compile(
    r"(?P<first>[0-3]?\d)(?P<sign>[-/.])(?P<second>[0-3]?\d)(?P=sign)"
    rf"(?P<year>[12]\d{{3}}|(?<!\.)\d\d){_TIME}"
)
_DURATION = re.compile(
    r"(?:(?P<days>-?\d+) days?,? \+?)?"
    r"(?:(?P<hours>\d+):(?=\d\d:))?(?P<minutes>\d+):(?P<seconds>[0-5]\d(?:\.\d+)?)"
)
_WHOLE_DAYS = re.compile(r"(-?\d+) days?")


def holds_dates(table: Table, column: int) -> bool:
    """Whether the dtype is that of dates, or most of the first cells are written as dates."""
    return _holds(table, column, _DATE_DTYPE, _is_date)


def holds_durations(table: Table, column: int) -> bool:
    """Whether the dtype is that of durations, or most of the first cells are like 1:23:45."""
    return _holds(table, column, _DURATION_DTYPE, _is_duration)


def _is_date(cell: str) -> bool:
    forms = (_YEAR_FIRST, _YEAR_LAST, _YEAR_AND_MONTH, _WITH_MONTH_NAME)
    return any(form.fullmatch(cell) for form in forms)


def _is_duration(cell: str) -> bool:
    return _seconds(cell) is not None


def _holds(table: Table, column: int, dtype_kind: str, fits: Callable[[str], bool]) -> bool:
    if _typed_as(table, column, dtype_kind) is not None:
        return True
    if table.is_categorical(column) or not table.has_words(column):
        return False
    present = (cell for cell in table.text(column) if not _is_missing(cell))
    sample = list(islice(present, _SAMPLE))
    return 2 * sum(map(fits, sample)) > len(sample)


def _is_missing(cell: str) -> bool:
    return cell.lower() in MISSING or cell == "NaT"


def learn_day_first(table: Table, column: int) -> bool | None:
    """Whether the day comes before the month, if some date such as 31/01/2024 shows it."""
    if _typed_as(table, column, _DATE_DTYPE) is not None:
        return None
    for cell in table.text(column):
        date = _YEAR_LAST.fullmatch(cell)
        if date and int(date["first"]) > _MONTHS_IN_YEAR:
            return True
        if date and int(date["second"]) > _MONTHS_IN_YEAR:
            return False
    return None


def read_dates(table: Table, column: int, day_first: bool | None) -> np.ndarray:
    """Days since the start of 1970. A time with no zone counts as UTC."""
    typed = _typed_as(table, column, _DATE_DTYPE)
    if typed is not None:
        moments = pd.to_datetime(typed, utc=True).dt.tz_localize(None)
        return _in_days(moments.to_numpy(dtype="datetime64[us]"))
    cause = "which is no date, or could be two; write dates as in 2024-01-31"
    return _read_cells(table, column, partial(_days, day_first=day_first), cause)


def read_durations(table: Table, column: int) -> np.ndarray:
    """Seconds. 3:45 is three minutes and 45 seconds."""
    typed = _typed_as(table, column, _DURATION_DTYPE)
    if typed is not None:
        return typed.dt.total_seconds().to_numpy(dtype=np.float64, na_value=np.nan)
    name = table.names[column]
    cause = f"among durations such as 1:23:45; correct it, or train with {option('nominal', name)}"
    return _read_cells(table, column, _seconds, cause)


def _typed_as(table: Table, column: int, dtype_kind: str) -> pd.Series | None:
    typed = table.typed(column)
    if typed is not None and typed.dtype.kind == dtype_kind:
        return typed
    return None


def _read_cells(
    table: Table, column: int, read: Callable[[str], float | None], cause: str
) -> np.ndarray:
    cells = table.text(column)
    values = {}
    for word in dict.fromkeys(cells):
        values[word] = math.nan if _is_missing(word) else read(word)
        if values[word] is None:
            raise table.fault(cells.index(word), column, cause)
    return np.array([values[cell] for cell in cells], dtype=np.float64)


def _in_days(moments: np.ndarray | np.datetime64) -> np.ndarray:
    return np.asarray((moments - np.datetime64(0, "us")) / np.timedelta64(1, "D"))


def _days(cell: str, day_first: bool | None) -> float | None:
    if not _is_date(cell):
        return None
    try:
        year_last = _YEAR_LAST.fullmatch(cell)
        moment = pd.Timestamp(_year_first(year_last, day_first) if year_last else cell)
    except ValueError:
        return None
    return float(_in_days(moment.to_datetime64().astype("datetime64[us]")))


def _year_first(date: re.Match[str], day_first: bool | None) -> str:
    first = int(date["first"])
    second = int(date["second"])
    if day_first is None:
        if first != second and max(first, second) <= _MONTHS_IN_YEAR:
            raise ValueError("either number could be the month")
        day_first = first > second
    day, month = (first, second) if day_first else (second, first)
    year = datetime.strptime(date["year"], "%Y" if len(date["year"]) == 4 else "%y").year
    time = (date["time"] or "").lstrip(",")
    return datetime(year, month, day).date().isoformat() + time


def _seconds(cell: str) -> float | None:
    days = _WHOLE_DAYS.fullmatch(cell)
    if days:
        return float(days[1]) * _SECONDS_IN_DAY
    found = _DURATION.fullmatch(cell)
    if not found:
        return None
    parts = {unit: float(amount) for unit, amount in found.groupdict(default="0").items()}
    minutes = 60 * parts["hours"] + parts["minutes"]
    return _SECONDS_IN_DAY * parts["days"] + 60 * minutes + parts["seconds"]
