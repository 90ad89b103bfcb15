import gzip

import numpy as np
import pandas as pd
import pytest

from mlrepro.datasets import read_dataset

FRAME = pd.DataFrame(
    {
        "id": ["007", "008", "009"],
        "size": [1.125, None, 2.375],
        "new": [True, False, True],
        "city": ["Köln", "Lyon", "Köln"],
        "tags": [["a, b", "c"], [], ["c"]],
    }
)
LINES = FRAME.to_json(orient="records", lines=True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("toy.jsonl", LINES),
        ("toy.txt", "\n" + LINES.replace("\n", "\r\n\r\n")),
        ("toy.json.gz", gzip.compress(LINES.encode())),
        ("absent.ndjson", LINES.replace('"size":null,', "")),
    ],
)
def test_it_reads_as_the_same_table_in_csv_does(write, name, content):
    data = read_dataset(write(name, content), "tags")
    csv = read_dataset(write("toy.csv", FRAME.to_csv(index=False)), "tags")
    order = [data.feature_names.index(name) for name in csv.feature_names]
    np.testing.assert_array_equal(data.X[:, order], [[1.125, 1, 0], [np.nan, 0, 1], [2.375, 1, 0]])
    np.testing.assert_array_equal(data.X[:, order], csv.X)
    assert (data.label_names, data.Y.tolist()) == (["a, b", "c"], csv.Y.tolist())
    assert data.identifiers == csv.identifiers


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"size": 1, "tags": [', "line 4 is not one whole JSON object"),
        ("[1, 2]", "line 4 is not one whole JSON object"),
        ('{"size": 1, "tags": null}', "'tags' is missing in line 4"),
        ('{"size": ' + "[" * 10**5, "line 4 is nested deeper than the limit"),
    ],
    ids=range(4),
)
def test_a_fault_is_named_with_its_line(write, line, cause):
    with pytest.raises(ValueError, match=cause):
        read_dataset(write("toy.jsonl", LINES + line), "tags")
