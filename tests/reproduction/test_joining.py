from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from mlrepro import compare_with_study, load_evaluation
from mlrepro.cli import main
from mlrepro.datasets import DatasetUnavailable, is_local
from mlrepro.experiments import METHODS
from mlrepro.metrics import SET_METRICS
from mlrepro.reproduction.joining import joinable_studies
from mlrepro.runner import workers


@pytest.fixture
def without_data(monkeypatch, tmp_path):
    monkeypatch.delenv("MLREPRO_DATA", raising=False)
    monkeypatch.setenv("MLREPRO_CACHE", str(tmp_path / "cache"))


def assert_same_rows(found, first, second):
    rows = found.results.set_index("method")[[*SET_METRICS, "average_precision"]]
    np.testing.assert_allclose(rows.loc[first], rows.loc[second], atol=1e-4)


@pytest.mark.parametrize(
    ("study", "name", "dataset"),
    [
        ("wide", "ridge", "yeast"),
        ("wide", "mlknn", "cervical"),
        ("wide-cfdl", "cfdl", "yeast"),
        ("cfdl", "cfdl", "emotions"),
        ("leaderboard", "cfdl", "yeast"),
        ("standard", "mlknn", "yeast"),
        ("standard", "blend", "flags"),
        ("mlbtc", "mlbtc", "flags"),
        ("mlbtc-routing", "svm", "flags"),
    ],
)
def test_a_copy_of_a_method_gets_its_rows_and_is_all_that_is_computed(
    study, name, dataset, monkeypatch
):
    if not is_local(dataset):
        pytest.skip(f"{dataset} is not on this machine; set MLREPRO_DATA")
    fits, attempt = [], workers.attempt
    monkeypatch.setattr(workers, "attempt", lambda task: fits.append(task) or attempt(task))
    copy = replace(METHODS[name], title="Mine")
    found = compare_with_study(study, {"mine": copy}, datasets=[dataset], verbose=False)
    assert_same_rows(found, "mine", name)
    assert len(fits) == len(found.splits[dataset])


@pytest.mark.parametrize("study", joinable_studies())
def test_the_stored_rows_need_no_data(study, without_data):
    found = compare_with_study(study)
    assert len(found.ranks().scores) >= 5
    assert not found.results.duplicated(["dataset", "method", "split"]).any()
    assert "Mean rank" in found.to_latex(control=next(iter(found.titles)))


def test_a_set_that_cannot_be_had_is_named_and_the_others_go_on(without_data):
    with pytest.warns(UserWarning, match="Left out: The data set plant"):
        found = compare_with_study(
            "wide", {"a": "ridge"}, datasets=["plant", "yeast"], verbose=False
        )
    assert found.table().index.tolist() == ["yeast"]
    with pytest.raises(DatasetUnavailable, match="plant"):
        compare_with_study("wide", {"a": "ridge"}, datasets="plant")


def test_a_binary_classifier_joins_a_study_with_a_matched_cut():
    if not is_local("flags"):
        pytest.skip("flags is not on this machine; set MLREPRO_DATA")
    mine = replace(METHODS["svm"], estimator=SVC())
    table = compare_with_study("mlbtc-routing", {"mine": mine}, datasets="flags").table()
    assert table.loc["flags", "mine"] == pytest.approx(table.loc["flags", "svm"], abs=0.005)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"study": "statistics"}, "can join one of .*wide"),
        ({"study": "wide", "methods": {"svm": SVC()}}, "has a method called 'svm'"),
        ({"study": "cfdl", "datasets": ["flags"]}, "has no dataset 'flags'"),
        ({"study": "wide", "metric": "f1"}, "no metric 'f1'"),
    ],
)
def test_a_request_that_cannot_be_met_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        compare_with_study(**arguments)


def test_the_command_writes_reports_and_refuses_other_terms(tmp_path, capsys):
    words = ["evaluate", "yeast", "--study", "cfdl", "--method", "ridge", "--out", str(tmp_path)]
    assert main([*words, "--seed", "0"]) == 1
    assert "--seed would be ignored" in capsys.readouterr().err
    assert main(words) == 0
    assert "prior" not in capsys.readouterr().out
    assert load_evaluation(tmp_path).table().shape == (1, 6)


def test_a_method_joins_on_dask():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "processes": False, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", protocol="tcp", **options) as cluster:
        address = cluster.scheduler_address
        found = compare_with_study("wide", {"a": "ridge"}, datasets="yeast", scheduler=address)
    assert_same_rows(found, "a", "ridge")
