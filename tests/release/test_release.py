"""What users stored with a release still opens. The folder 0.1.0 is a record; never edit it."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from mlrepro import load_evaluation, predict
from mlrepro.cli import main
from mlrepro.models import label_scores
from mlrepro.reproduction import load_counts, load_results
from mlrepro.resources import ROOT

HERE = Path(__file__).parent
RELEASES = {"0.1.0": "d138fc5", "0.2.0": "f6eb853"}


@pytest.mark.parametrize("version", RELEASES)
def test_a_releases_saved_models_predict_as_they_did(version, tmp_path):
    """A model is good for the same libraries only, so the release's own code makes them here."""
    command = ["git", "-C", ROOT, "archive", RELEASES[version], "mlrepro", "data"]
    if not shutil.which("git") or (archive := subprocess.run(command, capture_output=True)).stderr:
        pytest.skip("it needs the project's git history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path, filter="data")
    (tmp_path / "chardetng_py.py").write_text("def detect(*_, **__): return 'UTF-8'")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, HERE / "make_models.py", tmp_path], env=environment, check=True)

    saved = joblib.load(tmp_path / "saved.joblib")
    assert Path(saved["source"]).is_relative_to(tmp_path)
    for estimator, predicted, scores in saved["estimators"].values():
        np.testing.assert_array_equal(estimator.predict(saved["X"]), predicted)
        np.testing.assert_allclose(label_scores(estimator, saved["X"]), scores, atol=1e-9)
        assert repr(clone(estimator)) == repr(estimator)
    assert bool(saved["models"]) == (version != "0.1.0")
    for model, table in saved["models"].values():
        pd.testing.assert_frame_equal(predict(model, tmp_path / "made-up.csv"), table)


def test_an_output_folder_opens_whole_and_can_be_run_into(tmp_path):
    folder = shutil.copytree(HERE / "0.1.0" / "output" / "run", tmp_path / "run")
    then, counts = load_results("mlbtc", folder), load_counts("mlbtc", folder)
    assert [c.labels.pooled().f1() for c in counts.values()] == pytest.approx(
        then["micro_f1"].tolist(), abs=1e-6
    )
    saved = list(folder.glob("fits/mlbtc/*"))
    words = ["run", "mlbtc", "--dataset", "yeast", "--method", "mlbtc", "--jobs", "1"]
    assert main([*words, "--check", "--out", str(folder)]) == 0
    assert set(load_results("mlbtc", folder)) >= set(then)
    assert all(path.exists() for path in saved)


def test_an_evaluation_folder_gives_its_tables():
    folder = HERE / "0.1.0" / "output" / "evaluation"
    found, rows = load_evaluation(folder), pd.read_csv(folder / "results.csv")
    assert found.table("seconds").iloc[0].to_dict() == pytest.approx(
        rows.groupby("method")["seconds"].mean().to_dict()
    )
    assert "Wins/ties/losses" in found.to_latex(["micro_f1", "coverage"], control="mlbtc")
    with pytest.raises(ValueError, match="no metric 'macro_auc'"):
        found.table("macro_auc")
