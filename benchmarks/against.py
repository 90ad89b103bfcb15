"""This checkout against an earlier commit: `python -m benchmarks.against COMMIT [CASE…]`.

Each case runs in a process of its own, once with each version, and gives its time and a score.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import make_multilabel_classification
from sklearn.metrics import f1_score
from sklearn.preprocessing import minmax_scale

import mlrepro
from benchmarks.timing import report, seconds

ROOT = Path(__file__).resolve().parent.parent


def tree_on_8000_rows() -> tuple[float, float]:
    X, Y = make_multilabel_classification(9000, 100, n_classes=14, n_labels=3, random_state=0)
    X, tree = minmax_scale(X), mlrepro.MLBTC(random_state=0)
    taken = seconds(partial(tree.fit, X[:8000], Y[:8000]), repeats=5)
    return taken, f1_score(Y[8000:], tree.predict(X[8000:]), average="micro")


def blend_on(data: Any, test: np.ndarray) -> tuple[float, float]:
    """Time on the clock, with every core."""
    from mlrepro.experiments.encoding import make_encoder

    train = np.setdiff1d(np.arange(len(data.Y)), test)
    X = make_encoder(data).fit(data.X[train]).transform(data.X) if data.text else data.X
    start = time.perf_counter()
    labels = mlrepro.Blend(verbose=False).fit(X[train], data.Y[train]).predict(X[test])
    return time.perf_counter() - start, f1_score(data.Y[test], labels, average="micro")


def blend_on_bibtex() -> tuple[float, float]:
    data: Any = mlrepro.load_dataset("bibtex")
    return blend_on(data, data.test_rows)


def blend_on_texts() -> tuple[float, float]:
    from benchmarks.text import made_up_texts

    return blend_on(mlrepro.read_dataset(made_up_texts(52_000), "tags"), np.arange(50_000, 52_000))


def blend_on_tmc2007() -> tuple[float, float]:
    """A real set that is large enough for the blend to grow fewer trees."""
    data = mlrepro.read_dataset(Path(os.environ["MLREPRO_DATA"], "tmc2007.arff"))
    return blend_on(data, np.arange(0, len(data.Y), 5))


def tuned(method: str) -> tuple[float, float]:
    """One sweep of the grid and a last fit, on 1,000 rows of enron."""
    order = np.random.default_rng(0).permutation(1702)
    split = [(order[:1000], order[1000:])]
    found = mlrepro.evaluate("enron", methods=method, protocol=split, tune="sweep", verbose=False)
    row = found.results.iloc[0]
    return row["seconds"] + row["tuning_seconds"], row["micro_f1"]


CASES: dict[str, Callable[[], tuple[float, float]]] = {
    "tree": tree_on_8000_rows,
    "blend-bibtex": blend_on_bibtex,
    "blend-texts": blend_on_texts,
    "blend-tmc2007": blend_on_tmc2007,
} | {
    f"tune-{method}": partial(tuned, method)
    for method in ("ridge", "mlbtc", "mlbtc-soft", "mlsf", "cfdl-solved")
}


def measured(case: str, package: Path) -> list[float]:
    program = f"import json, benchmarks.against as a; print(json.dumps(a.CASES[{case!r}]()))"
    paths = {"PYTHONPATH": os.pathsep.join([str(package), str(ROOT)])}
    command = [sys.executable, "-c", program]
    return json.loads(subprocess.check_output(command, cwd=package, env=os.environ | paths))


if __name__ == "__main__":
    commit, *cases = sys.argv[1:]
    with tempfile.TemporaryDirectory() as earlier:
        files = subprocess.check_output(["git", "archive", commit, "mlrepro", "data"], cwd=ROOT)
        subprocess.run(["tar", "x"], input=files, cwd=earlier, check=True)
        for case in cases or CASES:
            (before, old), (now, new) = (measured(case, Path(at)) for at in (earlier, ROOT))
            report(f"{case} (micro F1 moves by {new - old:+z.4f})", before, now)
