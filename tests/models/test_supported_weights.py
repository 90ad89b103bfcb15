import numpy as np
import pytest
from scipy import sparse, special
from sklearn.feature_extraction.text import TfidfTransformer

from mlrepro.models import CFDL, Scaler, supported_weights

TAGS = 4
WORDS_PER_TAG = 3


def listed_weights(X, Y, groups=None):
    X = Scaler("unit-rows").fit_transform(X)
    return supported_weights(CFDL().fit(X, Y), X, Y, groups)[0]


def listed_features(X, Y, groups=None):
    return listed_weights(X, Y, groups) != 0


def assert_right(listed, true, allowed):
    assert listed[true].mean() >= 0.9
    assert listed[~allowed].sum() <= 0.12 * listed.sum()


@pytest.mark.parametrize("rows", [400, 4000])
@pytest.mark.parametrize("has_one_tag", [False, True])
def test_the_words_that_decide_a_tag_are_listed_with_their_stems(rows, has_one_tag):
    rng = np.random.default_rng(0)
    Y = rng.random((rows, TAGS)) < 0.3
    if has_one_tag:
        Y = np.eye(TAGS, dtype=bool)[rng.integers(TAGS, size=rows)]
    deciding = np.repeat(Y, WORDS_PER_TAG, axis=1) & (
        rng.random((rows, TAGS * WORDS_PER_TAG)) < 0.4
    )
    words = np.hstack([deciding, rng.poisson(3 / np.arange(5, 305), size=(rows, 300))])
    X = TfidfTransformer().fit_transform(sparse.csr_array(np.hstack([words, words])))

    true = np.zeros((words.shape[1], TAGS), bool)
    true[: deciding.shape[1]] = np.repeat(np.eye(TAGS), WORDS_PER_TAG, axis=0)
    true = np.vstack([true, true])
    weights = listed_weights(sparse.csr_array(X), Y)
    allowed = true.copy()
    if has_one_tag:  # then one tag's words truly speak against the others
        allowed |= true.any(axis=1, keepdims=True) & (weights < 0)
    assert_right(weights != 0, true, allowed)
    assert true[np.abs(weights).argmax(axis=0), range(TAGS)].all()


@pytest.mark.parametrize("correlation", [0, 0.7])
def test_correlated_features_are_told_apart(correlation):
    rng = np.random.default_rng(0)
    covariance = correlation ** np.abs(np.subtract.outer(np.arange(60), np.arange(60)))
    X = rng.normal(size=(600, 60)) @ np.linalg.cholesky(covariance).T
    true = np.arange(60)[:, None] % 20 == np.arange(20)
    Y = rng.random((600, 20)) < special.expit(X @ true)
    assert_right(listed_features(X, Y), true, allowed=true)


def test_a_twin_label_hides_no_feature():
    X = np.random.default_rng(0).normal(size=(300, 10))
    Y = X[:, [0, 0, 1]] > 0
    assert np.argwhere(listed_features(X, Y)).tolist() == [[0, 0], [0, 1], [1, 2]]


def test_the_visits_of_a_patient_are_no_further_evidence():
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(80), 10)
    X = rng.normal(size=(80, 20))[patients] + 0.5 * rng.normal(size=(800, 20))
    Y = (rng.random((80, 5)) < 0.4)[patients]
    assert listed_features(X, Y).sum() > 10
    assert listed_features(X, Y, groups=patients).sum() <= 1


def test_groups_of_the_wrong_length_are_refused():
    X = np.random.default_rng(0).normal(size=(30, 3))
    with pytest.raises(ValueError, match="each of 30 rows"):
        listed_features(X, X > 0, groups=[0, 1])
