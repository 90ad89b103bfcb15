"""An evaluation keeps its scores, and gives its results under every rule with no new fit."""

import numpy as np
import pandas as pd
import pytest
from own_methods import Cut
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from mlrepro import (
    CFDL,
    MLBTC,
    Dataset,
    Method,
    MLkNN,
    Thresholded,
    evaluate,
    fit,
    load_evaluation,
    predict,
)
from mlrepro.cli import main
from mlrepro.experiments import comparison
from mlrepro.metrics import RANKING_METRICS
from mlrepro.models import Ridge
from mlrepro.models.rules import RULES


def rare_labels(rows=300):
    """Labels that are rare and noisy, so that a cut of 0.5 predicts too few."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 5))
    Y = X[:, :4] + rng.normal(size=(rows, 4)) * 1.5 > [1.2, 1.8, 2.4, 2.6]
    table = pd.DataFrame(X).add_prefix("x").assign(id=[f"case{k:04}" for k in range(rows)])
    return table.join(pd.DataFrame(Y.astype(int), columns=list("abcd")))


TABLE = rare_labels().sample(frac=1, random_state=0)
LABELS = list("abcd")
METHODS = {"br": "br", "svc": LinearSVC(), "blend": "blend", "cut": Cut(1)}


def f2(Y, predicted, scores):
    hits = (Y * predicted).sum()
    return 5 * hits / (4 * Y.sum() + predicted.sum())


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    options = {"methods": METHODS, "splits": 3, "out": out, "verbose": False}
    return evaluate(TABLE, LABELS, scorers={"f2": f2}, **options), out


def test_a_rule_changes_labels_and_no_ranking(run):
    found, _ = run
    own, tuned = found.table().iloc[0], found.under("tuned").table().iloc[0]
    assert (tuned[["br", "svc"]] > own[["br", "svc"]] + 0.05).all()
    assert tuned[["cut", "prior"]].equals(own[["cut", "prior"]])
    ranking = [*RANKING_METRICS, "seconds"]
    pd.testing.assert_frame_equal(found.under("cut").results[ranking], found.results[ranking])


@pytest.mark.parametrize("rule", RULES)
def test_naming_a_rule_gives_what_under_gives(run, rule):
    named = evaluate(TABLE, LABELS, methods="br", splits=3, rule=rule, verbose=False)
    assert named.table().iloc[0, 0] == pytest.approx(run[0].under(rule).table().iloc[0, 0])


def test_the_own_rule_needs_one_fit_and_offers_no_other():
    fits = []

    class Counted(Ridge):
        def _fit(self, X, Y):
            fits.append(len(Y))
            super()._fit(X, Y)

    found = evaluate(TABLE, LABELS, methods=Counted(), splits=3, rule="own", verbose=False)
    assert fits == [200] * 3
    with pytest.raises(ValueError, match="only the rule 'own'"):
        found.under("tuned")
    with pytest.raises(ValueError, match="no rule 'best'"):
        found.under("best")


@pytest.mark.parametrize("rows", [300, 900])
@pytest.mark.parametrize("method", ["ridge", "blend"])
def test_test_labels_choose_no_rule(method, rows):
    table, split = rare_labels(rows), [(range(rows - 100), range(rows - 100, rows))]
    flipped = table.copy()
    flipped.loc[rows - 100 :, LABELS] = 1 - table.loc[rows - 100 :, LABELS]
    options = {"methods": method, "protocol": split, "rule": "tuned", "verbose": False}
    first, second = (evaluate(t, LABELS, **options).predictions(method) for t in (table, flipped))
    pd.testing.assert_frame_equal(first[LABELS], second[LABELS])


def test_a_rule_is_learnt_on_rows_that_the_model_has_not_seen():
    """On its own training rows, this model is perfect at any cut."""
    memorises = KNeighborsClassifier(40, weights="distance")
    assert fit(TABLE, LABELS, method=memorises, rule="cut", verbose=False).rule.cut < 0.4


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("method", [*METHODS, "prior"])
def test_the_predictions_are_those_that_were_scored(run, method, rule):
    found, out = run
    rows = found.under(rule).predictions(method)
    pd.testing.assert_frame_equal(rows, load_evaluation(out).under(rule).predictions(method))
    pd.testing.assert_frame_equal(rows[["id"]], TABLE[["id"]], check_dtype=False)
    np.testing.assert_array_equal(rows.filter(like="true:"), TABLE[LABELS])
    by_split = [
        f1_score(part.filter(like="true:"), part[LABELS], average="micro")
        for _, part in rows.groupby("split")
    ]
    stated = found.under(rule).results.query("method == @method")["micro_f1"]
    np.testing.assert_allclose(by_split, stated)
    assert ("score:a" in rows) == (method != "cut")


@pytest.mark.filterwarnings("ignore:br gave no label")
def test_the_rows_of_a_test_file_keep_their_own_names():
    found = evaluate(TABLE[:200], LABELS, test=TABLE[200:], methods="br", verbose=False)
    rows = found.predictions("br")
    expected = predict(TABLE[:200], TABLE[200:], LABELS, method="br", rule="own", verbose=False)
    pd.testing.assert_frame_equal(rows[expected.columns], expected)


def test_a_measure_of_ones_own_needs_no_fit(run):
    found, out = run
    later = load_evaluation(out).with_scorers({"late": f2})
    for rule in RULES:
        pd.testing.assert_frame_equal(
            later.under(rule).table("late"), found.under(rule).table("f2")
        )


def test_a_resumed_run_has_its_scores_and_rules(tmp_path):
    options = {"methods": "br", "splits": 2, "out": tmp_path, "overwrite": True, "rule": "tuned"}
    first, again = (evaluate(TABLE, LABELS, **options) for _ in range(2))
    assert again.resumed == 4
    pd.testing.assert_frame_equal(first.predictions("br"), again.predictions("br"))
    assert load_evaluation(tmp_path).table().equals(first.table())


def test_past_the_size_the_rules_stay_and_the_scores_do_not(monkeypatch, tmp_path):
    monkeypatch.setattr(comparison, "MOST_KEPT_CELLS", 1000)
    found = evaluate(TABLE, LABELS, methods="br", splits=2, out=tmp_path, verbose=False)
    assert found.under("tuned").table().iloc[0, 0] > found.table().iloc[0, 0]
    with pytest.raises(ValueError, match="were not kept"):
        load_evaluation(tmp_path).predictions("br")


def test_the_rule_serves_the_metric_or_the_scorer():
    def predicted(**options):
        found = evaluate(TABLE, LABELS, methods="br", rule="tuned", splits=2, **options)
        return found.predictions("br")[LABELS].mean(axis=None)

    eager = {"scorers": {"f2": f2}, "metric": "f2"}
    assert predicted(metric="hamming_loss") < predicted() < predicted(**eager)


@pytest.mark.filterwarnings("ignore:br gave no label")
def test_fit_uses_the_tuned_rule_unless_told_otherwise():
    def labelled(**options):
        return fit(TABLE, LABELS, method="br", verbose=False, **options).predict(TABLE)

    own, fixed = labelled(rule="own"), labelled(rule=0.2)
    assert labelled()[LABELS].sum().sum() > 2 * own[LABELS].sum().sum()
    np.testing.assert_array_equal(fixed[LABELS], own.filter(like="score:") >= 0.2)
    with pytest.raises(ValueError, match="gives no scores"):
        fit(TABLE, LABELS, method=Cut(), rule=0.3)
    with pytest.raises(ValueError, match="metric= would be ignored"):
        labelled(rule="own", metric="macro_f1")


def test_a_method_that_needs_every_row_keeps_its_own_rule():
    model = fit(TABLE[:20], LABELS, method=KNeighborsClassifier(18), verbose=False)
    assert model.rule is None
    assert "keeps its own rule" in model.notes[0]


@pytest.mark.parametrize(
    ("estimator", "same"),
    [
        (MLBTC(), "mlbtc"),
        (CFDL(), "cfdl"),
        (Thresholded(MLkNN(), 0.5), "mlknn"),
        (MLBTC("blog", size_fraction=2), Method("it", MLBTC("blog", size_fraction=2), "z-score")),
    ],
)
def test_our_own_estimator_gets_its_methods_scaling(estimator, same):
    data = Dataset.from_arrays(
        TABLE.filter(like="x")[:120] * [1, 1, 1, 1, 1e3], TABLE[LABELS][:120]
    )
    found = evaluate(data, methods={"bare": estimator, "same": same}, splits=2, rule="own")
    scores = found.table("average_precision").iloc[0]
    assert scores["bare"] == scores["same"]


@pytest.mark.parametrize("kind", [VotingClassifier, StackingClassifier])
def test_an_ensemble_of_classifiers_works(kind):
    model = kind([("linear", LogisticRegression()), ("bayes", GaussianNB())])
    found = evaluate(rare_labels(700), LABELS, methods=model, splits=4, on_error="raise")
    assert found.table("hamming_loss").iloc[0, 0] < 0.2


def test_the_commands_take_a_rule(save, tmp_path, capsys):
    words = [str(save(TABLE)), "--labels", *LABELS, "--method", "br"]
    assert main(["evaluate", *words, "--out", str(tmp_path / "both")]) == 0
    assert "Micro F1, own rule" in capsys.readouterr().out
    assert main(["evaluate", *words, "--rule", "cut", "--out", str(tmp_path / "cut")]) == 0
    assert load_evaluation(tmp_path / "cut").rule == "cut"
    assert main(["predict", words[0], *words, "--rule", "0", "--out", str(tmp_path / "p.csv")]) == 0
    assert pd.read_csv(tmp_path / "p.csv")[LABELS].all(axis=None)


@pytest.mark.parametrize("rule", ["cut", "at-least-one", 0.3])
def test_fit_refuses_a_rule_for_a_method_without_scores(rule):
    with pytest.raises(ValueError, match="Cut gives no scores, so it cannot follow rule="):
        fit(TABLE, LABELS, method=Cut(), rule=rule, verbose=False)
