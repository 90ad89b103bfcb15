"""Directions, margins and ties."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata, wilcoxon

from mlrepro import stats
from mlrepro.metrics import METRICS, count
from mlrepro.report.latex import Block, latex_table
from mlrepro.reproduction import load_results


def pair(gaps):
    return pd.DataFrame({"a": 0.5 + np.array(gaps), "b": 0.5})


def verdict(scores, **options):
    return stats.differences(scores, **options)["verdict"].iloc[0]


def verdicts_on_a_loss(metric, losses):
    return stats.differences(-losses, margin=stats.margin_for(metric, losses))["verdict"]


@pytest.mark.parametrize(("wins", "ties"), [(14, 16), (8, 22), (6, 100)])
def test_a_method_that_only_wins_or_ties_is_better(wins, ties):
    scores = pair([0.1] * wins + [0] * ties)
    assert verdict(scores) == "better"
    assert verdict(scores[["b", "a"]]) == "worse"
    assert stats.differences(scores)["high"].iloc[0] == pytest.approx(0.1)


def test_ties_make_no_equivalence_when_the_other_gaps_are_large():
    assert verdict(pair([0.1] * 4 + [0] * 26)) == "undecided"
    assert verdict(pair([0.001] * 4 + [0] * 26)) == "equivalent"
    assert verdict(pair([0] * 30)) == "equivalent"


def test_the_direction_is_the_tests_even_against_the_median():
    scores = pair([-0.001] * 31 + [0.2] * 29)
    assert stats.differences(scores)["median"].iloc[0] < 0
    assert verdict(scores) == "better"
    table = stats.wilcoxon_holm(scores.assign(c=0.5, d=0.9), control="b")
    assert table["direction"].tolist() == [-1, 0, -1]


def test_five_wins_and_nine_ties_are_five_tosses_of_a_coin():
    assert stats.wilcoxon_holm(pair([0.1] * 5 + [0] * 9))["p_value"].iloc[0] == 0.0625


@pytest.mark.parametrize("seed", range(10))
def test_wilcoxons_p_value_counts_every_choice_of_signs(seed):
    steps = np.random.default_rng(seed).integers(-2, 4, size=11)
    untied = steps[steps != 0]
    ranks = rankdata(abs(untied))
    sums = np.array(list(product([-1, 1], repeat=len(ranks)))) @ ranks
    expected = np.mean(abs(sums) >= abs(np.sign(untied) @ ranks))
    assert stats.wilcoxon_holm(pair(steps / 30).round(6))["p_value"].iloc[0] == expected


@pytest.mark.parametrize("n_sets", [200, 201])
def test_on_many_sets_wilcoxons_p_value_is_near_the_normal_one(n_sets):
    gaps = np.random.default_rng(0).normal(0.01, 0.1, n_sets)
    found = stats.wilcoxon_holm(pair(gaps))["p_value"].iloc[0]
    assert found == pytest.approx(wilcoxon(gaps).pvalue, abs=0.002)


@pytest.mark.parametrize(
    "metric", ["hamming_loss", "own_hamming_loss", "ranking_loss", "coverage", "seconds", "mine"]
)
@pytest.mark.parametrize("size", [1e-9, 0.008, 40])
def test_a_perfect_method_is_better_than_the_prior_on_any_scale(metric, size):
    losses = pd.DataFrame({"perfect": 0, "prior": size * np.linspace(1, 2, 8)})
    assert verdicts_on_a_loss(metric, losses).tolist() == ["better"]


@pytest.mark.parametrize("metric", ["hamming_accuracy", "own_hamming_accuracy", "mine"])
def test_a_score_near_its_ceiling_hides_no_lead(metric):
    scores = pd.DataFrame({"perfect": [1] * 8, "prior": 0.992})
    assert verdict(scores, margin=stats.margin_for(metric, scores)) == "better"


def test_losses_within_two_percent_are_equivalent_whoever_else_is_in_the_table():
    sizes = np.geomspace(0.001, 0.3, 10)
    losses = pd.DataFrame({"a": sizes, "near": sizes * 1.01, "far": sizes * 1.05})
    for table in (losses, losses.assign(perfect=0, poor=0.9)):
        found = verdicts_on_a_loss("hamming_loss", table)["a"]
        assert found[["near", "far"]].tolist() == ["equivalent", "better"]


def test_a_margin_for_each_set_goes_by_the_sets_names():
    scores = pair(np.arange(1, 9) / 100)
    margins = pd.Series(np.arange(1, 9) / 100)
    assert verdict(scores, margin=margins[::-1]) == "equivalent"
    assert verdict(scores, margin=margins / 2) == "better"


@pytest.mark.parametrize("margin", [-0.01, np.nan, pd.Series([0.01])])
def test_a_negative_or_missing_margin_is_refused(margin):
    with pytest.raises(ValueError, match="needs a margin of 0 or more"):
        stats.differences(pair([0.1] * 8), margin=margin)


def test_in_the_wide_study_hamming_loss_and_its_complement_get_the_same_verdicts():
    wide = load_results("wide").query("method in ['prior', 'br', 'cc', 'cfdl', 'ridge']")
    losses = wide.pivot_table("hamming_loss", "dataset", "method")
    scores = wide.pivot_table("hamming_accuracy", "dataset", "method")
    found = stats.differences(scores, margin=stats.margin_for("hamming_accuracy", scores))
    assert found["verdict"].equals(verdicts_on_a_loss("hamming_loss", losses))
    assert found["verdict"]["br", "prior"] == "better"
    assert stats.margin_for("own_micro_f1", scores) == 0.01


@pytest.mark.parametrize("size", [0.001, 1, 50, 1e6])
def test_a_method_ties_with_its_stored_copy_in_every_test(size):
    splits = np.random.default_rng(0).uniform(0.2, 1, (40, 5)) * size
    stored = splits.round(6)
    scores = pd.DataFrame({"new": splits.mean(axis=1), "stored": stored[:, ::-1].mean(axis=1)})
    assert stats.mean_ranks(scores).tolist() == [1.5, 1.5]
    assert stats.friedman(scores).p_value == stats.iman_davenport(scores).p_value == 1
    assert stats.differences(scores, margin=0).iloc[0].tolist() == [0, 0, 1, 0, 0, 0, "equivalent"]
    assert stats.corrected_t_test(splits[0] - stored[0], 0.25) == 1


def test_two_sides_of_a_rounding_boundary_tie():
    middles = np.arange(1000, 999_999, 997) / 1e6 + 5e-7
    below = middles - 1e-12
    above = middles + 1e-12
    assert not stats.gap(below, above).any()
    assert not stats.gap(below.round(6), above.round(6)).any()
    assert stats.gap(0.1 + 0.2 - 0.3, 0) == 0


@pytest.mark.parametrize(("low", "high"), [(0.0009, 0.0011), (1e-9, 1.1e-9), (0.99998, 0.99999)])
def test_small_differences_that_are_real_remain(low, high):
    assert stats.gap(high, low) == high - low
    assert stats.mean_ranks(pd.DataFrame({"a": [low], "b": [high]})).to_dict() == {"b": 1, "a": 2}


def test_a_gap_keeps_what_is_missing_or_infinite():
    found = stats.gap([np.nan, np.inf, np.inf], [1, 1, np.inf])
    np.testing.assert_array_equal(found, [np.nan, np.inf, 0])


def test_equal_gaps_count_by_their_size():
    assert stats.corrected_t_test([3e-7] * 10, 0.25) == 1
    assert stats.corrected_t_test([1e-4] * 10, 0.25) > 0.5
    assert stats.corrected_t_test([0.01, 0.010001], 0.25) > 0.05
    assert 0 < stats.corrected_t_test([0.5] * 5, 0.25) < 0.001


def test_the_t_test_serves_a_tiny_scale_if_told_of_it():
    gaps = np.array([0.2, 0.1, 0.3, 0.25])
    expected = stats.corrected_t_test(gaps, 0.25)
    assert stats.corrected_t_test(gaps * 1e-9, 0.25, size=1e-9) == pytest.approx(expected)


def test_the_swap_test_refuses_what_it_cannot_swap():
    counts = count([[1, 0]], [[1, 1]])
    with pytest.raises(ValueError, match="macro_f1 cannot be computed"):
        stats.swap_test(counts, counts, "macro_f1")
    with pytest.raises(ValueError, match="same test rows"):
        stats.swap_test(counts, counts.joined([counts, counts]), "micro_f1")


@pytest.mark.parametrize("metric", ["micro_f1", "hamming_loss"])
def test_latex_bolds_both_of_a_tie_that_prints_differently(metric):
    worse = 0.9 if METRICS[metric].lower_is_better else 0.1
    mean = pd.DataFrame({"a": [0.3124999], "b": 0.3125001, "c": worse})
    table = latex_table([Block(METRICS[metric], mean, mean * np.nan)], list(mean))
    assert rf"\textbf{{0.312}} & \textbf{{0.313}} & {worse}00" in table
