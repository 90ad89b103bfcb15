"""The values that the authors' own MATLAB code gives, run under Octave on the same split."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.preprocessing import normalize

from mlrepro import CFDL, LIFT, LLSFDL, MLSF, MLkNN, score_all

METRICS = ("hamming_loss", "subset_accuracy", "example_f1", "micro_f1", "macro_f1")


def five_scores(model, X, Y, X_test, Y_test):
    scores = score_all(Y_test, model.fit(X, Y).predict(X_test))
    return np.array([scores[metric] for metric in METRICS])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("emotions", [0.2675, 0.1176, 0.4232, 0.4796, 0.3593]),
        ("yeast", [0.1908, 0.1839, 0.6250, 0.6472, 0.3689]),
    ],
)
def test_mlknn_to_the_digit(every_fifth, name, expected):
    assert five_scores(MLkNN(), *every_fifth(name)).round(4).tolist() == expected


def test_llsfdl_on_cal500(every_fifth):
    X, Y, X_test, Y_test = every_fifth("cal500")
    found = five_scores(LLSFDL(4**5, 4**4, 4**3, 10), normalize(X), Y, normalize(X_test), Y_test)
    np.testing.assert_allclose(found, [0.2309, 0, 0.4512, 0.4556, 0.1372], atol=0.002)


def test_llsfdl_on_medical(every_fifth):
    found = five_scores(LLSFDL(), *every_fifth("medical", "unit-rows-filled"))
    np.testing.assert_allclose(found, [0.0103, 0.6582, 0.7611, 0.8000, 0.3666], atol=0.002)


@pytest.mark.parametrize(
    ("model", "name", "scaling", "seeds", "low", "high"),
    [
        (LIFT(), "emotions", "min-max", 10, "207 227 535 633 610", "214 244 568 644 623"),
        # One chain of six labels, whose order alone moves macro F1 by ±0.035. The mean of seeds 0
        # to 9 is 0.606, just outside; the mean of 100 seeds has a third of that sampling error.
        (MLSF(), "emotions", "min-max", 100, "217 269 607 647 628", "230 328 637 676 669"),
        (MLSF(), "medical", "none", 10, "009 684 781 805 384", "010 730 825 828 399"),
    ],
)
def test_random_methods_lie_near_the_authors_range(
    every_fifth, model, name, scaling, seeds, low, high
):
    split = every_fifth(name, scaling)
    runs = [
        five_scores(clone(model).set_params(random_state=seed), *split) for seed in range(seeds)
    ]
    low, high = (np.array(thousandths.split(), float) / 1000 for thousandths in (low, high))
    assert (np.mean(runs, axis=0) >= low - 0.02).all()
    assert (np.mean(runs, axis=0) <= high + 0.02).all()


@pytest.mark.parametrize("solver", ["scaled", "backtracking", "admm"])
@pytest.mark.parametrize(
    ("model", "minimum"),
    [(CFDL(), 137709.803), (CFDL(1, 1, 0.1, 0.1, sharing=1, fit_intercept=False), 201.681088)],
)
def test_cfdl_reaches_an_interior_point_solvers_minimum(every_fifth, model, minimum, solver):
    X, Y, *_ = every_fifth("emotions", "unit-rows")
    reached = clone(model).set_params(solver=solver).fit(X, Y).objective_history_[-1]
    assert reached == pytest.approx(minimum, rel=1e-4)
