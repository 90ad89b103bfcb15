"""With no option given, nothing leaks and no verdict misleads."""

import numpy as np
import pandas as pd
import pytest
from own_methods import Cut, made_up
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from mlrepro import (
    CFDL,
    MLBTC,
    Blend,
    Dataset,
    Method,
    MLkNN,
    Thresholded,
    evaluate,
    fit,
    load_dataset,
    predict,
    read_dataset,
    score_all,
)
from mlrepro.datasets import is_local
from mlrepro.experiments.results.advice import answer
from mlrepro.metrics import LOWER_IS_BETTER, METRICS, SET_METRICS
from mlrepro.models import Scaler
from mlrepro.stats import iman_davenport

rng = np.random.default_rng(0)
NOISE_X, NOISE_Y = rng.normal(size=(150, 8)), (rng.random((150, 5)) < 0.2).astype(int)
TWICE = Dataset.from_arrays(np.tile(NOISE_X, (2, 1)), np.tile(NOISE_Y, (2, 1)))
NEAREST = KNeighborsClassifier(1)


def score(data, method, **options):
    return evaluate(data, methods={"it": method}, verbose=False, **options).table().iloc[0]["it"]


def test_copies_stay_in_one_fold_unless_a_protocol_is_named():
    assert score(TWICE, NEAREST) < 0.3
    named = evaluate(TWICE, methods=NEAREST, protocol="kfold", verbose=False)
    assert named.table().iloc[0, 0] > 0.7
    assert any("copies of a training row" in note for note in named.notes)


def test_copies_do_not_teach_tuning_to_memorise():
    method = Method("k-NN", KNeighborsClassifier(), "none", {"n_neighbors": [1, 41]})
    assert fit(TWICE, method=method, tune="grid", metric="hamming_loss").estimator.n_neighbors == 41


@pytest.mark.parametrize(
    "model", [Blend(), Thresholded(KNeighborsClassifier(20, weights="distance"), "tuned")]
)
def test_copies_do_not_move_a_learnt_cut(model):
    assert model.fit(TWICE.X, TWICE.Y).cut < 0.25  # above a label's frequency, noise loses F1


def test_repeats_among_a_few_categories_are_no_copies():
    X = np.random.default_rng(0).integers(2, size=(200, 3))
    found = evaluate(Dataset.from_arrays(X, X[:, :2]), methods=NEAREST, verbose=False)
    assert found.table().iloc[0, 0] == 1
    assert any("taken for separate cases" in note for note in found.notes)


@pytest.mark.parametrize("counter", [range(150), range(300, 0, -2)])
def test_a_row_counter_is_no_feature_whatever_its_name(counter):
    labels = pd.DataFrame(NOISE_Y).add_prefix("y").sort_values(["y0", "y1"], ignore_index=True)
    features = pd.DataFrame(NOISE_X).add_prefix("x").assign(seq=counter)
    for data in (read_dataset(features.join(labels), -5), Dataset.from_arrays(features, labels)):
        assert "seq" not in fit(data, method="br", verbose=False).feature_names
    assert "seq" in read_dataset(features.join(labels), -5, keep="seq").feature_names


@pytest.mark.parametrize("metric", [key for key in SET_METRICS if key != "macro_gmean"])
def test_the_prior_is_the_best_label_set_for_each_metric(metric):
    Y = (np.random.default_rng(1).random((100, 4)) < [0.1, 0.3, 0.45, 0.6]).astype(int)
    data = Dataset.from_arrays(np.tile(NOISE_X[:100], (2, 1)), np.tile(Y, (2, 1)))
    found = evaluate(data, methods=[], protocol=[(range(100), range(100, 200))], verbose=False)
    every = [score_all(Y, np.tile(labels, (100, 1)))[metric] for labels in np.ndindex(2, 2, 2, 2)]
    best = min(every) if metric in LOWER_IS_BETTER else max(every)
    assert found.table(metric).iloc[0, 0] == pytest.approx(best, abs=0.01)


def test_on_noise_the_blend_does_not_beat_the_prior():
    found = evaluate(Dataset.from_arrays(NOISE_X, NOISE_Y), methods="blend", verbose=False)
    assert answer(found).recommended is None


