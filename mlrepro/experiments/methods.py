"""Every method that a study or a user can name: its estimator, its scaling and its grid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from mlrepro.models import (
    CFDL,
    LIFT,
    LLSFDL,
    MLBTC,
    MLSF,
    Forest,
    MLkNN,
    Prior,
    Scaler,
    Transformation,
)

Grid = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Method:
    """An estimator with the scaling that it gets and, if it is tuned, the CFDL paper's grid."""

    title: str
    estimator: Any
    scaling: str = "min-max"
    grid: Grid = field(default_factory=dict)

    def pipeline(self, seed: int = 0, scaling: str | None = None, **parameters: Any) -> Pipeline:
        """A new, unfitted pipeline with the steps "scale" and "model"."""
        model = clone(self.estimator).set_params(**parameters)
        if "random_state" in model.get_params(deep=False):
            model.set_params(random_state=seed)
        return Pipeline([("scale", Scaler(scaling or self.scaling)), ("model", model)])


def _powers(base: float, first: int, last: int) -> list[float]:
    return [float(base) ** exponent for exponent in range(first, last + 1)]


METHODS = {
    "mlbtc": Method("ML-BTC", MLBTC("paper")),
    "mlbtc-blog": Method("ML-BTC (blog)", MLBTC("blog"), "z-score"),
    "cfdl": Method(
        "CFDL",
        CFDL(),
        "unit-rows",
        dict.fromkeys(("lambda1", "lambda2"), _powers(10, 0, 5))
        | dict.fromkeys(("lambda3", "lambda4"), _powers(10, -1, 4)),
    ),
    "mlknn": Method("ML-kNN", MLkNN(), grid={"k": range(8, 13)}),
    "lift": Method("LIFT", LIFT(), grid={"ratio": (0.1, 0.2, 0.3, 0.4, 0.5)}),
    "mlsf": Method(
        "MLSF", MLSF(), grid={"n_meta_labels": range(2, 17, 2), "gamma": _powers(10, -3, 0)}
    ),
    "llsf-dl": Method(
        "LLSF-DL",
        LLSFDL(),
        "unit-rows-filled",
        dict.fromkeys(("alpha", "beta", "gamma"), _powers(4, -5, 5)) | {"rho": _powers(10, -1, 1)},
    ),
    "br": Method("Binary relevance", Transformation("br")),
    "cc": Method("Classifier chain", Transformation("cc")),
    "lp": Method("Label powerset", Transformation("lp")),
    "rakel": Method("RAkEL", Transformation("rakel")),
    "forest": Method("Random forest", Forest(), "none"),
    "prior": Method("Prior", Prior(), "none"),
}
