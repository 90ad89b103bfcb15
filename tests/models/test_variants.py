import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import MultiTaskLasso
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from mlrepro import CFDL, MLBTC
from mlrepro.models import L1, SVM, Ridge, Transformation, label_scores
from mlrepro.models.label_splits import SPLITS

rng = np.random.default_rng(0)
X = rng.normal(size=(150, 8)) * np.linspace(0.5, 3, 8)
Y = (X[:, :3] @ rng.normal(size=(3, 4)) + rng.normal(size=(150, 4)) > 0).astype(int)


def shape(tree):
    return [(node.kind, node.rows.tolist()) for node in tree.nodes_]


@pytest.mark.parametrize("name", SPLITS)
def test_a_built_in_rule_is_a_function_like_any_other(name):
    trees = (MLBTC(split=rule, random_state=0).fit(X, Y) for rule in (name, SPLITS[name]))
    assert shape(next(trees)) == shape(next(trees))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_true_is_the_second_child_and_a_rule_cannot_spoil_the_data(form):
    def rule(X, Y, rng):
        side = X[:, 0] > np.median(X[:, 0])
        X[:], Y[:] = 0, 0
        return side

    tree = MLBTC(split=rule, size_fraction=0.6).fit(form(X * (X > 1)), Y)
    assert tree.nodes_[2].rows.tolist() == np.flatnonzero(X[:, 0] > 1).tolist()
    assert tree.nodes_[0].label_frequencies.tolist() == Y.mean(axis=0).tolist()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("side", [True, False])
def test_an_empty_side_makes_a_leaf(side):
    tree = MLBTC(split=lambda X, Y, rng: np.full(len(Y), side), random_state=0).fit(X, Y)
    assert tree.n_leaves_ == 1
    assert np.mean(tree.predict(X) == Y) > 0.8


@pytest.mark.parametrize(
    "bad",
    [None, True, [True], Y, np.arange(150), np.full(150, np.nan), ["a"] * 150, (Y[0], Y[:2, 0])],
)
def test_a_bad_answer_of_a_rule_is_named(bad):
    with pytest.raises(ValueError, match="one boolean for each of the node's 150 rows"):
        MLBTC(split=lambda X, Y, rng: bad).fit(X, Y)


class RowGroups:
    def __init__(self, by_row=False):
        self.by_row = by_row

    def value(self, W):
        return np.linalg.norm(W, axis=1).sum()

    def prox(self, W, step):
        sizes = np.linalg.norm(W, axis=1, keepdims=True)
        return W * np.maximum(1 - step / np.maximum(sizes, 1e-300), 0)


class Nuclear:
    def value(self, W):
        return np.linalg.norm(W, "nuc")

    def prox(self, W, step):
        U, s, Vt = np.linalg.svd(W, full_matrices=False)
        return U * np.maximum(s - step, 0) @ Vt


@pytest.mark.parametrize("solver", ["scaled", "backtracking"])
@pytest.mark.parametrize("by_row", [False, True])
def test_row_groups_give_the_multi_task_lasso(solver, by_row):
    ours = CFDL(1, 0, 20, np.inf, 0, penalty=RowGroups(by_row), solver=solver, tol=1e-10).fit(X, Y)
    theirs = MultiTaskLasso(alpha=20 / len(X), tol=1e-12).fit(X, Y)
    assert 0 < np.count_nonzero(theirs.coef_.any(axis=0)) < X.shape[1]
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-7)


@pytest.mark.parametrize("penalty", [RowGroups(True), Nuclear()])
def test_the_default_rule_stops_within_its_tolerance_for_any_penalty(penalty):
    def objective(**options):
        return CFDL(lambda3=1e4, penalty=penalty, **options).fit(X, Y).objective_history_[-1]

    assert objective() == pytest.approx(objective(solver="backtracking", tol=1e-11), rel=1e-4)


def test_l1_is_the_default_penalty():
    class Mine(L1):
        pass

    default, given, own = (CFDL(penalty=p, tol=1e-10).fit(X, Y).coef_ for p in (None, L1(), Mine()))
    assert np.array_equal(default, given)
    np.testing.assert_allclose(own, default, atol=1e-7)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"penalty": RowGroups(), "solver": "admm"}, "serves only the L1 penalty"),
        ({"penalty": type("P", (RowGroups,), {"value": L1.value})()}, "different penalties"),
        ({"penalty": type("P", (L1,), {"value": Nuclear.value})()}, "different penalties"),
        ({"penalty": type("P", (L1,), {"value": lambda self, W: 2 * abs(W).sum()})()}, "different"),
        ({"penalty": "l21"}, "object with the methods"),
        ({"penalty": RowGroups}, "object with the methods"),
        ({"penalty": type("P", (L1,), {"value": lambda self, W: abs(W)})()}, "one number"),
        ({"penalty": type("P", (L1,), {"prox": lambda self, W, step: W[0]})()}, "of the shape"),
        ({"penalty": type("P", (L1,), {"prox": lambda self, W, step: W * np.nan})()}, "finite"),
    ],
)
def test_a_penalty_that_cannot_be_served_is_named(options, said):
    with pytest.raises(ValueError, match=said):
        CFDL(**options).fit(X, Y)


def test_three_ways_to_one_svm_for_each_label_agree():
    expected = OneVsRestClassifier(SVC()).fit(X, Y).decision_function(X)
    for model in (SVM(), Transformation("br", base=SVC())):
        np.testing.assert_allclose(model.fit(X, Y).decision_function(X), expected, atol=5e-3)


@pytest.mark.parametrize("base", [SVC(), GaussianNB()])
@pytest.mark.parametrize("kind", ["br", "cc", "ecc", "lp", "rakel"])
@pytest.mark.parametrize("form", [X, sparse.csr_array(X * (X > 2))])
def test_every_kind_takes_a_base_and_ranks_constant_labels_at_the_ends(kind, base, form):
    labels = np.column_stack([np.zeros(150), Y, np.ones(150)])
    model = Transformation(kind, 0, base=base).fit(form, labels)
    scores, predicted = label_scores(model, form), model.predict(form)
    assert (scores[:, 0] <= scores.min(axis=1)).all()
    assert (scores[:, -1] >= scores.max(axis=1)).all()
    assert np.mean(predicted == (scores >= model.cut)) > 0.93
    assert np.mean(predicted == labels) > (0.8 if form is X else 0.65)


def test_the_ensemble_is_the_mean_of_chains_in_different_orders():
    model = Transformation("ecc", random_state=0).fit(X, Y)
    orders = [order for _, order in model.chains_]
    chains = [Transformation("cc").fit(X, Y[:, o]).predict_proba(X)[:, o.argsort()] for o in orders]
    assert len({tuple(order) for order in orders}) > 5
    np.testing.assert_allclose(model.predict_proba(X), np.mean(chains, axis=0))


def test_ridge_solves_its_equations_on_sparse_rows_too():
    Z = X * (X > 2)
    centred = Z - Z.mean(axis=0)
    W = np.linalg.solve(centred.T @ centred + 3 * np.eye(8), centred.T @ Y)
    found = Ridge(3).fit(sparse.csr_array(Z), Y).decision_function(Z)
    np.testing.assert_allclose(found, centred @ W + Y.mean(axis=0), atol=1e-9)
