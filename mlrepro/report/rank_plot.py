"""The critical-difference diagram (Demšar 2006)."""

import math
from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlrepro import stats
from mlrepro.report.ranking import Ranking
from mlrepro.report.style import INK, RED, panels, styled
from mlrepro.report.text import shortened
from mlrepro.text import listed

# In the diagram's own units: x is the rank, and y grows downwards from the line of ranks.
_BAR_GAP = 0.35
_NAME_GAP = 0.8
_OVERHANG = 0.04  # so that a bar between tied methods can be seen


def _draw_ranking(ax: Axes, ranking: Ranking, around_control: bool) -> None:
    """Mean ranks on a line, best first. A bar joins methods that Nemenyi cannot tell apart.

    `around_control`, one bar spans the ranks that Bonferroni–Dunn cannot tell from the control's.
    """
    ranks = ranking.mean_ranks
    n_methods = len(ranks)
    control = ranking.control if around_control else None
    if control:
        difference = ranking.difference_from_control
        best = max(ranks[control] - difference, 1)
        worst = min(ranks[control] + difference, n_methods)
        bars = [(best, worst)]
    else:
        difference = ranking.critical_difference
        groups = stats.indistinct_groups(ranks, difference)
        bars = [(ranks[group[0]], ranks[group[-1]]) for group in groups]

    _draw_scale(ax, n_methods, difference)
    _draw_bars(ax, bars)
    first_name_at = _BAR_GAP * len(bars) + 0.7
    n_on_left = math.ceil(n_methods / 2)
    _draw_names(ax, ranks, control, first_name_at, n_on_left)
    ax.set_xlim(0.7, max(n_methods + 0.3, 1.1 + difference))
    ax.set_ylim(first_name_at + _NAME_GAP * n_on_left, -2.2)
    ax.axis("off")


def _draw_scale(ax: Axes, n_methods: int, difference: float) -> None:
    """The line of ranks, and above it a ruler as long as the critical difference."""
    ax.plot([1, n_methods], [0, 0], color=INK, lw=1)
    for tick in range(1, n_methods + 1):
        ax.plot([tick, tick], [0, -0.15], color=INK, lw=1)
        ax.text(tick, -0.25, str(tick), ha="center", va="bottom", size=9)
    ax.plot([1, 1 + difference], [-1.2, -1.2], color=INK, lw=1, marker="|")
    ax.text(1 + difference / 2, -1.35, f"CD = {difference:.2f}", ha="center", va="bottom", size=9)


def _draw_bars(ax: Axes, bars: list[tuple[float, float]]) -> None:
    for level, (best, worst) in enumerate(bars, start=1):
        ends = [best - _OVERHANG, worst + _OVERHANG]
        y = _BAR_GAP * level
        ax.plot(ends, [y, y], color=RED, lw=3, solid_capstyle="butt", zorder=3)


def _draw_names(
    ax: Axes, ranks: pd.Series, control: str | None, first_at: float, n_on_left: int
) -> None:
    """Lead each rank to its name: the better half to the left, and the worse to the right."""
    n_methods = len(ranks)
    for place, (method, rank) in enumerate(ranks.items()):
        if place < n_on_left:
            line = place
            edge = 0.8
            alignment = "right"
        else:
            line = n_methods - 1 - place  # the worst is on top, so that no two leads cross
            edge = n_methods + 0.2
            alignment = "left"
        y = first_at + _NAME_GAP * line
        ax.plot([rank, rank, edge], [0, y, y], color=INK, lw=0.8)
        label = f" {shortened(method, most=32)} ({rank:.2f}) "
        weight = "bold" if method == control else None
        ax.text(edge, y, label, ha=alignment, va="center", size=9, weight=weight)


def critical_difference_figure(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """A diagram for each table of data sets by methods, in which higher scores are better."""
    rankings = {title: Ranking.of(table, higher_is_better=True) for title, table in tables.items()}
    return ranking_figure(rankings)


@styled()
def ranking_figure(rankings: Mapping[str, Ranking], around_control: bool = False) -> Figure:
    """A diagram for each ranking, under its title. `around_control` draws Bonferroni–Dunn's bar."""
    figure, axes = _panels_for(list(rankings.values()))
    for ax in axes:
        ax.axis("off")
    for ax, (title, ranking) in zip(axes, rankings.items(), strict=False):
        _draw_ranking(ax, ranking, around_control)
        if ranking.left_out:
            title = f"{title}\n(left out: {listed(map(shortened, ranking.left_out))})"
        ax.set_title(title)
    return figure


def _panels_for(rankings: list[Ranking]) -> tuple[Figure, list[Axes]]:
    """Two diagrams fit side by side only if they have few methods, with short names."""
    n_methods = 0
    longest_name = 0
    for ranking in rankings:
        names = [str(name) for name in ranking.scores]
        n_methods = max(n_methods, len(names))
        longest_name = max(longest_name, *map(len, names))
    are_narrow = n_methods <= 6 and longest_name <= 12
    columns = 2 if are_narrow and len(rankings) > 1 else 1
    rows = math.ceil(len(rankings) / columns)
    width = 7 if columns == 1 and n_methods <= 8 else 8.8
    height = rows * (1.4 + 0.13 * n_methods)
    return panels(rows, columns, size=(width, height), squeeze=False)
