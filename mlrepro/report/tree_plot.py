"""Drawing a fitted ML-BTC tree."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from sklearn.utils.validation import check_is_fitted

from mlrepro.models import MLBTC
from mlrepro.models.tree_node import KNN_SPLIT, MLKNN_LEAF, MLP_LEAF, PURE, SVM_SPLIT
from mlrepro.report.style import GREY, INK, panels, styled

FILLS = {
    SVM_SPLIT: "#BFDFF5",
    KNN_SPLIT: "#EBCFE0",
    MLKNN_LEAF: "#B8E6D5",
    MLP_LEAF: "#F8D9A0",
    PURE: "#F0F0F0",
}
NAME_LENGTH = 22


@styled()
def draw_tree(
    tree: MLBTC, label_names: Sequence[str] | None = None, path: Sequence[int] = ()
) -> Figure:
    """The tree from left to right, with each node's kind, H, C and main labels.

    `path`, one entry of `tree.decision_path(X)`, is drawn in bold.
    """
    check_is_fitted(tree, "nodes_")
    names = tree.label_names_ if label_names is None else label_names
    leaves = [node.index for node in tree.nodes_ if not node.children]
    height = {index: float(place) for place, index in enumerate(leaves)}
    for node in reversed(tree.nodes_):  # children come after their parents
        if node.children:
            height[node.index] = sum(height[child] for child in node.children) / 2

    size = (min(1.75 * (tree.depth_ + 1), 150), min(0.72 * len(leaves) + 0.2, 150))
    figure, ax = panels(size=size)
    for node in tree.nodes_:
        x, y, taken = node.depth, height[node.index], node.index in path
        for child in node.children:
            look = {"color": INK, "lw": 2.5} if child in path else {"color": GREY, "zorder": 1}
            ax.plot([x, x + 0.5, x + 0.5, x + 1], [y, y, height[child], height[child]], **look)
        labels = ", ".join(node.main_labels(names)) or "no label"
        if len(labels) > NAME_LENGTH:
            labels = labels[: NAME_LENGTH - 1] + "…"
        text = f"#{node.index} {node.kind}\nH = {node.entropy:.2f}, C = {node.size}\n{labels}"
        box = {"boxstyle": "round", "fc": FILLS[node.kind], "ec": INK if taken else GREY}
        ax.text(x, y, text, ha="center", va="center", size=8.5, bbox=box | {"lw": 1 + 1.5 * taken})
    ax.set(xlim=(-0.5, tree.depth_ + 0.5), ylim=(len(leaves) - 0.5, -0.5))
    ax.axis("off")
    return figure
