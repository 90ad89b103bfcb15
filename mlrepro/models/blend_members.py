"""The blend's three members.

Each `fit` returns, for every row, scores from a fit without it and without its `copies`, which are
the rows that have the same number there.
"""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator
from scipy import linalg, sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import euclidean_distances, manhattan_distances
from sklearn.preprocessing import normalize
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms

from mlrepro.arrays import Matrix, dense
from mlrepro.copies import folds_of
from mlrepro.models.cfdl import CFDL
from mlrepro.models.parts.parallel import allowed_threads

#: Passes a loop's items through, and may show how far it has come.
Watch: TypeAlias = Callable[[Sequence[Any], str], Iterable[Any]]

MOST_EXACT_ROWS, LANDMARKS, BLOCK_ROWS = 5000, 4000, 2000
RIDGES = (0.01, 0.03, 0.1, 0.3, 1, 3, 10)
TREES, MOST_TREE_ROWS, TREE_TARGETS = 100, 20_000, 24
#: Large trees are steadier, so past this many rows in all, there are fewer of them.
ROWS_IN_ALL_TREES = 800_000


class KernelMember:
    """Kernel ridge regression, with leave-one-out scores in closed form. Notebook 24 derives it.

    On a large set, K has a column for each of a few random landmarks, and not for every row
    (Nyström's method).
    """

    def fit(
        self, X: Matrix, Y: np.ndarray, copies: np.ndarray, rng: Generator, watch: Watch
    ) -> np.ndarray:
        n, self.mean = len(Y), Y.mean(axis=0)
        blocks, T = list(gen_batches(n, BLOCK_ROWS)), Y - self.mean
        is_exact = n <= MOST_EXACT_ROWS
        self.landmarks = X if is_exact else X[rng.choice(n, LANDMARKS, replace=False)]
        K = self._distances(self.landmarks)
        self.width = max(K.mean() / 2, 1e-6)
        K = np.exp(K / -self.width, out=K)
        KtK, KtT = (K, T) if is_exact else (np.zeros_like(K), np.zeros((len(K), Y.shape[1])))
        for rows in () if is_exact else watch(blocks, "kernel ridge"):
            block = self._kernel(X[rows])
            KtK += block.T @ block
            KtT += block.T @ T[rows]

        @cache
        def solved(ridge: float) -> tuple[np.ndarray, np.ndarray]:
            """The coefficients, and the inverse of the system's Cholesky factor or its norms."""
            system = K.copy() if is_exact else KtK + ridge * K
            # With landmarks, the small diagonal is for two of them that are equal.
            system.flat[:: len(K) + 1] += ridge if is_exact else 1e-4 * ridge
            factor = linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
            coef = linalg.cho_solve((factor, True), KtT, check_finite=False)
            inverse = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
            return coef, row_norms(inverse.T, squared=True) if is_exact else inverse

        group_sizes = np.bincount(copies)[:, None]
        group_sums = sparse.csr_array((np.ones(n), (copies, np.arange(n)))) @ T

        def residuals(rows: Any, ridge: float) -> np.ndarray:
            (coef, inverse), group = solved(ridge), copies[rows]
            if is_exact:
                fitted, leverage = T[rows] - ridge * coef[rows], 1 - ridge * inverse[rows, None]
            else:
                fitted = (block := self._kernel(X[rows])) @ coef
                whitened = linalg.blas.dtrmm(1, inverse, block.T, lower=True, overwrite_b=True)
                leverage = row_norms(whitened.T, squared=True)[:, None]
            from_others = fitted - leverage * group_sums[group]
            return T[rows] - from_others / (1 - leverage * group_sizes[group])

        sample = rng.permutation(n)[:BLOCK_ROWS]
        self.ridge = _downhill(cache(lambda ridge: linalg.norm(residuals(sample, ridge))))
        self.coef = solved(self.ridge)[0]
        left_out = watch(blocks, "leave-one-out scores")
        return Y - np.vstack([residuals(rows, self.ridge) for rows in left_out])

    def scores(self, X: Matrix) -> np.ndarray:
        blocks = gen_batches(X.shape[0], BLOCK_ROWS)
        return np.vstack([self._kernel(X[rows]) @ self.coef for rows in blocks]) + self.mean

    def _kernel(self, X: Matrix) -> np.ndarray:
        return np.exp(self._distances(X) / -self.width)

    def _distances(self, X: Matrix) -> np.ndarray:
        if sparse.issparse(X):
            return euclidean_distances(X, self.landmarks, squared=True)
        return manhattan_distances(X, self.landmarks)


