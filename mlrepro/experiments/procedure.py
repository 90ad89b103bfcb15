"""How a model is fitted. Nothing is encoded, scaled, tuned or cut on other than training rows."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple, Self
from warnings import WarningMessage

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from mlrepro.arrays import Matrix, dense
from mlrepro.datasets import Dataset, limits
from mlrepro.experiments import encoding
from mlrepro.experiments.encoding import AsGiven, RawInput
from mlrepro.experiments.methods import Method, lookup
from mlrepro.experiments.methods.method import seeded
from mlrepro.experiments.methods.traits import Grid, Traits
from mlrepro.experiments.recording import recorded_warnings
from mlrepro.experiments.scoring import Prediction, merit_of
from mlrepro.experiments.settings import Parameters
from mlrepro.experiments.splits import tuning_split
from mlrepro.experiments.terms import Terms
from mlrepro.experiments.tuning import best_setting
from mlrepro.metrics import SET_METRICS
from mlrepro.models import Scaler, Thresholded, answers
from mlrepro.models.cfdl import nonzero_by_name
from mlrepro.models.parts.sharing import sharing
from mlrepro.models.thresholds import Rule, better_rules
from mlrepro.runner.jobs import Weights


class Rows(NamedTuple):
    """Rows to learn from. `groups` is None if the terms pay no heed to related rows."""

    X: RawInput
    Y: np.ndarray
    groups: np.ndarray | None

    def take(self, rows: np.ndarray) -> "Rows":
        groups = None if self.groups is None else self.groups[rows]
        return Rows(rows_of(self.X, rows), self.Y[rows], groups)


def rows_of(X: RawInput, rows: np.ndarray) -> RawInput:
    """A copy of some rows."""
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


@dataclass(frozen=True, kw_only=True)
class Fitted:
    """A fitted model, the steps that `prepare` its features, and what happened on the way."""

    prepare: BaseEstimator
    model: BaseEstimator
    chosen: Parameters = field(default_factory=dict)
    tuning_seconds: float = 0.0
    warnings: list[WarningMessage] = field(default_factory=list)
    #: For each metric, the cut that served it better than the model's own.
    rules: Mapping[str, Rule] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Procedure:
    """A method under some terms, made ready for one data set. Workers get it whole.

    It holds all that decides a fit, besides the rows and the seed. `grid` is empty unless it is to
    be searched.
    """

    estimator: BaseEstimator
    traits: Traits
    scaling: str
    encoder: BaseEstimator | None
    grid: Grid
    terms: Terms

    @classmethod
    def of(cls, method: Method, terms: Terms, data: Dataset, encodes: bool) -> Self:
        """Unless it `encodes`, the estimator gets the features as they are."""
        parameters = aimed_at(method, terms)
        grid = {}
        if terms.search and method.grid:
            grid = {name: list(values) for name, values in method.grid.items()}
            n_labels = min(data.Y.shape[1], terms.most_labels or data.Y.shape[1])
            method = method.quicker(encoding.encoded_width(data) + n_labels)
        else:
            terms = replace(terms, search=None)  # so that a saved fit serves a tuned run too
        estimator = clone(method.estimator)
        if terms.uses_published_parameters:
            estimator = lookup.as_published(method.estimator)
        encoder = encoding.own_input_of(estimator, data)
        if encoder is None and encodes:
            encoder = encoding.make_encoder(data)
        return cls(
            estimator=estimator.set_params(**parameters),
            traits=method.traits,
            scaling=method.scaling,
            encoder=encoder,
            grid=grid,
            terms=terms,
        )

    @property
    def tunes(self) -> bool:
        """Whether any choice is made on held-out training rows."""
        return bool(self.grid) or self.terms.cuts_for_each_metric

    def training_rows(self, data: Dataset, rows: np.ndarray) -> Rows:
        X = encoding.raw_input_of(self.encoder, data)
        groups = self.terms.grouping(data, rows) if self.terms.grouping else None
        return Rows(rows_of(X, rows), data.Y[rows], groups)

    def fit(self, rows: Rows, seed: int) -> Fitted:
        """Tune if there is a grid, and then fit on all the rows."""
        start = time.process_time()
        chosen, rules = self._tune(rows, seed) if self.tunes else ({}, {})
        tuning_seconds = time.process_time() - start

        prepare = self._preparation()
        model = seeded(self.estimator, seed, **chosen)
        if self.terms.matches_cardinality:
            # Its inner folds must learn their own scaling, so the preparation goes inside.
            whole = make_pipeline(prepare, model)
            model = Thresholded(whole, "cardinality", copies_together=rows.groups is not None)
            prepare = FunctionTransformer()
        with recorded_warnings() as caught:
            X = prepare.fit_transform(rows.X)
            model = answers.fitted_to_labels(model, X, rows.Y, rows.groups)
        return Fitted(
            prepare=prepare,
            model=model,
            chosen=chosen,
            tuning_seconds=tuning_seconds,
            warnings=caught,
            rules=rules,
        )

    def _tune(self, rows: Rows, seed: int) -> tuple[Parameters, dict[str, Rule]]:
        """The setting, and any cuts, that do best on a held-out quarter of the rows."""
        groups = np.arange(len(rows.Y)) if rows.groups is None else rows.groups
        inner, held_out = map(rows.take, tuning_split(groups, seed))
        # A poor setting that loses the search is no news, and neither are its warnings.
        with recorded_warnings(), sharing(len(inner.Y)):
            trials = _Trials(self, self._preparation(), inner, held_out, seed)
            chosen = best_setting(self.terms.search or "sweep", trials.merit, self.grid)
        best = trials.best
        if not self.terms.cuts_for_each_metric or best is None or best.scores is None:
            return chosen, {}
        scores = answers.rounded(best.scores)
        return chosen, better_rules(best.labels, scores, held_out.Y, best.frequencies)

    def _preparation(self) -> BaseEstimator:
        """New steps that turn raw input into what the estimator takes."""
        if isinstance(self.encoder, AsGiven):
            return self.encoder
        steps = []
        if self.encoder is not None:
            steps.append(clone(self.encoder))
        if self.scaling != "none":
            steps.append(Scaler(self.scaling))
        if not answers.takes_sparse(self.estimator):
            steps.append(FunctionTransformer(_dense_within_limit))
        if len(steps) > 1:
            return make_pipeline(*steps)
        return steps[0] if steps else FunctionTransformer()

    def reasons(
        self, fitted: Fitted, data: Dataset, train: np.ndarray, most: int | None = None
    ) -> dict[str, Weights]:
        """Each label's strongest "features" and "labels" that the rows `train` support.

        It is empty for a method that cannot tell.
        """
        if self.traits.supported_weights is None:
            return {}
        rows = self.training_rows(data, train)
        X = fitted.prepare.transform(rows.X)
        Wx, Wy = self.traits.supported_weights(fitted.model, X, rows.Y, rows.groups)
        features = encoding.encoded_names(fitted.prepare, data)
        return {
            "features": _strongest(nonzero_by_name(Wx, features, data.label_names), most),
            "labels": _strongest(nonzero_by_name(Wy, data.label_names, data.label_names), most),
        }


def aimed_at(method: Method, terms: Terms) -> Parameters:
    """The parameter by which a built-in method follows the one metric that the terms aim at."""
    if not (method.traits.serves_a_metric and lookup.is_built_in(method.estimator)):
        return {}
    if terms.uses_published_parameters and "metric" in method.traits.published:
        return {}
    if len(terms.aim) == 1 and terms.aim[0] in SET_METRICS:
        return {"metric": terms.aim[0]}
    return {}


class _Trials:
    """Fits a setting on the `inner` rows, and judges it on those that are `held_out`."""

    def __init__(
        self, procedure: Procedure, prepare: BaseEstimator, inner: Rows, held_out: Rows, seed: int
    ) -> None:
        self._procedure = procedure
        self._inner = inner._replace(X=prepare.fit_transform(inner.X))
        self._held_out = held_out._replace(X=prepare.transform(held_out.X))
        self._seed = seed
        self._warm = None
        traits = procedure.traits
        if traits.warm_starts and traits.shortcuts_hold(procedure.estimator, procedure.grid):
            self._warm = seeded(procedure.estimator, seed, warm_start=True)
        self._best_merit = -np.inf
        #: What the best setting so far made of the held-out rows.
        self.best: Prediction | None = None

    def merit(self, setting: Parameters) -> float:
        if self._warm is None:
            model = seeded(self._procedure.estimator, self._seed, **setting)
        else:
            model = self._warm.set_params(**setting)
        inner = self._inner
        model = answers.fitted_to_labels(model, inner.X, inner.Y, inner.groups)
        predicted = self._prediction(model)
        merit = merit_of(self._held_out.Y, predicted, self._procedure.terms) if setting else 0.0
        if self.best is None or merit > self._best_merit:
            self._best_merit = merit
            self.best = predicted
        return merit

    def _prediction(self, model: BaseEstimator) -> Prediction:
        terms = self._procedure.terms
        X = self._held_out.X
        n_labels = self._inner.Y.shape[1]
        labels = answers.predicted_labels(model, X, n_labels)
        scores = None
        if terms.cuts_for_each_metric or not set(terms.aim) <= set(SET_METRICS):
            scores = answers.checked_scores(model, X, n_labels)
        return Prediction(labels, scores, frequencies=self._inner.Y.mean(axis=0))


def _strongest(weights: Weights, most: int | None) -> Weights:
    return {label: dict(islice(its.items(), most)) for label, its in weights.items()}


def _dense_within_limit(X: Matrix) -> np.ndarray:
    if not isinstance(X, np.ndarray):
        limits.check_dense(X.shape[0], X.shape[1], "An estimator whose tags refuse sparse features")
    return dense(X)
