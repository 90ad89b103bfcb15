"""Choosing parameters inside the training rows, in the same way for every method."""

from collections.abc import Callable
from itertools import product
from numbers import Real
from typing import TypeAlias

from mlrepro.experiments.methods.traits import Grid
from mlrepro.experiments.settings import Parameters, format_setting

#: How good a setting is. Higher is better.
Merit: TypeAlias = Callable[[Parameters], float]


def sweep(merit: Merit, grid: Grid) -> Parameters:
    """From the middle of the grid, vary each parameter once in turn. A tie keeps the old value."""
    best = {name: values[len(values) // 2] for name, values in grid.items()}
    for name, values in grid.items():
        candidates = [best | {name: value} for value in values]
        best = max([best, *candidates], key=merit)
    return best


def whole_grid(merit: Merit, grid: Grid) -> Parameters:
    """Try every combination. A tie goes to the first."""
    settings = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    return max(settings, key=merit)


SEARCHES = {"sweep": sweep, "grid": whole_grid}


def best_setting(search: str, merit: Merit, grid: Grid) -> Parameters:
    """What one of `SEARCHES` finds. It asks for the `merit` of no setting twice."""
    # The search sees each value's position, as the values themselves need not be hashable.
    merits: dict[tuple[int, ...], float] = {}

    def setting_at(positions: Parameters) -> Parameters:
        return {name: grid[name][position] for name, position in positions.items()}

    def merit_at(positions: Parameters) -> float:
        key = tuple(positions.values())
        if key not in merits:
            merits[key] = merit(setting_at(positions))
        return merits[key]

    best = SEARCHES[search](merit_at, {name: range(len(grid[name])) for name in grid})
    merit_at(best)  # which a sweep of an empty grid has not asked for yet
    return setting_at(best)


def edges_reached(chosen: str, grid: Grid) -> dict[str, float]:
    """The parameters in a row's `chosen` that have the least or greatest number of their grid."""
    edges = {}
    for name, values in grid.items():
        numbers = [v for v in values if isinstance(v, Real) and not isinstance(v, bool)]
        if len(numbers) < 2:
            continue
        for end in (min(numbers), max(numbers)):
            if format_setting({name: end}) in chosen.split(";"):
                edges[name] = float(end)
    return edges
