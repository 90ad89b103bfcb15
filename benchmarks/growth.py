"""How each method's time and memory grow with the rows. Name methods to measure only those."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from sklearn.linear_model import LogisticRegression

from benchmarks.folds import made_up_rows
from benchmarks.timing import seconds_and_megabytes
from mlrepro import MLBTC, Dataset, Method
from mlrepro.experiments.costs import fit_seconds
from mlrepro.experiments.methods import METHODS
from mlrepro.models import Transformation

ROUTER = LogisticRegression(max_iter=1000)
LINEAR_TREE = MLBTC(svm_router=ROUTER, knn_router=ROUTER, small_leaf=Transformation("br"))
CASES = METHODS | {"mlbtc-linear": Method("ML-BTC with linear nodes", LINEAR_TREE)}


def measure(name: str, rows: int) -> str:
    """One fit, beside the time that `evaluate` would announce for it."""
    (X, Y), method = made_up_rows(rows), CASES[name]
    expected = fit_seconds(method.estimator, Dataset.from_arrays(X, Y), rows, method.scaling)
    time, memory = seconds_and_megabytes(lambda: method.pipeline().fit(X, Y))
    estimate = f" (estimated: {expected:.2g} s)" if expected else ""
    return f"{name}, {rows:,} rows: {time:.3g} s{estimate}, {memory:.0f} MB"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in sys.argv[1:] or CASES:
            print(*pool.map(measure, (name, name), (2_000, 20_000)), sep="\n", flush=True)
