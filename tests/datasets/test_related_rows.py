from dataclasses import replace

import numpy as np
import pandas as pd

from mlrepro.datasets import Dataset, read_dataset
from mlrepro.datasets.related import related_rows

X = np.random.default_rng(0).normal(size=(60, 5))
Y = X[:, :2] > 0


def test_unrelated_rows_get_no_note():
    groups, notes = related_rows(Dataset.from_arrays(X, Y))
    assert groups.tolist() == list(range(60))
    assert notes == []


def test_a_row_counter_hides_no_copies():
    numbered = np.column_stack([np.arange(120), np.tile(X, (2, 1))])
    groups, notes = related_rows(Dataset.from_arrays(numbered, np.vstack([Y, ~Y])))
    assert groups.tolist() == list(range(60)) * 2
    assert notes[0].endswith("kept in its fold: 60.")


def test_a_copy_joins_two_named_groups():
    data = Dataset.from_arrays(X[[*range(59), 0]], Y, groups=np.arange(60) // 3)
    groups, notes = related_rows(data)
    assert groups.tolist() == [*(np.arange(57) // 3), 0, 0, 0]
    assert "60 rows in 20 groups" in notes[0]


def test_copies_do_not_merge_all_the_named_groups():
    sites = np.arange(60) // 20
    data = Dataset.from_arrays(X[[*range(20), 0, *range(21, 59), 1]], Y, groups=sites)
    groups, notes = related_rows(data)
    assert groups.tolist() == sites.tolist()
    assert "flatter" in notes[-1]


def test_natural_repeats_are_named():
    groups, notes = related_rows(Dataset.from_arrays(X[:, :3] > 0, Y))
    assert len(set(groups)) == 60
    assert notes[0].endswith("separate cases: 52.")


def test_a_copied_text_relates_rows_whose_other_cells_differ(tmp_path):
    rng = np.random.default_rng(0)
    words = [first + second for first in "bcdfghjklmnp" for second in ("an", "el", "ix", "or")]
    texts = [" ".join(rng.choice(words, 12)) for _ in range(60)]
    table = pd.DataFrame(rng.integers(50, size=(120, 3)), columns=["likes", "views", "shares"])
    table["text"] = texts + [f"RT {text}" for text in texts]
    table[["a", "b"]] = rng.integers(2, size=(120, 2))
    table.to_csv(tmp_path / "posts.csv", index=False)
    data = read_dataset(tmp_path / "posts.csv", labels=["a", "b"])
    assert related_rows(data).groups.tolist() == list(range(60)) * 2
    assert related_rows(replace(data, Y=1 - data.Y)).groups.tolist() == list(range(60)) * 2
