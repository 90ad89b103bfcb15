"""Lines between the names and the data: a survey's questions, its keys, or units.

Such a line has words where the rows below have numbers or a few choices. So may a row of data. A
line is therefore left out only if it also reads like a header, and is refused if in doubt. In a
second table, only the lines that the training table had are left out.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from mlrepro.datasets.formats.rows import Row, filled_cells, tags_in
from mlrepro.datasets.options import Layout, Subheader
from mlrepro.datasets.words import MISSING, TRUTH, fold

_MOST_SUBHEADERS = 3
_COMPARED_ROWS = 500
#: No later row has a say in which lines are further headers.
JUDGED_ROWS = _MOST_SUBHEADERS + _COMPARED_ROWS
_ENOUGH_ROWS = 20  # fewer cannot show that a column has only a few choices
_MOST_STRAYS = 0.1  # the share of a column's cells that may be unlike the rest
_WORDS_IN_PHRASE = 3
_MOST_WORDS_IN_CHOICE = 4
_MANY_WORDS = 4  # no row of data has this many different words in place of numbers

# A number, perhaps with a sign, a currency or a unit; or a date or a time.
_FIGURE = re.compile(r"(\W{0,3}|[A-Z]{1,3}\W{1,2})\d[\d\WTe]*+[^\W\d]{0,5}\W?")
# These start with a digit but describe a column, as 1-5, 0/1, 1/s and 10^9/L do.
_SCALE = re.compile(r"[(\[]?([01] ?(-|–|/|\.\.) ?(\d|10|100|[a-z]+)|10\^\d+/\w+)[)\]]?")
_QUESTION = re.compile(r"[^\W\d_]{2}\W?[?？؟]")
_KEY_IN_JSON = re.compile(r'\{\s*"\w+"\s*:\s*"[^"]*".*\}')
_KEY = re.compile(r"[A-Za-z]\w*[_.]\w+|[A-Za-z]+\d+[a-z]?")
_NO_ANSWER = re.compile(r"(?i)\b(no|not|none|never|unknown|missing|refused|declined|than)\b|n['’]t")
_SIMPLE_UNIT = (
    r"(?:[kmcdnµμ]?(?:g|m|l|s|mol|pa|w|wh|j|v|hz|cal)[23]?|[%‰$€£¥1hkntfy]|°[cf]?|deg ?[cf]?|[kmg]b"
    r"|(?:sec|second|min|minute|hr|hour|day|week|month|yr|year|lb|point|count|dollar|euro)s?"
    r"|(?:met(?:er|re)|lit(?:er|re)|gram|mile|degree|unit)s?"
    r"|oz|ft|in|mph|bpm|rpm|ppm|ppb|psi|bar|hpa|mmhg|db|usd|eur|gbp|percent|10\^\d+|ul)"
)
_UNIT = re.compile(rf"{_SIMPLE_UNIT}(?:(?:/| per ){_SIMPLE_UNIT})*|\[.+\]|\(.+\)")
_DASHES = re.compile(r"[-–—]+")  # the unit of a column that has none
_KIND_OF_ANSWER = {"response", "open-ended response"}  # SurveyMonkey's second line


class _Verdict(Enum):
    DATA = auto()
    NO_SIGN = auto()  # data, unless a header follows it
    DOUBTFUL = auto()
    HEADER = auto()


class FurtherHeaders(NamedTuple):
    """The first lines below the names that are no data, and the next one's number if in doubt."""

    rows: list[Row]
    doubtful: int | None

    def by_name(self, names: Sequence[str]) -> list[Subheader]:
        return [dict(zip(names, cells, strict=False)) for _, cells in self.rows]


def find_subheaders(names: Sequence[str], body: list[Row], expected: Layout) -> FurtherHeaders:
    """The first lines of `body` that still belong to the header."""
    if expected.names:
        return _as_in_training(names, body, expected.subheaders)
    count = 0
    verdicts = []
    for position, (_, cells) in enumerate(body[:_MOST_SUBHEADERS]):
        below = body[position + 1 : position + 1 + _COMPARED_ROWS]
        verdict = _judge(cells, below)
        if position == count and _are_dashes(cells):
            verdict = _Verdict.HEADER
        verdicts.append(verdict)
        if verdict is _Verdict.DATA:
            break
        if verdict is _Verdict.HEADER:
            count = position + 1

    doubtful = None
    if verdicts[count : count + 1] == [_Verdict.DOUBTFUL]:
        doubtful, _ = body[count]
    return FurtherHeaders(body[:count], doubtful)


def _as_in_training(
    names: Sequence[str], body: list[Row], known: Sequence[Subheader]
) -> FurtherHeaders:
    """Another line is never left out on a guess, but one that reads like a header is in doubt."""
    count = 0
    for _, cells in body[: len(known)]:
        line = dict(zip(map(fold, names), map(fold, cells), strict=False))
        if not any(_repeats(line, subheader) for subheader in known):
            break
        count += 1

    doubtful = None
    if count < len(body):
        number, cells = body[count]
        if _judge(cells, body[count + 1 : JUDGED_ROWS]) is _Verdict.HEADER:
            doubtful = number
    return FurtherHeaders(body[:count], doubtful)


def _repeats(line: dict[str, str], subheader: Subheader) -> bool:
    """Whether a folded line has at least half of a header's words. A question may be reworded."""
    known = {fold(name): fold(cell) for name, cell in subheader.items()}
    filled = [name for name in line if known.get(name)]
    worded = [name for name in filled if known[name] not in MISSING]
    if worded:
        return 2 * sum(line[name] == known[name] for name in worded) >= len(worded)
    return bool(filled) and all(line[name] == known.get(name, line[name]) for name in line)


