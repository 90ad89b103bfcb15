"""How one fit is made and scored. Nothing is encoded, scaled, tuned or cut on test rows."""

import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from mlrepro.arrays import Matrix, dense
from mlrepro.copies import copy_groups
from mlrepro.datasets import Dataset, limits
from mlrepro.experiments.encoding import RawText, encoded_names, raw_input_of
from mlrepro.experiments.jobs import Result, format_setting
from mlrepro.experiments.methods import Grid, seeded
from mlrepro.experiments.splits import Split, tuning_split
from mlrepro.experiments.tuning import DEFAULT_METRICS, Trial, tune
from mlrepro.metrics import LOWER_IS_BETTER, count, score_all, score_counts, score_ranking
from mlrepro.models import CFDL, Prior, Scaler, answers, supported_weights
from mlrepro.models.cfdl import nonzero_by_name
from mlrepro.models.thresholds import Rule, better_rules, labels_from

MOST_REASONS = 6


class Fitted(NamedTuple):
    """A fitted model, the steps that prepare its features, and what happened on the way."""

    prepare: Any
    model: Any
    chosen: dict[str, Any]
    tuning_seconds: float
    warnings: list[warnings.WarningMessage]
    rules: Mapping[str, Rule] = {}


@dataclass(frozen=True, eq=False)
class Procedure:
    """All that decides a result, besides the data, the split and the seed. Workers get it whole.

    `encoder` makes raw features usable. A `grid` is tuned by `search`, for the mean of `metrics`.
    `wrap` puts the whole pipeline inside another estimator, and `inspect` adds columns to a row.
    If it `explains`, a result keeps the strongest of the weights that CFDL's data supports.
    `as_published` tunes with no regard for copies, and ranks the scores as the model gives them.
    If it `chooses_rules`, each metric of label sets is measured under the rule that served it best
    on tuning's held-out rows, and columns such as `own_micro_f1` keep the method's own rule.
    """

    estimator: Any
    scaling: str = "none"
    encoder: Any = None
    grid: Grid = field(default_factory=dict)
    search: str = "sweep"
    metrics: Sequence[str] = DEFAULT_METRICS
    skip_empty_rows: bool = True
    as_published: bool = False
    wrap: Callable[[Any], Any] | None = None
    inspect: Callable[[Fitted, Dataset, Split], dict[str, Any]] | None = None
    explains: bool = False
    chooses_rules: bool = False
    scorers: Mapping[str, Callable[..., float]] = field(default_factory=dict)

    def __call__(self, data: Dataset, split: Split, seed: int) -> Result:
        """Fit on the training rows, and measure every metric on the test rows."""
        (train, test), X, start = split, raw_input_of(self.encoder, data), time.process_time()
        fitted = self.fit(X[train], data.Y[train], seed)
        fit_end = time.process_time()
        with recorded_warnings() as later:
            X_test = fitted.prepare.transform(X[test])
            labels = answers.predicted_labels(fitted.model, X_test, data.Y.shape[1])
            predict_seconds = time.process_time() - fit_end
            scores = answers.checked_scores(fitted.model, X_test, data.Y.shape[1])
        counts = count(data.Y[test], labels)
        columns: dict[str, Any] = score_counts(counts)
        if isinstance(prior := fitted.model, Prior) and prior.metric:
            columns = {k: score_all(data.Y[test], prior.best_for(k, len(test)))[k] for k in columns}
        if self.chooses_rules:
            columns |= {f"own_{key}": value for key, value in columns.items()}
        for key, rule in fitted.rules.items():
            ruled = labels_from(
                answers.rounded(np.asarray(scores)), rule[0], data.Y[train].mean(0), rule[1]
            )
            columns[key] = score_all(data.Y[test], ruled)[key]
        columns |= self._further(data.Y[test], labels, scores, data.Y[train])
        fit_seconds = fit_end - start - fitted.tuning_seconds
        columns |= {"test_rows": len(test), "seconds": fit_seconds + predict_seconds}
        columns |= {"fit_seconds": fit_seconds, "predict_seconds": predict_seconds}
        if self.grid or self.chooses_rules:
            columns["chosen"] = format_setting(fitted.chosen)
            columns["tuning_seconds"] = fitted.tuning_seconds
        if self.inspect:
            with recorded_warnings():
                columns |= self.inspect(fitted, data, split)
        return Result(
            columns,
            {"by_row": counts.by_row.tolist(), "by_label": counts.by_label.tolist()},
            first_lines(fitted.warnings + later),
            reasons_of(fitted, data, train, MOST_REASONS) if self.explains else {},
        )

    def fit(self, X: Matrix, Y: np.ndarray, seed: int) -> Fitted:
        """Tune if there is a grid, and then fit on all the rows."""
        prepare, model = self._preparation(), seeded(self.estimator, seed)
        start, chosen, rules = time.process_time(), dict[str, Any](), {}
        if self.grid or self.chooses_rules:
            split = tuning_split(np.arange(len(Y)) if self.as_published else copy_groups(X), seed)
            judge = partial(self._trial, Y[split[0]], Y[split[1]])
            with recorded_warnings():  # a poor setting that loses the search is no news
                chosen, best = tune(
                    prepare, model, self.grid, X, Y, split, self.search, judge, seed
                )
            if self.chooses_rules and best.scores is not None:
                frequencies = Y[split[0]].mean(axis=0)
                rules = better_rules(
                    best.labels, answers.rounded(best.scores), Y[split[1]], frequencies
                )
            model = seeded(model, seed, **chosen)
        tuning_seconds = time.process_time() - start
        if self.wrap:
            prepare, model = FunctionTransformer(), self.wrap(make_pipeline(prepare, model))
        with recorded_warnings() as caught:
            model = answers.fitted_to_labels(model, prepare.fit_transform(X), Y)
        return Fitted(prepare, model, chosen, tuning_seconds, caught, rules)

    def _trial(self, Y_train: np.ndarray, Y: np.ndarray, model: Any, X: Matrix) -> Trial:
        found, scores = score_all(Y, labels := answers.predicted_labels(model, X, Y.shape[1])), None
        if self.chooses_rules or not set(self.metrics) <= set(found):
            scores = answers.checked_scores(model, X, Y.shape[1])
            found |= self._further(Y, labels, scores, Y_train)
        merit = np.mean([-found[m] if m in LOWER_IS_BETTER else found[m] for m in self.metrics])
        return Trial(float(merit), labels, scores)

    def _further(
        self, Y: np.ndarray, labels: np.ndarray, scores: np.ndarray | None, Y_train: np.ndarray
    ) -> dict[str, float]:
        """The ranking metrics, if there are scores, and the user's own measures."""
        ranked = scores
        if scores is not None and not self.as_published:
            ranked = answers.constants_at_the_ends(scores, Y_train.mean(axis=0))
        found = (
            {}
            if ranked is None
            else score_ranking(Y, answers.rounded(ranked), self.skip_empty_rows)
        )
        for name, scorer in self.scorers.items():
            try:
                with recorded_warnings():
                    value = scorer(*deepcopy((Y.astype(np.int64), labels, scores)))
            except Exception as error:
                raise ValueError(f"The scorer {name}(Y, predicted, scores): {error!r}") from error
            if not isinstance(value, Real) or np.isnan(float(value)):
                raise ValueError(f"The scorer {name} must return one number, not {value!r:.60}.")
            found[name] = float(value)
        return found

    def _preparation(self) -> Any:
        if isinstance(self.encoder, RawText):
            return self.encoder
        steps = [] if self.encoder is None else [clone(self.encoder)]
        if self.scaling != "none":
            steps.append(Scaler(self.scaling))
        if not answers.takes_sparse(self.estimator):
            steps.append(FunctionTransformer(_dense_within_limit))
        return make_pipeline(*steps) if len(steps) > 1 else (*steps, FunctionTransformer())[0]


