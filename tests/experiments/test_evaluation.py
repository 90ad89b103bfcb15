import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline

from mlrepro import Dataset, evaluate, read_dataset, score_all
from mlrepro.experiments.encoding import make_encoder
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.procedure import Procedure
from mlrepro.experiments.splits import PROTOCOLS, NamedSplitter, folds, stratified_folds
from mlrepro.experiments.terms import FAIR
from mlrepro.metrics import RANKING_METRICS, SET_METRICS


def test_every_method_beats_the_prior_on_raw_data(survey, save):
    found = evaluate(save(survey), -2, methods=list(METHODS), splits=2)
    f1 = found.results.groupby("method")["micro_f1"].mean()
    assert set(f1.index) == set(METHODS)
    assert (f1.drop("prior") > f1["prior"] + 0.1).all()


def test_the_files_hold_the_results(survey, save, tmp_path):
    found = evaluate(save(survey), -2, methods="br", out=tmp_path / "new" / "folder")
    written = pd.read_csv(tmp_path / "new" / "folder" / "results.csv")
    assert list(written) == [
        *("dataset", "method", "split", "setting"),
        *SET_METRICS,
        *RANKING_METRICS,
        *("test_rows", "seconds", "fit_seconds", "predict_seconds"),
    ]
    assert written["method"].tolist() == ["br"] * 5 + ["prior"] * 5
    np.testing.assert_allclose(written["micro_f1"], found.results["micro_f1"], atol=1e-6)
    page = (tmp_path / "new" / "folder" / "report.html").read_text(encoding="utf-8")
    assert found.summary().loc["Binary relevance", "Micro F1"] in page


def test_it_first_says_what_it_read_and_what_to_beware_of(survey, save, capsys):
    table = survey.assign(never=0)
    table.insert(1, "user_id", np.arange(90) // 2 * 7)
    evaluate(save(pd.concat([table, table[:3]])), -3, methods=[])
    said = capsys.readouterr().out
    assert "Labels (3, the last 3 of the columns): 'large', 'leafy', 'never'" in said
    assert "Features (3): 'size', 'noise', 'colour'" in said
    for caution in ("copies of another.*: 3", "Empty labels.*'never'", "'user_id'"):
        assert re.search(caution, said)


def test_a_given_test_file_is_scored_by_a_model_that_never_saw_it(survey, save):
    train, test = save(survey[:60]), save(survey[60:].iloc[:, ::-1], "test.csv")
    found = evaluate(train, -2, methods="mlknn", test=test)
    data = read_dataset(save(survey, "all.csv"), -2)
    model = make_pipeline(make_encoder(data), METHODS["mlknn"].pipeline())
    predicted = model.fit(data.X[:60], data.Y[:60]).predict(data.X[60:])
    expected = score_all(data.Y[60:], predicted)
    assert found.results.loc[0, list(expected)].to_dict() == expected
    assert found.per_label.query("method == 'mlknn'")["f1"].mean() == expected["macro_f1"]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_gaps_categories_and_scales_come_from_the_training_rows(form):
    X = form(np.array([[0, 0], [4, 2], [np.nan, 2], [np.nan, 1], [400, 0]]))
    Y = np.array([[0], [1], [1], [0], [0]])
    data = Dataset("toy", X, Y, ["number", "category"], ["y"], np.array([False, True]))
    procedure = Procedure.of(METHODS["mlknn"], FAIR, data, encodes=True)
    prepare = procedure.fit(procedure.training_rows(data, np.arange(3)), 0).prepare
    assert sparse.csr_array(prepare.transform(X[3:])).toarray().tolist() == [
        [0.5, 0, 0],
        [100, 1, 0],
    ]


@pytest.mark.parametrize("protocol", [name for name in PROTOCOLS if name != "standard"])
def test_splits_are_seeded_and_share_no_row(survey, save, protocol):
    data = read_dataset(save(survey), -2)
    first, again, other = (
        NamedSplitter(protocol=protocol, count=3, seed=seed)(data) for seed in (0, 0, 1)
    )
    assert len(first) == 3
    for train, test in first:
        assert sorted([*train, *test]) == list(range(90))
    assert np.array_equal(first[0][1], again[0][1])
    assert not np.array_equal(first[0][1], other[0][1])


def test_stratification_gives_every_fold_its_share_of_a_rare_label():
    Y = np.random.default_rng(0).random((300, 8)) < 0.03

    def gap(splits):
        return np.ptp([Y[test].sum(axis=0) for _, test in splits], axis=0).max()

    assert gap(stratified_folds(Y, 5, 0)) <= 1 < gap(folds(len(Y)))


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.filterwarnings("error", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_names_stay_text_in_the_page_its_plots_and_the_table(survey, save, tmp_path):
    names = ["<script>x()</script>", r"$\frac$ & {{7*7}}", "体育\x1b"]
    table = survey.rename(columns={"large": names[0], "leafy": names[1]}).assign(**{names[2]: 1})
    evaluate(save(table, "=1+1.csv"), -3, methods=[], out=tmp_path)
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "script" not in page.tags
    assert all(name in page.text for name in names)
    assert [address[:5] for address in page.addresses] == ["data:", "data:"]
    plot = ElementTree.fromstring(base64.b64decode(page.addresses[1].partition(",")[2]))
    assert all(name.strip("\x1b") in "".join(plot.itertext()) for name in names)
    assert pd.read_csv(tmp_path / "results.csv")["dataset"][0] == "'=1+1"


def test_earlier_output_is_replaced_only_on_request(survey, save, tmp_path):
    path, report = save(survey), tmp_path / "report.html"
    report.write_text("mine")
    with pytest.raises(FileExistsError, match="overwrite="):
        evaluate(path, -2, methods=[], out=tmp_path)
    assert report.read_text() == "mine"
    assert not (tmp_path / "results.csv").exists()
    evaluate(path, -2, methods=[], out=tmp_path, overwrite=True)
    assert report.read_text(encoding="utf-8").startswith("<!doctype html>")


def test_a_method_that_needs_too_large_an_array_is_refused_before_any_fit():
    X, Y = sparse.eye_array(20_000, format="csr"), np.arange(20_000)[:, None] % 2
    data = Dataset("wide", X, Y, [f"x{j}" for j in range(20_000)], ["y"], np.zeros(20_000, bool))
    with pytest.raises(
        ValueError, match=r"mlbtc-blog would need .* 20,000 × 20,000 .*another method"
    ):
        evaluate(data, methods=["mlbtc", "mlbtc-blog"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": ["svn"]}, "no method 'svn'"),
        ({"protocol": "loo"}, "no protocol 'loo'"),
        ({"splits": 91}, "90 different rows into 91 folds"),
        ({"protocol": "holdout", "test_share": 1}, "rows on both sides"),
        ({"test": "other.csv", "splits": 3}, "splits= would be ignored"),
    ],
)
def test_a_bad_request_is_named(survey, save, options, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(save(survey), -2, **options)


def test_stratification_leaves_fewer_folds_without_a_label_when_rows_have_many():
    Y = np.random.default_rng(0).random((300, 120)) < np.geomspace(0.02, 0.6, 120)

    def empty(splits):
        return sum((Y[test].sum(axis=0) == 0).sum() for _, test in splits)

    assert empty(stratified_folds(Y, 5, 0)) < empty(folds(len(Y))) / 2
