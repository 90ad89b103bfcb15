"""Measuring a model's answers under the terms of a comparison."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from numbers import Real
from typing import NamedTuple

import numpy as np

from mlrepro.experiments.recording import recorded_warnings
from mlrepro.experiments.terms import Scorer, Terms
from mlrepro.metrics import (
    LOWER_IS_BETTER,
    MEAN_OF_FOUR,
    RANKING_METRICS,
    SET_METRICS,
    score_all,
    score_ranking,
)
from mlrepro.models import answers
from mlrepro.models.rules import Aim, Rule


class Prediction(NamedTuple):
    """A model's answer for some rows. `frequencies` are those of the labels that it learnt from."""

    labels: np.ndarray
    scores: np.ndarray | None
    frequencies: np.ndarray

    def under(self, rule: Rule) -> "Prediction":
        """The same scores, with the labels that this rule makes of them."""
        if self.scores is None:
            raise ValueError("The method gives no scores, so no rule can be applied to it.")
        return self._replace(labels=rule.labels(answers.rounded(self.scores), self.frequencies))


def ranking_metrics(Y: np.ndarray, predicted: Prediction, terms: Terms) -> dict[str, float]:
    """The metrics of scores; none, if there are no scores."""
    scores = predicted.scores
    if scores is None:
        return {}
    if terms.ranks_constant_labels_at_the_ends:
        scores = answers.constants_at_the_ends(scores, predicted.frequencies)
    return score_ranking(Y, answers.rounded(scores), terms.skips_empty_rows)


def own_measures(
    Y: np.ndarray, predicted: Prediction, scorers: Mapping[str, Scorer]
) -> dict[str, float]:
    """The value of each of the user's scorers."""
    return {name: _call(name, scorer, Y, predicted) for name, scorer in scorers.items()}


def measure(key: str, Y: np.ndarray, predicted: Prediction, terms: Terms) -> float:
    """One metric of label sets, or one of the user's scorers."""
    if key in terms.scorers:
        return _call(key, terms.scorers[key], Y, predicted)
    return score_all(Y, predicted.labels)[key]


def scorer_as_aim(scorer: Scorer, scores: np.ndarray) -> Callable[[np.ndarray, np.ndarray], float]:
    """For a search among ways to predict. One that the scorer cannot judge is never chosen."""

    def aim(Y: np.ndarray, labels: np.ndarray) -> float:
        try:
            return _call("", scorer, Y, Prediction(labels.astype(np.int64), scores, Y.mean(axis=0)))
        except ValueError:
            return -np.inf

    return aim


def aim_of_rules(terms: Terms, scores: np.ndarray) -> Aim:
    """No rule changes a ranking, so a rule for a metric of scores serves the mean of four."""
    if terms.aim[0] in terms.scorers:
        return scorer_as_aim(terms.scorers[terms.aim[0]], scores)
    return terms.aim if set(terms.aim) <= set(SET_METRICS) else MEAN_OF_FOUR


def _call(name: str, scorer: Scorer, Y: np.ndarray, predicted: Prediction) -> float:
    arguments = deepcopy((Y.astype(np.int64), predicted.labels, predicted.scores))
    try:
        with recorded_warnings():
            value = scorer(*arguments)
    except Exception as error:
        raise ValueError(f"The scorer {name}(Y, predicted, scores): {error!r}") from error
    if not isinstance(value, Real) or np.isnan(float(value)):
        raise ValueError(f"The scorer {name} must return one number, not {value!r:.60}.")
    return float(value)


def merit_of(Y: np.ndarray, predicted: Prediction, terms: Terms) -> float:
    """The mean of the metrics that the terms aim at, with each loss counted against it."""
    found = score_all(Y, predicted.labels)
    if not set(terms.aim).isdisjoint(RANKING_METRICS):
        found |= ranking_metrics(Y, predicted, terms)
    if not set(terms.aim).isdisjoint(terms.scorers):
        found |= own_measures(Y, predicted, terms.scorers)
    signed = [-found[key] if key in LOWER_IS_BETTER else found[key] for key in terms.aim]
    return float(np.mean(signed))