def reasons_of(fitted: Fitted, data: Dataset, rows: Any, most: int | None = None) -> dict[str, Any]:
    """For CFDL, each label's "features" and "labels" that these training rows support."""
    if not isinstance(model := fitted.model, CFDL):
        return {}
    Wx, Wy = supported_weights(model, fitted.prepare.transform(data.X[rows]), data.Y[rows])
    labels, features = data.label_names, encoded_names(fitted.prepare, data)
    kinds = nonzero_by_name(Wx, features, labels), nonzero_by_name(Wy, labels, labels)
    return {
        kind: {label: dict(islice(weights.items(), most)) for label, weights in of.items()}
        for kind, of in zip(("features", "labels"), kinds, strict=True)
    }


def _dense_within_limit(X: Matrix) -> np.ndarray:
    if not isinstance(X, np.ndarray):
        limits.check_dense(X.shape[0], X.shape[1], "An estimator whose tags refuse sparse features")
    return dense(X)


@contextmanager
def recorded_warnings() -> Iterator[list[warnings.WarningMessage]]:
    """Keep warnings, to be told once in a note and not with a traceback for every split."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for about_code in (DeprecationWarning, FutureWarning):
            warnings.simplefilter("ignore", about_code)
        try:
            yield caught
        except SystemExit as stop:  # which would end the command, perhaps with a status of 0
            raise ValueError(f"The method called sys.exit({stop.code!r}).") from stop
    # scikit-learn's MLP swallows Ctrl-C, and a half-trained one must not pass for a result.
    if any("Training interrupted by user" in str(warning.message) for warning in caught):
        raise KeyboardInterrupt


def first_lines(caught: list[warnings.WarningMessage]) -> list[str]:
    return list(dict.fromkeys(str(w.message).strip().partition("\n")[0] for w in caught))
