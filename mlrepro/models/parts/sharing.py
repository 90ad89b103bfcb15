"""Work that several settings of a grid have in common, which a search then does only once."""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

#: Results are kept for problems this small, until their inputs add up to this many bytes.
MOST_ROWS, MOST_BYTES = 2000, 2**28

_kept: ContextVar[dict[bytes, tuple[Any, int]] | None] = ContextVar("kept", default=None)


@contextmanager
def sharing(rows: int) -> Iterator[None]:
    token = _kept.set({} if rows <= MOST_ROWS else None)
    try:
        yield
    finally:
        _kept.reset(token)


def once(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)`, which must depend on nothing else, and which nobody may change."""
    if (kept := _kept.get()) is None:
        return function(*arguments)
    call = pickle.dumps((function, arguments))
    if (key := hashlib.sha256(call).digest()) in kept:
        return kept[key][0]
    result = function(*arguments)
    if sum(size for _, size in kept.values()) < MOST_BYTES:
        kept[key] = result, len(call)
    return result
