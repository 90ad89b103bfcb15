"""The search for a rule, against trying each rule in turn."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from mlrepro.metrics import LOWER_IS_BETTER, MEAN_OF_FOUR, SET_METRICS, score_all
from mlrepro.models import CFDL, SVM, MLkNN, Ridge, Thresholded, Transformation
from mlrepro.models.answers import fitted_to_labels, gives_margins
from mlrepro.models.rules import RULES, Rule, best_constant, learn_rules

rng = np.random.default_rng(0)
SCORES = rng.random((600, 8)) ** 2 * np.geomspace(1, 0.1, 8)
Y = (rng.random(SCORES.shape) < SCORES).astype(int)
FREQUENCIES = Y.mean(axis=0)


def as_function(metrics):
    def aim(true, predicted):
        found = score_all(true, predicted)
        return np.mean([-found[key] if key in LOWER_IS_BETTER else found[key] for key in metrics])

    return aim


def merit(rule, scores, metrics=MEAN_OF_FOUR):
    return as_function(metrics)(Y, rule.labels(scores, FREQUENCIES))


def test_a_rule_by_hand():
    scores = np.array([[0.3, 0.15, 0.9, 0.0], [0.15, 0.05, 0.9, 0.0]])
    frequencies = np.array([0.25, 0.04, 0, 1])
    assert Rule(0.2).labels(scores, frequencies).tolist() == [[1, 0, 0, 1], [0, 0, 0, 1]]
    assert Rule(0.5, 0.5).labels(scores, frequencies).tolist() == [[1, 1, 0, 1], [0, 0, 0, 1]]
    filled = Rule(2, at_least_one=True)
    assert filled.labels(scores[:, :3], frequencies[:3]).tolist() == [[1, 0, 0], [1, 0, 0]]
    assert not filled.labels(scores, np.zeros(4)).any()


@pytest.mark.parametrize("metrics", [MEAN_OF_FOUR, *[(key,) for key in SET_METRICS]], ids=str)
def test_counting_all_cuts_at_once_finds_what_trying_each_does(metrics):
    scores = SCORES[:12, :4].round(1)
    frequencies = np.array([0.4, 0.2, 0, 0.1])
    given = (scores, Y[:12, :4], frequencies)
    assert learn_rules(*given, aim=metrics) == learn_rules(*given, aim=as_function(metrics))


def test_each_kind_may_choose_those_before_it():
    rules = learn_rules(SCORES, Y, FREQUENCIES)
    assert tuple(rules) == RULES[1:]
    merits = [merit(rule, SCORES) for rule in rules.values()]
    assert merits == sorted(merits)
    assert not rules["cut"].at_least_one
    assert not rules["at-least-one"].exponent
    assert Rule(**json.loads(json.dumps(asdict(rules["tuned"])))) == rules["tuned"]


def test_a_tie_keeps_the_simpler_rule():
    assert set(learn_rules(Y, Y, FREQUENCIES, own=Y).values()) == {None}
    assert set(learn_rules(Y, Y, FREQUENCIES).values()) == {Rule(0.5)}


@pytest.mark.parametrize("on_margins", [False, True])
def test_rare_labels_get_lower_cuts_for_macro_f1(on_margins):
    scores = logit(SCORES) if on_margins else SCORES
    rules = learn_rules(scores, Y, FREQUENCIES, aim=("macro_f1",), on_margins=on_margins)
    plain = merit(rules["at-least-one"], scores, ("macro_f1",))
    assert merit(rules["tuned"], scores, ("macro_f1",)) > plain + 0.01


@pytest.mark.parametrize(("factor", "shift"), [(1e-20, 0), (1e20, 0), (3, -50), (100, 1000)])
def test_a_cut_is_found_on_any_scale(factor, shift):
    scores = SCORES * factor + shift
    rules = learn_rules(scores, Y, FREQUENCIES)
    expected = merit(learn_rules(SCORES, Y, FREQUENCIES)["cut"], SCORES)
    assert merit(rules["cut"], scores) == pytest.approx(expected)
    assert merit(rules["tuned"], scores) >= expected


def test_rounding_steers_no_rule():
    tied = SCORES.round(1)
    noisy = tied + np.random.default_rng(1).normal(0, 1e-14, tied.shape)
    assert learn_rules(noisy, Y, FREQUENCIES) == learn_rules(tied, Y, FREQUENCIES)


def test_an_undefined_merit_never_wins():
    def precision(true, predicted):
        return true[predicted == 1].mean() if predicted.any() else np.nan

    rule = learn_rules(SCORES, Y, FREQUENCIES, own=0 * Y, aim=precision)["cut"]
    assert rule.labels(SCORES, FREQUENCIES).any()


def test_the_best_constant_serves_its_aim():
    labels = np.array([[0, 0, 1]] * 3 + [[1, 1, 0]] * 2 + [[1, 0, 0]] * 2)
    assert best_constant(labels, ("subset_accuracy",)).tolist() == [False, False, True]
    assert best_constant(labels, ("hamming_loss",)).tolist() == [True, False, False]
    assert best_constant(labels, as_function(["macro_f1"])).all()


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (SVM(), True),
        (LinearSVC(), True),
        (make_pipeline(StandardScaler(), LinearSVC()), True),
        (Transformation(base=LinearSVC()), True),
        (Thresholded(SVM()), True),
        (GridSearchCV(Ridge(), {"alpha": [1]}), False),
        (Thresholded(Ridge(), 0), False),
        (make_pipeline(StandardScaler(), CFDL()), False),
        (LogisticRegression(), False),
        (MLkNN(), False),
    ],
)
def test_margins_are_told_from_other_scores(model, expected):
    assert gives_margins(fitted_to_labels(model, SCORES[:60], Y[:60, :3])) is expected
