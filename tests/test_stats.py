import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy.stats import f, friedmanchisquare, ttest_1samp

from mlrepro import stats
from mlrepro.report.rank_plot import critical_difference_figure

SCORES = pd.DataFrame(
    (np.random.default_rng(0).random((9, 4)) + np.arange(4) / 3).round(1), columns=list("abcd")
)


def test_mean_ranks_by_hand():
    scores = pd.DataFrame({"a": [0.9, 0.5], "b": [0.1 + 0.2, 0.7], "c": [0.3, 0.6]})
    assert stats.mean_ranks(scores).to_dict() == {"b": 1.75, "a": 2, "c": 2.25}
    assert stats.mean_ranks(scores, higher_is_better=False).index[0] == "c"


def test_friedman_agrees_with_scipy_under_ties():
    assert stats.friedman(SCORES) == pytest.approx(tuple(friedmanchisquare(*SCORES.T.to_numpy())))
    assert stats.friedman(SCORES * 0) == (0, 1)


def test_the_cfdl_papers_critical_difference():
    assert stats.critical_difference(5, 6) == pytest.approx(2.490, abs=5e-4)


def test_nemenyi_and_wilcoxon_agree_with_scikit_posthocs():
    np.testing.assert_allclose(
        stats.nemenyi(SCORES), scikit_posthocs.posthoc_nemenyi_friedman(SCORES)
    )
    untied = SCORES + np.random.default_rng(1).random(SCORES.shape) / 100
    theirs = scikit_posthocs.posthoc_wilcoxon(untied.melt(), "value", "variable", p_adjust="holm")
    for pair in stats.wilcoxon_holm(untied).itertuples():
        assert pair.p_holm == pytest.approx(theirs.loc[pair.first, pair.second])


def test_wilcoxon_against_a_control_and_with_no_difference():
    table = stats.wilcoxon_holm(SCORES.assign(e=SCORES["d"]), control="d")
    assert list(table["second"]) == list("abce")
    assert table["p_value"].iloc[-1] == 1


def test_groups_are_the_largest_that_fit():
    ranks = pd.Series({"a": 1, "b": 1.5, "c": 1.9, "d": 2.6, "e": 5})
    assert stats.indistinct_groups(ranks, 1) == [["a", "b", "c"], ["c", "d"]]


@pytest.mark.parametrize(
    "test", [stats.mean_ranks, stats.friedman, stats.nemenyi, stats.wilcoxon_holm]
)
def test_a_missing_cell_is_an_error(test):
    holed = SCORES.copy()
    holed.loc[3, "b"] = np.nan
    with pytest.raises(ValueError, match="b on 3 is missing"):
        test(holed)


def test_the_diagram_names_each_rank_and_the_critical_difference():
    texts = [text.get_text() for text in critical_difference_figure({"": SCORES}).axes[0].texts]
    assert f" d ({stats.mean_ranks(SCORES)['d']:.2f}) " in texts
    assert f"CD = {stats.critical_difference(4, 9):.2f}" in texts


def test_iman_davenport_is_the_analysis_of_variance_of_the_ranks():
    large = pd.DataFrame(np.random.default_rng(0).random((40, 4)) + np.arange(4) / 9)
    (n, k), ranks = large.shape, stats.ranks(large).to_numpy()
    between = n * np.sum((ranks.mean(axis=0) - ranks.mean()) ** 2) / (k - 1)
    within = np.sum((ranks - ranks.mean(axis=0)) ** 2) / ((k - 1) * (n - 1))
    expected = between / within, f.sf(between / within, k - 1, (k - 1) * (n - 1))
    assert stats.iman_davenport(large) == pytest.approx(expected)


@pytest.mark.parametrize(("gaps", "p_value"), [([1] * 5, 1 / 16), ([1] * 4 + [0], 1 / 8)])
def test_on_a_small_table_two_methods_get_the_sign_tests_p_value(gaps, p_value):
    assert stats.iman_davenport(pd.DataFrame({"a": gaps, "b": 0})).p_value == p_value


@pytest.mark.parametrize("shape", [(3, 3), (4, 2), (6, 5)])
def test_on_small_tables_of_noise_the_test_errs_no_more_often_than_it_says(shape):
    tables = np.random.default_rng(0).random((150, *shape))
    assert np.mean([stats.iman_davenport(pd.DataFrame(t)).p_value < 0.05 for t in tables]) < 0.09


def test_when_every_set_ranks_alike_the_p_value_is_the_chance_of_that():
    assert stats.iman_davenport(pd.DataFrame([[1, 2, 3]] * 2)).p_value == pytest.approx(1 / 6)


def test_bonferroni_dunn_agrees_with_scikit_posthocs():
    theirs = scikit_posthocs.posthoc_siegel_friedman(SCORES)["d"].drop("d")
    np.testing.assert_allclose(stats.bonferroni_dunn(SCORES, "d"), (3 * theirs).clip(upper=1))


def test_the_corrected_t_test_is_students_but_for_its_correction():
    gaps = (SCORES["d"] - SCORES["c"]).to_numpy()
    assert stats.corrected_t_test(gaps, 0) == pytest.approx(ttest_1samp(gaps, 0).pvalue)
    assert stats.corrected_t_test(gaps, 0.25) > stats.corrected_t_test(gaps, 0)


def test_differences_tell_equivalent_from_different_from_undecided():
    rng = np.random.default_rng(0)
    base, swing = rng.random(30), np.tile([0.05, -0.05], 15)
    others = {"near": rng.normal(0.002, 0.003, 30), "up": 0.03 + swing / 5, "wild": swing}
    scores = pd.DataFrame(
        {"a": base, "down": base - 0.05} | {k: base + v for k, v in others.items()}
    )
    found = stats.differences(scores, "a").loc["a"]
    assert found["verdict"].tolist() == ["better", "equivalent", "worse", "undecided"]
    assert found.loc["down", ["wins", "losses", "median"]].tolist() == pytest.approx([30, 0, 0.05])
    assert set(stats.differences(scores[:5])["verdict"]) == {"undecided"}
