import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.linalg import LinAlgWarning
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, LogisticRegression

from mlrepro import CFDL
from mlrepro.arrays import dense
from mlrepro.models.apg import Problem, minimise
from mlrepro.models.cfdl_objective import Objective
from mlrepro.models.parts.matrices import soft_threshold

rng = np.random.default_rng(0)
X = rng.normal(size=(120, 12)) + 0.5
Y = (X[:, :4] + X[:, [0]] + rng.normal(0, 0.5, (120, 4)) > 1).astype(int)
X_SPARSE = sparse.random_array((120, 200), density=0.03, rng=rng, format="csr")


def written_out(X, Y, Wx, Wy, lambdas, sharing, centre):
    """The objective, straight from its formula."""
    C = Y.T @ Y / np.sqrt(np.outer(Y.sum(axis=0), Y.sum(axis=0)))
    L, X = np.diag(C.sum(axis=1)) - C, dense(X)
    if centre:
        X, Y = X - X.mean(axis=0), Y - Y.mean(axis=0)
    return (
        lambdas[0] / 2 * np.sum((X @ Wx + Y @ Wy - Y) ** 2)
        + sharing / 2 * np.trace(Wx @ L @ Wx.T)
        + lambdas[1] / 2 * np.trace(Wy @ L @ Wy.T)
        + lambdas[2] * np.abs(Wx).sum()
        + lambdas[3] * np.abs(Wy).sum()
    )


@pytest.mark.parametrize("centre", [True, False])
@pytest.mark.parametrize("features", [X, X_SPARSE], ids=["dense", "sparse"])
def test_value_gradient_and_curvature(features, centre):
    d, lambdas = features.shape[1], (2.0, 3.0, 0.5, 0.7)
    objective = Objective(features, Y, lambdas, 5.0, centre)
    W = np.random.default_rng(1).normal(size=(d + 4, 4))
    value, gradient = objective.loss(W)
    expected = written_out(features, Y, W[:d], W[d:], lambdas, 5.0, centre)
    assert value + objective.penalty(W) == pytest.approx(expected)
    for entry in [(0, 0), (7, 2), (d, 1), (d + 3, 2)]:
        nudge = np.zeros_like(W)
        nudge[entry] = 1e-3
        above, below = objective.loss(W + nudge)[0], objective.loss(W - nudge)[0]
        assert gradient[entry] == pytest.approx((above - below) / 2e-3, rel=1e-6)
        assert objective.curvature[entry] == pytest.approx((above - 2 * value + below) / 1e-6, 1e-3)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("features", [X, X_SPARSE], ids=["dense", "sparse"])
def test_without_wy_and_sharing_it_is_the_lasso(features, intercept):
    ours = CFDL(2, 1, 1, np.inf, 0, intercept, tol=1e-9).fit(features, Y)
    lasso = Lasso(1 / 2 / 120, fit_intercept=intercept, tol=1e-12).fit(features, Y)
    np.testing.assert_allclose(ours.decision_function(features), lasso.predict(features), atol=1e-5)


def test_the_history_ends_at_the_objective_and_scores_are_the_closed_form():
    model = CFDL(fit_intercept=False).fit(X, Y)
    Wx, Wy = model.feature_weights_, model.label_weights_
    assert Wy.any()
    assert not Wy.diagonal().any()
    assert len(model.objective_history_) == model.n_iter_
    expected = written_out(X, Y, Wx, Wy, (1e3, 1e3, 1e2, 1e3), 1, centre=False)
    assert model.objective_history_[-1] == pytest.approx(expected)
    scores = X @ Wx @ np.linalg.inv(np.eye(4) - Wy)
    np.testing.assert_allclose(model.decision_function(X), scores, atol=1e-12)
    np.testing.assert_array_equal(model.predict(X), scores >= 0.5)


@pytest.mark.parametrize(
    "lambdas", [(1e3, 1e3, 1e2, 1e3), (1e5, 1, 10, 0.1), (1, 1e5, 0.1, 0.1), (1, 0, 0, 0)]
)
@pytest.mark.parametrize("solver", ["scaled", "backtracking", "admm"])
def test_the_default_tolerance_holds(lambdas, solver):
    minimum = CFDL(*lambdas, tol=1e-10, max_iter=10**5).fit(X, Y).objective_history_[-1]
    reached = CFDL(*lambdas, solver=solver).fit(X, Y).objective_history_[-1]
    assert reached == pytest.approx(minimum, rel=1e-4)


def test_scaling_all_five_weights_changes_nothing():
    small, large = CFDL(1, 2, 3, 4, 5).fit(X, Y), CFDL(1e6, 2e6, 3e6, 4e6, 5e6).fit(X, Y)
    np.testing.assert_allclose(small.coef_, large.coef_, atol=1e-6)


def test_a_warm_start_saves_iterations_and_survives_new_shapes():
    model = CFDL(warm_start=True).fit(X, Y)
    assert model.set_params(lambda3=90).fit(X, Y).n_iter_ < CFDL(lambda3=90).fit(X, Y).n_iter_
    assert model.fit(X[:, :5], Y).feature_weights_.shape == (5, 4)


