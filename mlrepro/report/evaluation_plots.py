"""The figures of an evaluation. Names from the user's file are drawn as they are, never as math."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mlrepro.datasets import Dataset
from mlrepro.metrics import Metric, ratio
from mlrepro.report.style import BLUE, GREY, INK, panels, styled
from mlrepro.report.text import capitalised, shortened

MOST_LABELS = 20


@styled()
def plot_labels(data: Dataset) -> Figure:
    """How often the commonest labels occur, which occur together, and how many a row has."""
    counts = data.Y.sum(axis=0)
    shown = np.argsort(-counts, kind="stable")[:MOST_LABELS]
    Y, places = data.Y[:, shown].astype(float), np.arange(len(shown))
    size = 11, max(3, 1.2 + 0.2 * len(shown))
    figure, (often, together, per_row) = panels(1, 3, size, width_ratios=(3, 4, 3))

    names = [f"{shortened(data.label_names[j])} ({k + 1})" for k, j in enumerate(shown)]
    often.barh(places, counts[shown], color=BLUE)
    often.set_yticks(places, names)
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


@styled()
def plot_scores(
    results: pd.DataFrame, metrics: Mapping[str, Metric], titles: Mapping[str, str], baseline: str
) -> Figure:
    """For six metrics on one set: each split's score as a dot, and their mean as a bar."""
    figure, grid = panels(2, 3, (11, 1.6 + 0.6 * len(titles)), sharey=True)
    for axes, key in zip(grid, metrics, strict=True):
        for place, method in enumerate(titles):
            scores = results.loc[results["method"] == method, key].astype(float)
            colour = GREY if method == baseline else BLUE
            axes.plot(scores, np.full(len(scores), place), "o", color=colour, alpha=0.4)
            axes.plot(scores.mean(), place, "|", color=INK, markersize=14, mew=2)
            if method == baseline:
                axes.axvline(scores.mean(), color=GREY, linestyle="--", linewidth=1)
        low, high = axes.get_xlim()
        axes.set_xlim(low - 0.005, high + 0.005)  # so that a trifle does not fill the panel
        axes.locator_params(axis="x", nbins=5)
        direction = " (lower is better)" if metrics[key].lower_is_better else ""
        axes.set_title(capitalised(metrics[key].title) + direction)
    grid[0].set_yticks(range(len(titles)), [shortened(title) for title in titles.values()])
    grid[0].set_ylim(len(titles) - 0.5, -0.5)
    return figure
