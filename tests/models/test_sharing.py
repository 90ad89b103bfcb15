import numpy as np
import pytest
from sklearn.base import clone

from mlrepro.experiments.methods import METHODS
from mlrepro.models import label_scores
from mlrepro.models.parts import sharing


@pytest.mark.parametrize("name", ["mlbtc", "mlbtc-soft", "mlbtc-flat", "mlsf"])
def test_shared_work_changes_no_score(name, every_fifth):
    X, Y, X_test, _ = (part[:120] for part in every_fifth("yeast", "min-max"))
    method = METHODS[name]
    settings = [{key: value} for key, values in method.grid.items() for value in values[-2:]]
    models = [method.pipeline(**setting)["model"] for setting in settings]

    def scores():
        return [label_scores(clone(model).fit(X, Y[:, :5]), X_test) for model in models]

    with sharing.sharing(len(Y)):
        shared = scores()
    np.testing.assert_array_equal(shared, scores())


def test_work_is_kept_only_within_a_small_search(monkeypatch):
    def is_kept(value):
        return sharing.once(np.copy, value) is sharing.once(np.copy, value)

    with sharing.sharing(sharing.MOST_ROWS_TO_SHARE + 1):
        assert not is_kept([1])
    monkeypatch.setattr(sharing, "MOST_BYTES", 1)
    with sharing.sharing(10):
        assert is_kept([1])
        assert not is_kept([2])
    assert not is_kept([1])
