"""Small multiples of dots, lines and heat maps. Each takes a table for each panel, by title."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from mlrepro.report.style import COLOURS, GREY, MARKERS, legend_above, panels, styled

Tables = Mapping[str, pd.DataFrame]
WIDTH = 8.8


def _grid(count: int, columns: int, height: float, **options: Any) -> tuple[Figure, list]:
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure, axes = panels(rows, columns, (WIDTH, rows * height + 0.4), squeeze=False, **options)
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
    figure, axes = _grid(len(tables), columns, height, sharey=True)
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
def line_panels(
    tables: Tables, ylabel: str, columns: int = 4, scale: str = "steps", sharey: bool = True
) -> Figure:
    """A line for each column of a table, along its index.

    With `scale="steps"`, the index values stand at equal distances, as on a parameter's grid.
    """
    figure, axes = _grid(len(tables), columns, 2.4, sharey=sharey)
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        x = np.arange(len(table)) if scale == "steps" else table.index
        for series, name in enumerate(table):
            ax.plot(x, table[name], label=name, markevery=max(1, len(x) // 10), **_look(series))
        if scale == "steps":
            ax.set_xticks(x, [_tick(value) for value in table.index], size=9)
        elif scale == "log":
            ax.set_yscale("log")
            ax.yaxis.set_major_formatter(lambda value, _: _tick(value))
        ax.set(title=title, xlabel=table.index.name)
        ax.grid(axis="y")
    figure.supylabel(ylabel, size=10)
    legend_above(figure)
    return figure


def _tick(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value == math.inf:
        return "∞"
    power = round(math.log10(value)) if value > 0 else 0
    if abs(power) >= 3 and math.isclose(value, 10.0**power):
        return "10" + str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{value:g}"


@styled()
def heat_panels(
    tables: Tables,
    form: str | None = ".2f",
    columns: int = 3,
    height: float = 2.4,
    heading: str = "",
) -> Figure:
    """A heat map of each table, with its values in the format `form`, or else a colour bar.

    A table that reaches zero gets a scale that is white there.
    """
    figure, axes = _grid(len(tables), columns, height)
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        reach = table.abs().max(axis=None)
        signed = table.min(axis=None) <= 0
        sns.heatmap(
            table,
            ax=ax,
            annot=form is not None,
            fmt=f"z{form}",
            annot_kws={"size": 8.5},
            cbar=form is None,
            xticklabels=1 + table.shape[1] // 30,
            yticklabels=1 + table.shape[0] // 40,
            **({"cmap": "RdBu", "vmin": -reach, "vmax": reach} if signed else {"cmap": "cividis"}),
        )
        ax.set_title(title)
        ax.tick_params(length=0, labelsize=9)
        ax.tick_params(axis="y", rotation=0)
        longest = max(len(str(name)) for name in table)
        crowded = longest > 5 and longest * table.shape[1] * len(axes) > 70
        ax.tick_params(axis="x", rotation=90 if crowded else 0)
    if heading:
        figure.suptitle(heading, size=11)
    return figure
