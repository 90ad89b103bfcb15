"""Choosing parameters inside the training rows, in the same way for every method."""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from mlrepro.experiments.methods import Grid
from mlrepro.experiments.splits import holdouts
from mlrepro.metrics import score_all

#: The four measures of the CFDL paper. Tuning maximises their mean.
CFDL_METRICS = ("subset_accuracy", "example_f1", "micro_f1", "macro_f1")

Quality = Callable[..., float]


def sweep(quality: Quality, grid: Grid) -> dict[str, Any]:
    """From the middle of the grid, vary each parameter once in turn. A tie keeps the old value."""
    best = {name: values[len(values) // 2] for name, values in grid.items()}
    for name, values in grid.items():
        candidates = [best] + [best | {name: value} for value in values]
        best = max(candidates, key=lambda setting: quality(**setting))
    return best


def whole_grid(quality: Quality, grid: Grid) -> dict[str, Any]:
    """Try every combination. A tie goes to the first."""
    settings = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    return max(settings, key=lambda setting: quality(**setting))


SEARCHES = {"sweep": sweep, "grid": whole_grid}


def tune(
    pipeline: Pipeline, grid: Grid, X: Any, Y: np.ndarray, search: str = "sweep", seed: int = 0
) -> dict[str, Any]:
    """The parameters of the pipeline's model that do best on a held-out quarter of the rows."""
    ((inner, held_out),) = holdouts(len(Y), repeats=1, test_share=0.25, seed=seed)
    scale, model = clone(pipeline["scale"]).fit(X[inner]), clone(pipeline["model"])
    X_inner, X_held_out = scale.transform(X[inner]), scale.transform(X[held_out])
    if "warm_start" in model.get_params():
        model.set_params(warm_start=True)

    @cache
    def quality(**setting: Any) -> float:
        predicted = model.set_params(**setting).fit(X_inner, Y[inner]).predict(X_held_out)
        scores = score_all(Y[held_out], predicted)
        return float(np.mean([scores[metric] for metric in CFDL_METRICS]))

    return SEARCHES[search](quality, grid)
