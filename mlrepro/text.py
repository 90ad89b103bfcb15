"""The small pieces from which messages are built, so that each is right when it is written."""

from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar
from difflib import get_close_matches
from functools import partial
from typing import TypeVar

Error = TypeVar("Error", bound=Exception)


def as_keyword(name: str, value: object) -> str:
    """An option as Python spells it."""
    return f"{name}=" if value is None else f"{name}={value!r}"


#: How `option` spells an option. The command line puts its own spelling here while it runs.
SPELLING: ContextVar[Callable[[str, object], str]] = ContextVar("spelling", default=as_keyword)


def option(name: str, value: object = None) -> str:
    """An option for a message: `labels=-2`, which a user of the command line reads as a flag.

    Without a value it is `labels=`, so follow it with a word, and never with punctuation.
    """
    return SPELLING.get()(name, value)


def listed(names: Iterable[object]) -> str:
    """Names as a phrase: "a, b and c", or "none"."""
    words = [str(name) for name in names]
    if not words:
        return "none"
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} and {words[-1]}"


def counted(count: float, noun: str, plural: str = "") -> str:
    """A number with its noun: "1 row", or "2,417 rows"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a misspelling of, if any is close."""
    matches = get_close_matches(word, list(known), n=1)
    return matches[0] if matches else None


def check_keywords(function: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a keyword that `function` does not take, and name the nearest that it does."""
    for name in given:
        if name in known:
            continue
        guess = nearest(name, known)
        advice = f"Did you mean {guess!r}?" if guess else f"It takes {listed(known)}."
        raise UnknownKeyword(f"{function} has no keyword {name!r}. {advice}")


class UnknownKeyword(TypeError, ValueError):
    """A `TypeError` as in any Python call, and a `ValueError` as for any other bad option."""


def without_traceback(error: Error) -> Error:
    """The same error, of which Jupyter shows the message alone. For a notebook's own checks."""
    lines = [f"{type(error).__name__}: {error}"]
    vars(error)["_render_traceback_"] = partial(list, lines)
    return error
