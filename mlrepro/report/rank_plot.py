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


def draw_critical_difference(
    ax: Axes, scores: pd.DataFrame, higher_is_better: bool = True, control: str | None = None
) -> None:
    """Mean ranks on a line, best first. A bar joins methods that Nemenyi cannot tell apart.

    With a `control`, one bar spans the ranks that Bonferroni–Dunn cannot tell from its own.
    """
    (n, k), ranks = scores.shape, stats.mean_ranks(scores, higher_is_better)
    difference = stats.critical_difference(k, n)
    bars = [
        (ranks[group[0]], ranks[group[-1]]) for group in stats.indistinct_groups(ranks, difference)
    ]
    if control:
        difference = stats.difference_from_control(k, n)
        bars = [(max(ranks[control] - difference, 1), min(ranks[control] + difference, k))]
    half = math.ceil(k / 2)

    ax.plot([1, k], [0, 0], color=INK, lw=1)
    for tick in range(1, k + 1):
        ax.plot([tick, tick], [0, -0.15], color=INK, lw=1)
        ax.text(tick, -0.25, str(tick), ha="center", va="bottom", size=9)
    ax.plot([1, 1 + difference], [-1.2, -1.2], color=INK, lw=1, marker="|")
    ax.text(1 + difference / 2, -1.35, f"CD = {difference:.2f}", ha="center", va="bottom", size=9)
    for level, (first, last) in enumerate(bars, start=1):
        ends = first - 0.04, last + 0.04
        ax.plot(ends, [0.35 * level] * 2, color=RED, lw=3, solid_capstyle="butt", zorder=3)
    top = 0.35 * len(bars) + 0.7
    for place, (method, rank) in enumerate(ranks.items()):
        left = place < half
        y, edge = top + 0.8 * (place if left else k - 1 - place), 0.8 if left else k + 0.2
        ax.plot([rank, rank, edge], [0, y, y], color=INK, lw=0.8)
        label = f" {shortened(method, 32)} ({rank:.2f}) "
        side, weight = "right" if left else "left", "bold" if method == control else None
        ax.text(edge, y, label, ha=side, va="center", size=9, weight=weight)
    ax.set(xlim=(0.7, max(k + 0.3, 1.1 + difference)), ylim=(top + 0.8 * half, -2.2))
    ax.axis("off")


def critical_difference_figure(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """A diagram for each table of data sets by methods, in which higher scores are better."""
    return ranking_figure({title: Ranking.of(table, True) for title, table in tables.items()})


@styled()
def ranking_figure(rankings: Mapping[str, Ranking], around_control: bool = False) -> Figure:
    k = max(ranking.scores.shape[1] for ranking in rankings.values())
    longest = max(len(str(name)) for ranking in rankings.values() for name in ranking.scores)
    columns = 2 if k <= 6 and longest <= 12 and len(rankings) > 1 else 1
    rows = math.ceil(len(rankings) / columns)
    width = 7 if columns == 1 and k <= 8 else 8.8
    figure, axes = panels(rows, columns, (width, rows * (1.4 + 0.13 * k)), squeeze=False)
    for ax in axes:
        ax.axis("off")
    for ax, (title, ranking) in zip(axes, rankings.items(), strict=False):
        control = ranking.control if around_control else None
        draw_critical_difference(ax, ranking.scores, ranking.higher_is_better, control)
        left_out = f"\n(left out: {listed(map(shortened, ranking.left_out))})"
        ax.set_title(f"{title}{left_out if ranking.left_out else ''}")
    return figure
