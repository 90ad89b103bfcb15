"""A hash of all that a task's result depends on: its work, data, split, seed and code.

That is all there is if the code is mlrepro's or a numerical library's. Other code may read a file,
a variable or anything else, so a fingerprint also says whether there is any.
"""

import hashlib
import io
import pickle
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from types import BuiltinFunctionType, FunctionType
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlrepro.datasets import Dataset
from mlrepro.resources import LOADED_SOURCE, source_digest
from mlrepro.runner.jobs import Job, Task, Work

LIBRARIES = ("numpy", "scipy", "scikit-learn", "scikit-multilearn")
KNOWN_PACKAGES = ("mlrepro", "numpy", "scipy", "sklearn", "skmultilearn")
#: Pickles name these modules for lists, dicts and the like, which hold data and no code.
_CONTAINERS = ("builtins", "collections", "copyreg", "functools")


class Fingerprint(NamedTuple):
    digest: str
    has_own_code: bool


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def code_version() -> str:
    """Which source, Python and libraries this process has loaded."""
    return digest_of(LOADED_SOURCE, sys.version_info[:2], library_versions())


def fingerprints(tasks: Mapping[Job, Task]) -> dict[Job, Fingerprint]:
    """The fingerprint of each task that can have one."""
    if source_digest() != LOADED_SOURCE:  # it was edited after its import, so neither is what runs
        return {}
    works = {id(task.work): task.work for task in tasks.values()}
    of_work = {key: _of_work(work) for key, work in works.items()}
    of_data = cache(_of_data)
    found = {}
    for job, task in tasks.items():
        work = of_work[id(task.work)]
        if work is None:
            continue
        name = job.method if work.has_own_code else ""  # two lambdas look alike
        rows = [np.asarray(side, np.int64) for side in task.split]
        digest = digest_of(code_version(), work, name, of_data(task.data), task.seed, *rows)
        found[job] = Fingerprint(digest, work.has_own_code)
    return found


class _Describer(pickle.Pickler):
    """Pickles an object in order to hash it, and notes any code from elsewhere."""

    has_own_code = False

    def reducer_override(self, thing: object) -> Any:
        module = str(getattr(thing, "__module__", None) or type(thing).__module__)
        package = module.partition(".")[0]
        holds_data = package in _CONTAINERS and not isinstance(thing, BuiltinFunctionType)
        if holds_data or package in KNOWN_PACKAGES:
            return NotImplemented
        self.has_own_code = True
        if isinstance(thing, type | FunctionType):  # which may be one that pickle cannot find
            return str, (f"{module}:{thing.__qualname__}",)
        return NotImplemented


def _of_work(work: Work) -> Fingerprint | None:
    stream = io.BytesIO()
    describer = _Describer(stream)
    describer.fast = True  # equal values then give equal bytes, whether or not they are one object
    try:
        describer.dump(work)
    except Exception:  # a user's objects may refuse in any way, and are then not saved
        return None
    return Fingerprint(hashlib.sha256(stream.getvalue()).hexdigest(), describer.has_own_code)


def _of_data(data: Dataset) -> str:
    """A hash of all that a fit can read of the data, with the names that a result may quote."""
    if isinstance(data.X, np.ndarray):
        features = [data.X]
    else:
        X = sparse.csr_array(data.X)
        features = [X.data, X.indices, X.indptr]
    names = [data.feature_names, data.label_names, data.categories]
    words = [np.asarray(data.texts).tolist(), data.identifiers]
    return digest_of(data.X.shape, *features, data.Y, data.groups, names, words)


def digest_of(*parts: object) -> str:
    """A hash of arrays, and of anything else by its `repr`."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(repr((part.dtype, part.shape)).encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(repr([part]).encode())
    return digest.hexdigest()
