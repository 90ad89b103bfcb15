"""Labels that determine each other may not explain each other in CFDL."""

import numpy as np
import pytest

from mlrepro.models import CFDL
from mlrepro.models.cfdl_twins import forbidden_links

rng = np.random.default_rng(0)
X = rng.normal(size=(1500, 12))
NOISY = X + 2 * rng.normal(size=X.shape)
FREE = (NOISY[:, -2:] > 0).astype(int)


def one_of(columns):
    return np.eye(columns.shape[1], dtype=int)[columns.argmax(axis=1)]


THREE = one_of(NOISY[:, :3])
FOUR = one_of(NOISY[:, 3:7])
KINDS = {
    "exactly one": THREE,
    "nearly always one": THREE ^ (rng.random(THREE.shape) < 0.003),
    "uneven classes": one_of(NOISY[:, :4] + [3, 1, 0, -1]),
    "two sets": np.hstack([THREE, FOUR]),
    "a sum": np.column_stack([FOUR[:, :2], FOUR[:, :2].sum(axis=1)]),
    "a hierarchy": np.column_stack([FOUR, FOUR[:, :2].sum(axis=1), FOUR[:, 2:].sum(axis=1)]),
    "with a twin and a constant": np.column_stack([THREE, THREE[:, 0], np.zeros(1500, int)]),
}


@pytest.mark.filterwarnings("error::scipy.linalg.LinAlgWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_labels_that_determine_each_other_are_predicted_as_well_as_apart(kind):
    Y = np.hstack([KINDS[kind], FREE])

    def error(model):
        scores = model.fit(X[:1000], Y[:1000]).decision_function(X[1000:])
        return np.mean((scores - Y[1000:]) ** 2)

    assert error(CFDL()) < 1.01 * error(CFDL(lambda4=np.inf))
    forbidden = forbidden_links(Y, 0.9)
    assert forbidden[:3, :3].all()
    assert not forbidden[:-2, -2:].any()
    np.testing.assert_array_equal(forbidden_links(Y, 1), np.eye(Y.shape[1]))


def test_two_sets_may_still_explain_each_other():
    assert not forbidden_links(KINDS["two sets"], 0.9)[:3, 3:].any()


@pytest.mark.parametrize("rows", [20, 31, 34, 45, 500])
def test_labels_that_fit_each_other_by_luck_keep_their_links(rows):
    Y = (np.random.default_rng(rows).random((rows, 30)) < 0.4).astype(int)
    np.testing.assert_array_equal(forbidden_links(Y, 0.9), np.eye(30))
