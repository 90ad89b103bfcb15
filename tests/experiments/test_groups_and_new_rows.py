"""Rows that are related stay together in every split, and new rows keep their places."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from test_text import posts

from mlrepro import Dataset, Method, evaluate, fit, predict
from mlrepro.cli import main

rng = np.random.default_rng(0)
PATIENT = rng.permutation(np.repeat(np.arange(50), 4))
#: A patient's visits resemble each other and share their labels, which are noise.
X = rng.normal(size=(50, 6))[PATIENT] + rng.normal(size=(200, 6)) / 4
Y = (rng.random((50, 3)) < 0.4)[PATIENT].astype(int)
VISITS = pd.DataFrame(np.hstack([X, Y])).add_prefix("c").assign(ward=PATIENT)
LABELS = ["c6", "c7", "c8"]


@pytest.mark.parametrize("protocol", [None, "stratified", "grouped", "holdout", GroupKFold(3)])
@pytest.mark.parametrize(
    ("data", "options"),
    [
        (VISITS, {"labels": LABELS, "groups": "ward"}),
        (VISITS.drop(columns="ward"), {"labels": LABELS, "groups": PATIENT}),
        (Dataset.from_arrays(X, Y), {"groups": PATIENT}),
    ],
)
def test_no_split_parts_a_group(data, options, protocol):
    found = evaluate(data, methods=[], protocol=protocol, verbose=False, **options)
    for train, test in next(iter(found.splits.values())):
        assert set(PATIENT[train]).isdisjoint(PATIENT[test])
        assert len(train) + len(test) == 200
    assert "ward" not in found.data.feature_names


def test_tuning_parts_no_group():
    method = Method("k-NN", KNeighborsClassifier(), "none", {"n_neighbors": [1, 61]})
    options = {"method": method, "tune": "grid", "metric": "hamming_loss", "verbose": False}
    data = Dataset.from_arrays(X, (rng.random((50, 20)) < 0.25)[PATIENT])
    assert fit(data, **options).estimator.n_neighbors == 1
    assert fit(data, groups=PATIENT, **options).estimator.n_neighbors == 61


def test_an_estimator_that_takes_groups_gets_them():
    class Checks(BaseEstimator):
        def fit(self, X, Y, groups):
            patients = pd.Series(X[:, 0])
            assert patients.groupby(groups).nunique().max() == 1
            assert len(set(groups)) == patients.nunique()
            return self

        def predict(self, X):
            return np.ones((len(X), 3))

    data = Dataset.from_arrays(np.column_stack([PATIENT + 0.5, X]), Y)
    found = evaluate(data, methods=Checks(), groups=PATIENT, on_error="raise", verbose=False)
    assert len(found.results) == 10


def test_the_command_takes_groups_and_hands_them_on(save, tmp_path, capsys):
    words = ["evaluate", str(save(VISITS)), "--labels", *LABELS, "--method", "mlknn"]
    assert main([*words, "--groups", "ward", "--out", str(tmp_path / "out")]) == 0
    assert "no method is shown to beat the prior" in capsys.readouterr().out.lower()


def test_a_saved_model_holds_no_groups():
    assert fit(VISITS, LABELS, groups="ward", method="br", verbose=False).layout.groups is None


@pytest.mark.parametrize(
    "index",
    [
        rng.permutation(200),
        np.arange(200) // 2,
        pd.Index([f"v{k}" for k in range(200)], name="visit"),
        pd.MultiIndex.from_arrays([PATIENT, np.arange(200)]),
    ],
)
def test_predictions_have_the_frames_index(index):
    model = fit(VISITS, LABELS, groups="ward", method="br", verbose=False)
    new = VISITS.drop(columns=[*LABELS, "ward"])
    table = model.predict(new.set_axis(index), verbose=False)
    pd.testing.assert_index_equal(table.index, new.set_axis(index).index)
    np.testing.assert_array_equal(table[LABELS], predict(model, new, verbose=False)[LABELS])


@pytest.mark.parametrize("wrap", [lambda steps: steps, OneVsRestClassifier])
@pytest.mark.parametrize("with_text", [False, True])
def test_a_column_transformer_gets_the_whole_table(with_text, wrap):
    table = posts().assign(size=rng.normal(size=120), colour=rng.choice(["red", "blue"], 120))
    labels = pd.DataFrame({"big": table["size"] > 0, "red": table["colour"] == "red"}).astype(int)
    labels = labels.mask(rng.random(labels.shape) < 0.1, 1 - labels)
    pickers = [(StandardScaler(), ["size"]), (OneHotEncoder(), ["colour"])]
    if with_text:
        pickers.append((TfidfVectorizer(), "post"))
    last = LogisticRegression() if wrap is OneVsRestClassifier else KNeighborsClassifier()
    model = wrap(make_pipeline(make_column_transformer(*pickers), last))
    features = table.drop(columns="tags")
    expected = cross_val_score(model, features, labels, cv=KFold(2), scoring="f1_micro")
    found = evaluate(features.join(labels), -2, methods=model, protocol=KFold(2), on_error="raise")
    np.testing.assert_allclose(found.results["micro_f1"][:2], expected)
    assert expected.mean() > 0.75


def test_a_bare_vectoriser_is_told_what_it_misses():
    model = make_pipeline(TfidfVectorizer(), KNeighborsClassifier())
    found = evaluate(posts().assign(size=rng.normal(size=120)), "tags", methods=model, splits=2)
    assert any("none of the other features" in note for note in found.notes)


def test_too_few_groups_for_the_folds_names_their_column():
    with pytest.raises(ValueError, match=r"3 groups of related rows.*'ward'.*groups='none'"):
        evaluate(VISITS.assign(ward=PATIENT % 3), LABELS, groups="ward")
