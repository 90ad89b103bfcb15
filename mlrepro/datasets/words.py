"""How names and values are compared, so that another spelling of one is still the same."""

import unicodedata
from collections.abc import Sequence

_NO = ("no", "n", "false", "f", "0", "falsch", "faux", "falso", "否")
_YES = ("yes", "y", "true", "t", "1", "wahr", "vrai", "verdadero", "是")
TRUTH = dict.fromkeys(_NO, 0) | dict.fromkeys(_YES, 1)

BLANK = {"", "?"}
# These are missing among numbers. Among words, "NA" may be Namibia and "none" an answer.
MISSING = BLANK | {"na", "n/a", "nan", "null", "none", "<na>", "-", "–", "—", "."}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}


def fold(word: str) -> str:
    """Drop the differences of letter case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", word).split()).casefold()


def distinct_words(words: Sequence[str]) -> list[str]:
    """Return the first spelling of each word, in alphabetical order."""
    first = {fold(word): word for word in reversed(words)}
    return [first[key] for key in sorted(first)]


def listed(names: Sequence[str], most: int = 5) -> str:
    """Quote a few names for a message, with control characters escaped."""
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
