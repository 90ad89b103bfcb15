import numpy as np
import pytest
from threadpoolctl import threadpool_info

from mlrepro import Dataset
from mlrepro.experiments.jobs import Job, Result, Task
from mlrepro.experiments.runner import run_tasks
from mlrepro.reproduction import other_kernels, store
from mlrepro.reproduction.other_kernels import avx2_environment, verify_on_either_kernels

JOB = Job("yeast", "mlbtc", 0)


@pytest.fixture
def drifted():
    row = store.load_whole("mlbtc")[JOB]
    return {JOB: Result(row.columns | {"micro_f1": 0.1}, row.counts)}


@pytest.fixture
def has_avx512(monkeypatch):
    monkeypatch.setattr(other_kernels, "avx2_environment", lambda: {"ANY_VARIABLE": "1"})


def test_a_row_that_matches_the_second_time_passes_and_is_counted(drifted, has_avx512, tmp_path):
    found = verify_on_either_kernels("mlbtc", drifted, tmp_path, 1)
    assert (found.problems, found.needed_avx2) == ([], 1)
    assert (tmp_path / "avx2" / "mlbtc.csv").exists()


def test_a_wrong_stored_row_fails_both_times(drifted, has_avx512, monkeypatch, tmp_path):
    stored = store.load_results("mlbtc").assign(micro_f1=0.9)
    monkeypatch.setattr(store, "load_results", lambda study: stored)
    found = verify_on_either_kernels("mlbtc", drifted, tmp_path, 1)
    assert found.needed_avx2 == 0
    assert found.problems == [f"Mismatch in mlbtc: {JOB}: micro_f1 is 0.1, but 0.9 is stored"]


def test_other_processors_get_no_second_try(drifted, monkeypatch, tmp_path):
    monkeypatch.setattr(other_kernels, "avx2_environment", dict)
    assert verify_on_either_kernels("mlbtc", drifted, tmp_path, 1).differing == {JOB}
    assert not any(tmp_path.iterdir())


@pytest.mark.skipif(not avx2_environment(), reason="needs a processor with AVX-512")
def test_the_worker_really_has_other_kernels():
    def look(*task):
        blas = {lib["architecture"] for lib in threadpool_info() if "architecture" in lib}
        return Result({"blas": blas, "wide": avx2_environment()})

    task = Task(look, Dataset.from_arrays(np.eye(4), np.eye(4)), ([], []), 0)
    run = run_tasks({JOB: task}, environment=avx2_environment())
    assert run.results[JOB].columns == {"blas": {"Haswell"}, "wide": {}}
