"""The figures of an evaluation. Names from the user's file are drawn as they are, never as math."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.ticker import MaxNLocator

from mlrepro.datasets import Dataset
from mlrepro.experiments.methods import METHODS
from mlrepro.metrics import LOWER_IS_BETTER, ratio
from mlrepro.report.style import BLUE, GREY, INK, panels
from mlrepro.userdata.outcome import HEADLINE, Evaluation

MOST_LABELS = 20
_CJK_FONTS = {"Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "Arial Unicode MS"}


def plot_labels(data: Dataset) -> Figure:
    """How often the commonest labels occur, which occur together, and how many a row has."""
    counts = data.Y.sum(axis=0)
    shown = np.argsort(-counts, kind="stable")[:MOST_LABELS]
    Y, places = data.Y[:, shown].astype(float), np.arange(len(shown))
    size = 11, max(3, 1.2 + 0.2 * len(shown))
    figure, (often, together, per_row) = panels(1, 3, size, width_ratios=(3, 4, 3))

    names = [f"{_printable(data.label_names[j])} ({k + 1})" for k, j in enumerate(shown)]
    often.barh(places, counts[shown], color=BLUE)
    fonts = ["sans-serif", *sorted(_CJK_FONTS.intersection(get_font_names()))]
    often.set_yticks(places, names, parse_math=False, usetex=False, fontfamily=fonts)
    title = "Labels" if len(shown) == len(counts) else f"Top {len(shown)} of {len(counts):,} labels"
    often.set(title=title, xlabel="rows", ylim=(len(shown) - 0.5, -0.5))

    both = Y.T @ Y
    overlap = ratio(both, counts[shown, None] + counts[shown] - both)
    np.fill_diagonal(overlap, np.nan)
    mesh = together.pcolormesh(places + 1, places + 1, overlap, cmap="Blues", vmin=0, vmax=1)
    together.set(
        title="Labels that occur together", xlabel="label", xticks=places + 1, yticks=places + 1
    )
    together.tick_params(labelsize="x-small")
    together.invert_yaxis()
    figure.colorbar(mesh, ax=together, label="Jaccard overlap")

    per_row.bar(*np.unique(data.Y.sum(axis=1), return_counts=True), color=BLUE)
    per_row.set(title="Labels on a row", xlabel="labels", ylabel="rows")
    for axis in (often.xaxis, per_row.xaxis, per_row.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=(1, 2, 5, 10), integer=True, min_n_ticks=1))
    return figure


def plot_methods(found: Evaluation) -> Figure:
    """Each split's score as a dot and their mean as a bar, against the prior's mean."""
    by_method = found.results.groupby("method", sort=False)
    figure, grid = panels(2, 3, (11, 1.6 + 0.6 * len(by_method)), sharey=True)
    for axes, (metric, title) in zip(grid, HEADLINE.items(), strict=True):
        for place, (method, rows) in enumerate(by_method):
            colour = GREY if method == "prior" else BLUE
            axes.plot(rows[metric], np.full(len(rows), place), "o", color=colour, alpha=0.4)
            axes.plot(rows[metric].mean(), place, "|", color=INK, markersize=14, mew=2)
        axes.axvline(by_method[metric].mean()["prior"], color=GREY, linestyle="--", linewidth=1)
        low, high = axes.get_xlim()
        axes.set_xlim(low - 0.005, high + 0.005)  # so that a trifle does not fill the panel
        axes.locator_params(axis="x", nbins=5)
        axes.set_title(title + (" (lower is better)" if metric in LOWER_IS_BETTER else ""))
    titles = [METHODS[method].title for method, _ in by_method]
    grid[0].set_yticks(range(len(titles)), titles)
    grid[0].set_ylim(len(titles) - 0.5, -0.5)
    return figure


def _printable(name: str) -> str:
    name = "".join(char if char.isprintable() else " " for char in name)
    return name if len(name) <= 26 else name[:12] + "…" + name[-13:]
