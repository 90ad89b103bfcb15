"""Small multiples of dots and of lines. Each takes a table for each panel, by title."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlrepro.report.style import COLOURS, GREY, MARKERS, legend_above, panels, styled

Tables = Mapping[str, pd.DataFrame]
WIDTH = 8.8
_STRIPE = "#F2F2F2"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def _grid(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """`count` panels that share their y axis, in rows of this `height`."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    size = (WIDTH, rows * height + 0.4)
    figure, axes = panels(rows, columns, size, squeeze=False, sharey=True)
    for spare in axes[count:]:
        spare.remove()
    return figure, list(axes[:count])


def _look(series: int) -> dict:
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
    # The dots of a row are spread over the middle of its stripe, so that none hides another.
    offsets = (np.arange(n_series) - (n_series - 1) / 2) * 0.6 / n_series
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        for series, name in enumerate(table):
            error = None if errors is None else errors[title][name]
            y = np.arange(n_rows) + offsets[series]
            ax.errorbar(table[name], y, xerr=error, ls="", lw=1, label=name, **_look(series))
        for row in range(0, n_rows, 2):
            ax.axhspan(row - 0.5, row + 0.5, color=_STRIPE, lw=0, zorder=0)
        if line_at is not None:
            ax.axvline(line_at, color=GREY, lw=1, zorder=1)
        ax.set_yticks(range(n_rows), table.index)
        ax.set(title=title, ylim=(n_rows - 0.5, -0.5))
        ax.locator_params(axis="x", nbins=3 if len(axes) > 1 else 8)
    if xlabel:
        figure.supxlabel(xlabel, size=10)
    if n_series > 1:
        legend_above(figure, columns=min(n_series, 7))
    return figure


@styled()
def line_panels(tables: Tables, ylabel: str) -> Figure:
    """A line for each column of a table. Its index stands at equal steps, as a grid's values do."""
    figure, axes = _grid(len(tables), columns=4, height=2.4)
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


def _tick(value: object) -> str:
    """A short label: from 1,000 up and from 0.001 down, a power of ten is written as one."""
    if not isinstance(value, Real):
        return str(value)
    if value == math.inf:
        return "∞"
    if float(value) > 0:
        power = round(math.log10(value))
        if abs(power) >= 3 and math.isclose(value, 10.0**power):
            return "10" + str(power).translate(_SUPERSCRIPTS)
    return f"{value:g}"
