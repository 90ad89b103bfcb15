"""Choosing parameters inside the training rows, in the same way for every method."""

from collections.abc import Callable
from functools import cache
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from mlrepro.arrays import Matrix
from mlrepro.experiments.jobs import format_setting
from mlrepro.experiments.methods import Grid, seeded, stays_lasso
from mlrepro.experiments.splits import Split
from mlrepro.models.answers import fitted_to_labels
from mlrepro.models.parts.sharing import sharing

#: Unless it is given a metric, tuning maximises the mean of these.
DEFAULT_METRICS = ("subset_accuracy", "example_f1", "micro_f1", "macro_f1")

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


class Trial(NamedTuple):
    """What a setting made of the held-out rows."""

    merit: float
    labels: np.ndarray
    scores: np.ndarray | None


def tune(
    prepare: Any,
    model: Any,
    grid: Grid,
    X: Matrix,
    Y: np.ndarray,
    split: Split,
    search: str,
    judge: Callable[[Any, Matrix], Trial],
    seed: int,
) -> tuple[dict[str, Any], Trial]:
    """The parameters with which the model, fitted on one side of `split`, has most merit."""
    inner, held_out = split
    prepare, leaders = clone(prepare), list[Trial]()
    X_inner, X_held_out = prepare.fit_transform(X[inner]), prepare.transform(X[held_out])
    # For most estimators a warm start changes the answer: a forest would not even be refitted.
    warm = clone(model).set_params(warm_start=True) if stays_lasso(model, grid) else None

    def setting_at(positions: dict[str, int]) -> dict[str, Any]:
        return {name: grid[name][position] for name, position in positions.items()}

    @cache  # by position, as a grid's values need not be hashable
    def quality(**positions: int) -> float:
        setting = setting_at(positions)
        candidate = warm.set_params(**setting) if warm else seeded(model, seed, **setting)
        trial = judge(fitted_to_labels(candidate, X_inner, Y[inner]), X_held_out)
        leaders[:] = [max(*leaders, trial, key=lambda tried: tried.merit) if leaders else trial]
        return trial.merit

    with sharing(len(inner)):
        best = SEARCHES[search](quality, {name: range(len(grid[name])) for name in grid})
    quality(**best)  # which an empty grid has not tried yet
    return setting_at(best), leaders[0]


def edges_reached(chosen: str, grid: Grid) -> dict[str, float]:
    """The parameters in a row's `chosen` that have the least or greatest number of their grid."""
    edges = {}
    for name, values in grid.items():
        numbers = [v for v in values if isinstance(v, Real) and not isinstance(v, bool)]
        for end in (min(numbers), max(numbers)) if len(numbers) > 1 else ():
            if format_setting({name: end}) in chosen.split(";"):
                edges[name] = float(end)
    return edges
