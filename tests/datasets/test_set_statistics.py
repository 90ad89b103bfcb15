import numpy as np
import pytest
from scipy import sparse

from mlrepro.datasets import Dataset, describe, duplicate_groups, load_dataset


def test_statistics_worked_by_hand():
    X = np.array([[1.0], [1.0], [2.0], [3.0], [4.0]])
    Y = np.array([[1, 1, 0], [1, 0, 0], [1, 0, 0], [1, 0, 0], [0, 0, 0]])
    # The ratios are 1 and 4; in the first row their geometric mean is 2 and their mean 2.5.
    assert describe(Dataset("toy", X, Y, ["x"], list("abc"), np.zeros(1, bool))) == pytest.approx(
        {
            "rows": 5,
            "features": 1,
            "labels": 3,
            "cardinality": 1,
            "density": 1 / 3,
            "label_sets": 3,
            "mean_ir": 2.5,
            "scumble": (1 - 2 / 2.5) / 5,
            "empty_rows": 1,
            "duplicate_rows": 1,
        }
    )


def test_imbalance_agrees_with_a_plain_loop_on_yeast():
    data = load_dataset("yeast")
    ratio = data.Y.sum(axis=0).max() / data.Y.sum(axis=0)
    of_rows = [ratio[row == 1] for row in data.Y]
    scumble = np.mean([1 - r.prod() ** (1 / len(r)) / r.mean() for r in of_rows])
    assert (describe(data)["mean_ir"], describe(data)["scumble"]) == pytest.approx(
        (ratio.mean(), scumble)
    )


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.csr_matrix])
def test_duplicates_share_a_group(form):
    X = form(np.array([[0, 1], [1, 0], [-0.0, 1], [np.nan, 0], [np.nan, 0], [0, 0]]))
    assert duplicate_groups(X).tolist() == [0, 1, 0, 2, 2, 3]
