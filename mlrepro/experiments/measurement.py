"""One row of results: fit on a split's training rows, and measure everything on its test rows."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from mlrepro.datasets import Dataset
from mlrepro.experiments.encoding import raw_input_of
from mlrepro.experiments.procedure import Fitted, Procedure, rows_of
from mlrepro.experiments.recording import first_lines, recorded_warnings
from mlrepro.experiments.scoring import Prediction, own_measures, ranking_metrics
from mlrepro.experiments.settings import format_setting
from mlrepro.metrics import count, score_all, score_counts
from mlrepro.models import answers
from mlrepro.models.parts.parallel import one_thread
from mlrepro.models.thresholds import labels_from
from mlrepro.runner.jobs import Columns, Result, Split

#: Reads further columns of a row off the fitted model.
Inspector: TypeAlias = Callable[[Fitted, Dataset, Split], Columns]

#: A report lists at most so many features, and so many labels, for each label.
MOST_REASONS = 6


@dataclass(frozen=True, kw_only=True, eq=False)
class Measurement:
    """The work of a task. If it `explains`, its result says what the model goes by."""

    procedure: Procedure
    inspect: Inspector | None = None
    explains: bool = False

    def __call__(self, data: Dataset, split: Split, seed: int) -> Result:
        most_labels = self.procedure.terms.most_labels
        if most_labels:
            data = with_commonest_labels(data, split[0], most_labels)
        with one_thread():  # which fixes the order of sums, and so the result
            return self._measure(data, split, seed)

    def _measure(self, data: Dataset, split: Split, seed: int) -> Result:
        procedure = self.procedure
        train, test = split
        training = procedure.training_rows(data, train)
        X_test = rows_of(raw_input_of(procedure.encoder, data), test)
        Y = data.Y[test]

        start = time.process_time()
        fitted = procedure.fit(training, seed)
        fit_end = time.process_time()
        with recorded_warnings() as later_warnings:
            X_test = fitted.prepare.transform(X_test)
            labels = answers.predicted_labels(fitted.model, X_test, Y.shape[1])
            predict_seconds = time.process_time() - fit_end
            scores = answers.checked_scores(fitted.model, X_test, Y.shape[1])
        predicted = Prediction(labels, scores, frequencies=training.Y.mean(axis=0))
        fit_seconds = fit_end - start - fitted.tuning_seconds

        counts = count(Y, labels)
        columns = self._label_set_metrics(score_counts(counts), fitted, Y, predicted)
        columns |= ranking_metrics(Y, predicted, procedure.terms)
        columns |= own_measures(Y, predicted, procedure.terms)
        columns["test_rows"] = len(test)
        columns["seconds"] = fit_seconds + predict_seconds
        columns["fit_seconds"] = fit_seconds
        columns["predict_seconds"] = predict_seconds
        if procedure.tunes:
            columns["chosen"] = format_setting(fitted.chosen)
            columns["tuning_seconds"] = fitted.tuning_seconds
        if self.inspect:
            with recorded_warnings():
                columns |= self.inspect(fitted, data, split)

        result = Result(columns, warnings=first_lines(fitted.warnings + later_warnings))
        if not procedure.terms.most_labels:  # or a label's column would depend on the split
            result.counts = {"by_row": counts.by_row.tolist(), "by_label": counts.by_label.tolist()}
        if self.explains:
            result.reasons = procedure.reasons(fitted, data, train, MOST_REASONS)
        return result

    def _label_set_metrics(
        self, own: dict[str, float], fitted: Fitted, Y: np.ndarray, predicted: Prediction
    ) -> Columns:
        """`own` has the metrics of the labels that the model predicts."""
        columns: Columns = dict(own)
        labels_for_metric = self.procedure.traits.labels_for_metric
        if labels_for_metric and not self.procedure.terms.matches_cardinality:
            for key in own:
                labels = labels_for_metric(fitted.model, key, len(Y))
                if labels is not None:
                    columns[key] = score_all(Y, labels)[key]
        if self.procedure.terms.cuts_for_each_metric:
            columns |= {f"own_{key}": value for key, value in columns.items()}
        for key, (cut, at_least_one) in fitted.rules.items():
            scores = answers.rounded(np.asarray(predicted.scores))
            labels = labels_from(scores, cut, predicted.frequencies, at_least_one)
            columns[key] = score_all(Y, labels)[key]
        return columns


def with_commonest_labels(data: Dataset, rows: np.ndarray, most: int) -> Dataset:
    """The set with only the `most` labels that these rows have most often, in their old order."""
    by_frequency = np.argsort(-data.Y[rows].sum(axis=0), kind="stable")
    kept = np.sort(by_frequency[:most])
    return replace(data, Y=data.Y[:, kept], label_names=[data.label_names[j] for j in kept])
