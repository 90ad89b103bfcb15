import pytest

from mlrepro.experiments.jobs import Job, Result, as_table
from mlrepro.metrics import SET_METRICS, score_counts
from mlrepro.reproduction import store
from mlrepro.reproduction.studies import STUDIES
from mlrepro.reproduction.verify import count_mismatches, mismatches


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_is_stored_whole_and_has_a_quick_part_that_needs_no_download(name):
    study = STUDIES[name]
    assert store.jobs_of(store.load_results(name)) == list(study.jobs)
    assert any(job.dataset == "yeast" for job in study.where(study.is_quick).jobs)


@pytest.mark.parametrize("name", [name for name, study in STUDIES.items() if study.keeps_counts])
def test_the_stored_counts_give_the_stored_metrics(name):
    table, counts = store.load_results(name), store.load_counts(name)
    for job, row in zip(
        store.jobs_of(table), table[list(SET_METRICS)].to_dict("records"), strict=True
    ):
        assert score_counts(counts[job]) == pytest.approx(row, abs=1e-6)


JOB = Job("yeast", "mlknn", 0)
ROW = {"micro_f1": 0.6, "chosen": "k=9", "test_rows": 500, "depth": 7, "seconds": 1.0}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"micro_f1": 0.601, "seconds": 99.0}, []),
        ({"micro_f1": 0.603}, ["micro_f1"]),
        ({"micro_f1": float("nan")}, ["micro_f1"]),
        ({"chosen": "k=8", "test_rows": 501, "extra": 1.0}, ["chosen", "test_rows", "extra"]),
    ],
)
def test_verification_names_each_differing_cell(change, named):
    found = mismatches({JOB: Result(ROW | change)}, as_table({JOB: Result(ROW)}))
    assert [mismatch.column for mismatch in found] == named


@pytest.mark.parametrize(
    ("method", "flipped", "agrees"), [("lift", 1, True), ("lift", 2, False), ("mlknn", 1, False)]
)
def test_only_a_sensitive_method_may_differ_by_one_row(method, flipped, agrees):
    job, row = JOB._replace(method=method), {"subset_accuracy": 0.5, "test_rows": 100}
    new = Result(row | {"subset_accuracy": 0.5 + flipped / 100})
    assert (mismatches({job: new}, as_table({job: Result(row)})) == []) == agrees


def test_a_row_that_is_not_stored_is_a_mismatch():
    (found,) = mismatches({JOB._replace(split=1): Result(ROW)}, as_table({JOB: Result(ROW)}))
    assert str(found) == "mlknn on yeast, split 1: the row is computed, but none is stored"


def test_a_column_that_is_no_longer_computed_is_a_mismatch():
    found = mismatches({JOB: Result({})}, as_table({JOB: Result(ROW)}))
    assert [mismatch.column for mismatch in found] == ["micro_f1", "chosen", "test_rows", "depth"]


def test_counts_are_verified_too():
    job, stored = Job("yeast", "mlbtc", 0), store.load_counts("mlbtc")
    counts = {name: array.tolist() for name, array in vars(stored[job]).items()}
    assert count_mismatches({job: Result({}, counts)}, stored) == []
    counts["by_label"][0].reverse()
    (found,) = count_mismatches({job: Result({}, counts)}, stored)
    assert found.column == "the array by_label"
