"""A method, made ready for raw data. Every step learns from the training rows alone."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from mlrepro.arrays import dense
from mlrepro.datasets import Dataset, limits
from mlrepro.experiments.methods import METHODS


def build_pipeline(method: str, data: Dataset, seed: int) -> Pipeline:
    """Fill gaps with the mean, give each category a 0/1 column, then scale and fit as a study does.

    A missing category gets a column of its own; one that training never saw gets none.
    """
    coded = _coded_columns(data)
    impute = SimpleImputer(keep_empty_features=True)
    one_hot = make_pipeline(FunctionTransformer(dense), OneHotEncoder(handle_unknown="ignore"))
    encode = ColumnTransformer(
        [
            ("numbers", impute, np.flatnonzero(~coded)),
            ("categories", one_hot, np.flatnonzero(coded)),
        ],
        sparse_threshold=1.0,
    )
    return Pipeline([("encode", encode), *METHODS[method].pipeline(seed).steps])


def check_method(method: str, data: Dataset) -> None:
    """Refuse a method whose largest dense array would be past the limit on this data."""
    if method not in METHODS:
        raise ValueError(f"There is no method {method!r}; choose from {', '.join(METHODS)}.")
    (n, q), coded = data.Y.shape, _coded_columns(data)
    _check_size(method, (n, int(coded.sum())))
    d = int((~coded).sum()) + sum(len(np.unique(column)) for column in dense(data.X[:, coded]).T)
    gram = (min(n, d), min(n, d))
    centres = np.minimum(data.Y.sum(axis=0), n - data.Y.sum(axis=0)) // 5
    label_sets = len(np.unique(np.packbits(data.Y, axis=1), axis=0)) if method == "lp" else 0
    shapes = {
        "mlbtc": [(d, 100)],
        "mlbtc-blog": [(n, d), (d, 100)],  # a z-score leaves no zeros
        "cfdl": [(d + q, q)],
        "llsf-dl": [(d + q, q), gram],
        "mlsf": [(d, q), gram],
        "lift": [(int(centres.sum()), d), (n, int(centres.max()))],
        "lp": [(max(n, d), label_sets)],
        "forest": [(200 * n, q)],  # 100 trees, with a value for every node and label
        "mlknn": [],
        "prior": [],
    }
    _check_size(method, *shapes.get(method, [(d, q)]))


@contextmanager
def warnings_as_notes(method: str, notes: list[str]) -> Iterator[None]:
    """A solver's warning is worth one line, and not one with a traceback for every fold."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for about_code in (DeprecationWarning, FutureWarning):
            warnings.simplefilter("ignore", about_code)
        yield
    for warning in caught:
        note = f"{method} warned: {str(warning.message).strip().partition(chr(10))[0]}"
        if note not in notes:
            notes.append(note)


def _check_size(method: str, *shapes: tuple[int, int]) -> None:
    for shape in shapes:
        try:
            limits.check_dense(*shape, f"On this data, {method}")
        except ValueError as error:
            raise ValueError(f"{error}; choose another --method.") from None


def _coded_columns(data: Dataset) -> np.ndarray:
    """The nominal columns that are not 0/1 already."""
    entries = sparse.coo_array(data.X[:, data.nominal])
    other = ~np.isin(entries.data, (0, 1)) & ~np.isnan(entries.data)
    columns = np.flatnonzero(data.nominal)[entries.coords[1][other]]
    return np.isin(np.arange(data.X.shape[1]), columns)
