"""What a saved row depends on: its data, the code that computed it, and the libraries."""

import ast
import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix
from mlrepro.datasets import Dataset

PACKAGE = Path(__file__).resolve().parents[1]
COMPUTING_CODE = (
    "arrays.py",
    "labels.py",
    "metrics.py",
    "models/*.py",
    "datasets/statistics.py",
    *(f"experiments/{name}.py" for name in ("jobs", "methods", "protocols", "splits", "tuning")),
)


def library_versions() -> dict[str, str]:
    """The versions of the libraries that take part in a fit."""
    return {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "scikit-multilearn")}


def _without_prose(source: str) -> str:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree)


@cache
def code_fingerprint(package: Path = PACKAGE) -> str:
    """A hash of the computing code and its libraries. Comments and docstrings do not count."""
    digest = hashlib.sha256(repr(library_versions()).encode())
    for pattern in COMPUTING_CODE:
        for path in sorted(package.glob(pattern)):
            digest.update(_without_prose(path.read_text(encoding="utf-8")).encode())
    return digest.hexdigest()


def data_fingerprint(data: Dataset) -> str:
    """A hash of the features and labels."""
    X: Matrix = data.X
    digest = hashlib.sha256(repr((X.shape, data.Y.shape)).encode())
    for array in (data.Y, *((X.data, X.indices, X.indptr) if sparse.issparse(X) else (X,))):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
