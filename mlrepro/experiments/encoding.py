"""Making a user's raw features usable. Every step learns from the training rows alone."""

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from mlrepro.arrays import dense
from mlrepro.datasets import Dataset


def make_encoder(data: Dataset) -> ColumnTransformer:
    """Fill gaps with the mean, and give each category a 0/1 column.

    A missing category gets a column of its own; one that training never saw gets none.
    """
    coded = coded_columns(data)
    impute = SimpleImputer(keep_empty_features=True)
    one_hot = make_pipeline(FunctionTransformer(dense), OneHotEncoder(handle_unknown="ignore"))
    return ColumnTransformer(
        [
            ("numbers", impute, np.flatnonzero(~coded)),
            ("categories", one_hot, np.flatnonzero(coded)),
        ],
        sparse_threshold=1.0,
    )


def needs_encoding(data: Dataset) -> bool:
    values = data.X.data if sparse.issparse(data.X) else data.X
    return bool(np.isnan(values).any() or coded_columns(data).any())


def coded_columns(data: Dataset) -> np.ndarray:
    """The nominal columns that are not 0/1 already."""
    entries = sparse.coo_array(data.X[:, data.nominal])
    other = ~np.isin(entries.data, (0, 1)) & ~np.isnan(entries.data)
    columns = np.flatnonzero(data.nominal)[entries.coords[1][other]]
    return np.isin(np.arange(data.X.shape[1]), columns)
