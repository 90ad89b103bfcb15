"""Fitting independent parts side by side, with results that do not depend on `n_jobs`."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

_controller = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """Run numerical libraries on one thread, which fixes the order of their sums."""
    with _controller().limit(limits=1):
        yield


def allowed_threads() -> int:
    """As many as the numerical libraries may use just now, so that one limit holds for all."""
    return min((pool["num_threads"] for pool in _controller().info()), default=1)


def _fit_part(function: Callable[..., Result], arguments: tuple) -> Result:
    with one_thread(), warnings.catch_warnings():
        # A capped MLP and k-means on repeated rows belong to the methods; they are no faults.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return function(*arguments)


def fit_parts(
    function: Callable[..., Result], parts: Iterable[tuple], n_jobs: int | None
) -> list[Result]:
    """`function(*part)` for each part, in order."""
    return Parallel(n_jobs=n_jobs)(delayed(_fit_part)(function, part) for part in parts)
