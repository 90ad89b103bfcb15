"""The statistics by which the field describes a multi-label data set."""

import numpy as np
from scipy import sparse

from mlrepro.copies import duplicate_groups
from mlrepro.datasets.dataset import Dataset


def describe(data: Dataset) -> dict[str, float]:
    """Summarise a data set.

    ``cardinality`` is the mean number of labels of a row, and ``density`` that over the number of
    labels. ``mean_ir`` and ``scumble`` measure imbalance (Charte et al. 2015, 2019).
    ``empty_rows`` have no label; ``duplicate_rows`` repeat the features of an earlier row.
    """
    rows, labels = data.Y.shape
    per_row = data.Y.sum(axis=1)
    return {
        "rows": rows,
        "features": data.X.shape[1],
        "labels": labels,
        "cardinality": float(per_row.mean()),
        "density": float(per_row.mean() / labels),
        "label_sets": len({row.tobytes() for row in np.packbits(data.Y, axis=1)}),
        **_imbalance(data.Y),
        "empty_rows": int((per_row == 0).sum()),
        "duplicate_rows": rows - len(np.unique(duplicate_groups(data.X))),
    }


def _imbalance(Y: np.ndarray) -> dict[str, float]:
    """A label's ratio is the count of the commonest label over its own; unused labels have none.

    A row's SCUMBLE is 1 − geometric mean / arithmetic mean of the ratios of its labels.
    """
    counts = Y.sum(axis=0)
    if not counts.any():
        return {"mean_ir": float("nan"), "scumble": 0.0}
    is_used = counts > 0
    ratios = counts.max() / counts[is_used]
    labelled = sparse.csr_array(Y)[Y.any(axis=1)][:, is_used]
    sizes = labelled.sum(axis=1)
    geometric_means = np.exp(labelled @ np.log(ratios) / sizes)
    arithmetic_means = labelled @ ratios / sizes
    scumbles = (1 - geometric_means / arithmetic_means).clip(0)  # rounding can go below 0
    return {"mean_ir": float(ratios.mean()), "scumble": float(scumbles.sum() / len(Y))}
