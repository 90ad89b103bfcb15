"""The search for copies: how its cost grows with the rows, and what it adds to the exact rule."""

from functools import partial

import numpy as np
from scipy import sparse

from benchmarks.timing import report, seconds
from mlrepro.arrays import Matrix
from mlrepro.copies import copy_groups, exact_copy_groups

SIZES = (1_000, 10_000, 100_000)
#: One row in this many is a copy. Half of these are exact.
COPIED = 10


def measurements(rows: int) -> np.ndarray:
    """Dense rows of 50 numbers, whose inexact copies are rounded."""
    X = np.random.default_rng(0).normal(size=(rows, 50))
    copies = rows // COPIED // 2
    X[:copies] = X[-copies:]
    X[copies : 2 * copies] = X[-2 * copies : -copies].round(3)
    return X


def word_counts(rows: int) -> Matrix:
    """Sparse rows of 30 words from 50,000, whose inexact copies have one other word."""
    words = np.random.default_rng(0).zipf(1.2, size=(rows, 30)) % 50_000
    copies = rows // COPIED
    words[:copies] = words[-copies:]
    words[: copies // 2, 0] = 0
    places = (np.repeat(np.arange(rows), 30), words.ravel())
    return sparse.csr_array((np.ones(words.size), places), shape=(rows, 50_000))


def main() -> None:
    """Print the ratios for each kind of data."""
    for make in (measurements, word_counts):
        times = {}
        for rows in SIZES:
            X = make(rows)
            times[rows] = seconds(partial(copy_groups, X))
            exact = seconds(partial(exact_copy_groups, X))
            report(f"{make.__name__}, {rows:,} rows, search / exact rule", times[rows], exact)
        report(f"{make.__name__}, 100,000 / 10,000 rows", times[100_000], times[10_000])


if __name__ == "__main__":
    main()
