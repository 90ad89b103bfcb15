"""Measuring time and memory. Benchmarks report ratios, each from one run on one thread."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

from threadpoolctl import threadpool_limits


def seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    """The least processor time of several runs."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    return min(times)


def peak_megabytes(work: Callable[[], Any]) -> float:
    """The most memory that Python and NumPy held at once for `work`."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def report(what: str, slow: float, fast: float, target: str = "", unit: str = "s") -> None:
    """Print two measurements and their ratio."""
    aim = f" (target {target})" if target else ""
    print(f"{what}: {slow:.3g} {unit} / {fast:.3g} {unit} = {slow / fast:.1f}×{aim}", flush=True)
