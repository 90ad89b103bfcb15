"""Estimators with other habits score as they do in a plain loop, or fail with their cause."""

import errno
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from own_methods import Cut, made_up
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import label_ranking_average_precision_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from skmultilearn.problem_transform import BinaryRelevance
from test_text import posts

from mlrepro import Dataset, Thresholded, evaluate, predict
from mlrepro.cli import main
from mlrepro.files import only_run_in
from mlrepro.metrics import METRICS

DATA = made_up()


def rows(data, method, **options):
    found = evaluate(data, methods={"it": method}, protocol=KFold(2), verbose=False, **options)
    return found.results.query("method == 'it'").filter(METRICS)


@pytest.mark.parametrize("wrap", [lambda model: model, Thresholded])
def test_a_step_that_works_in_place_changes_nothing(wrap):
    data = Dataset.from_arrays(DATA.X * [1, 9, 0.1, 5] + 20, DATA.Y)
    models = (
        make_pipeline(StandardScaler(copy=copy), OneVsRestClassifier(LogisticRegression()))
        for copy in (True, False)
    )
    pd.testing.assert_frame_equal(*(rows(data, wrap(model)) for model in models))


def test_a_wrapper_whose_base_has_no_probabilities_still_gets_its_label_sets_scored():
    found = rows(DATA, BinaryRelevance(SVC()))["micro_f1"]
    assert found.tolist() == rows(DATA, OneVsRestClassifier(SVC()))["micro_f1"].tolist()


def test_a_threshold_gives_dense_rows_to_an_estimator_that_needs_them():
    model = Thresholded(OneVsRestClassifier(GaussianNB()))
    as_sparse = Dataset.from_arrays(sparse.csr_array(DATA.X), DATA.Y)
    pd.testing.assert_frame_equal(rows(as_sparse, model), rows(DATA, model))


@pytest.mark.filterwarnings("ignore:Label not")
def test_a_label_that_training_lacks_ranks_last():
    Y = np.column_stack([DATA.Y, np.arange(80) == 79])[DATA.Y.any(axis=1)]
    X, model = DATA.X[DATA.Y.any(axis=1)], OneVsRestClassifier(LinearSVC())
    data, split = Dataset.from_arrays(X, Y), [(range(40), range(40, len(Y)))]
    scores = model.fit(X[:40], Y[:40]).decision_function(X[40:]) - [0, 0, 0, 1e9]
    found = evaluate(data, methods=model, protocol=split, verbose=False).table("average_precision")
    assert found.iloc[0, 0] == pytest.approx(label_ranking_average_precision_score(Y[40:], scores))


@pytest.mark.parametrize("by_name", [False, True])
def test_a_pipeline_with_its_own_vectoriser_gets_the_text(by_name):
    table, words = posts(), TfidfVectorizer(max_features=7)
    first = make_column_transformer((words, "post")) if by_name else words
    model = make_pipeline(first, OneVsRestClassifier(LinearSVC(random_state=0)))
    X, Y = table if by_name else table["post"], table["tags"].str.get_dummies("; ")
    expected = cross_val_score(model, X, Y, cv=KFold(2), scoring="f1_micro")
    np.testing.assert_allclose(rows(table, model, labels="tags")["micro_f1"], expected)
    labelled = predict(table, table[["post"]], "tags", method=model, rule="own", verbose=False)
    np.testing.assert_array_equal(labelled[Y.columns], model.fit(X, Y).predict(X))


class Exits(Cut):
    def fit(self, X, Y):
        sys.exit()


class GivesNaN(Cut):
    def decision_function(self, X):
        return X[:, : self.q_] * np.nan


class TooFewLabels(Cut):
    def predict(self, X):
        return X[:, :1] > 0


class TooFewScores(Cut):
    def decision_function(self, X):
        return X[1:, : self.q_]


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (Exits, "sys.exit"),
        (GivesNaN, "NaN"),
        (TooFewLabels, "predictions have the shape"),
        (TooFewScores, "scores have the shape"),
    ],
)
def test_a_broken_method_fails_both_commands(survey, save, tmp_path, capsys, method, cause):
    path, words = str(save(survey)), ["--labels", "-2", "--method", f"{__name__}:{method.__name__}"]
    for command in (["evaluate", path], ["predict", path, path]):
        assert main([*command, *words, "--out", str(tmp_path / f"{command[0]}.csv")]) == 1
        assert cause in "".join(capsys.readouterr())
    assert not (tmp_path / "predict.csv").exists()


def test_a_second_run_on_a_folder_is_refused(tmp_path):
    class StartsAnother(Cut):
        def fit(self, X, Y):
            with pytest.raises(FileExistsError, match="Another run is using"):
                evaluate(DATA, methods=[], out=tmp_path, overwrite=True, verbose=False)
            return super().fit(X, Y)

    assert evaluate(DATA, methods=StartsAnother(), out=tmp_path, verbose=False).failures.empty
    with only_run_in(tmp_path / "fits" / "statistics"):
        assert main(["run", "statistics", "--dataset", "yeast", "--out", str(tmp_path)]) == 1


@pytest.mark.parametrize("had_reports", [False, True])
def test_a_full_disk_leaves_the_reports_alone_and_the_run_resumes(
    tmp_path, monkeypatch, had_reports
):
    def reports():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    def write_unless_large(path, content, write=Path.write_bytes):
        if len(content) > 20_000:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    options = {"out": tmp_path, "splits": 2, "overwrite": had_reports, "verbose": False}
    if had_reports:
        evaluate(DATA, methods=[], **options)
    before = reports()
    with monkeypatch.context() as full, pytest.raises(OSError, match="No space"):
        full.setattr(Path, "write_bytes", write_unless_large)
        evaluate(DATA, methods="br", **options)
    assert reports() == before
    assert evaluate(DATA, methods="br", **options).resumed == 4