def _downhill(error: Callable[[float], float]) -> float:
    """From the middle of `RIDGES`, step to a neighbour while that lowers the error."""
    place = len(RIDGES) // 2
    for step in (-1, 1):
        while 0 <= place + step < len(RIDGES) and error(RIDGES[place + step]) < error(
            RIDGES[place]
        ):
            place += step
    return RIDGES[place]


class TreeMember:
    """Extra trees, each on two thirds of the rows; it scores the other third.

    A library forest would keep a number for every node and label, which is gigabytes for a thousand
    labels. So each tree splits on a few random sums of labels, and its leaves are kept sparse.
    """

    def fit(
        self, X: Matrix, Y: np.ndarray, copies: np.ndarray, rng: Generator, watch: Watch
    ) -> np.ndarray:
        (n, d), q, labels = X.shape, Y.shape[1], sparse.csr_array(Y, dtype=float)
        X, tried = X.astype(np.float32), max(int(d**0.5), min(d // 3, 50))
        size = min(2 * n // 3, MOST_TREE_ROWS)
        trees = range(min(TREES, ROWS_IN_ALL_TREES // size))

        def draw() -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
            turn = np.argsort(rng.permutation(copies.max() + 1))[copies]
            order = np.argsort(turn, kind="stable")
            first_unseen = max(1, turn[order[size]])
            seen, unseen = np.split(order, [np.count_nonzero(turn < first_unseen)])
            signs = np.eye(q) if q <= TREE_TARGETS else rng.choice([-1, 1], (q, TREE_TARGETS))
            return seen, unseen, signs, int(rng.integers(2**31))

        def grow(seen: np.ndarray, unseen: np.ndarray, signs: np.ndarray, seed: int) -> tuple:
            tree = ExtraTreeRegressor(min_samples_split=6, max_features=tried, random_state=seed)
            leaves = tree.fit(X[seen], labels[seen] @ signs).apply(X)
            cells = np.ones(len(seen)), (leaves[seen], seen)
            in_leaf = sparse.csr_array(cells, shape=(tree.tree_.node_count, n))
            return tree, normalize(in_leaf, "l1") @ labels, unseen, leaves[unseen]

        threads = Parallel(allowed_threads(), backend="threading", return_as="generator")
        grown = threads(delayed(grow)(*draw()) for _ in trees)
        total, votes, self.trees = np.zeros(Y.shape), np.zeros((n, 1)), []
        for _, (tree, means, unseen, leaves) in zip(watch(trees, "trees"), grown, strict=True):
            self.trees.append((tree, means))
            total[unseen] += dense(means[leaves])
            votes[unseen] += 1
        return total / votes.clip(1)

    def scores(self, X: Matrix) -> np.ndarray:
        X = X.astype(np.float32)
        total: Any = sum(dense(means[tree.apply(X)]) for tree, means in self.trees)
        return total / len(self.trees)


class LinearMember:
    """The mean of three CFDL fits, each of which scores the third of the rows that it lacks."""

    def fit(
        self, X: Matrix, Y: np.ndarray, copies: np.ndarray, rng: Generator, watch: Watch
    ) -> np.ndarray:
        folds = folds_of(copies, 3, rng.integers(2**31))
        unseen = np.empty(Y.shape)
        self.coef, self.intercept = np.zeros((X.shape[1], Y.shape[1])), np.zeros(Y.shape[1])
        for train, held_out in watch(folds, "CFDL"):
            with warnings.catch_warnings():
                # A rough minimum predicts as well, and unreliable scores get little weight.
                warnings.simplefilter("ignore", ConvergenceWarning)
                warnings.simplefilter("ignore", linalg.LinAlgWarning)
                model = CFDL(lambda3=200, tol=0.01, max_iter=40).fit(X[train], Y[train])
            unseen[held_out] = model.decision_function(X[held_out])
            self.coef += model.coef_.T / len(folds)
            self.intercept += model.intercept_ / len(folds)
        return unseen

    def scores(self, X: Matrix) -> np.ndarray:
        return X @ self.coef + self.intercept
