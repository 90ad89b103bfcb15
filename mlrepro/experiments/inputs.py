"""From whatever a user gives as data and as methods, to checked ones that have names."""

import os
import pkgutil
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import clone

from mlrepro.copies import duplicate_groups
from mlrepro.datasets import Dataset, catalogue, limits, load_dataset, read_dataset, read_like
from mlrepro.datasets.benchmarks import is_benchmark
from mlrepro.datasets.columns.label_columns import Labels
from mlrepro.datasets.dataset import with_test_half
from mlrepro.datasets.summary import cautions, what_was_read
from mlrepro.experiments.encoding import coded_columns, encoded_width, encoder_for
from mlrepro.experiments.jobs import KEY
from mlrepro.experiments.methods import METHODS, Method
from mlrepro.experiments.procedure import Procedure
from mlrepro.experiments.tuning import DEFAULT_METRICS, SEARCHES
from mlrepro.metrics import METRICS, RANKING_METRICS, SET_METRICS, check_metric
from mlrepro.models.answers import gives_scores
from mlrepro.models.scaling import SCALINGS
from mlrepro.wording import for_this_caller

Source: TypeAlias = str | Path | pd.DataFrame | Dataset
BASELINE = "prior"


@dataclass(frozen=True)
class Input:
    """Data and where it came from: a benchmark's name, a path with its `options`, or neither."""

    data: Dataset
    read: list[str]
    notes: list[str]
    source: str = ""
    is_benchmark: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    test_in_words: str = ""

    def introduce(self, verbose: bool, among_others: bool = False) -> list[str]:
        """Return the notes; if `verbose`, print them below what was read."""
        notes = [f"In {self.data.name!r}: {note}" if among_others else note for note in self.notes]
        if verbose:
            heading = [f"{self.data.name}:"] if among_others else []
            read = [repr(self.data)] if self.is_benchmark else heading + self.read
            print(*read, sep="\n")
            print_notes(notes)
        return notes


def print_notes(notes: Iterable[str]) -> None:
    print(*(f"Note: {for_this_caller(note)}\n" for note in notes), sep="", end="", flush=True)


def read_inputs(
    sources: Sequence[Source], labels: Labels, options: dict[str, Any]
) -> dict[str, Input]:
    """Each source by its name. `labels` and `options` apply to files and DataFrames."""
    if not sources:
        raise ValueError("Name at least one data set.")
    for source in sources:
        if not isinstance(source, Source):
            raise ValueError(
                "Data is a benchmark's name, a path, a DataFrame or a Dataset; not "
                f"{type(source).__name__}. Dataset.from_arrays(X, Y) makes one from arrays."
            )
    options = {
        key: value for key, value in {"labels": labels, **options}.items() if value is not None
    }
    if options and not any(map(_is_file, sources)):
        raise ValueError(
            "A Dataset or a benchmark is already read, so it takes no labels or reading options; "
            f"got {', '.join(options)}."
        )
    inputs: dict[str, Input] = {}
    for source in {s if isinstance(s, str | Path) else id(s): s for s in sources}.values():
        given = _read(source, options)
        name, count = given.data.name, 1
        while name in inputs:
            name = f"{given.data.name} ({(count := count + 1)})"
        if count > 1:
            note = f"Another set has this name, so {given.source or 'this one'} is called {name!r}."
            given = replace(given, data=replace(given.data, name=name), notes=[note, *given.notes])
        inputs[name] = given
    return inputs


def _is_file(source: Source) -> bool:
    if isinstance(source, str):
        return Path(source).expanduser().is_file() or not is_benchmark(source)
    return not isinstance(source, Dataset)


def _read(source: Source, options: dict[str, Any]) -> Input:
    if isinstance(source, Dataset):
        return Input(source, what_was_read(source), cautions(source))
    if isinstance(source, pd.DataFrame):
        data = read_dataset(source, **options)
        return Input(data, what_was_read(data), cautions(data), options=options)
    if not _is_file(source):
        return benchmark_input(str(source))
    if not Path(source).expanduser().exists():
        known = ", ".join(catalogue().index)
        raise MissingInput(f"{str(source)!r} is neither a file nor one of the benchmarks: {known}.")
    data = read_dataset(source, **options)
    return Input(data, what_was_read(data), cautions(data), str(source), options=options)


def benchmark_input(name: str) -> Input:
    data = load_dataset(name)
    return Input(data, what_was_read(data), [], data.name, is_benchmark=True)


class MissingInput(FileNotFoundError, ValueError):
    """A misspelt path and a misspelt name look alike, so either kind of handler catches this."""


