"""How many labels a published row implies, and how our tree scores when it predicts as many."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mlrepro.report.style import BLUE, GREY, RED, legend_above, panels, styled
from mlrepro.reproduction.extra_columns import CUTS
from mlrepro.reproduction.published import published_by
from mlrepro.reproduction.store import load_results
from mlrepro.reproduction.tables import dataset_statistics


def implied_counts(source: str) -> pd.DataFrame:
    """The shares of the cells that are tp, fn, fp and tn, from the Hamming loss and micro F1."""
    table = published_by(source)
    density = dataset_statistics().loc[table.index, "density"]
    tp = table["MicF1"] * table["HL"] / (2 * (1 - table["MicF1"]))
    fp = table["HL"] - (density - tp)
    return pd.DataFrame({"tp": tp, "fn": density - tp, "fp": fp, "tn": 1 - density - fp})


def curves_by_cut() -> pd.DataFrame:
    """Our paper variant's means over the folds, by data set and cut."""
    means = load_results("mlbtc-cuts").groupby("dataset", sort=False).mean(numeric_only=True)
    names = {"hamming_loss": "HL", "micro_f1": "MicF1", "macro_f1": "MacF1", "density": "density"}
    rows = {
        (dataset, cut): {name: row[f"{key}_at_{cut}"] for key, name in names.items()}
        for dataset, row in means.iterrows()
        for cut in CUTS
    }
    return pd.DataFrame(rows).T.rename_axis(["dataset", "cut"])


def at_the_papers_count() -> pd.DataFrame:
    """The point of each curve that predicts as many labels as the paper did, or the nearest end."""
    counts, rows = implied_counts("paper"), {}
    for dataset, curve in curves_by_cut().groupby("dataset", sort=False):
        curve, wanted = curve.sort_values("density"), counts.loc[dataset, ["tp", "fp"]].sum()
        rows[dataset] = {key: np.interp(wanted, curve["density"], curve[key]) for key in curve}
    return pd.DataFrame(rows).T


@styled()
def curve_figure() -> Figure:
    """Each set's curve of Hamming loss against micro F1, with the paper's point."""
    paper, ours, density = published_by("paper"), curves_by_cut(), dataset_statistics()["density"]
    matched = at_the_papers_count()
    figure, axes = panels(2, 4, (9.4, 5.2))
    for ax, (name, row) in zip(axes, paper.iterrows(), strict=True):
        curve, most = ours.loc[name], 1.25 * max(row["HL"], density[name])
        curve = curve[curve["HL"].shift(-1, fill_value=0) < most]
        ax.plot(curve["HL"], curve["MicF1"], color=BLUE, lw=1.2, label="our tree, by its cut")
        ax.plot(*curve.loc[0.5, ["HL", "MicF1"]], "o", color=BLUE, label="at 0.5")
        look = {"color": BLUE, "mfc": "white", "label": "with as many labels as the paper"}
        ax.plot(*matched.loc[name, ["HL", "MicF1"]], "s", **look)
        ax.plot(row["HL"], row["MicF1"], "D", color=RED, label="the paper")
        ax.axvline(density[name], color=GREY, ls=":", label="predicting nothing")
        ax.set_title(name)
        middle = np.mean(ax.get_ylim())  # a trifle must not fill a panel
        ax.set_ylim(min(ax.get_ylim()[0], middle - 0.06), max(ax.get_ylim()[1], middle + 0.06))
        ax.locator_params(nbins=3)
    figure.supxlabel("Hamming loss (lower is better)", size=10)
    figure.supylabel("micro F1", size=10)
    legend_above(figure, 3)
    return figure
