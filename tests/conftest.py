import os
from functools import cache

import numpy as np
import pytest
from hypothesis import settings

from mlrepro import load_dataset
from mlrepro.datasets import is_local
from mlrepro.models import Scaler

os.environ["MLREPRO_OFFLINE"] = "1"  # a test never downloads a benchmark set
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def every_fifth():
    """(X_train, Y_train, X_test, Y_test), testing on the rows whose index divides by five."""

    @cache
    def split(name, scaling="none"):
        if not is_local(name):
            pytest.skip(f"{name} is not on this machine; set MLREPRO_DATA")
        data = load_dataset(name)
        test = np.arange(len(data.Y)) % 5 == 0
        scale = Scaler(scaling).fit(data.X[~test]).transform
        return scale(data.X[~test]), data.Y[~test], scale(data.X[test]), data.Y[test]

    return split
