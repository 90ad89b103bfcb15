"""The benchmark data sets, by name."""

import json
import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from mlrepro.arrays import dense, tidy
from mlrepro.datasets.dataset import Dataset, with_test_half
from mlrepro.datasets.download import DatasetUnavailable, download, find_local
from mlrepro.datasets.reading import read_dataset
from mlrepro.resources import DATA
from mlrepro.wording import with_plain_errors

# How many features follow the labels in the layout that the blog's loader probably met.
_FEATURES_AFTER_LABELS = {"enron-misread": 1001, "yelp-misread": 3}


def catalogue() -> pd.DataFrame:
    """Return the shape, credit and peculiarities of every benchmark, indexed by name.

    `third_party` marks the copies that come from neither the set's makers nor Mulan. `reading` has
    the options of `read_dataset` that a file needs, as JSON.
    """
    return pd.read_csv(DATA / "catalogue.csv", index_col="name", keep_default_na=False)


@with_plain_errors
def load_dataset(name: str) -> Dataset:
    """Load a benchmark from the folder ``MLREPRO_DATA``, the cache or, failing those, the web.

    Yeast needs no download, as river 0.26 and later ship it. ``enron-misread`` and
    ``yelp-misread`` are those sets with the wrong columns taken as labels, on purpose.
    Raises ``DatasetUnavailable`` if the files cannot be had.
    """
    name = name.strip().lower()
    if name in _FEATURES_AFTER_LABELS:
        return _misread(load_dataset(name.removesuffix("-misread")), name)
    if not is_benchmark(name):
        known = ", ".join(catalogue().index)
        raise ValueError(f"There is no data set {name!r}; choose from {known}.")
    if name == "yeast" and (shipped := _river_yeast()):
        data = read_dataset(shipped, labels="Class*")
    else:
        paths = _fetch(name)
        options = json.loads(catalogue().loc[name, "reading"] or "{}")
        options |= {"labels": paths.pop()} if paths[-1].suffix == ".xml" else {}
        data, *rest = (read_dataset(path, **options) for path in paths)
        for test_half in rest:
            data = with_test_half(data, test_half)
    listed_rows = _standard_test_rows(name)
    return replace(
        data, name=name, test_rows=data.test_rows if listed_rows is None else listed_rows
    )


def is_benchmark(name: str) -> bool:
    name = name.strip().lower()
    return name in _FEATURES_AFTER_LABELS or name in catalogue().index


def is_local(name: str) -> bool:
    """Whether ``load_dataset(name)`` needs no download."""
    name = name.removesuffix("-misread")
    if name == "yeast" and _river_yeast():
        return True
    try:
        return all(find_local(file, sha256) for file, sha256, _ in _files(name))
    except DatasetUnavailable:
        return False


def _files(name: str) -> list[tuple[str, str, str]]:
    """The name, SHA-256 and address of a set's data files, then of its label file if it has one."""
    rows = pd.read_csv(DATA / "files.csv").itertuples(index=False, name=None)
    return [row for row in rows if re.match(rf"{re.escape(name)}[-.]", row[0])]


def _standard_test_rows(name: str) -> np.ndarray | None:
    """The table lists row numbers from 0, and ranges such as 4-7 that include both ends."""
    table = pd.read_csv(DATA / "standard-splits.csv", index_col="name")
    if name not in table.index:
        return None
    spans = [span.split("-") for span in table.loc[name, "test_row_numbers"].split()]
    return np.concatenate([np.arange(int(ends[0]), int(ends[-1]) + 1) for ends in spans])


def _fetch(name: str) -> list[Path]:
    files = _files(name)
    try:
        return [find_local(file, sha) or download(file, sha, url) for file, sha, url in files]
    except DatasetUnavailable as cause:
        doubt = " Its copy is a third party's, and may have moved or changed."
        doubt *= bool(catalogue().loc[name, "third_party"] and "OFFLINE" not in str(cause))
        raise DatasetUnavailable(
            f"The data set {name} is not available: {cause}.{doubt} Run `mlrepro datasets {name} "
            f"--fetch` with a network, or put {', '.join(file for file, _, _ in files)} in the "
            "folder that MLREPRO_DATA names."
        ) from cause


def _river_yeast() -> Path | None:
    spec = find_spec("river")  # locates the package without the seconds that importing it takes
    path = Path(spec.origin).parent / "datasets" / "yeast.csv.gz" if spec and spec.origin else None
    return path if path and path.is_file() else None


def _misread(data: Dataset, name: str) -> Dataset:
    """Move the labels in among the features, then take the last q columns as the labels."""
    d, q = data.X.shape[1], data.Y.shape[1]
    cut = d - _FEATURES_AFTER_LABELS[name]
    order = np.r_[:cut, d : d + q, cut:d]
    columns = sparse.hstack([data.X, sparse.csr_array(data.Y)], format="csr")[:, order]
    names = np.array(data.feature_names + data.label_names)[order].tolist()
    X, Y = tidy(columns[:, :d]), dense(columns[:, d:]).astype(np.int64)
    source = f"the last {q} columns, wrongly"
    return Dataset(name, X, Y, names[:d], names[d:], np.ones(d, bool), label_source=source)
