"""Every method that a study or a user can name: one entry holds all its traits."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from mlrepro import models
from mlrepro.experiments import costs
from mlrepro.experiments.jobs import format_setting

Grid = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Method:
    r"""An estimator, with the scaling that it gets and the grid over which it may be tuned.

    Parameters
    ----------
    title : str
        Its name in tables and figures.
    estimator : scikit-learn multi-label classifier or pipeline
    scaling : str
        A `kind` of `Scaler`, learnt from each split's training rows.
    grid : dict
        The values to try for each parameter, in order. A sweep starts from the middle ones.
    about : str
        A sentence of explanation for reports.
    footprint : callable
        From the number of features and the labels, the shapes of its largest dense arrays.
    when_tuned : callable, optional
        From the number of features and labels, parameters that make its search quicker.
    latex : str, optional
        Its heading in `to_latex`, which is not escaped, as in `r"CFDL-$\ell_{2,1}$"`.
    """

    title: str
    estimator: Any
    scaling: str = "min-max"
    grid: Grid = field(default_factory=dict)
    about: str = ""
    footprint: costs.Footprint = field(default=costs.small, repr=False)
    when_tuned: Callable[[int], dict[str, Any]] | None = field(default=None, repr=False)
    latex: str = ""

    def varied(self, parameter: str, values: Iterable[Any]) -> list["Method"]:
        """A method for each value of one parameter, for `evaluate` and then `plot_parameter`."""
        grid = {name: tried for name, tried in self.grid.items() if name != parameter}
        return [
            replace(
                self,
                title=f"{self.title}, {format_setting({parameter: value})}",
                estimator=clone(self.estimator).set_params(**{parameter: value}),
                grid=grid,
                latex="",
            )
            for value in values
        ]

    def quicker(self, size: int) -> dict[str, Any]:
        """`when_tuned`, unless it is meant for a lasso and the method is none."""
        applies = not hasattr(self.estimator, "is_lasso") or stays_lasso(self.estimator, self.grid)
        return self.when_tuned(size) if self.when_tuned and applies else {}

    def pipeline(self, seed: int = 0, scaling: str | None = None, **parameters: Any) -> Pipeline:
        """A new, unfitted pipeline with the steps "scale" and "model".

        `parameters` are the model's, and `seed` goes to each `random_state` that is still None.
        """
        model = seeded(self.estimator, seed, **parameters)
        return Pipeline([("scale", models.Scaler(scaling or self.scaling)), ("model", model)])


def stays_lasso(estimator: Any, grid: Grid) -> bool:
    """Whether it is CFDL's convex L1 problem at every point of the grid."""
    return getattr(estimator, "is_lasso", False) and not {"penalty", "objective"} & set(grid)


def seeded(estimator: Any, seed: int, /, **parameters: Any) -> Any:
    """An unfitted copy with these parameters, and with `seed` wherever there is none."""
    model = clone(estimator).set_params(**clone(parameters, safe=False))
    known = model.get_params(deep=not getattr(model, "seeds_its_parts", False))
    unseeded = [n for n in known if n.rpartition("__")[2] == "random_state" and known[n] is None]
    return model.set_params(**dict.fromkeys(unseeded, seed))


def with_published_rules(estimator: Any) -> Any:
    """A copy, with none of the safeguards that the papers' experiments lack."""
    rules: dict[str, Any] = {"twin_correlation": 1, "copies_together": False}
    rules |= {"metric": None} if isinstance(estimator, models.Prior) else {}
    names = {name: name.rpartition("__")[2] for name in estimator.get_params()}
    return clone(estimator).set_params(
        **{n: rules[end] for n, end in names.items() if end in rules}
    )


def _powers(base: float, first: int, last: int) -> list[float]:
    return [float(base) ** exponent for exponent in range(first, last + 1)]


def cfdl_solver(size: int) -> dict[str, Any]:
    """The solver for a grid with weak penalties, given the number of features and labels.

    On a small problem APG is quick anyway. On one as wide as medical, ADMM's dense system already
    costs more than it saves.
    """
    return {"solver": "admm"} if 500 <= size <= 1400 else {}


def _transformation(title: str, kind: str, about: str) -> Method:
    footprint = costs.label_sets if kind == "lp" else costs.linear
    return Method(
        title, models.Transformation(kind), "min-max", {"C": (0.1, 1.0, 10.0)}, about, footprint
    )


_TREE_GRID: dict[str, Any] = {
    "size_fraction": (0.02, 0.05, 0.1, 0.2, 0.5),
    "router_C": _powers(4, -2, 2),
}

