"""Small multiples of dots and of lines. Each takes a table for each panel, by title."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mlrepro.report.style import COLOURS, GREY, MARKERS, legend_above, panels, styled

Tables = Mapping[str, pd.DataFrame]
WIDTH = 8.8


def _grid(count: int, columns: int, height: float) -> tuple[Figure, list]:
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure, axes = panels(rows, columns, (WIDTH, rows * height + 0.4), squeeze=False, sharey=True)
    for spare in axes[count:]:
        spare.remove()
    return figure, list(axes[:count])


def _look(series: int) -> dict[str, str]:
    return {"color": COLOURS[series % len(COLOURS)], "marker": MARKERS[series % len(MARKERS)]}


@styled()
def dot_panels(
    tables: Tables,
    errors: Tables | None = None,
    columns: int = 4,
    xlabel: str = "",
    line_at: float | None = None,
) -> Figure:
    """A line of dots for each row of a table, one dot for each of its columns."""
    n_rows, n_series = next(iter(tables.values())).shape
    height = 0.8 + n_rows * (0.2 + 0.025 * n_series)
    figure, axes = _grid(len(tables), columns, height)
    offsets = (np.arange(n_series) - (n_series - 1) / 2) * 0.6 / n_series
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        for series, name in enumerate(table):
            error = None if errors is None else errors[title][name]
            y = np.arange(n_rows) + offsets[series]
            ax.errorbar(table[name], y, xerr=error, ls="", lw=1, label=name, **_look(series))
        for row in range(0, n_rows, 2):
            ax.axhspan(row - 0.5, row + 0.5, color="#F2F2F2", lw=0, zorder=0)
        if line_at is not None:
            ax.axvline(line_at, color=GREY, lw=1, zorder=1)
        ax.set_yticks(range(n_rows), table.index)
        ax.set(title=title, ylim=(n_rows - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=3 if len(axes) > 1 else 8)
    if xlabel:
        figure.supxlabel(xlabel, size=10)
    if n_series > 1:
        legend_above(figure, min(n_series, 7))
    return figure


@styled()
def line_panels(tables: Tables, ylabel: str) -> Figure:
    """A line for each column of a table. Its index stands at equal steps, as a grid's values do."""
    figure, axes = _grid(len(tables), 4, 2.4)
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        x = np.arange(len(table))
        for series, name in enumerate(table):
            ax.plot(x, table[name], label=name, **_look(series))
        ax.set_xticks(x, [_tick(value) for value in table.index], size=9)
        ax.set(title=title, xlabel=table.index.name)
        ax.grid(axis="y")
    figure.supylabel(ylabel, size=10)
    legend_above(figure)
    return figure


def _tick(value: Any) -> str:
    if not isinstance(value, Real):
        return str(value)
    if value == math.inf:
        return "∞"
    power = round(math.log10(value)) if float(value) > 0 else 0
    if abs(power) >= 3 and math.isclose(value, 10.0**power):
        return "10" + str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{value:g}"