def _are_dashes(line: list[str]) -> bool:
    return all(_DASHES.fullmatch(cell) for cell in line if cell)


@dataclass
class _Cell:
    """A cell of the line in question, with the filled cells below it."""

    text: str
    below: list[str]

    @cached_property
    def data_below(self) -> list[str]:
        """Leaves out the first cells, which may be headers themselves."""
        present = [cell for cell in self.below if fold(cell) not in MISSING]
        return present[_MOST_SUBHEADERS - 1 :] or present[-1:]

    @cached_property
    def tags_below(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for cell in self.below:
            counts.update(tags_in(cell.casefold()))
        return counts

    @cached_property
    def is_above_values(self) -> bool:
        words = sum(not (_is_figure(cell) or _is_truth(cell)) for cell in self.data_below)
        return words < _MOST_STRAYS * len(self.data_below)

    @property
    def is_above_choices(self) -> bool:
        """Whether the column keeps to a few words, so that a new one stands out."""
        if len(self.data_below) < _ENOUGH_ROWS:
            return False
        seen_once = list(self.tags_below.values()).count(1)
        return seen_once < _MOST_STRAYS * len(self.below) + _MOST_SUBHEADERS

    @property
    def is_above_short_answers(self) -> bool:
        lengths = [len(tag.split()) for tag in self.tags_below]
        return bool(lengths) and max(lengths) <= _MOST_WORDS_IN_CHOICE

    @property
    def is_answer(self) -> bool:
        """Whether it is a yes or no above others, or half of its tags recur below it."""
        if _is_truth(self.text) and any(map(_is_truth, filter(str.isalpha, self.below))):
            return True
        if self.is_lone_question:
            return False  # it may list the choices
        tags = tags_in(self.text.casefold())
        recurring = tags & self.tags_below.keys()
        return 2 * len(recurring) >= len(tags)

    @property
    def is_lone_question(self) -> bool:
        if not _QUESTION.search(self.text) or _NO_ANSWER.match(self.text):
            return False
        return not any(map(_QUESTION.search, self.data_below))

    @property
    def is_phrase(self) -> bool:
        return len(self.text.split()) >= _WORDS_IN_PHRASE and not _NO_ANSWER.search(self.text)


def _judge(line: list[str], below: list[Row]) -> _Verdict:
    if not below or any(map(_is_figure, line)):
        return _Verdict.DATA
    cells = [
        _Cell(text, filled_cells(below, column))
        for column, text in enumerate(line)
        if fold(text) not in MISSING
    ]
    if not cells:
        return _Verdict.DATA
    if _are_keys_in_json(cells):
        return _Verdict.HEADER

    above_values = [cell for cell in cells if cell.is_above_values]
    if any(cell.is_answer for cell in cells):
        if any(fold(cell.text) in _KIND_OF_ANSWER for cell in above_values):
            return _Verdict.DOUBTFUL  # the names of tick boxes recur, as their ticks
        return _Verdict.DATA
    if not above_values:
        return _judge_above_words(cells)
    if _read_like_a_header(above_values):
        return _Verdict.HEADER
    if _judge_above_words(cells) is _Verdict.HEADER:
        return _Verdict.HEADER
    # A few rows cannot show whether a word belongs among the numbers, as in "2, 4, more".
    if len(below) < _ENOUGH_ROWS and len(above_values) == 1:
        return _Verdict.NO_SIGN
    return _Verdict.DOUBTFUL


def _are_keys_in_json(cells: list[_Cell]) -> bool:
    """Qualtrics writes a line of cells such as {"ImportId":"QID1"}."""
    if not all(_KEY_IN_JSON.fullmatch(cell.text) for cell in cells):
        return False
    plain_columns = [cell for cell in cells if not any(map(_KEY_IN_JSON.match, cell.below))]
    return any(cell.below for cell in plain_columns)


def _read_like_a_header(above_values: list[_Cell]) -> bool:
    """Whether words above numbers are questions, units, captions or keys."""
    if any(cell.is_lone_question for cell in above_values):
        return True
    texts = {fold(cell.text) for cell in above_values}
    if texts <= _KIND_OF_ANSWER:
        return True
    if any(map(_NO_ANSWER.match, texts)):
        return False
    units = set(filter(_UNIT.fullmatch, texts))
    if 2 * len(units) > len(texts):
        return True
    phrases = {cell.text for cell in above_values if cell.is_phrase}
    keys = set(filter(_KEY.fullmatch, texts))
    return len(phrases) > 1 or len(keys) > 1 or len(texts) >= _MANY_WORDS


def _judge_above_words(cells: list[_Cell]) -> _Verdict:
    """Above free text a question shows nothing, since a customer's message may be one."""
    above_choices = [cell for cell in cells if cell.is_above_choices]
    if any(cell.is_lone_question for cell in above_choices):
        return _Verdict.HEADER

    questions = [cell for cell in cells if cell.is_lone_question]
    if len(questions) > 1:
        above_short_answers = sum(cell.is_above_short_answers for cell in questions)
        if above_short_answers > 1:
            return _Verdict.HEADER
        if above_short_answers:
            return _Verdict.DOUBTFUL

    if len(above_choices) > 1:
        return _Verdict.DOUBTFUL
    if any(cell.is_phrase and cell.is_above_short_answers for cell in above_choices):
        return _Verdict.DOUBTFUL
    return _Verdict.NO_SIGN


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell)) and not _SCALE.fullmatch(cell)


def _is_truth(cell: str) -> bool:
    return cell.casefold() in TRUTH
