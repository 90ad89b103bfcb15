"""The assignments' self-check, which answers a wrong result with a hint."""

from typing import Any

import numpy as np

from mlrepro.wording import without_traceback


def expect(actual: Any, expected: Any, hint: str, within: float = 1e-8) -> None:
    """Raise unless `actual` has the shape of `expected`, and each number is `within` its own."""
    wanted = np.asarray(expected, dtype=float)
    try:
        got = None if actual is None else np.asarray(actual, dtype=float)
    except (TypeError, ValueError):
        got = None
    if got is None:
        problem = f"Expected numbers, but got {actual!r}."
    elif got.shape != wanted.shape:
        problem = f"Expected the shape {wanted.shape}, but got {got.shape}."
    elif not np.allclose(got, wanted, rtol=0, atol=within):
        gap = "\n" if wanted.ndim else " "
        with np.printoptions(threshold=20):
            problem = f"Expected{gap}{wanted}{gap}but got{gap}{got}"
    else:
        return
    raise without_traceback(AssertionError(f"{problem}\nHint: {hint}"))
