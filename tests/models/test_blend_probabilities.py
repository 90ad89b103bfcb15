"""The blend's probabilities, and the rule that it learns on them."""

import numpy as np
import pytest
from scipy.special import expit

from mlrepro import Blend, score_all, score_ranking
from mlrepro.models import label_scores
from mlrepro.models.calibration import learn_calibration
from mlrepro.models.rules import learn_rules

rng = np.random.default_rng(0)
X = rng.normal(size=(4500, 8))
Y = (rng.random(X.shape) < expit(X + np.linspace(0.5, -3.5, 8))).astype(int)
TRAIN = slice(0, 500)
TEST = slice(500, None)


@pytest.fixture(scope="module")
def model():
    return Blend().fit(X[TRAIN], Y[TRAIN])


def test_probabilities_are_true_to_their_frequencies(model):
    probabilities = model.predict_proba(X[TEST])
    bands = np.digitize(probabilities, [0.05, 0.1, 0.2, 0.4, 0.6])
    for band in range(6):
        cells = bands == band
        assert probabilities[cells].mean() == pytest.approx(Y[TEST][cells].mean(), abs=0.04)
    assert probabilities[:, -3:].mean() == pytest.approx(Y[TEST, -3:].mean(), rel=0.25)


def test_scores_that_tell_nothing_give_the_frequency():
    scores = np.random.default_rng(1).normal(0.5, 0.3, (2000, 1))
    labels = Y[:2000, [4]]
    probabilities = learn_calibration(scores, labels).probabilities(scores)
    assert np.abs(probabilities - labels.mean()).max() < 0.06


def test_probabilities_rank_as_the_members_mean_does(model):
    expected = score_ranking(Y[TEST], model.mean_scores(X[TEST]))
    assert score_ranking(Y[TEST], label_scores(model, X[TEST])) == pytest.approx(expected)


def test_rare_labels_are_minded(model):
    for_micro = Blend("micro_f1").fit(X[TRAIN], Y[TRAIN])
    found = score_all(Y[TEST], model.predict(X[TEST]))
    assert found["macro_f1"] > score_all(Y[TEST], for_micro.predict(X[TEST]))["macro_f1"]


def test_the_scores_the_cut_and_the_labels_agree():
    labels = np.column_stack([Y[:200], np.zeros(200, int), np.ones(200, int)])
    model = Blend("macro_f1")
    left_out = model.fit_left_out(X[:200], labels)
    frequencies = model.label_frequencies_
    assert model.rule_.exponent
    assert model.rule_ == learn_rules(left_out, labels, frequencies, aim=("macro_f1",))["tuned"]
    predicted = model.predict(X[TEST])
    probabilities = label_scores(model, X[TEST])
    assert (probabilities[:, -2:] == [0, 1]).all()
    np.testing.assert_array_equal(model.rule_.labels(probabilities, frequencies), predicted)
    np.testing.assert_array_equal(model.decision_function(X[TEST]) >= model.cut, predicted)
