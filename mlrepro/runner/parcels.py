"""Packing work for another process, which may lack the user's code or have another mlrepro."""

import pickle
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import NoReturn

import cloudpickle

from mlrepro.datasets import Dataset
from mlrepro.runner.fingerprints import KNOWN_PACKAGES, code_version
from mlrepro.runner.jobs import Job, Result, Split, Task, Work


def packed(tasks: Mapping[Job, Task]) -> dict[Job, Task]:
    """The tasks, with work that brings the user's code along and checks mlrepro's own."""
    works = {id(task.work): task.work for task in tasks.values()}
    with _own_modules_by_value():
        parcels = {key: _pack(work) for key, work in works.items()}
    return {job: task._replace(work=parcels[id(task.work)]) for job, task in tasks.items()}


@contextmanager
def _own_modules_by_value() -> Iterator[None]:
    """A worker may lack the user's modules, or would import a file that has changed since."""
    registered = cloudpickle.list_registry_pickle_by_value()
    names = [name for name in list(sys.modules) if name not in registered and _is_own(name)]
    modules = [sys.modules[name] for name in names]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _is_own(name: str) -> bool:
    """Whether a loaded module is Python source that was not installed."""
    # Not `module.__spec__`, as asking a lazy module for an attribute would load it.
    spec = getattr(sys.modules[name], "__dict__", {}).get("__spec__")
    if spec is None or spec.name != name or name.partition(".")[0] in KNOWN_PACKAGES:
        return False
    file = str(spec.origin)
    is_installed = "-packages" in file or file.startswith(sysconfig.get_path("stdlib"))
    return file.endswith(".py") and not is_installed


def _pack(work: Work) -> Work:
    try:
        return partial(_unpack_and_call, cloudpickle.dumps(work), code_version())
    except Exception as error:
        return partial(_refuse, f"it cannot be sent to another process ({error}); use one job")


def _unpack_and_call(parcel: bytes, version: str, data: Dataset, split: Split, seed: int) -> Result:
    if version != code_version():
        raise ValueError("the worker has another version of mlrepro, of Python or of a library")
    work = pickle.loads(parcel)
    return work(data, split, seed)


def _refuse(reason: str, data: Dataset, split: Split, seed: int) -> NoReturn:
    raise ValueError(reason)
