"""What an evaluation concludes is right, and is said in plain words."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from own_methods import Cut, made_up
from test_under_rules import LABELS, rare_labels

from mlrepro import Dataset, compare_with_study, evaluate, load_evaluation
from mlrepro.datasets import is_local
from mlrepro.experiments import METHODS, answer
from mlrepro.metrics import ROW_METRICS
from mlrepro.models import Prior


def noise(seed=0, rows=200, name="noise"):
    rng = np.random.default_rng(seed)
    return Dataset.from_arrays(rng.normal(size=(rows, 5)), rng.random((rows, 4)) < 0.25, name)


class Contrary(Cut):
    def predict(self, X):
        return ~super().predict(X)


class Erratic(Cut):
    """Right on one split in three, and wrong on the others."""

    def predict(self, X):
        return super().predict(X) ^ bool(len(X) % 2 == 0)


@pytest.mark.parametrize("metric", ROW_METRICS)
def test_on_one_split_the_prior_is_tested_by_the_guess_that_its_table_shows(metric):
    options = {"protocol": "holdout", "splits": 1, "rule": "own", "verbose": False}
    found = evaluate(noise(rows=1500), methods={"twin": Prior(metric)}, **options)
    assert found.wins("twin", metric).iloc[0, 0] == 0


def test_that_holds_after_loading_and_against_a_method_that_is_all_but_the_prior(tmp_path):
    options = {"protocol": "holdout", "splits": 1, "out": tmp_path, "verbose": False}
    evaluate(noise(rows=1500), methods="br", **options)
    assert load_evaluation(tmp_path).wins("br", "hamming_loss").iloc[0, 0] == 0


@pytest.mark.parametrize(
    "scorer",
    [
        lambda Y, P, S: (Y == P).mean(),
        lambda Y, P, S: -(5 * (Y > P) + (Y < P)).mean(),
        lambda Y, P, S: (P[Y == 1].mean() * (1 - P[Y == 0].mean())) ** 0.5,
        lambda Y, P, S: Y[P == 1].mean() if P.any() else 0,
    ],
    ids=["accuracy", "costs", "g-mean", "precision"],
)
def test_under_a_scorer_noise_does_not_beat_the_prior(scorer):
    options = {"scorers": {"mine": scorer}, "metric": "mine", "verbose": False}
    found = evaluate(noise(rows=400), methods=["ridge", Cut()], **options)
    assert answer(found).recommended is None
    assert (found.wins("prior") != -1).all(axis=None)


@pytest.mark.parametrize("n_sets", [1, 3])
def test_noise_is_seldom_recommended(n_sets):
    methods = {str(at): Cut(at) for at in (-3, -2, -1.5, -1)}
    recommended = 0
    for seed in range(20):
        sets = [noise(10 * seed + k, 100, str(k)) for k in range(n_sets)]
        found = evaluate(sets, methods=methods, splits=3, verbose=False)
        recommended += answer(found).recommended is not None
    assert recommended <= 2


def test_when_nothing_beats_the_prior_there_is_no_command(tmp_path, save):
    data = noise()
    path = save(pd.DataFrame(np.hstack([data.X, data.Y])).add_prefix("c"))
    said = answer(evaluate(path, -4, methods="br", out=tmp_path / "out", verbose=False))
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert (said.recommended, said.command) == (None, "")
    assert "we recommend none" in page
    assert "mlrepro predict" not in page


@pytest.mark.parametrize("n_sets", [1, 7])
def test_a_method_below_the_prior_is_never_within_chance(n_sets):
    sets = [made_up(str(seed), seed, 301) for seed in range(n_sets)]
    methods = {"good": Cut(), "erratic": Erratic(), "contrary": Contrary()}
    said = answer(evaluate(sets, methods=methods, splits=3, verbose=False))
    assert (said.recommended, said.within_chance) == ("good", [])
    (below,) = [sentence for sentence in said.sentences if sentence.startswith("Below the prior")]
    assert below.endswith(": erratic and contrary.")


def test_the_answer_is_on_equal_terms_and_says_when_the_own_rules_disagree():
    found = evaluate(rare_labels(600), LABELS, methods="br", verbose=False)
    assert found.table().iloc[0].idxmax() == "prior"
    said = answer(found)
    assert said.recommended == "br"
    assert "own rules disagree" in said.sentences[-1]
    assert answer(found.under("own")).recommended is None


def test_a_perfect_method_is_not_equivalent_to_the_prior_in_hamming_loss():
    labels = [np.random.default_rng(seed).random((300, 100)) < 0.008 for seed in range(7)]
    sets = [Dataset.from_arrays(Y * 2.5 - 1, Y, str(k)) for k, Y in enumerate(labels)]
    found = evaluate(sets, methods=Cut(), splits=2, metric="hamming_loss", verbose=False)
    assert found.differences("Cut").loc["prior", "verdict"] == "better"


def test_a_copy_of_a_stored_method_gets_no_mark_against_itself():
    found = compare_with_study("cfdl", {"mine": METHODS["mlknn"]}, datasets="yeast", verbose=False)
    for metric in ("micro_f1", "hamming_loss", "coverage"):
        assert found.wins("mine", metric, methods=["mlknn"]).iloc[0, 0] == 0


@pytest.mark.parametrize(
    ("study", "dataset"), [("standard", "yeast"), ("wide", "yeast"), ("cfdl", "emotions")]
)
def test_wins_do_not_depend_on_whether_the_data_was_loaded(study, dataset, tmp_path):
    if not is_local(dataset):
        pytest.skip(f"{dataset} is not on this machine; set MLREPRO_DATA")
    bare = compare_with_study(study, datasets=dataset)
    loaded = compare_with_study(study, datasets=dataset, out=tmp_path, verbose=False)
    sizes = [len(test) / len(train) for train, test in loaded.splits[dataset]]
    assert bare.test_over_train[dataset] == pytest.approx(np.mean(sizes))
    assert bare.wins("cfdl").notna().all(axis=None)
    for other in (loaded, load_evaluation(tmp_path)):
        pd.testing.assert_frame_equal(bare.wins("cfdl"), other.wins("cfdl"))


ONE_SPLIT = {"protocol": "holdout", "splits": 1, "verbose": False}


@pytest.mark.parametrize("metric", ["macro_f1", "average_precision", "mine"])
def test_where_one_split_cannot_test_the_metric_noise_is_still_seldom_recommended(metric):
    scorers = {"mine": lambda Y, P, S: (Y == P).mean()}
    methods = {"ridge": "ridge", "cut": Cut(-1.5)}
    options = {"methods": methods, "metric": metric, "scorers": scorers, **ONE_SPLIT}
    answers = [answer(evaluate(noise(seed, 100), **options)) for seed in range(12)]
    assert sum(said.recommended is not None for said in answers) <= 1
    said = answer(evaluate(made_up(rows=400), **options))
    assert said.recommended == "ridge"
    assert "In micro F1, it beats the prior" in " ".join(said.sentences)


@pytest.mark.parametrize("n_noisy", [1, 2])
def test_a_set_with_nothing_to_learn_does_not_hide_a_lead_on_the_others(n_noisy):
    sets = [made_up(str(seed), seed, 200) for seed in range(7 - n_noisy)]
    sets += [noise(seed, name=f"noise {seed}") for seed in range(n_noisy)]
    said = answer(evaluate(sets, methods={"a": Cut(), "b": Cut(0.1)}, verbose=False))
    assert said.recommended
    assert "shown only on 0, 1" in " ".join(said.sentences)


def test_a_lead_on_one_set_is_told_although_it_earns_no_recommendation():
    sets = [made_up("good", rows=300), noise(1, name="a"), noise(2, name="b")]
    said = answer(evaluate(sets, methods=Cut(), verbose=False))
    assert said.recommended is None
    assert said.sentences[1].startswith("Cut beats it on good, but")


def test_on_one_split_related_rows_are_one_piece_of_evidence(tmp_path):
    few = made_up(rows=20)
    groups = np.repeat(np.arange(20), 30)
    jitter = np.random.default_rng(0).normal(size=(600, 4)) / 10
    data = Dataset.from_arrays(few.X[groups] + jitter, few.Y[groups])
    found = evaluate(data, methods=Cut(), groups=groups, out=tmp_path, **ONE_SPLIT)
    for evaluation in (found, load_evaluation(tmp_path)):
        tested = evaluation.p_values(data.name, "micro_f1", "Cut", ["prior"])
        assert tested.p_values[0] >= 2 / 2**4  # four groups are tested


@pytest.mark.parametrize("options", [{}, {"tune": "sweep", "protocol": "holdout", "splits": 2}])
def test_an_evaluation_can_be_pickled(options):
    found = evaluate(made_up(), methods=["ridge", Cut()], verbose=False, **options)
    copy = pickle.loads(pickle.dumps(found))
    assert answer(copy) == answer(found)
    pd.testing.assert_frame_equal(copy.predictions("ridge"), found.predictions("ridge"))


def test_every_table_of_the_report_has_the_methods_in_one_order(tmp_path):
    methods = {"POOR": Cut(1.5), "BEST": Cut(), "FAIR": Cut(0.7)}
    evaluate(made_up(rows=300), methods=methods, out=tmp_path, verbose=False)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    named = re.findall(">(POOR|BEST|FAIR)", page[page.index("<table") :])
    assert named == ["BEST", "FAIR", "POOR"] * 4
