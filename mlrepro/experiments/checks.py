"""Refusing a request that cannot be met, before any time is spent on it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sized
from dataclasses import fields
from inspect import Parameter, signature

from mlrepro.datasets import Dataset, limits
from mlrepro.datasets.options import ReadOptions
from mlrepro.experiments.encoding import coded_columns, encoded_width
from mlrepro.experiments.named_methods import NamedMethod
from mlrepro.experiments.terms import Scorer, Terms
from mlrepro.experiments.tuning import SEARCHES
from mlrepro.metrics import METRICS, RANKING_METRICS
from mlrepro.models.answers import gives_scores
from mlrepro.models.rules import RULES
from mlrepro.runner.jobs import KEY
from mlrepro.text import check_keywords, option

READING_OPTIONS = tuple(field.name for field in fields(ReadOptions))


def check_further_keywords(
    function: Callable[..., object], given: Iterable[str], allowed: Collection[str] = ()
) -> None:
    """Refuse what a function's `**` has caught, unless it is `allowed`."""
    parameters = signature(function).parameters.values()
    own = [parameter.name for parameter in parameters if parameter.kind != Parameter.VAR_KEYWORD]
    check_keywords(function.__name__, given, [*own, *allowed])


def check_scorers(scorers: Mapping[str, Scorer]) -> None:
    if not (isinstance(scorers, Mapping) and all(map(callable, scorers.values()))):
        raise ValueError("scorers is a dict of functions fn(Y, predicted, scores), by name.")
    for name in scorers:
        if name in (*KEY, *METRICS, "chosen", "test_rows") or str(name).endswith("seconds"):
            raise ValueError(f"The results have a column {name!r}; give the scorer another name.")


def check_rule(rule: str) -> None:
    if rule not in RULES:
        raise ValueError(f"There is no rule {rule!r}; choose from {', '.join(RULES)}.")


def check_tuning(methods: Iterable[NamedMethod], terms: Terms) -> None:
    """Refuse a search that is unknown, and a grid that it could not go through."""
    if terms.search is None:
        return
    if terms.search not in tuple(SEARCHES):
        choices = " or ".join(map(repr, SEARCHES))
        raise ValueError(f"tune must be None, {choices}; not {terms.search!r}.")
    for named in methods:
        _check_grid(named)
        needs_scores = [metric for metric in terms.aim if metric in RANKING_METRICS]
        if named.method.grid and needs_scores and not gives_scores(named.method.estimator):
            raise ValueError(
                f"{named.name} gives no scores, so it cannot be tuned for {needs_scores[0]}."
            )


def _check_grid(named: NamedMethod) -> None:
    known = named.method.estimator.get_params()
    for parameter, values in named.method.grid.items():
        if isinstance(values, str) or not (isinstance(values, Sized) and len(values)):
            raise ValueError(f"The grid of {named.name} needs a list of values for {parameter!r}.")
        if parameter not in known:
            raise ValueError(
                f"The grid of {named.name} has {parameter!r}, but its estimator's parameters are: "
                f"{', '.join(known)}."
            )


def check_size(named: NamedMethod, data: Dataset) -> None:
    """Refuse if the method's largest dense array would be past the limit on this data."""
    categories = (len(data.Y), int(coded_columns(data).sum()))
    for rows, columns in [categories, *named.method.footprint(encoded_width(data), data.Y)]:
        try:
            limits.check_dense(rows, columns, f"On {data.name!r}, {named.name}")
        except ValueError as error:
            raise ValueError(f"{error}; choose another method.") from error


def refuse_unused(reason: str, **given: object) -> None:
    """Refuse the first of these options that is not None, as it would be ignored for `reason`."""
    for name, value in given.items():
        if value is not None:
            raise ValueError(f"{reason}, so {option(name)} would be ignored. Leave it out.")
