"""Between equal methods, each test errs about as seldom as it says."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from mlrepro import stats
from mlrepro.metrics import ROW_METRICS, count, score_all
from mlrepro.report.ranking import Ranking

TRIALS = 100
#: A test at 5% errs more often than this in one run of 100 trials among 700.
MOST_ERRORS = 12


def tables_of_noise(n_sets, n_methods, *, with_ties):
    scores = np.random.default_rng(0).random((TRIALS, n_sets, n_methods))
    if with_ties:
        scores = scores > 0.7
    return [pd.DataFrame(table, dtype=float) for table in scores]


@pytest.mark.parametrize("with_ties", [False, True])
@pytest.mark.parametrize("shape", [(10, 2), (12, 3)])
def test_the_tests_over_sets_seldom_tell_equal_methods_apart(shape, with_ties):
    n_sets, n_methods = shape
    critical_difference = stats.critical_difference(n_methods, n_sets)
    errors = []
    for scores in tables_of_noise(n_sets, n_methods, with_ties=with_ties):
        ranking = Ranking.of(scores, higher_is_better=True)
        error = {
            "Wilcoxon": stats.wilcoxon_holm(scores)["p_holm"].min() < 0.05,
            "Friedman": stats.friedman(scores).p_value < 0.05,
            "Iman and Davenport": ranking.friedman.p_value < 0.05,
            "Nemenyi": np.ptp(ranking.mean_ranks) > critical_difference,
            "Bonferroni and Dunn": ranking.bonferroni_dunn.min() < 0.05,
        }
        errors.append(error)
    assert pd.DataFrame(errors).sum().max() <= MOST_ERRORS


@pytest.mark.parametrize("share_of_ties", [0, 0.6])
def test_a_lead_of_the_margin_is_seldom_equivalent_or_worse(share_of_ties):
    rng = np.random.default_rng(0)
    verdicts = []
    for _ in range(TRIALS):
        leads = rng.normal(0.01 if share_of_ties == 0 else 0.02, 0.01, size=20)
        leads[rng.random(20) < share_of_ties] = 0
        scores = pd.DataFrame({"a": 0.5 + leads, "b": 0.5})
        verdicts.append(stats.differences(scores)["verdict"].iloc[0])
    assert verdicts.count("equivalent") <= MOST_ERRORS
    assert "worse" not in verdicts


@pytest.mark.parametrize("n_splits", [2, 3, 10])
@pytest.mark.parametrize("rows_that_differ", [1, 3, 50])
def test_the_t_test_holds_its_level_on_gaps_of_whole_rows(n_splits, rows_that_differ):
    won, lost = np.random.default_rng(0).poisson(rows_that_differ, (2, 400, n_splits))
    p_values = [stats.corrected_t_test(gaps, 0.25) for gaps in (won - lost) / 100]
    assert np.mean(np.array(p_values) < 0.05) <= 0.05


@pytest.mark.parametrize(("won", "lost"), [(0, 0), (1, 0), (4, 0), (6, 0), (7, 2), (25, 12)])
def test_in_exact_match_the_swap_test_is_mcnemars_exact_test(won, lost):
    truth = np.ones((60, 1), dtype=int)
    ours = truth.copy()
    theirs = truth.copy()
    theirs[:won] = 0
    ours[won : won + lost] = 0
    expected = binomtest(won, won + lost).pvalue if won else 1
    found = stats.swap_test(count(truth, ours), count(truth, theirs), "subset_accuracy")
    assert found == pytest.approx(expected, abs=0.015)  # three standard errors of its sampling


def test_the_swap_test_holds_its_level_in_f1_on_a_few_rows():
    rng = np.random.default_rng(0)
    errors = 0
    for _ in range(TRIALS):
        truth = rng.random((12, 3)) < 0.4
        ours, theirs = truth ^ (rng.random((2, 12, 3)) < 0.1)
        errors += stats.swap_test(count(truth, ours), count(truth, theirs), "micro_f1") < 0.05
    assert errors <= MOST_ERRORS


@pytest.mark.parametrize("n_sets", [1, 4, 5, 6, 8, 11, 17, 30])
def test_for_two_methods_the_critical_difference_agrees_with_the_sign_test(n_sets):
    for wins in range(n_sets + 1):
        first = np.where(np.arange(n_sets) < wins, 1.0, -1.0)
        ranking = Ranking.of(pd.DataFrame({"a": first, "b": 0.0}), higher_is_better=True)
        differ = np.ptp(ranking.mean_ranks) >= ranking.critical_difference
        assert differ == (binomtest(wins, n_sets).pvalue < 0.05)


@pytest.mark.parametrize("metric", ROW_METRICS)
def test_the_swap_test_is_the_share_of_all_swaps_with_as_large_a_gap(metric):
    truth, ours, theirs = np.random.default_rng(0).random((3, 12, 4)) < 0.4
    groups = np.arange(12) // 2
    sizes = []
    for choice in product([False, True], repeat=6):
        is_swapped = np.array(choice)[groups, None]
        first = score_all(truth, np.where(is_swapped, theirs, ours))[metric]
        second = score_all(truth, np.where(is_swapped, ours, theirs))[metric]
        sizes.append(abs(first - second))
    found = stats.swap_test(count(truth, ours), count(truth, theirs), metric, groups)
    assert found == np.mean(np.array(sizes) >= sizes[0] - 1e-9)
