"""Peak memory, each case in a process of its own so that libsvm's share counts too (Linux)."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.folds import first_fold
from benchmarks.timing import resident_megabytes
from mlrepro import CFDL, load_dataset
from mlrepro.experiments.jobs import Job
from mlrepro.reproduction.protocols import cross_validation


def fold_of_delicious(setting: str) -> float:
    data = load_dataset("delicious")
    cross_validation(Job(data.name, "mlbtc", 0, setting), data)
    return resident_megabytes("VmHWM")


def cfdl_on_bibtex() -> float:
    X, Y, _ = first_fold("bibtex", "unit-rows")
    CFDL().fit(X, Y)
    return resident_megabytes("VmHWM")


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print(f"CFDL on bibtex: {pool.submit(cfdl_on_bibtex).result():.0f} MB")
        for setting in ("", "kernel_memory_mb=256"):
            peak = pool.submit(fold_of_delicious, setting).result()
            print(f"ML-BTC on a fold of delicious, {setting or 'by default'}: {peak:.0f} MB")
