import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlrepro import Dataset, audit_row, score_all
from mlrepro.experiments.splits import folds
from mlrepro.metrics import SET_METRICS
from mlrepro.reproduction.audit import RULES
from mlrepro.reproduction.published import BLOG_COLUMNS, published_by
from mlrepro.reproduction.store import load_results

chances = st.sampled_from([0, 0.05, 0.5, 0.95, 1])


@settings(max_examples=300)
@given(
    st.tuples(st.integers(10, 33), st.integers(1, 5)),
    chances,
    chances,
    st.integers(2, 10),
    st.integers(2, 6),
    st.sampled_from([0, 1]),
    st.integers(0, 999),
)
def test_it_never_accuses_an_honest_row(shape, density, noise, n_folds, digits, zero, seed):
    rng = np.random.default_rng(seed)
    true = rng.random(shape) < density
    predicted = true ^ (rng.random(shape) < noise)
    scores = [score_all(true[test], predicted[test], zero) for _, test in folds(shape[0], n_folds)]
    row = pd.DataFrame(scores).mean().round(digits)
    data = Dataset("toy", np.zeros((shape[0], 1)), true.astype(int), ["x"], [], np.zeros(1, bool))
    assert audit_row(row, data) == audit_row(row, data, digits=digits) == audit_row(row) == []


def test_it_accuses_none_of_our_own_rows():
    means = load_results("mlbtc").groupby(["dataset", "method"])[list(SET_METRICS)].mean().round(4)
    assert not any(audit_row(row, dataset) for (dataset, _), row in means.iterrows())


def test_every_rule_can_fire():
    rng = np.random.default_rng(0)
    rows = [dict(zip(SET_METRICS, rng.random(12) ** 3, strict=True)) for _ in range(60)]
    fired = {violation.rule for row in rows for violation in audit_row(row, "flags")}
    assert fired == {rule for rule, *_ in RULES}


def test_the_published_tables():
    assert [name for name, row in published_by("blog").iterrows() if audit_row(row, name)] == [
        "enron",
        "yelp",
    ]
    yeast = published_by("paper").loc["yeast", ["FM", "Acc"]]
    (found,) = audit_row(yeast, columns=BLOG_COLUMNS | {"Acc": "jaccard_accuracy"})
    assert found.excess == pytest.approx(0.6339 - 2 * 0.4319 / 1.4319, abs=2e-4)


def test_percentages_missing_cells_and_unknown_names():
    assert audit_row({"HL": 21.3})[0].rule == "0 ≤ hamming_loss ≤ 1"
    assert audit_row({"HL": 0.2, "Acc": float("nan")}) == []
    with pytest.raises(ValueError, match="Unknown metric 'F1'"):
        audit_row({"F1": 0.5})
    with pytest.raises(ValueError, match="Unknown data set 'nowhere'"):
        audit_row({"HL": 0.5}, "nowhere")
