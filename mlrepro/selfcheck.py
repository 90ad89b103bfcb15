"""The assignments' self-check, which answers a wrong result with a hint."""

import numpy as np
from numpy.typing import ArrayLike

from mlrepro.text import without_traceback


def expect(actual: object, expected: ArrayLike, hint: str, within: float = 1e-8) -> None:
    """Raise unless `actual` has the shape of `expected`, and each number is `within` its own."""
    problem = _difference(actual, np.asarray(expected, dtype=float), within)
    if problem:
        raise without_traceback(AssertionError(f"{problem}\nHint: {hint}"))


def _difference(actual: object, wanted: np.ndarray, within: float) -> str | None:
    """What is wrong with `actual`, in words, if anything is."""
    got = _as_numbers(actual)
    if got is None:
        return f"Expected numbers, but got {actual!r}."
    if got.shape != wanted.shape:
        return f"Expected the shape {wanted.shape}, but got {got.shape}."
    if np.allclose(got, wanted, rtol=0, atol=within):
        return None
    if wanted.ndim == 0:
        return f"Expected {wanted} but got {got}"
    with np.printoptions(threshold=20):
        return f"Expected\n{wanted}\nbut got\n{got}"


def _as_numbers(actual: object) -> np.ndarray | None:
    if actual is None:  # a missing `return`, which NumPy would read as NaN
        return None
    try:
        return np.asarray(actual, dtype=float)
    except (TypeError, ValueError):
        return None
