"""How each method's time and memory grow with the rows. Name methods to measure only those."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from sklearn.linear_model import LogisticRegression

from benchmarks.folds import made_up_rows
from benchmarks.timing import seconds_and_megabytes
from mlrepro import MLBTC, Method
from mlrepro.experiments.methods import METHODS
from mlrepro.models import Transformation

ROUTER = LogisticRegression(max_iter=1000)
LINEAR_TREE = MLBTC(svm_router=ROUTER, knn_router=ROUTER, small_leaf=Transformation("br"))
CASES = METHODS | {"mlbtc-linear": Method("ML-BTC with linear nodes", LINEAR_TREE)}


def measure(name: str, rows: int) -> str:
    X, Y = made_up_rows(rows)
    time, memory = seconds_and_megabytes(lambda: CASES[name].pipeline().fit(X, Y))
    return f"{name}, {rows:,} rows: {time:.3g} s, {memory:.0f} MB"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in sys.argv[1:] or CASES:
            print(*pool.map(measure, (name, name), (2_000, 20_000)), sep="\n", flush=True)
