"""One cell as a number, as people type it: with thousands marks, a currency or a unit."""

import math
import re
from typing import NamedTuple

from mlrepro.datasets.words import MISSING, TRUTH, fold


def _number_pattern(mark: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|\d+"
    digits = rf"(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[-+]?(?:{digits})(?:e[-+]?\d+)?|[-+]?inf(?:inity)?")


_NUMBER = {".": _number_pattern(".", thousands=","), ",": _number_pattern(",", thousands=".")}
_LONGEST = 100  # a longer cell is text, and need not be searched
_CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺ŁĽ]|USD|EUR|GBP|CHF"  # a wrong guess turns £ into Ł, ¥ into Ľ
_UNIT = re.compile(
    rf"(?:^|(?<=^[-+−(]))(?:{_CURRENCY})\s?"
    rf"|(?<=[\d)])(?:\s?(?:{_CURRENCY}|[%‰℃]|°?[^\W\d_][^\d\s.,()]{{0,4}}|°)(?=\)?$)|\s[^\d\s]{{1,5}}$)"
)
# Other endings may be codes, as in the seats 12A and 14F.
_MEASURE = re.compile(
    rf"{_CURRENCY}|[%‰℃mgslhk]|°[CF]?|m[2²]|(?i:[kmµ]g|[kcm]m|m[ls]|lbs?|oz|ft|min|km/h|mph|[kmg]b)"
)


class Exact(str):
    """A number that the file stores as a number, so that its decimal mark is beyond doubt."""

    @property
    def value(self) -> float:
        return float(self.replace(",", "."))


class NumberStyle(NamedTuple):
    """How a column writes its numbers. `mark` is empty if the file did not show it."""

    mark: str
    unit: str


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
    if len(word) > _LONGEST:
        return False
    return fold(word) in TRUTH or any(to_number(word, mark) is not None for mark in ".,")


def split_unit(word: str) -> tuple[str, str]:
    """The cell without its currency or unit, and that unit: -$3 gives -3 and $."""
    if len(word) > _LONGEST:
        return word, ""
    found = _UNIT.search(word)
    if not found:
        return word, ""
    unit = found[0].strip()
    if len(unit) > 1 and is_measure(unit.lower()):  # 40KG
        unit = unit.lower()
    return word[: found.start()] + word[found.end() :], unit


def is_measure(unit: str) -> bool:
    """Whether a unit is a well-known one, or a currency."""
    return bool(_MEASURE.fullmatch(unit))


def without_sure_unit(word: str) -> str:
    """Drop a unit that is well known, or that stands apart from its number."""
    bare, unit = split_unit(word)
    if is_measure(unit) or word.endswith(f" {unit}"):
        return bare
    return word
