"""What the engine costs over a plain loop, gains from a second core, and takes to resume."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.timing import report, seconds
from mlrepro import evaluate, load_dataset, score_all, score_ranking
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.splits import folds
from mlrepro.models import label_scores

NAMES = ["mlbtc", "cfdl", "mlknn", "prior"]


def plain_loop() -> None:
    data = load_dataset("yeast")
    for name in NAMES:
        for train, test in folds(len(data.Y)):
            model = METHODS[name].pipeline().fit(data.X[train], data.Y[train])
            score_all(data.Y[test], model.predict(data.X[test]))
            score_ranking(data.Y[test], label_scores(model, data.X[test]))


def on_the_clock(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def on_yeast(rule: str | None = "own", **options: Any) -> Callable[[], Any]:
    return lambda: evaluate("yeast", rule=rule, verbose=False, **options)


def forest(seed: int) -> None:
    data = load_dataset("yeast")
    METHODS["forest"].pipeline(seed).fit(data.X, data.Y)


if __name__ == "__main__":
    # In turns, so that a change in the machine's speed falls on both.
    turns = [(seconds(on_yeast(methods=NAMES)), seconds(plain_loop)) for _ in range(5)]
    engine, plain = map(min, zip(*turns, strict=True))
    print(f"The engine / a plain loop: {engine:.2f} s / {plain:.2f} s = {engine / plain:.2f}×")

    every_rule = seconds(on_yeast(rule=None, methods=NAMES))
    report("Every rule / the methods' own", every_rule, seconds(on_yeast(methods=NAMES)))

    one, two = (on_the_clock(on_yeast(methods="forest", splits=16, n_jobs=n)) for n in (1, 2))
    report("One worker / two", one, two)
    with ProcessPoolExecutor(2) as pool:
        alone = on_the_clock(lambda: [pool.submit(forest, seed).result() for seed in range(4)])
        together = on_the_clock(lambda: list(pool.map(forest, range(4))))
    report("The same with no engine, which is the most that this machine gives", alone, together)

    with TemporaryDirectory() as folder:
        thousand = on_yeast(
            methods="cfdl", protocol="holdout", splits=500, out=Path(folder), overwrite=True
        )
        report("1,000 fits, computed / resumed", on_the_clock(thousand), on_the_clock(thousand))
