"""The suite that every estimator of ours must pass. A new entry in METHODS joins it by itself."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlrepro import CFDL, MLkNN, Thresholded, score_all
from mlrepro.experiments.methods import METHODS
from mlrepro.models import Forest, Prior, label_scores
from mlrepro.models.base import MultiLabelClassifier

# Smaller than the defaults, for speed alone.
SMALLER = {"mlbtc-blog": {"size_fraction": 0.7}, "forest": {"n_estimators": 10}}
ESTIMATORS = {
    name: method.pipeline(**SMALLER.get(name, {}))["model"]
    for name, method in METHODS.items()
    if isinstance(method.estimator, MultiLabelClassifier)
} | {
    "cardinality": Thresholded(MLkNN()),
    "tuned": Thresholded(CFDL(), "tuned", cv=None),
    "per-label": Thresholded(CFDL(), "per-label"),
}
pytestmark = pytest.mark.filterwarnings(
    "error", "ignore::pytest.PytestUnraisableExceptionWarning", "ignore::scipy.linalg.LinAlgWarning"
)


@pytest.fixture(params=ESTIMATORS)
def model(request):
    return clone(ESTIMATORS[request.param])


def toy(n=60, q=3):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 5))
    return X, (X[:, :q] > 0).astype(int)


def scores_of(model, X, Y):
    return label_scores(clone(model).fit(X, Y), X)


def assert_well_formed(model, X, Y):
    predicted, scores = model.fit(X, Y).predict(X), label_scores(model, X)
    assert type(predicted) is type(scores) is np.ndarray
    assert predicted.shape == scores.shape == Y.shape
    assert set(np.unique(predicted)) <= {0, 1}
    assert np.isfinite(scores).all()
    if hasattr(model, "predict_proba"):
        assert scores.min() >= 0
        assert scores.max() <= 1
    return predicted


def test_learns_an_easy_problem(model):
    X, Y = toy(240)
    loss = score_all(Y[180:], model.fit(X[:180], Y[:180]).predict(X[180:]))["hamming_loss"]
    assert loss > 0.3 if isinstance(model, Prior) else loss < 0.25


@pytest.mark.parametrize("density", [0.1, 1])
def test_dense_sparse_and_frames_agree(model, density):
    X, Y = toy()
    X = X.round() * (np.random.default_rng(1).random(X.shape) < density)  # with many ties
    expected = scores_of(model, X, Y)
    for form in (sparse.csr_matrix, sparse.coo_array, pd.DataFrame, np.ndarray.tolist):
        np.testing.assert_array_equal(scores_of(model, form(X), form(Y)), expected)


def test_every_spelling_of_labels_agrees(model):
    X, Y = toy()
    expected = scores_of(model, X, Y)
    for labels in (Y.astype(bool), 2 * Y - 1, Y.astype(np.int8), Y.astype(np.uint64), Y * 1.0):
        np.testing.assert_array_equal(scores_of(model, X, labels), expected)


def test_constant_labels_are_predicted_as_that_constant(model):
    X, Y = toy()
    Y = np.column_stack([np.zeros(60, int), Y, np.ones(60, int)])
    assert_well_formed(model, X, Y)
    assert (model.predict(50 * X)[:, [0, -1]] == [0, 1]).all()


@pytest.mark.parametrize("value", [0, 1])
def test_only_constant_labels(model, value):
    assert (assert_well_formed(model, toy()[0], np.full((60, 2), value)) == value).all()


def test_identical_labels(model):
    X, Y = toy()
    predicted = assert_well_formed(model, X, Y[:, [0, 0, 1]])
    assert np.mean(predicted[:, 0] == predicted[:, 1]) > 0.85


def test_rows_with_no_label_and_a_label_with_one_row(model):
    X, Y = toy()
    Y[::2], Y[:, 2] = 0, np.arange(60) == 1
    assert_well_formed(model, X, Y)


def test_one_label(model):
    X, Y = toy(q=1)
    predicted = assert_well_formed(model, X, Y)
    assert isinstance(model, Prior) or np.mean(predicted == Y) > 0.75
    np.testing.assert_array_equal(model.fit(X, Y.ravel()).predict(X), predicted)


@pytest.mark.parametrize("n", [1, 2, 4])
def test_fewer_rows_than_neighbours(model, n):
    assert_well_formed(model, *toy(n))


@pytest.mark.parametrize("value", [0, 3])
def test_features_that_say_nothing(model, value):
    assert_well_formed(model, np.full((60, 1), value), toy()[1])


def test_inputs_are_left_unchanged_and_unshared(model):
    X, Y = toy()
    Y = 2 * Y - 1
    X_before, Y_before = X.copy(), Y.copy()
    scores = label_scores(model.fit(X, Y), X)
    np.testing.assert_array_equal(X, X_before)
    np.testing.assert_array_equal(Y, Y_before)
    X[:], Y[:] = 0, 1
    np.testing.assert_array_equal(label_scores(model, X_before), scores)


def test_a_seed_gives_one_result_at_any_n_jobs(model):
    X, Y = toy()
    expected = scores_of(model, X, Y)
    if "n_jobs" in model.get_params():
        model.set_params(n_jobs=2)
    np.testing.assert_array_equal(scores_of(model, X, Y), expected)


def test_a_row_is_predicted_alone_as_in_a_batch(model):
    X, Y = toy()
    np.testing.assert_allclose(label_scores(model.fit(X, Y), X[:1]), label_scores(model, X)[:1])


def test_survives_pickling(model):
    X, Y = toy()
    restored = pickle.loads(pickle.dumps(model.fit(X, Y)))
    np.testing.assert_array_equal(label_scores(restored, X), label_scores(model, X))


@pytest.mark.parametrize("q", [2, 3])
def test_works_with_scikit_learn(model, q):
    X, Y = toy(q=q)
    pipeline = make_pipeline(StandardScaler(), model)
    found = cross_validate(pipeline, X, Y, cv=2, scoring="roc_auc", error_score="raise")
    assert found["test_score"].mean() > (0.49 if isinstance(model, Prior) else 0.65)


def test_works_in_a_grid_search(model):
    X, Y = toy()
    search = GridSearchCV(make_pipeline(StandardScaler(), model), {}, cv=2, error_score="raise")
    search.set_params(param_grid={"standardscaler__with_std": [True, False]})
    assert search.fit(X, 2 * Y - 1).predict(X).shape == Y.shape


@pytest.mark.parametrize("estimator", [MLkNN(), Forest(5)])
def test_cross_val_predict_gives_scores(estimator):
    assert cross_val_predict(estimator, *toy(), cv=2, method="predict_proba").shape == (60, 3)


def test_bad_input_names_its_cause(model):
    X, Y = toy()
    with pytest.raises(NotFittedError):
        model.predict(X)
    for features, labels, cause in [
        (np.where(X > 2, np.nan, X), Y, "NaN"),
        (np.where(X > 2, np.inf, X), Y, "infinity"),
        (X, np.where(Y == 1, np.nan, Y), "missing labels"),
        (X, 3 * Y, "not counts or classes"),
        (X, Y - np.eye(60, 3), "binary"),
        (X, Y[:50], "60 rows, but Y has 50"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.fit(features, labels)
    with pytest.raises(ValueError, match="4 features"):
        model.fit(X, Y).predict(X[:, :4])
