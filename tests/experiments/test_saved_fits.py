import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pandas as pd
import pytest
from own_methods import Cut, made_up

from mlrepro import Method, evaluate
from mlrepro.experiments.code_walk import CodeWalk
from mlrepro.experiments.methods import METHODS
from mlrepro.models import label_splits
from mlrepro.reproduction.studies import STUDIES

DATA = made_up()
CELL = """
LEVEL = 0.0

def above(X):
    return X[:, :3] > LEVEL

class Mine(Cut):
    "A docstring."
    def predict(self, X):
        return above(X)
"""


def from_cell(text=CELL):
    exec(text, cell := {"__name__": "__main__", "Cut": Cut})
    return cell["Mine"]()


@pytest.fixture
def run(tmp_path):
    def run(methods, data=DATA, **options):
        return evaluate(data, methods=methods, splits=2, out=tmp_path, overwrite=True, **options)

    return run


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("LEVEL = 0.0", "LEVEL = 0.5", False),
        ("> LEVEL", "< LEVEL", False),
        ("return above(X)", "return above(-X)", False),
        ('"A docstring."', '"Other words."  # and a comment\n', True),
        ("LEVEL = 0.0", "LEVEL, UNUSED = 0.0, 1", True),
    ],
)
def test_a_fit_is_reused_unless_code_that_it_uses_has_changed(run, old, new, kept):
    before, after = run(from_cell()), run(from_cell(CELL.replace(old, new)))
    assert after.resumed == (4 if kept else 2)  # the prior's two are always kept
    assert after.table().equals(before.table()) == kept


def test_data_splits_parameters_scaling_and_grid_are_all_in_the_key(run):
    run(Cut())
    assert run(Cut()).resumed == 4
    assert run(Cut(), made_up(seed=1)).resumed == run(Cut(), seed=1).resumed == 0
    assert run(Cut(0.1)).resumed == run(Method("Cut", Cut(), "z-score")).resumed == 2
    for grid in ([0, 1], [0, 2]):
        assert run(Method("Cut", Cut(), "none", {"at": grid}), tune="grid").resumed == 2


def test_an_edit_of_one_model_keeps_the_fits_of_the_others(run, monkeypatch):
    run(["mlbtc", "mlknn"])
    monkeypatch.setattr(
        label_splits, "farthest_pair", lambda Y: (0, int((Y[0] != Y).any(1).argmax()))
    )
    assert run(["mlbtc", "mlknn"]).resumed == 4


def test_every_built_in_method_resumes(run):
    assert run(list(METHODS)).resumed == 0
    assert run(list(METHODS)).resumed == 2 * len(METHODS)


@pytest.mark.parametrize("name", STUDIES)
def test_every_study_can_save_its_fits(name):
    protocol, jobs = STUDIES[name].protocol, STUDIES[name].jobs
    for method, setting in {job.method: protocol.setting(job) for job in jobs}.items():
        assert CodeWalk(protocol.procedure(method, setting)).package_code


def test_what_cannot_be_read_is_computed_again(run):
    opaque = CELL.replace("return above(X)", "with LOCK: return above(X)")
    method = from_cell(f"from threading import Lock\nLOCK = Lock(){opaque}")
    run(method)
    again = run(method)
    assert (again.resumed, len(again.results)) == (2, 4)
    assert any("computed every time" in note for note in again.notes)
    with pytest.raises(TypeError):
        CodeWalk(threading.Lock())


SLOW = """
import time
from own_methods import Cut

class Slow(Cut):
    def fit(self, X, Y):
        time.sleep(0.4)
        return super().fit(X, Y)
"""


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group, as a terminal does")
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_is_clean_and_the_same_command_resumes(tmp_path, jobs):
    (tmp_path / "slow.py").write_text(SLOW)
    words = f"-m mlrepro evaluate yeast --method slow:Slow --splits 12 --jobs {jobs}".split()
    options = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": str(Path(__file__).parent)},
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "text": True,
    }
    with subprocess.Popen(
        [sys.executable, *words],
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    ) as process:
        while not list(tmp_path.glob("evaluation/fits/*.json")) and process.poll() is None:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "resumes" in errors
    assert "Traceback" not in errors
    again = subprocess.run([sys.executable, *words], check=True, **options)
    assert "were saved by an earlier run" in again.stdout
    assert len(pd.read_csv(tmp_path / "evaluation" / "results.csv")) == 24


def test_a_dask_cluster_computes_a_class_from_a_cell():
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        there = evaluate(DATA, methods=from_cell(), scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(there.table(), evaluate(DATA, methods=from_cell()).table())