#: The methods that can be given by name.
METHODS = {
    "mlbtc": Method(
        "ML-BTC",
        models.MLBTC("paper"),
        grid=_TREE_GRID | {"leaf_k": (3, 10, 30)},
        about="A tree that groups rows with similar labels, with a classifier in each node.",
        footprint=costs.network,
    ),
    "mlbtc-blog": Method(
        "ML-BTC (blog)",
        models.MLBTC("blog"),
        "z-score",
        _TREE_GRID,
        about="The same tree as ML-BTC, with a small neural network in its leaves.",
        footprint=costs.network_on_z_scores,
    ),
    "cfdl": Method(
        "CFDL",
        models.CFDL(),
        "unit-rows",
        dict.fromkeys(("lambda1", "lambda2"), _powers(10, 0, 5))
        | dict.fromkeys(("lambda3", "lambda4"), _powers(10, -1, 4)),
        about="A linear model that explains each label by a few features and a few other labels.",
        footprint=costs.stacked,
        when_tuned=cfdl_solver,
    ),
    "mlknn": Method(
        "ML-kNN",
        models.MLkNN(),
        grid={"k": range(8, 13)},
        about="Judges each label by how many of a row's nearest training rows carry it.",
    ),
    "lift": Method(
        "LIFT",
        models.LIFT(),
        grid={"ratio": (0.1, 0.2, 0.3, 0.4, 0.5)},
        about="For each label, an SVM on the distances to clusters of rows with and without it.",
        footprint=costs.cluster_centres,
    ),
    "mlsf": Method(
        "MLSF",
        models.MLSF(),
        grid={"n_meta_labels": range(2, 17, 2), "gamma": _powers(10, -3, 0)},
        about="Groups the labels, picks features for each group, and chains SVMs within it.",
        footprint=costs.stacked_with_gram,
    ),
    "llsf-dl": Method(
        "LLSF-DL",
        models.LLSFDL(),
        "unit-rows-filled",
        dict.fromkeys(("alpha", "beta", "gamma"), _powers(4, -5, 5)) | {"rho": _powers(10, -1, 1)},
        about="One sparse linear model guesses the labels, and a second refines the guesses.",
        footprint=costs.stacked_with_gram,
    ),
    "br": _transformation("Binary relevance", "br", "One logistic regression for each label."),
    "cc": _transformation(
        "Classifier chain", "cc", "Logistic regressions that each see the labels before their own."
    ),
    "ecc": _transformation("Ensemble of chains", "ecc", "The mean of ten chains in random orders."),
    "lp": _transformation(
        "Label powerset", "lp", "One logistic regression, whose classes are whole sets of labels."
    ),
    "rakel": _transformation("RAkEL", "rakel", "A label powerset for each random group of three."),
    "svm": Method(
        "SVM", models.SVM(), grid={"C": _powers(4, -2, 2)}, about="One RBF SVM for each label."
    ),
    "ridge": Method(
        "Ridge regression",
        models.Ridge(),
        "unit-rows",
        {"alpha": _powers(4, -4, 4)},
        about="One linear regression for each label, with its weights kept small.",
        footprint=costs.linear,
    ),
    "forest": Method(
        "Random forest",
        models.Forest(),
        "none",
        {"min_samples_leaf": (1, 3, 10)},
        about="A hundred decision trees, each of which predicts all labels at once.",
        footprint=costs.trees,
    ),
    "blend": Method(
        "Blend",
        models.Blend(verbose=False, random_state=None),
        "none",
        about="A weighted mean of kernel ridge, extra trees and CFDL, with a learnt cut.",
        footprint=costs.stacked,
    ),
    "prior": Method(
        "Prior",
        models.Prior("micro_f1"),
        "none",
        about="The baseline. It ignores the features, and makes the guess that suits each metric.",
    ),
}
METHODS["mlbtc-soft"] = replace(
    METHODS["mlbtc"],
    title="ML-BTC (soft)",
    estimator=models.MLBTC(routing="soft"),
    about="ML-BTC's tree, in which every leaf counts by the probability of reaching it.",
)
METHODS["mlbtc-flat"] = replace(
    METHODS["mlbtc"],
    title="Flat SVM",
    estimator=models.MLBTC(routing="flat"),
    about="ML-BTC's leaves with no tree above them: one SVM chooses among them all.",
)
METHODS["cfdl-solved"] = replace(
    METHODS["cfdl"],
    title="CFDL (solved)",
    estimator=models.CFDL(objective="solved"),
    about="CFDL, trained on the formula by which it predicts.",
)
