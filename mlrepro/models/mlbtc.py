"""ML-BTC, a binary tree of classifiers (Law and Ghosh 2022)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted

from mlrepro.arrays import Matrix
from mlrepro.models import tree_node
from mlrepro.models.base import ProbabilityClassifier, draw_seeds
from mlrepro.models.label_splits import SPLITS, multilabel_entropy, sides_by
from mlrepro.models.mlknn import MLkNN
from mlrepro.models.parts.mlp import ShallowMLP
from mlrepro.models.parts.neighbours import NeighbourVote
from mlrepro.models.parts.parallel import fit_parts
from mlrepro.models.parts.platt import Calibrated
from mlrepro.models.parts.sharing import once
from mlrepro.models.parts.svm import RbfSVM
from mlrepro.models.tree_node import KNN_SPLIT, MLKNN_LEAF, MLP_LEAF, PURE, SVM_SPLIT, Node


@dataclass(eq=False, repr=False)
class MLBTC(ProbabilityClassifier):
    """Split the rows by their label sets, and let classifiers route new rows to the leaves.

    A node with entropy H and C rows is the first of these that fits: one label set (H = 0), a small
    leaf (C < Cₜ), a low-entropy leaf (H < Hₜ), or a split.

    Parameters
    ----------
    variant : {"paper", "blog"}
        "paper" follows the paper's flowchart. "blog" follows the blog's code, in which small leaves
        are MLPs too and the imbalance test never fires.
    entropy_fraction, size_fraction : float
        Hₜ and Cₜ, as fractions of the root's H and C. Raising either gives fewer, larger leaves.
    imbalance_ratio : float, optional
        A split is uneven when one side is more than this many times the other. The default is 10
        for "paper" and infinity for "blog".
    min_svm_rows : int
        A split of fewer rows is routed as an uneven one is.
    router_C : float
        The C of the SVM routers. Raising it makes them follow the training rows more closely.
    router_k, leaf_k : int
        Neighbours in the k-NN routers and in the ML-kNN leaves.
    svm_router, knn_router : binary classifier, optional
        Replace the RBF SVM of even splits, and the k-NN of uneven ones.
    small_leaf, low_entropy_leaf : multi-label classifier with `predict_proba`, optional
        Replace the leaves' ML-kNN and MLP (100 hidden units, at most 500 epochs).
    split : {"farthest", "random-pair", "random-rows"} or function
        Split around the two farthest label sets, around two random ones, or into random halves.
        A function `rule(X, Y, rng)` gets a node's rows and a NumPy generator, and returns a boolean
        for each row: true for the second child. If one side is empty, the node is a low-entropy
        leaf. `X` is an array, unless it is sparse and has over 10⁸ cells.
    routing : {"hard", "soft", "flat"}
        "hard" is the paper's: a row takes one side of each split. With "soft", it takes both, and
        each leaf counts by the probability of reaching it. Every router is then an SVM, unless you
        give your own, with Platt's sigmoid from three inner folds. "flat" is a control with no
        routers: one SVM chooses among all the leaves at once.
    kernel_memory_mb : float, optional
        The most that one SVM's kernel may take. More is faster; the tree is the same. The default
        is half of the memory that is free, within any limit of a container or a cluster job. Worker
        processes divide that by the number of cores.
    random_state : int, optional
        Seeds the node classifiers and the random splits.
    n_jobs : int, optional
        Processes that fit the nodes.

    Attributes
    ----------
    nodes_ : list of Node
        The tree in depth-first order, root first.
    entropy_threshold_, size_threshold_ : float
        Hₜ and Cₜ.
    depth_, n_leaves_ : int
    """

    seeds_its_parts = True  # each node's classifier gets a seed of its own

    variant: str = "paper"
    _: KW_ONLY
    entropy_fraction: float = 0.1
    size_fraction: float = 0.1
    imbalance_ratio: float | None = None
    min_svm_rows: int = 50
    router_C: float = 1.0
    router_k: int = 1
    leaf_k: int = 10
    svm_router: Any = None
    knn_router: Any = None
    small_leaf: Any = None
    low_entropy_leaf: Any = None
    split: str | Callable[..., Any] = "farthest"
    routing: str = "hard"
    kernel_memory_mb: float | None = None
    random_state: Any = None
    n_jobs: int | None = None

    def _fit(self, X: Matrix, Y: np.ndarray) -> None:
        self._require_choice("variant", ("paper", "blog"))
        self._require_choice("routing", ("hard", "soft", "flat"))
        if not callable(self.split):
            self._require_choice("split", tuple(SPLITS))
        self._require("entropy_fraction", "size_fraction", "min_svm_rows", "router_C")
        self._require("router_k", "leaf_k", least=1, whole=True)
        for optional in ("imbalance_ratio", "kernel_memory_mb"):
            if getattr(self, optional) is not None:
                self._require(optional)
        for leaf in (self.small_leaf, self.low_entropy_leaf):
            if leaf is not None and not hasattr(leaf, "predict_proba"):
                raise ValueError(f"A leaf's classifier needs predict_proba; {leaf!r} has none.")
        self.entropy_threshold_ = multilabel_entropy(Y) * self.entropy_fraction
        self.size_threshold_ = round(len(Y) * self.size_fraction, 9)  # 0.1 × 30 is not quite 3

        # The shape depends on no classifier, so all of them can be fitted afterwards.
        (seed,) = draw_seeds(self.random_state, 1)
        self.nodes_ = self._grow(X, Y.astype(bool), np.random.default_rng(seed))
        self.depth_ = max(node.depth for node in self.nodes_)
        self.n_leaves_ = sum(not node.children for node in self.nodes_)

        learners = [node for node in self.nodes_ if node.kind != PURE]
        if self.routing == "flat" and self.n_leaves_ > 1:
            learners, leaf_of = [node for node in learners if not node.children], np.zeros(len(Y))
            for node in self.nodes_:  # a row's last node is its leaf
                leaf_of[node.rows] = node.index
            chooser = SVC(C=self.router_C, tol=1e-3)
            self.chooser_ = once(SVC.fit, chooser, sparse.csr_matrix(X), leaf_of)
        parts = (
            (self._classifier(node, node_seed), X[node.rows], self._target(node, Y))
            for node, node_seed in zip(learners, draw_seeds(seed, len(learners)), strict=True)
        )
        # A user's classifier may depend on more than its parameters.
        given = self.svm_router, self.knn_router, self.small_leaf, self.low_entropy_leaf
        fit: Any = tree_node.fit_node_model
        fit = partial(once, fit) if given == (None,) * 4 else fit
        for node, model in zip(learners, fit_parts(fit, parts, self.n_jobs), strict=True):
            node.model, node.trained_on_sparse = model, sparse.issparse(X)

    def _grow(self, X: Matrix, Y: np.ndarray, rng: np.random.Generator) -> list[Node]:
        nodes: list[Node] = []
        # A stack, as a tree that sheds one label set per split is too deep for recursion.
        waiting: list[tuple[np.ndarray, Node | None]] = [(np.arange(len(Y)), None)]
        while waiting:
            rows, parent = waiting.pop()
            labels = Y[rows]
            entropy = multilabel_entropy(labels)
            sides = []
            if entropy == 0:
                kind = PURE
            elif len(rows) < self.size_threshold_:
                kind = MLKNN_LEAF if self.variant == "paper" else MLP_LEAF
            elif entropy < self.entropy_threshold_:
                kind = MLP_LEAF
            else:
                side = sides_by(self.split, X[rows] if callable(self.split) else X, labels, rng)
                sides = [rows[~side], rows[side]]
                kind = KNN_SPLIT if self._is_uneven(*map(len, sides)) else SVM_SPLIT
                if not all(map(len, sides)):
                    kind, sides = MLP_LEAF, []
            depth = parent.depth + 1 if parent else 0
            node = Node(len(nodes), depth, kind, entropy, rows, labels.mean(axis=0))
            nodes.append(node)
            if parent:
                parent.children.append(node.index)
            waiting += [(side_rows, node) for side_rows in reversed(sides)]
        return nodes

    def _is_uneven(self, left: int, right: int) -> bool:
        limit = self.imbalance_ratio
        if limit is None:
            limit = 10 if self.variant == "paper" else np.inf
        if self.routing == "soft" and self.knn_router is None:  # one neighbour has no doubt
            return False
        return max(left, right) > limit * min(left, right) or left + right < self.min_svm_rows

    def _classifier(self, node: Node, seed: int) -> Any:
        leaf = self.small_leaf if node.size < self.size_threshold_ else self.low_entropy_leaf
        given, default = {
            SVM_SPLIT: (self.svm_router, RbfSVM(self.router_C, self.kernel_memory_mb)),
            KNN_SPLIT: (self.knn_router, NeighbourVote(self.router_k)),
            MLKNN_LEAF: (leaf, MLkNN(self.leaf_k)),
            MLP_LEAF: (leaf, ShallowMLP()),
        }[node.kind]
        model = default if given is None else clone(given)
        if self.routing == "soft" and node.children and not hasattr(model, "predict_proba"):
            model = Calibrated(model)
        known = model.get_params()
        unseeded = [name for name in known if name.endswith("random_state") and known[name] is None]
        return model.set_params(**dict.fromkeys(unseeded, seed))

    def _target(self, node: Node, Y: np.ndarray) -> np.ndarray:
        if node.children:
            return np.isin(node.rows, self.nodes_[node.children[1]].rows).astype(int)
        return Y[node.rows]

    def _visits(self, X: Matrix) -> Iterator[tuple[Node, np.ndarray]]:
        """Each node that rows of `X` reach, with those rows; parents come first."""
        waiting = [(self.nodes_[0], np.arange(X.shape[0]))]
        is_flat = self.routing == "flat" and self.n_leaves_ > 1
        leaf_of = self.chooser_.predict(sparse.csr_matrix(X)) if is_flat else np.empty(0)
        while waiting:
            node, rows = waiting.pop()
            yield node, rows
            if node.children:
                # In depth-first order, the second child's leaves are numbered after it.
                side = leaf_of[rows] >= node.children[1] if is_flat else node.route(X[rows])
                for number, child in enumerate(node.children):
                    if np.any(side == number):
                        waiting.append((self.nodes_[child], rows[side == number]))

    def _soft_scores(self, X: Matrix) -> np.ndarray:
        scores, reach = np.zeros((X.shape[0], len(self.label_frequencies_))), {0: np.ones(1)}
        for node in self.nodes_:  # parents come first
            here = reach.pop(node.index)
            if node.children:
                reach.update(zip(node.children, here * node.turn_probabilities(X).T, strict=True))
            else:
                scores += here[:, None] * node.label_probabilities(X)
        return scores.clip(max=1)

    def _scores(self, X: Matrix) -> np.ndarray:
        if self.routing == "soft":
            return self._soft_scores(X)
        scores = np.empty((X.shape[0], len(self.label_frequencies_)))
        for node, rows in self._visits(X):
            if not node.children:
                scores[rows] = node.label_probabilities(X[rows])
        return scores

    def decision_path(self, X: Any) -> list[list[int]]:
        """For each row, the indices in `nodes_` of the nodes that it passes, root first.

        With soft routing, that is the path of the likelier turns.
        """
        X = self._checked(X)
        paths: list[list[int]] = [[] for _ in range(X.shape[0])]
        for node, rows in self._visits(X):
            for row in rows:
                paths[row].append(node.index)
        return paths

    def apply(self, X: Any) -> np.ndarray:
        """For each row, the index in `nodes_` of its leaf."""
        return np.array([path[-1] for path in self.decision_path(X)])

    def export_text(self, label_names: Sequence[str] | None = None, path: Any = None) -> str:
        """The tree as indented text; with a `path` from `decision_path`, those nodes only."""
        check_is_fitted(self, "nodes_")
        names = self.label_names_ if label_names is None else label_names
        return "\n".join(
            f"{'|  ' * node.depth}#{node.index} {node.kind}: H={node.entropy:.2f} C={node.size}"
            f" [{', '.join(node.main_labels(names))}]"
            for node in self.nodes_
            if path is None or node.index in path
        )
