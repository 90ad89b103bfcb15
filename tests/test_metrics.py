import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn import metrics as library

from mlrepro import score_all, score_ranking
from mlrepro.metrics import RANKING_METRICS, SET_METRICS

TRUE = np.array([[1, 1, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]])
PREDICTED = np.array([[1, 0, 1, 0], [0, 1, 1, 0], [0, 0, 0, 0]])
pairs = arrays(
    np.int64,
    st.tuples(st.just(2), st.integers(1, 8), st.integers(2, 5)),
    elements=st.integers(0, 1),
)


def test_every_set_metric_by_hand():
    expected = {
        "hamming_loss": 3 / 12,
        "subset_accuracy": 1 / 3,
        "macro_f1": (1 + 2 / 3) / 4,
        "micro_f1": 4 / 7,
        "example_f1": (1 / 2 + 2 / 3) / 3,
        "hamming_accuracy": 9 / 12,
        "macro_gmean": (1 + 0.5**0.5) / 4,
        "jaccard_accuracy": (1 / 3 + 1 / 2) / 3,
        "example_precision": 1 / 3,
        "example_recall": 1 / 2,
        "f_of_means": 2 / 5,
        "example_gmean": (1 / 2 + (2 / 3) ** 0.5) / 3,
    }
    assert tuple(expected) == SET_METRICS
    assert score_all(TRUE, PREDICTED) == pytest.approx(expected)


def test_every_ranking_metric_by_hand():
    scores = [[0.9, 0.2, 0.5, 0.1], [0.8, 0.7, 0.1, 0.0]]
    expected = [1 / 2, (2 + 1) / 2, (1 / 4 + 1 / 3) / 2, (5 / 6 + 1 / 2) / 2]
    found = score_ranking(TRUE[:2], scores)
    assert [found[key] for key in RANKING_METRICS[:4]] == pytest.approx(expected)


def test_the_convention_for_zero_over_zero():
    assert score_all(TRUE, TRUE)["macro_f1"] == 0.5
    assert set(score_all(TRUE, TRUE, zero_division=1).values()) == {0, 1}
    assert score_all([[1, 0]], [[0, 1]], zero_division=1)["f_of_means"] == 0


def test_signs_sparse_matrices_and_one_label():
    assert score_all(2 * TRUE - 1, sparse.csr_array(PREDICTED)) == score_all(TRUE, PREDICTED)
    assert score_all([1, 0, 0, 0], [1, 1, 0, 0])["micro_f1"] == pytest.approx(2 / 3)


@given(pairs, st.sampled_from([0, 1]))
def test_agrees_with_scikit_learn(pair, zero):
    ours = score_all(*pair, zero_division=zero)
    assert ours["hamming_loss"] == pytest.approx(library.hamming_loss(*pair))
    assert ours["subset_accuracy"] == pytest.approx(library.accuracy_score(*pair))
    for key, function, average in [
        ("macro_f1", library.f1_score, "macro"),
        ("micro_f1", library.f1_score, "micro"),
        ("example_f1", library.f1_score, "samples"),
        ("jaccard_accuracy", library.jaccard_score, "samples"),
        ("example_precision", library.precision_score, "samples"),
        ("example_recall", library.recall_score, "samples"),
    ]:
        assert ours[key] == pytest.approx(function(*pair, average=average, zero_division=zero))


@given(pairs, st.integers(0, 99))
def test_ranking_agrees_with_scikit_learn_under_ties(pair, seed):
    true = pair[0]
    scores = np.random.default_rng(seed).integers(0, 3, true.shape)
    ours = score_ranking(true, scores, skip_empty_rows=False)
    assert ours["ranking_loss"] == pytest.approx(library.label_ranking_loss(true, scores))
    precision = library.label_ranking_average_precision_score(true, scores)
    assert ours["average_precision"] == pytest.approx(precision)
    coverage = library.coverage_error(true, scores) - true.any(axis=1).mean()
    assert ours["coverage"] == pytest.approx(coverage)


@given(pairs, st.sampled_from([0, 1]))
def test_orderings_and_symmetries(pair, zero):
    s = score_all(*pair, zero_division=zero)
    assert all(0 <= value <= 1 for value in s.values())
    assert s["jaccard_accuracy"] <= s["example_f1"] <= s["f_of_means"] + 1e-12
    assert score_all(*pair[:, ::-1, ::-1], zero_division=zero) == pytest.approx(s)
    assert score_all(*pair[::-1], zero_division=zero)["example_recall"] == s["example_precision"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: score_all(TRUE, PREDICTED[:, :1]), "shape"),
        (lambda: score_all(TRUE, PREDICTED / 2), "Y_pred must hold binary"),
        (lambda: score_all(TRUE[:0], TRUE[:0]), "must have rows"),
        (lambda: score_all([["cat"]], [[1]]), "matrix of 0/1"),
        (lambda: score_all(TRUE, TRUE, "warn"), "zero_division"),
        (lambda: score_ranking(TRUE, TRUE * np.nan), "NaN"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
