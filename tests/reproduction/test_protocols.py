from dataclasses import replace
from math import inf

import numpy as np
import pytest

from mlrepro import Dataset
from mlrepro.experiments.inputs import named_method
from mlrepro.experiments.jobs import Job, format_setting, parse_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.procedure import Fitted
from mlrepro.experiments.splits import grouped_folds, grouped_holdouts, holdouts
from mlrepro.experiments.tuning import sweep, whole_grid
from mlrepro.reproduction import extra_columns, protocols
from mlrepro.reproduction.studies import CFDL_METHODS, STUDIES, cfdl_study

rng = np.random.default_rng(0)
X = rng.normal(size=(100, 6))
Y = (X[:, :4] + rng.normal(size=(100, 4)) > 0).astype(int)
DATA = Dataset("toy", X, Y, list("abcdef"), list("wxyz"), np.zeros(6, bool))


@pytest.mark.parametrize("method", CFDL_METHODS)
def test_the_test_rows_change_no_choice(method):
    job, (_, test) = Job("toy", method, 0, "search=sweep"), holdouts(100)[0]
    flipped, moved = Y.copy(), X.copy()
    flipped[test] ^= 1
    moved[test] *= 100
    before = protocols.holdout(job, DATA).columns
    after = protocols.holdout(job, replace(DATA, Y=flipped)).columns
    assert set(parse_setting(before["chosen"])) == set(METHODS[method].grid)
    assert after["chosen"] == before["chosen"]
    assert after["hamming_loss"] == pytest.approx(1 - before["hamming_loss"])  # same predictions
    assert protocols.holdout(job, replace(DATA, X=moved)).columns["chosen"] == before["chosen"]


def test_the_sweep_starts_in_the_middle_goes_once_and_keeps_ties():
    grid = {"a": [1, 2, 3], "b": [1, 2, 3], "idle": [1, 2, 3, 4]}

    def quality(a, b, idle):
        return {(1, 2): 1, (1, 3): 2, (3, 3): 9}.get((a, b), 0)

    assert sweep(quality, grid) == {"a": 1, "b": 3, "idle": 3}
    assert whole_grid(quality, grid) == {"a": 3, "b": 3, "idle": 1}


def test_without_wy_every_prediction_rule_is_the_same():
    row = protocols.holdout(Job("toy", "cfdl", 0, "lambda4=inf"), DATA).columns
    split = holdouts(100)[0]
    steps = METHODS["cfdl"].pipeline(lambda4=inf).fit(X[split[0]], Y[split[0]])
    rules = extra_columns.tuning_and_weights(Fitted(*steps, {"lambda4": inf}, 0, []), DATA, split)
    assert {rules[f"{rule}_micro_f1"] for rule in ("no_wy", "feedback", "oracle")} == {
        row["micro_f1"]
    }


def test_grouped_folds_keep_equal_rows_together():
    groups = np.arange(100) % 30
    assert not any(set(groups[train]) & set(groups[test]) for train, test in grouped_folds(groups))


def test_settings_survive_a_round_trip():
    setting = {"a": 4.0**-5, "b": "min-max", "c": inf, "d": False, "e": 3, "f": "none"}
    assert parse_setting(format_setting(setting)) == setting
    assert format_setting({"x": 1e3}) == format_setting({"x": 1000})


def test_the_grid_search_has_the_same_fits_under_another_setting():
    assert [job[:3] for job in cfdl_study("grid").jobs] == [job[:3] for job in STUDIES["cfdl"].jobs]
    assert {job.setting for job in cfdl_study("grid").jobs} == {"search=grid"}


def test_both_rules_are_compared_at_equal_numbers_of_labels():
    row = protocols.holdout(
        Job("toy", "cfdl", 0, "inspect=feedback;lambda3=1;lambda4=1"), DATA
    ).columns
    assert row["equal_count_density"] == row["feedback_density"] != row["density"]


def test_grouped_holdouts_keep_equal_rows_together():
    groups = np.arange(100) % 30
    assert not any(set(groups[a]) & set(groups[b]) for a, b in grouped_holdouts(groups))


@pytest.mark.parametrize(
    ("dataset", "setting", "solver"),
    [
        ("enron", "search=sweep", "admm"),
        ("enron", "lambda3=0.1", "admm"),
        ("enron", "search=sweep;solver=backtracking", "backtracking"),
        ("enron", "fit_intercept=False", "scaled"),
        ("enron", "reading=sharing;search=sweep", "scaled"),
        ("yeast", "search=sweep", "scaled"),
        ("medical", "search=sweep", "scaled"),
    ],
)
def test_admm_serves_the_grid_where_it_saves_time(dataset, setting, solver):
    text = protocols.holdout.setting(Job(dataset, "cfdl", 0, setting), METHODS["cfdl"])
    assert protocols.holdout.procedure(METHODS["cfdl"], text).estimator.solver == solver


@pytest.mark.parametrize(
    ("features", "tune", "solver"),
    [(1001, "sweep", "admm"), (1001, None, "scaled"), (30_000, "sweep", "scaled")],
)
def test_evaluate_chooses_the_solver_as_the_studies_do(features, tune, solver):
    data = Dataset.from_arrays(np.eye(4, features), np.eye(4, 2))
    assert named_method("cfdl").procedure(data, None, tune, None).estimator.solver == solver
