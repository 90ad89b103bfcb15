"""How names and values are compared, so that another spelling of one is still the same."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

_NO = ("no", "n", "false", "f", "0", "falsch", "faux", "falso", "否")
_YES = ("yes", "y", "true", "t", "1", "wahr", "vrai", "verdadero", "是")
TRUTH = dict.fromkeys(_NO, 0) | dict.fromkeys(_YES, 1)
FLAG = re.compile(r"(?P<yes>\+?1(\.0*)?|t|true|yes)|0(\.0*)?|-1(\.0*)?|f|false|no", re.IGNORECASE)
TICKS = {"x", "×", "✓", "✔", "√"}

BLANK = {"", "?"}
# These are missing among numbers. Among words, "NA" may be Namibia and "none" an answer.
MISSING = BLANK | {"na", "n/a", "nan", "null", "none", "<na>", "-", "–", "—", "."}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}


def tidy_spacing(word: str) -> str:
    """Drop the differences of spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", word).split())


def fold(word: str) -> str:
    """Drop the differences of letter case, spacing and Unicode form."""
    return tidy_spacing(word).casefold()


def are_yes_or_no(keys: Iterable[str]) -> bool:
    """Whether folded words all mean yes or no. F beside N or Y does not: those are grades."""
    found = set(keys)
    are_grades = bool(found & {"t", "f"}) and bool(found & {"y", "n"})
    return found <= TRUTH.keys() and not are_grades


def are_ticks(keys: Iterable[str]) -> bool:
    """Whether folded words are those of a column in which a mark means yes, and a blank no."""
    marks = set(keys) - BLANK
    return bool(marks) and marks <= TICKS


def distinct_words(words: Sequence[str]) -> list[str]:
    """Return the first spelling of each word, in alphabetical order."""
    first = {fold(word): word for word in reversed(words)}
    return [first[key] for key in sorted(first)]


def quoted(names: Sequence[str], most: int = 5) -> str:
    """Quote a few names for a message, with control characters escaped."""
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    if len(names) <= most:
        return shown
    return f"{shown} and {len(names) - most:,} more"
