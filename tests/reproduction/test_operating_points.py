import numpy as np
import pandas as pd
import pytest

from mlrepro import score_all
from mlrepro.reproduction import operating_points
from mlrepro.reproduction.store import load_results


def test_the_implied_counts_are_those_of_the_predictions(monkeypatch):
    rng = np.random.default_rng(0)
    true, predicted = rng.random((2, 200, 5)) < 0.3
    scores = score_all(true, predicted)
    row = pd.DataFrame({"HL": scores["hamming_loss"], "MicF1": scores["micro_f1"]}, ["toy"])
    monkeypatch.setattr(operating_points, "published_by", lambda source: row)
    monkeypatch.setattr(
        operating_points, "dataset_statistics", lambda: row.assign(density=true.mean())
    )
    cells = true & predicted, true & ~predicted, ~true & predicted, ~true & ~predicted
    implied = operating_points.implied_counts("paper").loc["toy", ["tp", "fn", "fp", "tn"]]
    assert implied.tolist() == pytest.approx([kind.mean() for kind in cells])


def test_each_curve_passes_through_the_main_studys_result():
    means = load_results("mlbtc").query("method == 'mlbtc'").groupby("dataset")["micro_f1"].mean()
    at_half = operating_points.curves_by_cut().xs(0.5, level="cut")["MicF1"]
    np.testing.assert_allclose(at_half[means.index], means, atol=1e-3)
