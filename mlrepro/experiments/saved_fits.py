"""Saved fits. Each is filed under a hash of all that it depends on, so none can be stale."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix
from mlrepro.datasets import Dataset
from mlrepro.experiments.code_walk import CodeWalk
from mlrepro.experiments.jobs import Job, Result, Task
from mlrepro.files import write_atomically


def fit_paths(
    folder: Path, tasks: Mapping[Job, Task], walks: Mapping[int, CodeWalk]
) -> dict[Job, Path]:
    """The file of each task whose procedure has an entry in `walks`, by its id."""
    of_data, paths = cache(data_fingerprint), {}
    for job, (procedure, data, split, seed) in tasks.items():
        if walk := walks.get(id(procedure)):
            key = _digest(walk.digest, of_data(data), seed, *(np.int64(rows) for rows in split))
            paths[job] = folder / f"{key[:32]}.json"
    return paths


def data_fingerprint(data: Dataset) -> str:
    """A hash of the features and labels, and of their names, which a result may quote."""
    X: Matrix = data.X.tocsr() if sparse.issparse(data.X) else np.asarray(data.X)
    arrays = (X.data, X.indices, X.indptr) if sparse.issparse(X) else [X]
    return _digest(X.shape, data.Y, data.feature_names, data.label_names, data.categories, *arrays)


def _digest(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(repr((part.dtype, part.shape)).encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(repr([part]).encode())
    return digest.hexdigest()


def save_fit(path: Path, result: Result) -> None:
    write_atomically(path, json.dumps(vars(result)))


def load_fit(path: Path) -> Result | None:
    """None for a file that is absent or damaged, so that the fit is computed again."""
    try:
        return Result(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
