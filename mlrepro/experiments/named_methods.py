"""From whatever a user gives as methods, to checked ones that have names."""

import pkgutil
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from sklearn.base import BaseEstimator, clone

from mlrepro.experiments.methods import BASELINE, METHODS, Method
from mlrepro.experiments.methods.lookup import entry_for, entry_for_features
from mlrepro.experiments.methods.traits import Traits
from mlrepro.models.scaling import SCALINGS

#: A key of `METHODS`, a "module:name" to import, a `Method` or an estimator.
GivenMethod: TypeAlias = str | Method | BaseEstimator
#: One of those, several, or a dict of them by name.
GivenMethods: TypeAlias = GivenMethod | Iterable[GivenMethod] | Mapping[str, GivenMethod]


class NamedMethod(NamedTuple):
    """A method under its `name` in the results. `word` is the text it was given as, if any."""

    name: str
    method: Method
    word: str | None


def named_methods(methods: GivenMethods) -> dict[str, NamedMethod]:
    """Each of the methods by its name in the results."""
    if isinstance(methods, Mapping):
        every = [_renamed(named_method(given), str(name)) for name, given in methods.items()]
    else:
        every = [named_method(given) for given in _each_once(methods)]
    by_name: dict[str, NamedMethod] = {}
    for named in every:
        if named.name in by_name:
            raise ValueError(f"Two methods are called {named.name!r}; pass a dict that names each.")
        by_name[named.name] = named
    if BASELINE in by_name and not _is_baseline(by_name[BASELINE].method):
        raise ValueError(f"The name {BASELINE!r} belongs to the baseline; choose another.")
    return by_name


def named_method(given: GivenMethod) -> NamedMethod:
    """One method, under its key, its title, or the name of its variable or class."""
    if not isinstance(given, str):
        method = _as_method(given, title=type(given).__name__)
        return NamedMethod(method.title, method, word=None)
    if given in METHODS:
        _check(METHODS[given])
        return NamedMethod(given, METHODS[given], word=given)
    # Several estimators of one module may share a class, so they go by their variables.
    method = _as_method(_imported(given), title=given.rpartition(":")[2])
    return NamedMethod(method.title, method, word=given)


def _each_once(methods: GivenMethod | Iterable[GivenMethod]) -> list[GivenMethod]:
    """A list may hold lists, such as those of `Method.varied`."""
    if isinstance(methods, str) or hasattr(methods, "fit") or not isinstance(methods, Iterable):
        return [methods]
    every: list[GivenMethod] = []
    for part in methods:
        if isinstance(part, list):
            every.extend(part)
        else:
            every.append(part)
    distinct = {given if isinstance(given, str) else id(given): given for given in every}
    return list(distinct.values())


def _is_baseline(method: Method) -> bool:
    return entry_for(method.estimator) is METHODS[BASELINE]


def _renamed(named: NamedMethod, name: str) -> NamedMethod:
    return NamedMethod(name, replace(named.method, title=name), named.word)


def _as_method(given: Method | BaseEstimator, title: str) -> Method:
    """The method, with what its estimator's entry knows. A bare one also gets that scaling."""
    method = given if isinstance(given, Method) else Method(title, given, scaling="none")
    _check(method)
    entry = entry_for(method.estimator)
    method = replace(method, traits=entry.traits if entry else Traits())
    if isinstance(given, Method):
        return method
    entry = entry_for_features(given)
    if entry is None:
        return method
    return replace(method, scaling=entry.scaling, footprint=entry.footprint)


def _imported(word: str) -> Method | BaseEstimator:
    if not re.fullmatch(r"[\w.]+:[\w.]+", word):
        raise ValueError(
            f"There is no method {word!r}; choose from {', '.join(METHODS)}, or name one of your "
            "own as module:name."
        )
    here = str(Path.cwd())
    if here not in sys.path:
        sys.path.append(here)  # as `python -m` does, but last
    try:
        found = pkgutil.resolve_name(word)
        return found() if isinstance(found, type) else found
    except (Exception, SystemExit) as error:
        raise ValueError(f"Cannot load {word}: {type(error).__name__}: {error}") from error


def _check(method: Method) -> None:
    estimator = method.estimator
    if isinstance(estimator, type):
        raise ValueError(f"Pass an estimator, {estimator.__name__}(), and not its class.")
    # `predict` may appear only with fitting, as it does in a stack of classifiers.
    for needed in ("fit", "predict", "get_params"):
        if not (hasattr(estimator, needed) or hasattr(type(estimator), needed)):
            raise ValueError(
                f"{method.title} is no scikit-learn classifier, as it has no {needed}. Subclass "
                "sklearn.base.BaseEstimator, and write fit and predict."
            )
    if method.scaling not in SCALINGS:
        raise ValueError(f"The scaling of {method.title} must be one of {', '.join(SCALINGS)}.")
    try:
        clone(estimator)
    except Exception as error:
        raise ValueError(
            f"{method.title} cannot be copied ({error}). Its __init__ must store each parameter "
            "unchanged, under the parameter's own name."
        ) from error
