import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from mlrepro import CFDL, MLkNN, Thresholded, score_all
from mlrepro.models.rules import best_threshold
from mlrepro.models.thresholds import matching_threshold, per_label_thresholds

rng = np.random.default_rng(0)
X = rng.normal(size=(1200, 6))
Y = (X + rng.normal(0, 1.5, X.shape) > 1.5).astype(int)
TRAIN, TEST = slice(0, 600), slice(600, None)


def test_thresholds_by_hand():
    scores = np.array([[0.9, 0.4, 0.1], [0.3, 0.2, 0.1]])
    assert matching_threshold(scores, 1) == pytest.approx(0.35)
    assert matching_threshold(scores, 0) > 0.9
    assert matching_threshold(scores, 2.6) < 0.1  # the tied pair goes in or stays out together
    for metric in ("micro_f1", "hamming_loss"):
        assert best_threshold(scores, np.array([[1, 1, 0], [1, 0, 0]]), metric) == pytest.approx(
            0.25
        )


def test_a_fixed_threshold():
    model = Thresholded(MLkNN(), 0.2).fit(X, Y)
    np.testing.assert_array_equal(model.predict(X), MLkNN().fit(X, Y).predict_proba(X) >= 0.2)


@pytest.mark.parametrize("inner", [CFDL(), RandomForestClassifier(30, random_state=0)])
def test_cardinality_carries_over_to_new_rows_even_if_the_model_memorises(inner):
    predicted = Thresholded(inner).fit(X[TRAIN], Y[TRAIN]).predict(X[TEST])
    assert predicted.mean() == pytest.approx(Y.mean(), rel=0.15)


def test_tuning_serves_its_metric():
    def scores(metric):
        model = Thresholded(CFDL(), "tuned", metric=metric).fit(X[TRAIN], Y[TRAIN])
        return score_all(Y[TEST], model.predict(X[TEST]))

    for_f1, for_loss = scores("micro_f1"), scores("hamming_loss")
    assert for_f1["micro_f1"] > for_loss["micro_f1"]
    assert for_f1["hamming_loss"] > for_loss["hamming_loss"]


def test_at_least_one_adds_only_the_top_label():
    model = Thresholded(CFDL(), 0.5, at_least_one=True).fit(X, Y)
    plain, filled = model.estimator_.predict(X), model.predict(X)
    empty = plain.sum(axis=1) == 0
    assert empty.any()
    np.testing.assert_array_equal(filled[~empty], plain[~empty])
    np.testing.assert_array_equal(
        filled[empty], np.eye(6)[model.decision_function(X[empty]).argmax(1)]
    )


def test_a_pipeline_may_take_missing_values():
    holed = np.where(X > 2, np.nan, X)
    assert Thresholded(make_pipeline(SimpleImputer(), MLkNN())).fit(holed, Y).predict(holed).any()


@pytest.mark.parametrize("wrong", [{"threshold": "best"}, {"metric": "f1"}])
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        Thresholded(MLkNN(), **wrong).fit(X, Y)


@pytest.mark.parametrize("cv", [1, 2.5, "3"])
def test_inner_folds_must_be_a_count(cv):
    with pytest.raises(ValueError, match="cv must be an integer of at least 2"):
        Thresholded(MLkNN(), cv=cv).fit(X, Y)


@pytest.mark.parametrize("threshold", [0.3, "cardinality"])
def test_the_cut_is_the_one_in_use_and_the_features_are_counted(threshold):
    features = np.random.default_rng(0).normal(size=(80, 5))
    model = Thresholded(MLkNN(), threshold).fit(features, features[:, :3] > 0.8)
    assert model.cut != 0.5
    np.testing.assert_array_equal(
        model.predict(features), model.predict_proba(features) >= model.cut
    )
    assert model.n_features_in_ == 5


def test_a_cut_for_each_label_by_hand():
    scores = np.array([[0.9, 0.3], [0.8, 0.2], [0.7, 0.1], [0.6, 0.0], [0.5, 0.4]])
    labels = np.array([[1, 1], [1, 1], [1, 0], [0, 0], [0, 1]])
    assert per_label_thresholds(scores, labels) == pytest.approx([0.65, 0.15])


def test_a_cut_for_each_label_serves_macro_f1():
    uneven = (X + np.random.default_rng(1).normal(0, 1.5, X.shape) > np.linspace(-2, 3, 6)) * 1
    one, each = (
        Thresholded(CFDL(), rule).fit(X[TRAIN], uneven[TRAIN]) for rule in ("tuned", "per-label")
    )
    before, after = (score_all(uneven[TEST], m.predict(X[TEST]))["macro_f1"] for m in (one, each))
    assert after > before
    assert each.cut.shape == (6,)


@pytest.mark.parametrize("threshold", ["cardinality", "tuned", "per-label"])
def test_a_threshold_is_learnt_with_at_least_one_in_force(threshold):
    labels = Y.copy()
    labels[np.arange(len(Y)), X.argmax(axis=1)] = 1

    def merit(predicted):
        if threshold == "cardinality":
            return -abs(predicted.mean() - labels.mean())
        return score_all(labels, predicted)["macro_f1"]

    model = Thresholded(CFDL(), threshold, metric="macro_f1", cv=None)
    added_afterwards = model.fit(X, labels).set_params(at_least_one=True).predict(X)
    assert merit(model.fit(X, labels).predict(X)) > merit(added_afterwards)
