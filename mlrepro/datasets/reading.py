"""Reads a data file."""

import io
from pathlib import Path

import numpy as np
from defusedxml import ElementTree

from mlrepro.datasets.arff import read_arff
from mlrepro.datasets.dataset import Dataset, dense, tidy


def read_dataset(path: Path, labels: Path | None = None) -> Dataset:
    """Read an ARFF file, with Mulan's XML or MEKA's ``-C``, or a MATLAB file with two halves."""
    if path.suffix == ".mat":
        from scipy.io import loadmat

        held = loadmat(io.BytesIO(path.read_bytes()))
        X = np.vstack([held["train_data"], held["test_data"]])
        Y = np.hstack([held["train_target"], held["test_target"]]).T > 0
        d, q = X.shape[1], Y.shape[1]
        features, names = [f"x{j + 1}" for j in range(d)], [f"y{j + 1}" for j in range(q)]
        Y = np.ascontiguousarray(Y, dtype=np.int64)
        return Dataset(path.stem, tidy(X), Y, features, names, np.zeros(d, bool))
    table = read_arff(path.read_text(encoding="utf-8"))
    chosen = table.labels or []
    if labels is not None:
        named = {node.get("name") for node in ElementTree.parse(labels).iter()}
        chosen = [j for j, name in enumerate(table.names) if name in named]
    rows = table.values.shape[0]
    identifiers = [j for j, words in table.categories.items() if len(words) >= rows]
    kept = sorted(set(range(len(table.names))) - {*chosen, *identifiers})
    return Dataset(
        path.stem,
        tidy(table.values[:, kept]),
        np.ascontiguousarray(dense(table.values[:, chosen]), dtype=np.int64),
        [table.names[j] for j in kept],
        [table.names[j] for j in chosen],
        np.array([j in table.nominal for j in kept]),
    )
