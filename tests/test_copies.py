import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlrepro.copies import copy_groups, exact_copy_groups, joined

ROWS = 200
WORDS = [f"w{number}" for number in range(400)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def texts(rng, words=12):
    return [" ".join(rng.choice(WORDS, words)) for _ in range(ROWS)]


def assert_halves_are_paired(X):
    groups = copy_groups(X)
    assert np.mean(groups[:ROWS] == groups[ROWS:]) >= 0.97
    assert len(set(groups)) >= 0.95 * ROWS


def with_one_cell(X, value, rng):
    changed = X.copy()
    changed[np.arange(len(X)), rng.integers(X.shape[1], size=len(X))] = value
    return changed


CHANGES = {
    "none": lambda X, rng: X,
    "float32": lambda X, rng: X.astype(np.float32),
    "two decimals": lambda X, rng: X.round(2),
    "noise": lambda X, rng: X + 1e-4 * rng.normal(size=X.shape),
    "a missing cell": lambda X, rng: with_one_cell(X, np.nan, rng),
    "a zero": lambda X, rng: with_one_cell(X, 0, rng),
    "another value": lambda X, rng: with_one_cell(X, rng.normal(size=len(X)), rng),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("width", [4, 60])
def test_changed_copies_are_found(change, width, rng):
    X = rng.normal(size=(ROWS, width))
    assert_halves_are_paired(np.vstack([X, CHANGES[change](X, rng)]))


@pytest.mark.parametrize(("levels", "width"), [(2, 14), (3, 8), (5, 6)])
@pytest.mark.parametrize("has_id", [False, True])
def test_copies_among_a_few_categories_are_found(levels, width, has_id, rng):
    X = np.tile(rng.integers(levels, size=(ROWS, width)), (2, 1))
    if has_id:
        X = np.column_stack([7 * rng.permutation(2 * ROWS), X])
    assert_halves_are_paired(X)


@pytest.mark.parametrize("times", [2, 10, 40])
def test_two_real_features_are_copies_however_often_they_come(times, rng):
    groups = copy_groups(np.tile(rng.normal(size=(ROWS, 2)), (times, 1)))
    assert groups.tolist() == list(range(ROWS)) * times


def test_a_single_copy_is_found_as_the_exact_rule_finds_it(rng):
    X = rng.normal(size=(20, 2))[[*range(20), 3]]
    assert copy_groups(X).tolist() == exact_copy_groups(X).tolist() == [*range(20), 3]


@pytest.mark.parametrize("form", ["{}", "RT {}", "{}!!", "RT @ann: {} https://t.co/x1"])
def test_a_text_is_copied_with_a_few_more_words(form, rng):
    originals = texts(rng, words=15)
    assert_halves_are_paired(originals + [form.format(text).upper() for text in originals])


def test_a_text_is_copied_whatever_stands_beside_it(rng):
    table = pd.DataFrame(rng.integers(50, size=(2 * ROWS, 6)))
    assert_halves_are_paired(table.assign(text=texts(rng) * 2))


def noisy_classes(rng, rows, width):
    classes = rng.integers(2, size=(4, width))
    return classes[rng.integers(4, size=rows)] ^ (rng.random((rows, width)) < 0.05)


def city_and_region(rng, rows):
    city = rng.integers(12, size=rows)
    return np.column_stack([city, rng.integers(3, size=rows), city // 3, 2 * city])


UNRELATED = {
    "categories": lambda rng, n: rng.integers(3, size=(n, 4)),
    "skewed flags": lambda rng, n: rng.random((n, 12)) < 0.1,
    "correlated flags": lambda rng, n: noisy_classes(rng, n, 12),
    "many correlated flags": lambda rng, n: noisy_classes(rng, n, 40),
    "one-hot": lambda rng, n: np.eye(4)[rng.integers(4, size=(n, 5))].reshape(n, -1),
    "a column that another tells": city_and_region,
    "words": lambda rng, n: pd.DataFrame(rng.choice(["red", "blue", "green"], (n, 3))),
    "a number beside flags": lambda rng, n: np.c_[rng.integers(2, size=(n, 8)), rng.random(n)],
    "two rounded numbers": lambda rng, n: rng.normal(size=(n, 2)).round(1),
    "a curve": lambda rng, n: rng.normal(size=(n, 1)) ** np.arange(1, 6),
    "heavy tails": lambda rng, n: rng.standard_cauchy((n, 5)),
}


@pytest.mark.parametrize("kind", UNRELATED)
@pytest.mark.parametrize("rows", [300, 2000])
def test_rows_that_were_drawn_apart_stay_apart(kind, rows, rng):
    assert len(set(copy_groups(UNRELATED[kind](rng, rows)))) >= 0.98 * rows


def test_stock_phrases_and_empty_texts_are_natural_repeats(rng):
    column = texts(rng) + ["ok thanks"] * 9 + [""] * 8 + ["thank you very much"] * 7
    assert copy_groups(column).tolist() == list(range(len(column)))


def test_a_chain_of_small_edits_makes_no_giant_group():
    windows = [" ".join(WORDS[start : start + 30]) for start in range(300)]
    assert np.bincount(copy_groups(windows)).max() <= 30


def test_a_sparse_matrix_is_grouped_as_a_dense_one(rng):
    X = rng.poisson(0.05, size=(ROWS, 300)).astype(float)
    X = np.vstack([X, with_one_cell(X, 1, rng)])
    assert_halves_are_paired(sparse.csr_array(X))
    assert copy_groups(X).tolist() == copy_groups(sparse.csr_array(X)).tolist()


@pytest.mark.parametrize(
    "X",
    [np.ones((1, 3)), np.zeros((5, 2)), np.full((4, 2), np.nan), ["", ""], [[1e300], [0.5], [3]]],
)
def test_rows_with_nothing_to_go_by_stay_apart(X):
    assert copy_groups(X).tolist() == list(range(len(X)))


def test_groupings_are_joined_through_the_rows_that_they_share():
    assert joined(np.array([7, 7, 1, 2, 3]), np.array([0, 4, 4, 5, 6])).tolist() == [0, 0, 0, 1, 2]


def test_a_retweet_of_a_short_text_is_a_copy():
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in random.integers(300, size=6)) for _ in range(100)]
    retweets = [
        f"RT @user_{number}: {text} https://t.co/{number}" for number, text in enumerate(texts)
    ]
    assert copy_groups(texts + retweets).tolist() == [*range(100), *range(100)]
