import numpy as np
import pytest
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import laplacian_kernel

from mlrepro import Blend, score_all
from mlrepro.copies import copy_groups
from mlrepro.models import FeatureWeighting, blend, blend_members

pytestmark = pytest.mark.filterwarnings("error", "ignore::pytest.PytestUnraisableExceptionWarning")
rng = np.random.default_rng(0)
X = rng.normal(size=(900, 6))
Y = (X[:, :4] + rng.normal(0, 1, (900, 4)) > 1.2).astype(int)
TRAIN, TEST = slice(0, 450), slice(450, None)


def fitted(name, features, labels):
    member, rng = blend.MEMBERS[name](), np.random.default_rng(0)
    return member, member.fit(features, labels, copy_groups(features), rng, lambda items, _: items)


def test_the_leave_one_out_scores_are_those_of_refitting():
    member, unseen = fitted("kernel", X[:40], Y[:40])
    K = laplacian_kernel(X[:40], gamma=1 / member.width)
    for row in (0, 17):
        rest = np.arange(40) != row
        library = KernelRidge(alpha=member.ridge, kernel="precomputed")
        library.fit(K[rest][:, rest], Y[:40][rest] - member.mean)
        np.testing.assert_allclose(unseen[row], library.predict(K[[row]][:, rest])[0] + member.mean)


def test_with_every_row_as_a_landmark_the_large_route_is_the_exact_one(monkeypatch):
    monkeypatch.setattr(blend_members, "RIDGES", [1])
    exact, expected = fitted("kernel", X[:90], Y[:90])
    for name, value in {"MOST_EXACT_ROWS": 50, "LANDMARKS": 90, "BLOCK_ROWS": 25}.items():
        monkeypatch.setattr(blend_members, name, value)
    member, unseen = fitted("kernel", X[:90], Y[:90])
    np.testing.assert_allclose(unseen, expected, atol=1e-3)
    np.testing.assert_allclose(member.scores(X[TEST]), exact.scores(X[TEST]), atol=1e-3)
    monkeypatch.setattr(blend_members, "LANDMARKS", 30)
    assert fitted("kernel", np.tile(X[:9], (10, 1)), Y[:90])[0].landmarks.shape == (30, 6)


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("name", blend.MEMBERS)
def test_no_member_has_seen_the_rows_that_it_scores_or_their_copies(name, copies):
    noise = np.random.default_rng(1)
    features, labels = noise.normal(size=(100, 80)), noise.integers(2, size=(100, 30))
    features, labels = np.tile(features, (copies, 1)), np.tile(labels, (copies, 1))
    member, unseen = fitted(name, features, labels)
    assert abs(np.corrcoef(unseen.ravel(), labels.ravel())[0, 1]) < 0.1
    assert np.corrcoef(member.scores(features).ravel(), labels.ravel())[0, 1] > 0.5


def test_the_weights_go_to_the_member_that_fits_the_data():
    crossed = (X[:, [0]] * X[:, [1]] > 0).astype(int)
    weights = Blend().fit(X[TRAIN], crossed[TRAIN]).weights_
    assert weights["linear"] < 0.1
    assert sum(weights.values()) == pytest.approx(1)


def test_the_cut_serves_the_metric():
    models = [Blend(metric).fit(X[TRAIN], Y[TRAIN]) for metric in ("micro_f1", "hamming_loss")]
    for_f1, for_loss = (score_all(Y[TEST], model.predict(X[TEST])) for model in models)
    assert models[0].cut < models[1].cut
    assert for_f1["micro_f1"] > for_loss["micro_f1"]
    assert for_loss["hamming_loss"] < for_f1["hamming_loss"]


def test_a_row_is_left_empty_only_if_training_rows_are():
    one_each = np.eye(9, dtype=int)[X.argmax(axis=1)]
    assert Blend().fit(X[:90], one_each[:90]).predict(X[TEST] / 9).any(axis=1).all()
    assert not Blend().fit(X[:90], Y[:90]).predict(X[TEST]).any(axis=1).all()


def test_threads_do_not_change_the_trees(monkeypatch):
    found = []
    for threads in (1, 3):
        monkeypatch.setattr(blend_members, "allowed_threads", lambda count=threads: count)
        found.append(fitted("trees", X[:90], Y[:90])[1])
    np.testing.assert_array_equal(*found)


def test_five_rows():
    labels = np.array([[1, 0], [1, 0], [1, 0], [0, 1], [0, 1]])
    model = Blend().fit([[0], [1], [2], [8], [9]], labels)
    assert model.predict([[0.5], [9]]).tolist() == [[1, 0], [0, 1]]


def test_a_hundred_thousand_sparse_features():
    labels = Y[:120, :2]
    noise = sparse.random_array((120, 99_998), density=1e-4, rng=0)
    wide = sparse.hstack([sparse.csr_array(labels), noise], format="csr")
    np.testing.assert_array_equal(
        Blend().fit(wide[:80], labels[:80]).predict(wide[80:]), labels[80:]
    )


@pytest.mark.parametrize("density", [0.1, 1])
def test_units_do_not_matter(density):
    features = X * (np.random.default_rng(2).random(X.shape) < density)
    plain, other = (
        FeatureWeighting().fit_transform(features * unit) for unit in (1, 8.0 ** np.arange(6))
    )
    assert sparse.issparse(plain) == (density < 1)
    assert abs(plain - other).max() < 1e-9


def test_only_a_long_fit_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(blend, "QUIET_SECONDS", 1e6)
    Blend().fit(X[:30], Y[:30])
    monkeypatch.setattr(blend, "QUIET_SECONDS", 0)
    Blend(verbose=False).fit(X[:30], Y[:30])
    assert capsys.readouterr().err == ""
    Blend().fit(X[:30], Y[:30])
    assert "Blend, trees" in capsys.readouterr().err


@pytest.mark.parametrize("setting", [{"metric": "coverage"}, {"members": "svm"}, {"members": []}])
def test_a_wrong_setting_is_named(setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} must be"):
        Blend(**setting).fit(X, Y)
