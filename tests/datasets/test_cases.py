"""Small made-up files, each of which stands for a kind of misreading, with their right values."""

import json
from itertools import compress
from pathlib import Path

import numpy as np
import pytest

from mlrepro.datasets import read_dataset, read_like

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "expected.json").read_bytes())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_each_file_gives_its_values(case):
    path, labels, options = FOLDER / case["file"], case.get("labels"), case.get("options", {})
    if "may_refuse" in case:
        with pytest.raises(ValueError, match=case["may_refuse"]):
            read_dataset(path, labels)
        options = {"decimal": ","}
    data = read_dataset(path, labels, **options)
    column = data.feature_names.index
    found = {
        "tags": [sorted(compress(data.label_names, row)) for row in data.Y],
        "text": next(iter(data.text), None),
        "feature_names": data.feature_names,
        "numbers": {name: data.X[:, column(name)].tolist() for name in case.get("numbers", ())},
        "categories": {n: len(data.categories[column(n)]) for n in case.get("categories", ())},
    }
    expected = case | {"tags": [sorted(row) for row in case["tags"]]} if "tags" in case else case
    for key in found.keys() & case.keys():
        assert found[key] == expected[key]
    if "new" in case:
        new = read_like(data, FOLDER / case["new"], labelled=False)
        np.testing.assert_array_equal(new.X, data.X[case["new_rows"]])
