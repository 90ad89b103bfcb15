"""The blend's time on the clock and peak memory, with every core and a process for each case."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.folds import made_up_rows
from benchmarks.timing import report, resident_megabytes
from mlrepro import Blend, load_dataset
from mlrepro.experiments.splits import standard_split


def standard_halves(name: str) -> tuple[float, float]:
    """Seconds to fit and predict, and the whole process's peak in megabytes."""
    data = load_dataset(name)
    (train, test), start = standard_split(data), time.perf_counter()
    Blend().fit(data.X[train], data.Y[train]).predict(data.X[test])
    return time.perf_counter() - start, resident_megabytes("VmHWM")


def on_made_up_rows(rows: int) -> tuple[float, float]:
    """The same for a fit on made-up rows."""
    X, Y = made_up_rows(rows)
    start = time.perf_counter()
    Blend().fit(X, Y)
    return time.perf_counter() - start, resident_megabytes("VmHWM")


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in ("bibtex", "delicious"):
            seconds, peak = pool.submit(standard_halves, name).result()
            print(f"{name}: {seconds:.0f} s, {peak:.0f} MB", flush=True)
        large, small = pool.map(on_made_up_rows, (200_000, 20_000))
        report("Time, 200,000 rows / 20,000", large[0], small[0])
        report("Memory, 200,000 rows / 20,000", large[1], small[1], unit="MB")
