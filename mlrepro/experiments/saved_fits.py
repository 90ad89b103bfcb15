"""Saved fits, each filed under a hash of its procedure, data, split, seed, source and libraries.

That is all that a fit depends on if its code is mlrepro's or a numerical library's. Other code may
read a file, a variable or anything else, so its fits are reused only at the user's word.
"""

import hashlib
import io
import json
import pickle
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import BuiltinFunctionType, FunctionType
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix
from mlrepro.datasets import Dataset
from mlrepro.experiments.jobs import Job, Result, Task
from mlrepro.files import write_atomically
from mlrepro.resources import LOADED_SOURCE, source_digest

LIBRARIES = ("numpy", "scipy", "scikit-learn", "scikit-multilearn")
KNOWN_PACKAGES = ("mlrepro", "numpy", "scipy", "sklearn", "skmultilearn")
_CONTAINERS = ("builtins", "collections", "copyreg", "functools")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def code_version() -> str:
    """Which source, Python and libraries this process has loaded."""
    return _digest(LOADED_SOURCE, sys.version_info[:2], library_versions())


class _Describer(pickle.Pickler):
    """Pickles a procedure in order to hash it, and notes any code from elsewhere."""

    has_own_code = False

    def reducer_override(self, thing: Any) -> Any:
        module = str(getattr(thing, "__module__", None) or type(thing).__module__)
        package = module.partition(".")[0]
        holds_data = package in _CONTAINERS and not isinstance(thing, BuiltinFunctionType)
        if not (holds_data or package in KNOWN_PACKAGES):
            self.has_own_code = True
            if isinstance(thing, type | FunctionType):  # which may be one that pickle cannot find
                return str, (f"{module}:{thing.__qualname__}",)
        return NotImplemented


def _describe(procedure: Any) -> tuple[bytes, bool] | None:
    describer = _Describer(stream := io.BytesIO())
    describer.fast = True  # equal values then give equal bytes, whether or not they are one object
    try:
        describer.dump(procedure)
    except Exception:  # a user's objects may refuse in any way, and are then not saved
        return None
    return hashlib.sha256(stream.getvalue()).digest(), describer.has_own_code


class SavedFit(NamedTuple):
    """The place of one task's result."""

    path: Path
    has_own_code: bool

    def save(self, result: Result) -> None:
        fields = vars(result)
        write_atomically({self.path: json.dumps(fields | {"checksum": self._checksum(fields)})})

    def load(self) -> Result | None:
        """None for a file that is absent, changed or renamed, so that the fit is computed again."""
        try:
            fields = dict(json.loads(self.path.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None
        return Result(**fields) if fields.pop("checksum", "") == self._checksum(fields) else None

    def _checksum(self, fields: Mapping[str, Any]) -> str:
        return _digest(self.path.name, json.dumps(fields))


def saved_fits(folder: Path, tasks: Mapping[Job, Task]) -> dict[Job, SavedFit]:
    """The place in `folder` of each task that can be described."""
    if source_digest() != LOADED_SOURCE:  # it was edited after its import, so neither is what runs
        return {}
    procedures = {id(task.procedure): task.procedure for task in tasks.values()}
    described = {key: _describe(procedure) for key, procedure in procedures.items()}
    of_data, places = cache(_data_digest), {}
    for job, (procedure, data, split, seed) in tasks.items():
        if description := described[id(procedure)]:
            _, has_own_code = description
            name = job.method * has_own_code  # two lambdas are described alike
            rows = (np.asarray(part, np.int64) for part in split)
            key = _digest(code_version(), description, name, of_data(data), seed, *rows)
            places[job] = SavedFit(folder / f"{key[:32]}.json", has_own_code)
    return places


def _data_digest(data: Dataset) -> str:
    """A hash of the features and labels, and of their names, which a result may quote."""
    X: Matrix = data.X.tocsr() if sparse.issparse(data.X) else np.asarray(data.X)
    arrays = (X.data, X.indices, X.indptr) if sparse.issparse(X) else [X]
    words = data.feature_names, data.label_names, data.categories, np.asarray(data.texts).tolist()
    return _digest(X.shape, data.Y, words, *arrays)


def _digest(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(repr((part.dtype, part.shape)).encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(repr([part]).encode())
    return digest.hexdigest()