def read_second(train: Dataset, source: Source, labelled: bool, options: dict[str, Any]) -> Dataset:
    if isinstance(source, str | PathLike | pd.DataFrame):
        return read_like(train, source, labelled=labelled, **options)
    if not isinstance(source, Dataset):
        raise ValueError(
            f"New rows are a path, a DataFrame or a Dataset; not {type(source).__name__}."
        )
    same = (source.feature_names, source.categories) == (train.feature_names, train.categories)
    known = source.label_names[: len(train.label_names)]
    if not same or (labelled and known != train.label_names):
        raise ValueError(f"{source.name} has other columns than {train.name}; use read_like.")
    return source


def with_test(given: Input, source: Source, options: dict[str, Any]) -> Input:
    """The input with `source` as the test half of its standard split."""
    train, test = given.data, read_second(given.data, source, True, options)
    data, cut = with_test_half(train, test), len(train.Y)
    groups = duplicate_groups(data.X)
    if train.test_rows is not None and np.array_equal(groups[:cut], groups[cut:]):
        note = "The test file is the training file, so its own two halves are the split."
        return replace(given, notes=[*given.notes, note])
    notes = given.notes + [f"In {test.name!r}: {note}" for note in test.notes]
    in_words = f"one test on the {len(test.Y):,} rows of {test.name!r}"
    return replace(given, data=data, notes=notes, test_in_words=in_words)


class NamedMethod(NamedTuple):
    """A method under its `name` in the results. `flag` is what --method calls it, if anything."""

    name: str
    method: Method
    flag: str | None

    def serving(self, metric: str | None) -> dict[str, Any]:
        """The parameter by which a named method's prediction follows `metric`, if it has one."""
        follows = self.flag in METHODS and "metric" in self.method.estimator.get_params()
        return {"metric": metric} if follows and metric in SET_METRICS else {}

    def procedure(
        self, data: Dataset, encoder: Any, tune: str | None, metric: str | None
    ) -> Procedure:
        estimator = clone(self.method.estimator).set_params(**self.serving(metric))
        plain = Procedure(estimator, self.method.scaling, encoder_for(estimator, data, encoder))
        if not (tune and self.method.grid):
            return plain
        estimator.set_params(**self.method.quicker(encoded_width(data) + data.Y.shape[1]))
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
            raise ValueError(f"{error}; choose another method.") from None


def named_methods(methods: Any) -> dict[str, NamedMethod]:
    """One method, a list of them or a dict by name; and the prior."""
    if isinstance(methods, Mapping):
        given_ones = [_renamed(named_method(given), str(name)) for name, given in methods.items()]
    else:
        is_one = isinstance(methods, str) or hasattr(methods, "fit")
        listed = [methods] if is_one or not isinstance(methods, Iterable) else methods
        listed = [m for part in listed for m in (part if isinstance(part, list) else [part])]
        given_ones = [
            *map(named_method, {m if isinstance(m, str) else id(m): m for m in listed}.values())
        ]
    for name, count in Counter(named.name for named in given_ones).items():
        if count > 1:
            raise ValueError(f"Two methods are called {name!r}; pass a dict that names each.")
    by_name = {named.name: named for named in given_ones}
    baseline = by_name.setdefault(BASELINE, named_method(BASELINE))
    if type(baseline.method.estimator) is not type(METHODS[BASELINE].estimator):
        raise ValueError(f"The name {BASELINE!r} belongs to the baseline; choose another.")
    return by_name


def named_method(given: Any) -> NamedMethod:
    """A key of `METHODS`, a "module:name" to import, a `Method` or an estimator."""
    flag = given if isinstance(given, str) else None
    if flag in METHODS:
        return NamedMethod(given, _checked(METHODS[given]), flag)
    if flag is not None:
        given = _imported(flag)
    title = given.title if isinstance(given, Method) else type(given).__name__
    if flag and not isinstance(given, Method):  # several in one module may share a class
        title = flag.rpartition(":")[2]
    method = given if isinstance(given, Method) else Method(title, given, scaling="none")
    return NamedMethod(title, _checked(method), flag)


def check_scorers(scorers: Mapping[str, Any]) -> None:
    if not (isinstance(scorers, Mapping) and all(map(callable, scorers.values()))):
        raise ValueError("scorers is a dict of functions fn(Y, predicted, scores), by name.")
    for name in scorers:
        if name in (*KEY, *METRICS, "chosen", "test_rows") or str(name).endswith("seconds"):
            raise ValueError(f"The results have a column {name!r}; give the scorer another name.")


def check_tuning(
    methods: Iterable[NamedMethod], tune: str | None, metric: str | None, own: Iterable[str] = ()
) -> None:
    if tune is not None and tune not in tuple(SEARCHES):
        raise ValueError(f"tune must be None, {' or '.join(map(repr, SEARCHES))}; not {tune!r}.")
    if metric is not None:
        check_metric(metric, [*METRICS, *own])
    for name, method, _ in methods if tune else ():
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


def _renamed(named: NamedMethod, name: str) -> NamedMethod:
    return named._replace(name=name, method=replace(named.method, title=name))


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
    except (Exception, SystemExit) as error:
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
