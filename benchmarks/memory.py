"""Peak memory, each case in a process of its own so that libsvm's share counts too (Linux)."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.folds import first_fold
from benchmarks.timing import report
from mlrepro import CFDL, MLBTC, load_dataset
from mlrepro.experiments.jobs import Job
from mlrepro.reproduction.protocols import cross_validation


def resident_megabytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def fold_of_delicious(method: str) -> float:
    data = load_dataset("delicious")
    cross_validation(Job(data.name, method, 0), data)
    return resident_megabytes("VmHWM")


def cfdl_on_bibtex() -> float:
    X, Y, _ = first_fold("bibtex", "unit-rows")
    CFDL().fit(X, Y)
    return resident_megabytes("VmHWM")


def growth_on_yeast(copies: int) -> float:
    """What a fit adds, on jittered copies of yeast's rows: a load test, not a benchmark set."""
    X, Y, _ = first_fold("yeast", "min-max")
    X, Y = np.tile(X, (copies, 1)), np.tile(Y, (copies, 1))
    X += np.random.default_rng(0).normal(0, 0.05, X.shape)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident_megabytes("VmRSS")
    MLBTC().fit(X, Y)
    return resident_megabytes("VmHWM") - before


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        tenfold, plain = pool.map(growth_on_yeast, (10, 1))
        report("ML-BTC's memory, ten times yeast / yeast", tenfold, plain, "about 10×", "MB")
        print(f"CFDL on bibtex: {pool.submit(cfdl_on_bibtex).result():.0f} MB (target 1024)")
        for variant in ("mlbtc", "mlbtc-blog"):
            peak = pool.submit(fold_of_delicious, variant).result()
            print(f"{variant} on a fold of delicious: {peak:.0f} MB (target 2048)", flush=True)
