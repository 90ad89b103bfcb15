"""What is particular to a method follows its estimator, and never overrides the user."""

from dataclasses import replace

import pytest
from own_methods import Cut, made_up
from sklearn.pipeline import make_pipeline

from mlrepro import CFDL, MLBTC, Method, Thresholded, evaluate, fit
from mlrepro.experiments import METHODS
from mlrepro.experiments.methods.lookup import as_published, entry_for
from mlrepro.models import Prior, Ridge, Scaler, Transformation


@pytest.mark.parametrize(
    "wrap", [lambda model: model, lambda model: make_pipeline(Scaler(), model), Thresholded]
)
@pytest.mark.parametrize(
    ("given", "used"), [({}, 1), ({"twin_correlation": 0.5}, 0.5), ({"twin_correlation": 0.9}, 0.9)]
)
def test_as_published_fills_in_only_what_the_user_left_alone(wrap, given, used):
    estimator = wrap(CFDL(**given))
    before = repr(estimator)
    parameters = as_published(estimator).get_params()
    assert [v for name, v in parameters.items() if name.endswith("twin_correlation")] == [used]
    assert repr(estimator) == before


def test_as_published_leaves_a_prior_of_ones_own_and_a_strangers_parameter():
    class Stranger(Cut):
        def __init__(self, twin_correlation=0.9, copies_together=True):
            self.twin_correlation = twin_correlation
            self.copies_together = copies_together

    assert as_published(METHODS["prior"].estimator).metric is None
    assert as_published(Prior("micro_f1")).metric == "micro_f1"
    assert as_published(Stranger()).get_params() == Stranger().get_params()


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (MLBTC(size_fraction=0.3), "mlbtc"),
        (MLBTC("blog", leaf_k=3), "mlbtc-blog"),
        (Transformation("lp", C=3), "lp"),
        (CFDL(objective="solved"), "cfdl-solved"),
    ],
)
def test_an_estimator_finds_its_entry(estimator, name):
    assert entry_for(estimator) is METHODS[name]


def test_traits_follow_the_estimator_and_not_the_method_it_was_copied_from():
    data = made_up(rows=200)
    assert fit(data, method=Method("mine", CFDL()), verbose=False).reasons
    other = replace(METHODS["cfdl"], estimator=Ridge(), grid={})
    assert not fit(data, method=other, verbose=False).reasons


def test_one_entry_is_all_that_a_new_method_needs(monkeypatch, tmp_path):
    monkeypatch.setitem(METHODS, "cut", Method("Cut", Cut(), "none", {"at": [-1, 0, 1]}))
    found = evaluate(made_up(), methods="cut", tune="sweep", out=tmp_path, verbose=False)
    assert found.table().loc["toy", "cut"] > 0.7
