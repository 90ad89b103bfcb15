"""Finding the entry of `METHODS` that speaks for an estimator, whoever made it."""

from inspect import signature

from sklearn.base import BaseEstimator, clone

from mlrepro.experiments.methods import METHODS, Method
from mlrepro.experiments.settings import Parameters
from mlrepro.experiments.terms import Terms
from mlrepro.metrics import SET_METRICS
from mlrepro.models import Thresholded
from mlrepro.models.base import MultiLabelClassifier


def is_built_in(estimator: BaseEstimator) -> bool:
    """Whether it is the very estimator of an entry, and so has no parameter of the user's."""
    return any(estimator is entry.estimator for entry in METHODS.values())


def entry_for(estimator: object) -> Method | None:
    """The entry of the same kind whose parameters are most like this estimator's, if any."""
    for entry in METHODS.values():
        if estimator is entry.estimator:
            return entry
    if not isinstance(estimator, MultiLabelClassifier):
        return None
    of_its_kind = [
        entry for entry in METHODS.values() if isinstance(estimator, type(entry.estimator))
    ]

    def differences(entry: Method) -> int:
        theirs = entry.estimator.get_params(deep=False)
        return sum(repr(getattr(estimator, name, None)) != repr(theirs[name]) for name in theirs)

    return min(of_its_kind, key=differences, default=None)


def entry_for_features(estimator: BaseEstimator) -> Method | None:
    """The entry whose scaling suits an estimator. `Thresholded` leaves that to the one inside."""
    if isinstance(estimator, Thresholded):
        return entry_for_features(estimator.estimator)
    return entry_for(estimator)


def aimed_at(method: Method, terms: Terms) -> Parameters:
    """The parameter by which a built-in method follows the one metric that the terms aim at."""
    if not (method.traits.serves_a_metric and is_built_in(method.estimator)):
        return {}
    if terms.uses_published_parameters and "metric" in method.traits.published:
        return {}
    if len(terms.aim) == 1 and terms.aim[0] in SET_METRICS:
        return {"metric": terms.aim[0]}
    return {}


def as_published(estimator: BaseEstimator) -> BaseEstimator:
    """A copy in which each of our estimators has its published parameters.

    A parameter that the user set stays as it is.
    """
    copy = clone(estimator)
    for part in [copy, *copy.get_params().values()]:
        entry = entry_for(part)
        if entry is None:
            continue
        for name, value in entry.traits.published.items():
            if is_built_in(estimator) or _was_left_alone(part, name):
                setattr(part, name, value)
    return copy


def _was_left_alone(estimator: BaseEstimator, name: str) -> bool:
    """A parameter that was not given is the default itself. One that was typed is merely equal."""
    parameter = signature(type(estimator)).parameters.get(name)
    return parameter is not None and getattr(estimator, name) is parameter.default
