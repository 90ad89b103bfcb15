"""The verdict on every published ML-BTC figure, at a glance."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from mlrepro.report.style import INK, panels, styled
from mlrepro.reproduction.verdicts import BETTER, NOT_COMPARABLE, REPRODUCED, WORSE, grid

# A sign as well as a colour, so that the figure reads in grey too.
LOOKS = {
    REPRODUCED: ("=", "#8FD6B4"),
    BETTER: ("▲", "#BCD9F2"),
    WORSE: ("▼", "#F5B994"),
    NOT_COMPARABLE: ("?", "#F0F0F0"),
}
KEY = {
    REPRODUCED: "reproduced",
    BETTER: "not reproduced: ours scores better",
    WORSE: "not reproduced: ours scores worse",
    NOT_COMPARABLE: "no verdict",
}


@styled()
def verdict_figure(cells: pd.DataFrame) -> Figure:
    """A tile for each row of `comparison.cells`, showing ours minus the published value."""
    figure, axes = panels(1, 2, (9.2, 4.9))
    for ax, source in zip(axes, ("paper", "blog"), strict=True):
        gaps, verdicts = grid(cells, source, "gap"), grid(cells, source, "verdict")
        for y, dataset in enumerate(gaps.index):
            for x, column in enumerate(gaps):
                sign, colour = LOOKS[verdicts.loc[dataset, column]]
                ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=colour, ec="white", lw=1.5))
                gap = f"{gaps.loc[dataset, column]:+z.3f}".replace("0.", ".").replace("-", "−")
                ink = "#666666" if sign == "?" else INK
                ax.text(x, y, f"{sign}\n{gap}", ha="center", va="center", size=8.5, color=ink)
        ax.set_xticks(range(gaps.shape[1]), gaps.columns)
        ax.set_yticks(range(len(gaps)), gaps.index)
        ax.set(xlim=(-0.5, gaps.shape[1] - 0.5), ylim=(cells["dataset"].nunique() - 0.5, -0.5))
        ax.set_title(f"Our {source} variant minus the {source}'s figure")
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
        ax.spines[:].set_visible(False)
    keys = [
        Patch(color=colour, label=f"{sign} {KEY[name]}") for name, (sign, colour) in LOOKS.items()
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=4, fontsize=9, columnspacing=1)
    return figure
