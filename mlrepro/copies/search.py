"""The search for copies."""

import numpy as np

from mlrepro.arrays import Matrix
from mlrepro.copies.exact import exact_copy_groups


def copy_groups(X: Matrix) -> np.ndarray:
    """Number the rows from 0, so that copies share a number."""
    return exact_copy_groups(X)
