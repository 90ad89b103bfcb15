import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlrepro import Dataset
from mlrepro.datasets import DatasetUnavailable
from mlrepro.experiments.arms import plan
from mlrepro.reproduction import run_study as running, store
from mlrepro.reproduction.studies import STUDIES
from mlrepro.reproduction.studies.mlbtc.studies import MLKNN, PAPER_TREE
from mlrepro.reproduction.study import Study, changed
from mlrepro.runner.options import RunOptions

JOBS = plan(["toy"], [MLKNN, PAPER_TREE], 3)
STUDY = Study(name="toy", make_plan=lambda: JOBS, is_quick=lambda *_: True, keeps_counts=True)


def run_study(study, out, n_jobs, **options):
    run, _ = running.run_study(study, out, RunOptions(n_jobs=n_jobs), **options)
    return run


def toy(name, seed=0):
    if name != "toy":
        raise DatasetUnavailable(f"{name} is absent")
    X = np.random.default_rng(seed).normal(size=(80, 4))
    return Dataset(
        name, X, (X[:, :3] > 0).astype(int), list("abcd"), list("xyz"), np.zeros(4, bool)
    )


def rows(folder, study="toy"):
    return store.load_results(study, folder).filter(regex="(?<!seconds)$")


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("gave up waiting")


def test_a_second_run_resumes_and_more_cores_give_the_same_rows(tmp_path):
    assert run_study(STUDY, tmp_path / "one", 1, load=toy).resumed == 0
    assert run_study(STUDY, tmp_path / "one", 1, load=toy).resumed == 6
    assert run_study(STUDY, tmp_path / "one", 1, afresh=True, load=toy).resumed == 0
    run_study(STUDY, tmp_path / "two", 2, load=toy)
    pd.testing.assert_frame_equal(rows(tmp_path / "one"), rows(tmp_path / "two"))


def test_other_data_or_parameters_never_reuse_a_row(tmp_path):
    run_study(STUDY, tmp_path, 1, load=toy)
    assert run_study(STUDY, tmp_path, 1, load=lambda name: toy(name, seed=1)).resumed == 0
    other = replace(STUDY, make_plan=lambda: plan(["toy"], [changed(MLKNN, k=3)], 1))
    assert run_study(other, tmp_path, 1, load=toy).resumed == 0


def test_a_damaged_saved_fit_is_computed_again(tmp_path):
    run_study(STUDY, tmp_path, 1, load=toy)
    next(tmp_path.glob("fits/toy/*.json")).write_text('{"colu')
    again = run_study(STUDY, tmp_path, 1, load=toy)
    assert (again.resumed, len(again.results)) == (5, 6)


def test_a_failed_fit_or_missing_set_is_reported_and_stops_nothing(tmp_path, capsys):
    bad = plan(["toy"], [changed(MLKNN, k=0)], 1)
    study = replace(STUDY, make_plan=lambda: bad | plan(["absent"], [MLKNN], 1) | JOBS)
    for _ in range(2):  # the failure is not cached
        run, missing = running.run_study(study, tmp_path, RunOptions(), load=toy)
        assert "k must be an integer" in run.failures[next(iter(bad))].error
        assert "k=0" in capsys.readouterr().err
    assert (list(missing), list(run.results)) == (["absent"], list(JOBS))


@pytest.mark.parametrize("after_a_run", [False, True])
@pytest.mark.parametrize("name", ["toy.csv", "toy.json", "toy-counts.npz"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, name, after_a_run):
    if after_a_run:
        run_study(STUDY, tmp_path, 1, load=toy)
    (tmp_path / name).write_text("my,own\n1,2\n")
    with pytest.raises(FileExistsError, match="no result file of mlrepro's"):
        run_study(STUDY, tmp_path, 1, load=toy)
    assert (tmp_path / name).read_text() == "my,own\n1,2\n"


def test_result_files_survive_a_round_trip(tmp_path):
    run = run_study(STUDY, tmp_path / "first", 1, load=toy)
    loaded = store.load_whole("toy", tmp_path / "first")
    assert [result.counts for result in loaded.values()] == [r.counts for r in run.results.values()]
    store.save_results("toy", loaded, tmp_path / "second")
    assert (tmp_path / "first/toy.csv").read_bytes() == (tmp_path / "second/toy.csv").read_bytes()
    (tmp_path / "second/toy.json").write_text('{"format_version": 99}')
    with pytest.raises(ValueError, match="newer mlrepro"):
        store.load_results("toy", tmp_path / "second")


@pytest.fixture(scope="module")
def on_yeast(tmp_path_factory):
    """A real study's rows from an undisturbed run."""
    out = tmp_path_factory.mktemp("undisturbed")
    run_study(STUDIES["mlbtc"].select(["yeast"], ["mlbtc"]), out, 1)
    return rows(out, "mlbtc")


@pytest.fixture
def start():
    """Start Python modules as processes, and end them after the test."""
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", *map(str, arguments)]
        processes.append(
            subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        )
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def run_yeast(start, out, *options):
    return start(
        "mlrepro", "run", "mlbtc", "--dataset", "yeast", "--method", "mlbtc", "--out", out, *options
    )


def saved_fits(out):
    return list(Path(out).glob("fits/mlbtc/*.json"))


def test_a_killed_run_resumes_to_the_same_rows(tmp_path, start, on_yeast):
    process = run_yeast(start, tmp_path, "--jobs", 1)
    wait_until(lambda: saved_fits(tmp_path))
    process.kill()
    process.wait()
    assert 0 < run_study(STUDIES["mlbtc"].select(["yeast"], ["mlbtc"]), tmp_path, 1).resumed < 5
    pd.testing.assert_frame_equal(rows(tmp_path, "mlbtc"), on_yeast)


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_rows(tmp_path, start, on_yeast):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=0, **loopback) as cluster,
        distributed.Client(cluster) as client,
    ):
        address = cluster.scheduler_address
        options = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--nthreads", 1]
        pair = [
            start("distributed.cli.dask_worker", address, "--no-nanny", "--name", name, *options)
            for name in ("first", "second")
        ]
        client.wait_for_workers(2, timeout=120)
        process = run_yeast(start, tmp_path, "--scheduler", address)
        wait_until(lambda: saved_fits(tmp_path))
        busy = next(
            worker for worker in list(cluster.scheduler.workers.values()) if worker.processing
        )
        pair[busy.name == "second"].kill()
        assert len(saved_fits(tmp_path)) < 5
        assert process.wait(timeout=180) == 0
    pd.testing.assert_frame_equal(rows(tmp_path, "mlbtc"), on_yeast)