def test_the_prior_takes_no_part_in_a_rank_test():
    sets = [made_up(str(seed), seed) for seed in range(6)]
    found = evaluate(sets, methods={"a": Cut(0.1), "b": Cut(-0.1)}, splits=2, verbose=False)
    assert found.ranks().friedman == iman_davenport(found.table()[["a", "b"]])
    assert found.ranks().friedman.p_value > 0.05 > iman_davenport(found.table()).p_value


@pytest.mark.parametrize("count", [6, 8])
def test_a_clear_lead_over_the_prior_is_found_on_any_number_of_sets(count):
    sets = [made_up(str(seed), seed, 200) for seed in range(count)]
    found = evaluate(sets, methods={"a": Cut(0.1), "b": Cut(-0.1)}, verbose=False)
    assert "It beats the prior" in " ".join(answer(found).sentences)


def test_two_sets_are_each_answered_by_their_own_test():
    found = evaluate([made_up("a", 0, 200), made_up("b", 1, 200)], methods=Cut(), verbose=False)
    said = " ".join(answer(found).sentences)
    assert "It beats the prior" in said
    assert "t-test over the splits" in said


def test_a_tag_that_training_lacks_is_a_miss(tmp_path):
    train = pd.DataFrame({"x": [0, 0.1, 5, 5.1], "tags": ["a", "a", "a;b", "a;b"]})
    test = pd.DataFrame({"x": [0.2, 5.2], "tags": ["a", "a;b;new"]})
    assert score(train, NEAREST, labels="tags", test=test, metric="subset_accuracy") == 0.5
    evaluate(train, "tags", methods=["mlbtc", "cfdl"], test=test, out=tmp_path, verbose=False)
    assert ">new<" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["yeast", "flags"])
def test_a_set_scores_the_same_by_name_and_as_data(name):
    if not is_local(name):
        pytest.skip(f"{name} is not on this machine; set MLREPRO_DATA")
    options = {"methods": "rakel", "protocol": [(range(100), range(100, 190))], "verbose": False}
    by_name, as_data = (evaluate(data, **options).results for data in (name, load_dataset(name)))
    pd.testing.assert_frame_equal(by_name.filter(METRICS), as_data.filter(METRICS))


def categories(rows=200):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(12, size=(rows, 3))).add_prefix("c")
    labels = {"low": table["c0"] < 4, "odd": table["c1"] % 2 == 1}
    return table.map("kind{}x".format).assign(year=random.integers(1990, 2020, rows), **labels)


@pytest.mark.parametrize("method", ["cfdl", "llsf-dl", "blend"])
def test_a_year_does_not_drown_categories(method):
    assert score(categories(), method, labels=-2, splits=2) > 0.95


@pytest.mark.parametrize("rows", [6, 10, 14])
def test_ml_knn_does_not_learn_backwards_from_few_rows(rows):
    side = np.arange(rows) % 2
    X, Y = (10 * side + np.linspace(0, 1, rows))[:, None], np.column_stack([side, 1 - side])
    np.testing.assert_array_equal(MLkNN().fit(X, Y).predict(X + 0.01), Y)


def test_the_tree_learns_clean_clusters_of_three():
    Y = np.repeat(list(np.ndindex(2, 2, 2, 2, 2)), 3, axis=0)
    train, test = Y + np.random.default_rng(0).normal(0, 0.02, (2, *Y.shape))
    assert MLBTC(random_state=0).fit(train, Y).score(test, Y) == 1


@pytest.mark.parametrize("twin", [lambda y: y, lambda y: 1 - y], ids=["equal", "opposite"])
def test_a_twin_costs_a_label_nothing_in_cfdl(twin):
    data, model = load_dataset("yeast"), make_pipeline(Scaler("unit-rows"), CFDL())
    alone, paired = (
        f1_score(Y[1500:, 0], model.fit(data.X[:1500], Y[:1500]).predict(data.X[1500:])[:, 0])
        for Y in (data.Y, np.column_stack([data.Y, twin(data.Y[:, 0])]))
    )
    assert paired > alone - 0.02


@pytest.mark.parametrize("known", [["red", "green", "blue"], ["red", "green"]])
def test_an_unseen_category_does_not_mean_missing(known):
    colours = pd.Series([*known, None] * 40)
    train = pd.DataFrame({"colour": colours, "blank": colours.isna(), "red": colours == "red"})
    new = pd.DataFrame({"colour": ["mauve", None], "id": ["a", "b"]})
    unseen, missing = predict(train, new, -2, method="br", verbose=False)["score:blank"]
    assert unseen < 0.5 < missing
