"""From whatever a user gives as a method, to a checked `Method` with a name."""

import os
import pkgutil
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sklearn.base import clone

from mlrepro.datasets import Dataset, limits
from mlrepro.experiments.encoding import coded_columns, encoded_width
from mlrepro.experiments.methods import METHODS, Method
from mlrepro.experiments.procedure import Procedure
from mlrepro.experiments.tuning import DEFAULT_METRICS, SEARCHES
from mlrepro.metrics import RANKING_METRICS, SET_METRICS, check_metric
from mlrepro.models.base import gives_scores
from mlrepro.models.scaling import SCALINGS

BASELINE = "prior"


class Entrant(NamedTuple):
    """A method under its `name` in the results. `flag` is what --method calls it, if anything."""

    name: str
    method: Method
    flag: str | None

    def serving(self, metric: str | None) -> dict[str, Any]:
        """The parameter by which a named method's cut follows `metric`, if it has one."""
        follows = self.flag in METHODS and "metric" in self.method.estimator.get_params()
        return {"metric": metric} if follows and metric in SET_METRICS else {}

    def procedure(
        self, data: Dataset, encoder: Any, tune: str | None, metric: str | None
    ) -> Procedure:
        estimator = clone(self.method.estimator).set_params(**self.serving(metric))
        plain = Procedure(estimator, self.method.scaling, encoder)
        if not (tune and self.method.grid):
            return plain
        if self.method.when_tuned:
            estimator.set_params(**self.method.when_tuned(encoded_width(data) + data.Y.shape[1]))
        grid = {name: list(values) for name, values in self.method.grid.items()}
        return replace(
            plain, grid=grid, search=tune, metrics=(metric,) if metric else DEFAULT_METRICS
        )

    def check_size(self, data: Dataset) -> None:
        """Refuse if the method's largest dense array would be past the limit on this data."""
        coded, what = coded_columns(data), f"On {data.name!r}, {self.name}"
        try:
            limits.check_dense(len(data.Y), int(coded.sum()), what)
            for shape in self.method.footprint(encoded_width(data), data.Y):
                limits.check_dense(*shape, what)
        except ValueError as error:
            raise ValueError(f"{error}; choose another --method.") from None


def enter_all(methods: Any) -> dict[str, Entrant]:
    """One method, a list of them or a dict by name; and the prior."""
    if isinstance(methods, Mapping):
        entrants = [_renamed(enter(given), str(name)) for name, given in methods.items()]
    else:
        is_one = isinstance(methods, str) or hasattr(methods, "fit")
        listed = [methods] if is_one or not isinstance(methods, Iterable) else methods
        entrants = [*map(enter, {m if isinstance(m, str) else id(m): m for m in listed}.values())]
    for name, count in Counter(entrant.name for entrant in entrants).items():
        if count > 1:
            raise ValueError(f"Two methods are called {name!r}; pass a dict that names each.")
    by_name = {entrant.name: entrant for entrant in entrants}
    baseline = by_name.setdefault(BASELINE, enter(BASELINE))
    if type(baseline.method.estimator) is not type(METHODS[BASELINE].estimator):
        raise ValueError(f"The name {BASELINE!r} belongs to the baseline; choose another.")
    return by_name


def enter(given: Any) -> Entrant:
    """A key of `METHODS`, a "module:name" to import, a `Method` or an estimator."""
    flag = given if isinstance(given, str) else None
    if flag in METHODS:
        return Entrant(given, _checked(METHODS[given]), flag)
    if flag is not None:
        given = _imported(flag)
    title = given.title if isinstance(given, Method) else type(given).__name__
    if flag and not isinstance(given, Method):  # several in one module may share a class
        title = flag.rpartition(":")[2]
    method = given if isinstance(given, Method) else Method(title, given, scaling="none")
    return Entrant(title, _checked(method), flag)


def check_tuning(entrants: Iterable[Entrant], tune: str | None, metric: str | None) -> None:
    if tune is not None and tune not in tuple(SEARCHES):
        raise ValueError(f"tune must be None, {' or '.join(map(repr, SEARCHES))}; not {tune!r}.")
    if metric is not None:
        check_metric(metric)
    for name, method, _ in entrants if tune else ():
        if method.grid and metric in RANKING_METRICS and not gives_scores(method.estimator):
            raise ValueError(f"{name} gives no scores, so it cannot be tuned for {metric}.")
        for parameter, values in method.grid.items():
            if isinstance(values, str) or not (hasattr(values, "__len__") and len(values)):
                raise ValueError(f"The grid of {name} needs a list of values for {parameter!r}.")
            if parameter not in (known := method.estimator.get_params()):
                raise ValueError(
                    f"The grid of {name} has {parameter!r}, but its estimator's parameters are: "
                    f"{', '.join(known)}."
                )


def _renamed(entrant: Entrant, name: str) -> Entrant:
    return entrant._replace(name=name, method=replace(entrant.method, title=name))


def _imported(flag: str) -> Any:
    if not re.fullmatch(r"[\w.]+:[\w.]+", flag):
        raise ValueError(
            f"There is no method {flag!r}; choose from {', '.join(METHODS)}, or name one of your "
            "own as module:name."
        )
    if os.getcwd() not in sys.path:  # noqa: PTH109 - as `python -m` does, but last
        sys.path.append(os.getcwd())  # noqa: PTH109
    try:
        found = pkgutil.resolve_name(flag)
        return found() if isinstance(found, type) else found
    except Exception as error:
        raise ValueError(f"Cannot load {flag}: {type(error).__name__}: {error}") from error


def _checked(method: Method) -> Method:
    estimator = method.estimator
    if isinstance(estimator, type):
        raise ValueError(f"Pass an estimator, {estimator.__name__}(), and not its class.")
    if lacking := [m for m in ("fit", "predict", "get_params") if not hasattr(estimator, m)]:
        raise ValueError(
            f"{method.title} is no scikit-learn classifier, as it has no {lacking[0]}. Subclass "
            "sklearn.base.BaseEstimator, and write fit and predict."
        )
    if method.scaling not in SCALINGS:
        known = ", ".join(SCALINGS)
        raise ValueError(f"The scaling of {method.title} must be one of {known}.")
    try:
        clone(estimator)
    except Exception as error:
        raise ValueError(
            f"{method.title} cannot be copied ({error}). Its __init__ must store each parameter "
            "unchanged, under the parameter's own name."
        ) from error
    return method
