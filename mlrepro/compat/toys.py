"""The figure of a split in the released notebook 03."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mlrepro.models.tree_node import Node
from mlrepro.report.style import BLUE, INK, ORANGE, panels, styled


@styled()
def draw_split(X: pd.DataFrame, Y: pd.DataFrame, poles: tuple[int, int], node: Node) -> Figure:
    """A split as the labels decide it, beside the boundary that the node's router learns."""
    figure, (by_labels, by_features) = panels(1, 2, (8.6, 3.8))
    labels = Y.to_numpy()
    distances = np.column_stack([(labels != labels[pole]).sum(axis=1) for pole in poles])
    side = (distances[:, 1] < distances[:, 0]).astype(int)

    reach = np.arange(distances.max() + 1)
    by_labels.plot(reach, reach, color=INK, lw=0.8, ls=":")
    for point in np.unique(distances, axis=0):
        rows = (distances == point).all(axis=1)
        names = sorted({" + ".join(Y.columns[row == 1]) for row in labels[rows]})
        text = f"{' or '.join(names)} ({rows.sum()})"
        by_labels.annotate(text, point, xytext=(8, 4), textcoords="offset points", size=9)
    by_labels.set(
        title="The labels decide the sides (rows in brackets)",
        xlabel=f"Hamming distance to row {poles[0]}",
        ylabel=f"Hamming distance to row {poles[1]}",
        xticks=reach,
        yticks=reach,
        xlim=(-0.3, reach[-1] + 2),
        ylim=(-0.3, reach[-1] + 0.5),
    )

    across, up = np.meshgrid(*np.linspace(X.min() - 0.5, X.max() + 0.5, 200).T)
    routed = node.route(np.column_stack([across.ravel(), up.ravel()])).reshape(across.shape)
    by_features.contourf(across, up, routed, [-0.5, 0.5, 1.5], colors=[BLUE, ORANGE], alpha=0.15)
    for number, (colour, marker) in enumerate([(BLUE, "o"), (ORANGE, "s")]):
        look = {"color": colour, "marker": marker, "s": 45}
        by_labels.scatter(*distances[side == number].T, **look)
        by_features.scatter(*X[side == number].to_numpy().T, label=f"side {number}", **look)
    for row, point in enumerate(X.to_numpy()):
        by_features.annotate(str(row), point, xytext=(5, 3), textcoords="offset points", size=8)
    by_features.set(title="A router learns them from the features")
    by_features.set(xlabel=X.columns[0], ylabel=X.columns[1])
    by_features.legend(loc="upper right")
    return figure
