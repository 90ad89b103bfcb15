"""Measuring time and memory. Benchmarks report ratios, each from one run on one thread."""

import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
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


def resident_megabytes(field: str) -> float:
    """On Linux, this process's memory now ("VmRSS") or at its peak ("VmHWM")."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def seconds_and_megabytes(work: Callable[[], Any]) -> tuple[float, float]:
    """Processor time, and the most memory that `work` adds to this process, libsvm's included."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident_megabytes("VmRSS")
    return seconds(work), resident_megabytes("VmHWM") - before


def report(what: str, slow: float, fast: float, unit: str = "s") -> None:
    """Print two measurements and their ratio."""
    print(f"{what}: {slow:.3g} {unit} / {fast:.3g} {unit} = {slow / fast:.1f}×", flush=True)
