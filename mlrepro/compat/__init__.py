"""Keeps released import paths working, and holds code that only released notebooks need."""

import sys
from functools import partial
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from mlrepro.compat.moved import MOVED

_NOW_IN = {f"mlrepro.{old}": new.split() for old, new in MOVED.items()}


class _OldPaths(Loader):
    """Answers the import of a module that has moved. Nothing is loaded until it is asked for."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _NOW_IN else None

    def exec_module(self, module: ModuleType) -> None:
        homes = [import_module(f"mlrepro.{home}") for home in _NOW_IN[module.__name__]]
        if len(homes) == 1:
            # The module itself, so that a change made through one path shows in both.
            sys.modules[module.__name__] = homes[0]
            return
        for home in homes:
            vars(module).update({k: v for k, v in vars(home).items() if not k.startswith("_")})
        vars(module)["__getattr__"] = partial(_moved_member, module.__name__)


def _moved_member(module: str, name: str) -> Any:
    if f"{module}.{name}" in _NOW_IN:
        return import_module(f"{module}.{name}")
    for home in _NOW_IN.get(f"{module}:{name}", ()):
        return getattr(import_module(f"mlrepro.{home}"), name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def install() -> None:
    sys.meta_path.insert(0, _OldPaths())
    for owner in {old.rpartition(":" if ":" in old else ".")[0] for old in _NOW_IN} - set(_NOW_IN):
        vars(import_module(owner))["__getattr__"] = partial(_moved_member, owner)
