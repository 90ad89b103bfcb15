import numpy as np
import pytest

from mlrepro.experiments.jobs import Job, Result, as_table
from mlrepro.metrics import SET_METRICS, score_all, score_counts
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
        ({"micro_f1": 0.6000004, "seconds": 99.0}, []),
        ({"micro_f1": 0.6001}, ["micro_f1"]),
        ({"micro_f1": float("nan")}, ["micro_f1"]),
        ({"chosen": "k=8", "test_rows": 501, "extra": 1.0}, ["chosen", "test_rows", "extra"]),
    ],
)
def test_verification_names_each_differing_cell(change, named):
    found = mismatches({JOB: Result(ROW | change)}, as_table({JOB: Result(ROW)}))
    assert [mismatch.column for mismatch in found] == named


@pytest.mark.parametrize("method", ["mlbtc", "mlbtc-blog"])
@pytest.mark.parametrize("column", SET_METRICS)
def test_an_edit_on_a_small_set_is_caught_in_every_metric(method, column):
    job, stored = Job("flags", method, 0), store.load_results("mlbtc")
    row = store.load_whole("mlbtc")[job].columns
    found = mismatches({job: Result(row | {column: row[column] + 0.013})}, stored)
    assert [mismatch.column for mismatch in found] == [column]


@pytest.mark.parametrize(("flips", "agrees"), [(1, True), (3, False)])
def test_any_one_flipped_label_is_allowed_and_three_are_not(flips, agrees):
    rng, job = np.random.default_rng(0), Job("flags", "mlknn", 0)
    true = rng.random((39, 7)) < 0.48
    predicted = true ^ (rng.random(true.shape) < 0.3)
    stored = as_table({job: Result(score_all(true, predicted) | {"test_rows": 39})}).round(6)
    for _ in range(100):
        flipped = predicted.copy()
        flipped.flat[rng.choice(np.flatnonzero(true == predicted), flips, replace=False)] ^= True
        new = Result(score_all(true, flipped) | {"test_rows": 39})
        assert (mismatches({job: new}, stored) == []) == agrees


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
