"""Tables and the figure of quality against time, from the leaderboard and the standard splits."""

import pandas as pd
from matplotlib.figure import Figure

from mlrepro.report.style import BLUE, GREY, ORANGE, legend_above, panels, styled
from mlrepro.reproduction.results import by_method, with_setting
from mlrepro.reproduction.store import load_results
from mlrepro.reproduction.studies import MATCHED

THRESHOLDS = {"own threshold": {}, "matched cardinality": MATCHED}


def board(column: str, threshold: str = "own threshold") -> pd.DataFrame:
    """One column's mean over the folds, as a table of data sets by methods."""
    return by_method(with_setting(load_results("leaderboard"), THRESHOLDS[threshold]), column)


def standard_board(column: str) -> pd.DataFrame:
    """The same on the standard splits: the blend, and its rivals with matched thresholds."""
    rows = load_results("standard")
    blend, matched = with_setting(rows, {}), with_setting(rows, MATCHED)
    return by_method(pd.concat([blend[blend["method"] == "blend"], matched]), column)


@styled()
def quality_against_time(quality: pd.DataFrame, seconds: pd.Series, title: str) -> Figure:
    """Methods from fastest to slowest: their time beside their quality under each threshold."""
    seconds = seconds.sort_values()
    quality, rows = quality.loc[seconds.index], range(len(seconds))
    figure, (scores, times) = panels(1, 2, (8.6, 4.4), sharey=True, width_ratios=(3, 2))
    scores.hlines(rows, quality.min(axis=1), quality.max(axis=1), color=GREY, zorder=1)
    for name, colour, marker in zip(quality, (BLUE, ORANGE), "os", strict=True):
        scores.scatter(quality[name], rows, color=colour, marker=marker, label=name)
    scores.set_yticks(rows, seconds.index)
    scores.set(xlabel=title, ylim=(len(rows) - 0.5, -0.5))
    scores.grid()
    times.bar_label(
        times.barh(rows, seconds, color=GREY, height=0.6), fmt="%.2f", padding=3, size=9
    )
    times.set(xlabel="processor seconds for a fold", xlim=(0, 1.2 * seconds.max()))
    legend_above(figure)
    return figure
