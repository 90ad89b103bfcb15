"""ML-BTC against the plain version, and ML-kNN against scikit-multilearn's.

Name other data sets to time those instead: the plain version takes many minutes on yelp.
"""

import sys
from unittest.mock import patch

from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from skmultilearn.adapt import mlknn as library

from benchmarks import plain_blog
from benchmarks.folds import first_fold
from benchmarks.timing import report, seconds
from mlrepro import MLBTC, MLkNN
from mlrepro.models import Prior


def tree(name: str) -> None:
    X, Y, _ = first_fold(name, "z-score")
    leaves: list[plain_blog.PlainNode] = []

    def plain_splits() -> None:
        root = plain_blog.grow(X, Y)
        leaves.extend(node for node in plain_blog.depth_first(root) if not node.children)

    def plain_mlps() -> None:
        for leaf in leaves:
            plain_blog.fit_leaf(leaf, X, Y)

    plain, plain_leaves = seconds(plain_splits), seconds(plain_mlps)
    whole = MLBTC("blog", random_state=0)
    routers = MLBTC("blog", small_leaf=Prior(), low_entropy_leaf=Prior())
    ours = seconds(lambda: whole.fit(X, Y))
    report(f"{name}, plain / ours", plain + plain_leaves, ours)
    report(f"{name}, splits and routers alone", plain, seconds(lambda: routers.fit(X, Y)))


def mlknn(name: str) -> None:
    X, Y, X_test = first_fold(name, "none")
    X_library = sparse.csr_matrix(X) if sparse.issparse(X) else X
    X_library_test = sparse.csr_matrix(X_test) if sparse.issparse(X) else X_test
    # The library passes k by position, which scikit-learn no longer allows.
    with patch.object(library, "NearestNeighbors", lambda k: NearestNeighbors(n_neighbors=k)):
        theirs = seconds(lambda: library.MLkNN().fit(X_library, Y).predict(X_library_test))
    ours = seconds(lambda: MLkNN().fit(X, Y).predict(X_test), repeats=3)
    report(f"ML-kNN on {name}, scikit-multilearn / ours", theirs, ours)


if __name__ == "__main__":
    for dataset in sys.argv[1:] or ["yeast"]:
        tree(dataset)
    for dataset in ("yeast", "enron"):
        mlknn(dataset)
