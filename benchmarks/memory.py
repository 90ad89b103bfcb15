"""Peak memory, each case in a process of its own so that libsvm's share counts too (Linux)."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.folds import first_fold
from benchmarks.timing import resident_megabytes
from mlrepro import CFDL, load_dataset
from mlrepro.reproduction.studies.mlbtc.studies import PAPER_TREE
from mlrepro.reproduction.study import changed


def fold_of_delicious(kernel_memory_mb: int | None) -> float:
    changed(PAPER_TREE, kernel_memory_mb=kernel_memory_mb).run(load_dataset("delicious"))
    return resident_megabytes("VmHWM")


def cfdl_on_bibtex() -> float:
    X, Y, _ = first_fold("bibtex", "unit-rows")
    CFDL().fit(X, Y)
    return resident_megabytes("VmHWM")


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print(f"CFDL on bibtex: {pool.submit(cfdl_on_bibtex).result():.0f} MB")
        for cap, title in ((None, "by default"), (256, "kernel_memory_mb=256")):
            peak = pool.submit(fold_of_delicious, cap).result()
            print(f"ML-BTC on a fold of delicious, {title}: {peak:.0f} MB")
