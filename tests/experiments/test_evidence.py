from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from own_methods import Cut, made_up
from sklearn.metrics import coverage_error, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mlrepro import CFDL, Method, evaluate, fit, load_evaluation, score_ranking
from mlrepro.experiments import METHODS
from mlrepro.experiments.procedure import Procedure
from mlrepro.experiments.terms import FAIR
from mlrepro.models import L1

SETS = [made_up(name, seed, 300) for seed, name in enumerate(["NA", "=b"])]


def worst_label(Y, predicted, scores):
    return (predicted == Y).mean(axis=0).min()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    good = Method("good", Cut(), "none", latex=r"$\ell_{2,1}$")
    methods = {"good": good, "$same$": Cut(), "poor": Cut(1.5), "svc": SVC()}
    out, scorers = tmp_path_factory.mktemp("run"), {"worst": worst_label}
    return evaluate(SETS, methods=methods, scorers=scorers, out=out, verbose=False), out


def test_the_new_measures_are_scikit_learns():
    rng = np.random.default_rng(0)
    Y, scores = rng.random((80, 6)) < 0.3, rng.random((80, 6)).round(1)
    Y[:, 0], has = False, Y[:, 1:].any(axis=1)
    found = score_ranking(Y, scores)
    assert found["macro_auc"] == pytest.approx(roc_auc_score(Y[:, 1:], scores[:, 1:]))
    expected = (coverage_error(Y[has], scores[has]) - 1) / 6
    assert found["normalised_coverage"] == pytest.approx(expected)


def test_a_binary_classifier_is_fitted_for_each_label_and_can_be_tuned():
    def method(model, name):
        return Method("it", model, "none", {name: [0.01, 1]})

    methods = {
        "bare": method(make_pipeline(StandardScaler(copy=False), SVC()), "svc__C"),
        "wrapped": method(
            OneVsRestClassifier(make_pipeline(StandardScaler(), SVC())), "estimator__svc__C"
        ),
    }
    found = evaluate(SETS[0], methods=methods, tune="sweep", splits=2, verbose=False)
    for metric in ("micro_f1", "macro_auc"):
        bare, wrapped, prior = found.table(metric).iloc[0]
        assert bare == wrapped > prior
    assert fit(SETS[0], method=SVC(), verbose=False).estimator.predict(SETS[0].X).ndim == 2


def test_a_scorer_and_the_times_are_columns_like_any_other(run):
    found, out = run
    train, test = found.splits["NA"][0]
    predicted = Cut().fit(SETS[0].X[train], SETS[0].Y[train]).predict(SETS[0].X[test])
    assert found.results["worst"][0] == worst_label(SETS[0].Y[test], predicted, None)
    assert found.ranks("worst").mean_ranks.index[-1] == "poor"
    parts = found.table("fit_seconds") + found.table("predict_seconds")
    np.testing.assert_allclose(found.table("seconds"), parts)
    assert not found.ranks("seconds").higher_is_better
    assert "Seconds to predict" in (out / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("scorer", [lambda *_: np.nan, lambda *_: [1], lambda Y: 1])
def test_a_faulty_scorer_is_named(scorer):
    found = evaluate(SETS[0], methods=Cut(), scorers={"mine": scorer})
    assert "The scorer mine" in found.failures["error"][0]


def test_tuning_can_serve_a_scorer():
    method = Method("cut", Cut(), "none", {"at": [-1, 0, 1]})
    scorers = {"few": lambda Y, predicted, scores: -predicted.mean()}
    found = evaluate(SETS[0], methods=method, scorers=scorers, metric="few", tune="sweep")
    assert set(found.results.query("method == 'cut'")["chosen"]) == {"at=1"}


@pytest.mark.parametrize("scorers", [{"micro_f1": max}, {"seconds": max}, {"a": 1}, [max]])
def test_bad_scorers_are_refused_before_any_fit(scorers):
    with pytest.raises(ValueError, match="scorer"):
        evaluate(SETS, scorers=scorers)


@pytest.mark.parametrize("metric", ["micro_f1", "hamming_loss"])
def test_marks_and_tallies_are_from_the_side_of_the_control(run, metric):
    found, _ = run
    ours = found.to_latex(metric, control="good", methods=["$same$", "poor"]).splitlines()
    assert r"Data set & $\ell_{2,1}$ & \$same\$ & poor \\" in ours
    assert ours[-3] == r"Wins/ties/losses & -- & 0/2/0 & 2/0/0 \\"
    assert "".join(ours).count(r"\bullet") == 2
    theirs = found.to_latex([metric, "worst"], control="poor", methods=["good"])
    assert (theirs.count("0/0/2"), theirs.count(r"\circ")) == (2, 4)


def test_a_folder_gives_everything_again(run):
    found, again = run[0], load_evaluation(run[1])
    for table in ("results", "per_label"):
        pd.testing.assert_frame_equal(getattr(again, table), getattr(found, table))
    metrics = ["worst", "macro_auc", "seconds"]
    assert again.to_latex(metrics, control="svc") == found.to_latex(metrics, control="svc")
    assert repr(again) == repr(found)
    assert again.plot_scores().axes[0].get_title().startswith("Micro F1")


def test_a_folder_with_rows_alone_keeps_names_and_failures(run, tmp_path):
    found, out = run
    lines = (out / "results.csv").read_bytes().splitlines(keepends=True)
    (tmp_path / "results.csv").write_bytes(b"".join(lines[:1] + lines[2:]))
    expected = found.table()
    expected.loc["NA", "good"] = np.nan
    pd.testing.assert_frame_equal(load_evaluation(tmp_path).table(), expected, atol=1e-6)
    (tmp_path / "evaluation.json").write_text("{")
    with pytest.raises(ValueError, match="damaged"):
        load_evaluation(tmp_path)


def test_a_parameter_is_plotted_in_the_order_of_its_values():
    methods = Method("mine", Cut(), "none").varied("at", [10, -1, 0.5])
    found = evaluate(SETS, methods=methods, splits=2, verbose=False)
    (line,) = found.plot_parameter("at").axes[1].lines
    assert line.get_ydata().tolist() == found.table().iloc[1, [1, 2, 0]].tolist()


def test_the_bar_of_a_control_is_bonferroni_dunns(run):
    (axes,) = run[0].plot_ranks(control="svc").axes
    assert "CD = 3.09" in [text.get_text() for text in axes.texts]  # 2.394 × √(4 × 5 / 12)


def test_the_tree_is_tuned_too():
    found = evaluate(SETS[0], methods="mlbtc", tune="sweep", splits=2, verbose=False)
    assert "router_C=" in found.results["chosen"][0]


def test_tuning_keeps_a_solver_that_serves_the_penalty():
    wide = made_up("wide", 0, 30)
    wide = type(wide).from_arrays(np.tile(wide.X, 600 // wide.X.shape[1]), wide.Y)
    solvers = []
    for penalty in (None, type("Own", (L1,), {})()):
        method = Method(**vars(METHODS["cfdl"]) | {"estimator": CFDL(penalty=penalty)})
        solvers += [
            Procedure.of(method, replace(FAIR, search="sweep"), wide, False).estimator.solver
        ]
    assert solvers == ["admm", "scaled"]
