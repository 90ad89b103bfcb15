from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator

from mlrepro import Dataset, Method, score_all
from mlrepro.copies import exact_copy_groups
from mlrepro.datasets import catalogue
from mlrepro.experiments.measurement import with_commonest_labels
from mlrepro.experiments.methods import METHODS
from mlrepro.metrics import METRICS, SET_METRICS
from mlrepro.models import Ridge
from mlrepro.models.rules import rules_for_each_metric
from mlrepro.reproduction.store import load_results
from mlrepro.reproduction.studies.wide import studies, thirty_sets as wide
from mlrepro.reproduction.studies.wide.columns import dependence

rng = np.random.default_rng(0)
X = rng.normal(size=(300, 6))
Y = (X[:, :4] + rng.normal(size=(300, 4)) > 1.5).astype(int)
DATA = Dataset.from_arrays(X, Y, "toy")
SPLIT = wide.capped_folds(DATA)[0]


def on_equal_terms(estimator, data=DATA):
    return studies.on_equal_terms("", Method("", estimator)).run(data).columns


@pytest.mark.parametrize(("rows", "count"), [(194, 5), (624, 5), (625, 4), (2499, 2), (2500, 1)])
def test_enough_folds_are_used_for_500_test_rows(rows, count):
    assert wide.fold_count(rows) == count


def test_a_fold_is_capped_and_parts_no_copies():
    rows = np.random.default_rng(1).normal(size=(1000, 3))
    data = Dataset.from_arrays(np.vstack([rows, rows]), np.vstack([rows, rows]) > 0)
    folds = wide.capped_folds(data)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(2000))
    groups = exact_copy_groups(data.X)
    for train, test in folds:
        assert len(set(train)) == wide.MOST_TRAINING_ROWS
        assert not np.isin(groups[test], groups[train]).any()


def test_the_kept_labels_are_the_commonest_of_the_training_rows():
    labels = [[1, 0, 1], [1, 0, 1], [0, 1, 0], [0, 1, 0], [0, 1, 0]]
    data = Dataset.from_arrays(X[:5], labels, label_names="abc")
    assert with_commonest_labels(data, np.arange(3), 2).label_names == ["a", "c"]


@pytest.mark.parametrize("name", ["ridge", "svm", "mlknn", "prior"])
def test_test_labels_choose_neither_a_setting_nor_a_rule(name):
    """If the predictions stay as they are, flipping every true cell turns the loss around."""
    flipped = Y.copy()
    flipped[SPLIT[1]] ^= 1
    arm = studies.on_equal_terms(name, METHODS[name])
    before, after = (arm.run(replace(DATA, Y=y)).columns for y in (Y, flipped))
    assert before["chosen"] == after["chosen"]
    assert before["hamming_loss"] + after["hamming_loss"] == pytest.approx(1)


class Timid(Ridge):
    cut = 5


def test_a_poor_cut_of_its_own_costs_a_method_nothing():
    timid, plain = on_equal_terms(Timid()), on_equal_terms(Ridge())
    assert timid["own_micro_f1"] == 0 < plain["own_micro_f1"] < plain["micro_f1"]
    assert timid["micro_f1"] == plain["micro_f1"]


class WithoutScores(BaseEstimator):
    def fit(self, X, Y):
        self.ridge_ = Ridge().fit(X, Y)

    def predict(self, X):
        return self.ridge_.predict(X)


def test_a_method_without_scores_keeps_its_own_rule():
    row = on_equal_terms(WithoutScores())
    assert all(row[key] == row[f"own_{key}"] for key in SET_METRICS)


def test_an_own_rule_that_no_cut_beats_is_kept():
    assert rules_for_each_metric(X[:, :4], Y, Y.mean(axis=0), own=Y).keys() <= {"example_recall"}
    one_each = np.eye(4, dtype=int)[X[:, :4].argmax(axis=1)]
    rules = rules_for_each_metric(X[:, :4], one_each, one_each.mean(axis=0), own=0 * Y)
    rule = rules["subset_accuracy"]
    assert rule.at_least_one
    assert score_all(one_each, X[:, :4] >= rule.cut)["subset_accuracy"] < 1


def test_dependence_is_zero_for_independent_labels_and_one_for_twins():
    labels = np.random.default_rng(2).random((2000, 40)) < 0.1
    assert abs(dependence(labels)) < 0.005
    assert dependence(np.hstack([labels, labels])) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("study", "methods"), [("wide", len(studies.WIDE_METHODS)), ("wide-cfdl", 7)]
)
def test_no_cell_is_empty(study, methods):
    rows = load_results(study)
    assert rows[list(METRICS)].notna().all(axis=None)
    table = rows.pivot_table("micro_f1", "dataset", "method").dropna()
    assert table.shape == (len(catalogue()), methods)
