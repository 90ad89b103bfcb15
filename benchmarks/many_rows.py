"""On 20,000 rows, each method's way for large sets against the way that serves small ones."""

from functools import partial
from math import inf
from unittest.mock import patch

from benchmarks.folds import made_up_rows
from benchmarks.timing import report, seconds
from mlrepro import LIFT, MLBTC, MLSF
from mlrepro.models import Scaler, mlsf
from mlrepro.models.parts import linear_svm

if __name__ == "__main__":
    X, Y = made_up_rows(20_000)
    X = Scaler("min-max").fit_transform(X)

    trees = (MLBTC(kernel_memory_mb=cap, random_state=0) for cap in (256, None))
    capped, free = (seconds(partial(tree.fit, X, Y)) for tree in trees)
    report("ML-BTC, a kernel cap of 256 MB / the default", capped, free)

    # LIFT's labels are independent, and all 14 would take the slower solver a quarter of an hour.
    fit_lift = partial(LIFT(random_state=0).fit, X, Y[:, :2])
    with patch.object(linear_svm, "MANY_ROWS", inf):
        slow = seconds(fit_lift)
    report("LIFT on two labels, interior point / Newton", slow, seconds(fit_lift))

    fit_mlsf = partial(MLSF(random_state=0).fit, X, Y)
    with patch.multiple(mlsf, FEW_FEATURES=0, spare_megabytes=lambda: 256):
        slow = seconds(fit_mlsf)
    report("MLSF, libsvm / Newton", slow, seconds(fit_mlsf))
