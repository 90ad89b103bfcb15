"""Trying a model on training rows that it has not seen, to choose its setting and its rule."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from mlrepro.copies import folds_of
from mlrepro.experiments.rows import Rows
from mlrepro.experiments.scoring import Prediction, aim_of_rules, merit_of
from mlrepro.experiments.settings import Parameters
from mlrepro.experiments.splits import tuning_split
from mlrepro.experiments.terms import Terms
from mlrepro.metrics import SET_METRICS
from mlrepro.models import answers
from mlrepro.models.rules import Rule, learn_rules, rules_for_each_metric
from mlrepro.runner.jobs import Split

#: A quarter of fewer rows is too little to learn a rule from, so every quarter takes its turn.
FEW_ROWS = 500
N_INNER_FOLDS = 4


class Unseen(NamedTuple):
    """The true labels of some training rows, and what a model that never saw them predicted."""

    Y: np.ndarray
    predicted: Prediction

    def best_rules(self, terms: Terms, on_margins: bool) -> dict[str, Rule]:
        """By name, each of `RULES` that does better on these rows than the model's own."""
        labels, scores, frequencies = self.predicted
        if scores is None:
            return {}
        rules = learn_rules(
            answers.rounded(scores),
            self.Y,
            frequencies,
            own=labels,
            aim=aim_of_rules(terms, scores),
            on_margins=on_margins,
        )
        return {name: rule for name, rule in rules.items() if rule is not None}

    def best_rule_for_each_metric(self) -> dict[str, Rule]:
        """The same for each metric of label sets by itself."""
        labels, scores, frequencies = self.predicted
        if scores is None:
            return {}
        return rules_for_each_metric(answers.rounded(scores), self.Y, frequencies, own=labels)


class Trial:
    """One split of the training rows, prepared once for any number of models."""

    def __init__(self, rows: Rows, split: Split, prepare: BaseEstimator) -> None:
        inner, held_out = map(rows.take, split)
        self._inner = inner._replace(X=prepare.fit_transform(inner.X))
        self._held_out = held_out._replace(X=prepare.transform(held_out.X))

    def fit(self, model: BaseEstimator) -> BaseEstimator:
        return answers.fitted_to_labels(model, self._inner.X, self._inner.Y, self._inner.groups)

    def test(self, fitted: BaseEstimator, with_scores: bool = True) -> Unseen:
        X, Y, _ = self._held_out
        labels = answers.predicted_labels(fitted, X, Y.shape[1])
        scores = answers.checked_scores(fitted, X, Y.shape[1]) if with_scores else None
        return Unseen(Y, Prediction(labels, scores, frequencies=self._inner.Y.mean(axis=0)))


class Search:
    """Gives each setting its merit in a trial, and remembers how the best one fared."""

    def __init__(
        self, trial: Trial, model_for: Callable[[Parameters], BaseEstimator], terms: Terms
    ) -> None:
        self._trial = trial
        self._model_for = model_for
        self._terms = terms
        self._best_merit = -np.inf
        self.best: Unseen | None = None

    def merit(self, setting: Parameters) -> float:
        terms = self._terms
        fitted = self._trial.fit(self._model_for(setting))
        needs_scores = not set(terms.aim) <= set(SET_METRICS)
        unseen = self._trial.test(fitted, with_scores=needs_scores)
        # With no grid there is nothing to choose, and the method need not have what the aim needs.
        merit = merit_of(unseen.Y, unseen.predicted, terms) if setting else 0.0
        if self.best is None or merit > self._best_merit:
            if not needs_scores and (terms.learns_rules or terms.cuts_for_each_metric):
                unseen = self._trial.test(fitted)
            self._best_merit = merit
            self.best = unseen
        return merit


def splits_for_rules(rows: Rows, seed: int) -> list[Split]:
    """Tuning's split or, for few rows, inner folds. There are none if all rows are related."""
    if len(np.unique(rows.units)) < 2:
        return []
    if len(rows.Y) < FEW_ROWS:
        return folds_of(rows.units, N_INNER_FOLDS, seed)
    return [tuning_split(rows.units, seed)]


def pooled(parts: list[Unseen], frequencies: np.ndarray) -> Unseen | None:
    """The rows of several trials together; None unless each of them has scores."""
    scores = [part.predicted.scores for part in parts if part.predicted.scores is not None]
    if not parts or len(scores) < len(parts):
        return None
    labels = np.vstack([part.predicted.labels for part in parts])
    Y = np.vstack([part.Y for part in parts])
    return Unseen(Y, Prediction(labels, np.vstack(scores), frequencies))
