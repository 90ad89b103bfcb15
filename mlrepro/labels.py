"""The one place that decides what counts as a label matrix."""

import numpy as np

from mlrepro.arrays import MatrixLike, dense


def as_label_matrix(Y: MatrixLike, name: str = "Y") -> np.ndarray:
    """Return `Y` as a new dense n×q array of 0 and 1.

    Takes 0/1, −1/+1 and booleans, as an array, a sparse matrix or a DataFrame. A vector is one
    label. Anything else raises `ValueError`.
    """
    # Some of these messages hold the phrases by which scikit-learn's checks know them.
    if Y is None:
        raise ValueError("Learning or scoring requires y to be passed, but the target y is None.")
    if hasattr(Y, "isna") and np.asarray(Y.isna()).any():
        raise ValueError(f"{name} contains missing labels (NaN).")
    try:
        values = dense(Y)
        if values.dtype.kind not in "biuf":
            values = values.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a matrix of 0/1 labels: {error}.") from None
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2 or values.size == 0:
        raise ValueError(f"{name} must have rows and label columns; its shape is {values.shape}.")
    present = values == 1
    if not (np.all(present | (values == 0)) or np.all(present | (values == -1))):
        if np.isnan(values).any():
            raise ValueError(f"{name} contains missing labels (NaN).")
        found = ", ".join(f"{value:g}" for value in np.unique(values)[:6])
        kind = "values" if np.array_equal(values, np.round(values)) else "continuous values"
        raise ValueError(
            f"{name} must hold binary labels (0/1, -1/+1 or booleans), not counts or classes; "
            f"its {kind} include {found}. Only binary classification is supported."
        )
    # A wide type: products of narrow integers overflow without a word.
    return present.astype(np.int64, order="C")
