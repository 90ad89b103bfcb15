import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mlrepro import MLBTC, Dataset, evaluate, fit
from mlrepro.experiments import costs
from mlrepro.experiments.inputs import named_methods
from mlrepro.experiments.procedure import Procedure

X = np.random.default_rng(0).normal(size=(30_000, 20))
LARGE = Dataset.from_arrays(X, X[:, :6] > 0, name="large")


def said(capsys, methods, rows=(24_000,), tune=None):
    by_name = {name: named.method for name, named in named_methods(methods).items()}
    costs.announce_long_fits(LARGE, by_name, list(rows), tune)
    return capsys.readouterr().out


@pytest.mark.parametrize(
    "start",
    [lambda: evaluate(LARGE, methods=["lift", "cfdl"]), lambda: fit(LARGE, method="lift")],
    ids=["evaluate", "fit"],
)
def test_the_note_comes_before_the_first_fit(capsys, monkeypatch, start):
    def interrupt(*given):
        raise KeyboardInterrupt

    monkeypatch.setattr(Procedure, "fit", interrupt)
    with pytest.raises(KeyboardInterrupt):
        start()
    out = capsys.readouterr().out
    assert "minutes for lift, on one core" in out and "for cfdl" not in out
    assert "br would be quick" in out


def test_small_sets_and_linear_methods_get_no_note(capsys):
    assert said(capsys, ["lift", "mlbtc"], rows=[2000] * 500) == ""
    assert said(capsys, ["cfdl", "br", "blend", MLBTC(svm_router=LogisticRegression())]) == ""
    assert "for MLBTC" in said(capsys, MLBTC())


def test_splits_and_tuning_lengthen_the_estimate(capsys):
    assert "seconds for mlknn" in said(capsys, "mlknn", [24_000] * 5)
    assert "minutes for mlknn" in said(capsys, "mlknn", [24_000] * 5, "sweep")


def test_a_kernel_that_does_not_fit_takes_longer():
    roomy, tight = (MLBTC(kernel_memory_mb=cap) for cap in (1e6, 256))
    assert costs.fit_seconds(tight, LARGE, 24_000) > costs.fit_seconds(roomy, LARGE, 24_000)