def test_warnings():
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        CFDL(max_iter=3).fit(X, Y)
    with pytest.warns(LinAlgWarning, match="near singular"):
        CFDL(lambda2=0, lambda4=1, twin_correlation=1).fit(X, Y[:, [0, 0, 1]])


def test_features_and_labels_by_name():
    features = pd.DataFrame(X[:, :3], columns=["salt", "sand", "noise"])
    sea = features["salt"] > 0.5
    labels = pd.DataFrame({"sea": sea, "beach": sea & (features["sand"] > 0)})
    model = CFDL(1, 0, 8, 3, 0).fit(features, labels)
    assert next(iter(model.specific_features()["sea"])) == "salt"
    assert "noise" not in model.specific_features()["beach"]
    assert list(model.dependent_labels()["beach"]) == ["sea"]
    assert list(model.dependent_labels(["a", "b"])) == ["a", "b"]


def test_wide_sparse_features_stay_sparse():
    wide = sparse.random_array((600, 50_000), density=4e-4, rng=1, format="csr")
    tracemalloc.start()
    CFDL(lambda3=500).fit(wide, np.tile(Y, (5, 1))).predict(wide)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 600 * 50_000 * 8 / 4


def l1_logistic_regression():
    y = Y[:, 0]

    def loss(w):
        return np.sum(np.logaddexp(0, X @ w) - y * (X @ w)), X.T @ (expit(X @ w) - y)

    def error(w, gradient, _):
        return np.abs(w - soft_threshold(w - gradient, 2.0)).max()

    return Problem(
        loss, lambda w: 2 * np.abs(w).sum(), lambda w, t: soft_threshold(w, 2 * t), error
    )


@pytest.mark.parametrize("momentum", ["none", "fista", "restart"])
def test_the_solver_takes_another_loss(momentum):
    found = minimise(l1_logistic_regression(), np.zeros(12), momentum=momentum, tol=1e-5)
    library = LogisticRegression(
        C=0.5, l1_ratio=1, solver="liblinear", fit_intercept=False, tol=1e-9
    )
    assert found.converged
    np.testing.assert_allclose(found.W, library.fit(X, Y[:, 0]).coef_[0], atol=1e-4)


def test_the_shortcut_for_quadratic_losses_takes_the_same_steps():
    problem, start = Objective(X, Y, (1, 1, 1, 1), 1, True).problem(), np.zeros((16, 4))
    short, long = (minimise(replace(problem, quadratic=q), start).history for q in (True, False))
    np.testing.assert_allclose(short, long)


def test_the_line_search_survives_a_loss_whose_last_digits_are_lost():
    exact, start = Objective(X, Y, (1, 1, 1, 1), 1, True).problem(), np.zeros((16, 4))

    def coarse_loss(W):
        value, gradient = exact.loss(W)
        return round(value, 2), gradient

    found = minimise(replace(exact, loss=coarse_loss), start, tol=1e-6, max_iter=2000)
    assert found.converged
    np.testing.assert_allclose(found.W, minimise(exact, start, tol=1e-8).W, atol=1e-4)


ODD_COLUMNS = np.column_stack([X * np.logspace(0, 8, 12), X[:, 0], np.zeros(120), np.full(120, 7)])


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    "features", [X, X_SPARSE, ODD_COLUMNS], ids=["dense", "sparse", "unlike and constant"]
)
@pytest.mark.parametrize(
    "weights",
    [(1e4, 1e3, 1, 1, 1), (1, 0, 0.1, 0.1, 0), (1, 1e5, 0.1, 0, 1e3), (2, 1, 1, np.inf, 0)],
    ids=["weak", "no smoothing", "stiff", "lasso"],
)
def test_admm_reaches_the_minimum_and_leaves_apg_little_to_do(weights, features, intercept):
    admm = CFDL(*weights, intercept, solver="admm").fit(features, Y)
    minimum = CFDL(*weights, intercept, tol=1e-5, max_iter=10**5).fit(features, Y)
    assert admm.objective_history_[-1] == pytest.approx(minimum.objective_history_[-1], rel=1e-4)
    assert 0 < admm.n_admm_iter_ < 10_000
    assert admm.n_iter_ <= 30
    assert not np.diag(admm.label_weights_).any()


def test_admm_has_nothing_to_do_at_the_minimum():
    for weights in [(0, 1, 1, 1), (1, 1, 1e9, 1e9)]:
        model = CFDL(*weights, solver="admm").fit(X, Y)
        assert model.n_admm_iter_ == 0 and not model.coef_.any()
    model = CFDL(solver="admm", tol=1e-7, warm_start=True).fit(X, Y)
    assert model.set_params(tol=1e-4).fit(X, Y).n_admm_iter_ == 0


def test_an_unfinished_admm_is_not_certified():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        CFDL(1e5, solver="admm", max_iter=2).fit(X_SPARSE, Y)


def test_admm_refuses_a_system_that_would_not_fit():
    wide = sparse.hstack([X_SPARSE] * 60)
    with pytest.raises(ValueError, match="at most 10,000 features and labels together, not 12,004"):
        CFDL(solver="admm").fit(wide, Y)
