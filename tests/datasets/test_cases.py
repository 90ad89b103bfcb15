"""Small made-up files, each of which stands for a kind of misreading, with their right values."""

import json
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

import numpy as np
import pytest

from mlrepro.datasets import read_dataset, read_like

FOLDER = Path(__file__).parent / "cases"


@dataclass(kw_only=True)
class Case:
    """An entry of expected.json. A misspelt key is no field, and so fails."""

    file: str
    labels: object = None
    options: dict = field(default_factory=dict)
    may_refuse: str = ""  # until the decimal mark is given
    tags: list | None = None
    text: str | None = None
    feature_names: list | None = None
    numbers: dict = field(default_factory=dict)
    categories: dict = field(default_factory=dict)
    new: str = ""
    new_rows: list | None = None


@pytest.mark.parametrize(
    "entry", json.loads((FOLDER / "expected.json").read_bytes()), ids=lambda entry: entry["file"]
)
def test_each_file_gives_its_values(entry):
    case = Case(**entry)
    assert case.tags or case.feature_names or case.numbers or case.categories or case.new
    path = FOLDER / case.file
    options = case.options
    if case.may_refuse:
        with pytest.raises(ValueError, match=case.may_refuse):
            read_dataset(path, case.labels)
        options = {"decimal": ","}
    data = read_dataset(path, case.labels, **options)

    if case.tags is not None:
        found = [set(compress(data.label_names, row)) for row in data.Y]
        assert found == list(map(set, case.tags))
    if case.text is not None:
        assert list(data.text) == [case.text]
    if case.feature_names is not None:
        assert data.feature_names == case.feature_names
    for name, values in case.numbers.items():
        assert data.X[:, data.feature_names.index(name)].tolist() == values
    for name, count in case.categories.items():
        assert len(data.categories[data.feature_names.index(name)]) == count
    if case.new:
        new = read_like(data, FOLDER / case.new, labelled=False)
        np.testing.assert_array_equal(new.X, data.X[case.new_rows])
