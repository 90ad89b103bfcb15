"""What a fit will cost: the largest arrays of each kind of method, and roughly its time.

The constants of time are for one core of the machine that docs/benchmarks.md names.
`benchmarks/growth.py` prints each estimate beside the measured time.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from mlrepro.arrays import Matrix
from mlrepro.datasets import Dataset
from mlrepro.experiments.encoding import encoded_width
from mlrepro.models import LIFT, MLBTC, MLSF, SVM, MLkNN, Transformation
from mlrepro.models.label_splits import first_of_each_label_set
from mlrepro.models.mlsf import FEW_FEATURES
from mlrepro.models.parts.linear_svm import MANY_ROWS
from mlrepro.models.parts.memory import spare_megabytes
from mlrepro.models.parts.svm import kernel_fits
from mlrepro.text import listed

#: The shapes of dense arrays. A footprint gives them from d features and the labels Y.
Shapes: TypeAlias = list[tuple[int, int]]
Footprint: TypeAlias = Callable[[int, np.ndarray], Shapes]
HIDDEN_UNITS = 100
LEAST_SECONDS = 10
ADVICE = (
    "These methods grow faster than their rows, and the times can be out by a factor of three. "
    "cfdl, llsf-dl and br would be quick. blend takes longer, but grows only in step with the rows."
)


def small(d: int, Y: np.ndarray) -> Shapes:
    return []


def linear(d: int, Y: np.ndarray) -> Shapes:
    return [(d, Y.shape[1])]


def stacked(d: int, Y: np.ndarray) -> Shapes:
    return linear(d + Y.shape[1], Y)


def stacked_with_gram(d: int, Y: np.ndarray) -> Shapes:
    return [*stacked(d, Y), (min(len(Y), d), min(len(Y), d))]


def network(d: int, Y: np.ndarray) -> Shapes:
    return [(d, HIDDEN_UNITS)]


def network_on_z_scores(d: int, Y: np.ndarray) -> Shapes:
    return [(len(Y), d), *network(d, Y)]  # a z-score leaves no zeros


def cluster_centres(d: int, Y: np.ndarray) -> Shapes:
    centres = np.minimum(Y.sum(axis=0), len(Y) - Y.sum(axis=0)) // 5
    return [(int(centres.sum()), d), (len(Y), int(centres.max()))]


def label_sets(d: int, Y: np.ndarray) -> Shapes:
    return [(max(len(Y), d), len(np.unique(np.packbits(Y, axis=1), axis=0)))]


def trees(d: int, Y: np.ndarray) -> Shapes:
    return [(200 * len(Y), Y.shape[1])]  # 100 trees, with a value for every node and label


def announce_long_fits(
    data: Dataset, methods: Mapping[str, Any], training_rows: list[int], tune: str | None
) -> None:
    """Say which `Method`s will be slow, given the number of training rows in each split."""
    if (rows := max(training_rows)) <= MANY_ROWS:
        return
    slow = []
    for name, method in methods.items():
        seconds = fit_seconds(method.estimator, data, rows, method.scaling) * len(training_rows)
        if tune and method.grid:
            settings = (sum if tune == "sweep" else math.prod)(map(len, method.grid.values()))
            seconds *= 1 + settings * 0.75**2  # tuning fits on three quarters of the rows
        if seconds >= LEAST_SECONDS:
            slow.append(f"{_in_words(seconds)} for {name}")
    if slow:
        times = f"expect about {listed(slow)}, on one core"
        print(f"Note: With {rows:,} training rows of {data.name}, {times}. {ADVICE}", flush=True)


def fit_seconds(model: Any, data: Dataset, n: int, scaling: str = "none") -> float:
    """One fit on `n` of the rows; 0 for a model whose time is linear in them, or unknown."""
    d, q = encoded_width(data), data.Y.shape[1]
    # The cost of a product of two rows. A sparse multiplication costs about ten dense ones.
    width = d if scaling == "z-score" else min(d, 10 * _set_cells_per_row(data))
    if isinstance(model, MLkNN):
        return n**2 * (8e-9 + 7e-11 * width)
    if isinstance(model, MLBTC) and model.svm_router is None:
        cap = spare_megabytes() if model.kernel_memory_mb is None else model.kernel_memory_mb
        routers = n**2 * (2.3e-8 + 1e-10 * width) * (1 if kernel_fits(n, cap) else 4)
        routers *= 2.5 if model.routing == "soft" else 1
        return routers + (n * (1e-3 + 7e-6 * q) if model.variant == "blog" else 0)
    if isinstance(model, LIFT):
        share = data.Y.mean(axis=0)
        centres = 2 * model.ratio * n * np.minimum(share, 1 - share)
        return float(np.sum(n * centres * (4e-7 + 1e-9 * width + 1e-10 * centres)))
    if isinstance(model, SVM) or (isinstance(model, MLSF) and d > FEW_FEATURES):
        return n**2 * (2e-8 * q + 1e-11 * q * width)
    if isinstance(model, Transformation) and model.kind == "lp":
        label_sets = len(first_of_each_label_set(data.Y[:n]))
        return n * label_sets * (1e-6 + 3e-8 * width)
    return 0.0


def _set_cells_per_row(data: Dataset) -> float:
    X: Matrix = data.X
    return float(np.count_nonzero(X) if isinstance(X, np.ndarray) else X.nnz) / X.shape[0]


def _in_words(seconds: float) -> str:
    """To one significant figure, which is all that the estimate is worth."""
    size, unit = next(
        (size, unit)
        for size, unit in ((86_400, "days"), (3600, "hours"), (60, "minutes"), (1, "seconds"))
        if seconds >= 1.5 * size
    )
    return f"{float(f'{seconds / size:.1g}'):,.0f} {unit}"
