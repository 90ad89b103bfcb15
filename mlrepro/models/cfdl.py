"""CFDL: label-specific features and dependent labels (Qin and Qin)."""

import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from mlrepro.arrays import Matrix, names_or_numbers
from mlrepro.models.apg import Solution, minimise
from mlrepro.models.base import DecisionClassifier
from mlrepro.models.cfdl_admm import approach_minimum
from mlrepro.models.cfdl_objective import Objective
from mlrepro.models.cfdl_solved import SOLVED_ITERATIONS, minimise_solved
from mlrepro.models.penalties import L1, Penalty

#: I − Wy counts as near singular when its least singular value is below this.
NEAR_SINGULAR = 1e-2
#: The default of `max_iter` for the joint objective.
JOINT_ITERATIONS = 10_000


@dataclass(eq=False, repr=False)
class CFDL(DecisionClassifier):
    """A sparse linear model in which features and other labels explain each label.

    Training fits Y ≈ X Wx + Y Wy. Solving that for Y gives the scores X Wx (I − Wy)⁻¹, so no
    outside classifier is needed. A label is predicted when its score reaches 0.5.

    Parameters
    ----------
    lambda1 : float
        Weight of the fit. For the paper's other reading, pass `lambda1=1, sharing=λ1`.
    lambda2 : float
        How strongly similar labels must depend on the same labels.
    lambda3, lambda4 : float
        The strength of the penalties on Wx and on Wy. Raising one sets more of its weights to zero.
    sharing : float
        How strongly similar labels must use the same features.
    fit_intercept : bool
        Centre X and Y, and add Y's mean back to the scores. The paper's model does not.
    objective : {"joint", "solved"}
        "joint" fits X Wx + Y Wy to Y, and is convex. "solved" fits the scores X Wx (I − Wy)⁻¹
        themselves, as the paper's §2.2 may mean. It is not convex: from zeros, it takes the paper's
        alternating steps with a line search, whichever APG `solver` is named.
    penalty : Penalty, optional
        Replaces the L1 penalty on Wx by `lambda3 * penalty.value(Wx)`.
    twin_correlation : float
        Two labels that correlate by more than this may not explain each other, as the features
        would be left too little to explain. Nor may labels that together determine one of them so
        closely, such as a set of which each row has exactly one. The paper has no such rule; 1
        turns it off.
    solver : {"scaled", "backtracking", "admm"}
        All reach the same minimum. The first two are the paper's accelerated proximal gradient
        (APG): "backtracking" is its line search for one step size, and "scaled", which is faster,
        gives each weight its own step and restarts the momentum. "admm" is much faster where the
        penalties are weak. "scaled" then goes on from its answer, and confirms the minimum. It
        needs memory for a few (d + q)×(d + q) matrices, takes up to 10,000 features and labels,
        and serves the L1 penalty alone.
    tol : float
        Stop when the objective's estimated relative distance from its minimum is at most this.
    max_iter : int, optional
        Stop, with a warning, after this many iterations of APG; by default 10,000. ADMM may take as
        many before it. The solved objective by default ends after 300, as part of the method.
    warm_start : bool
        Start from the weights of the fit before.

    Attributes
    ----------
    feature_weights_ : array of shape (d, q)
        Wx.
    label_weights_ : array of shape (q, q)
        Wy. Entry (k, j) is what label k adds to label j.
    coef_, intercept_ : arrays of shape (q, d) and (q,)
        The scores are `X @ coef_.T + intercept_`.
    objective_history_ : array of shape (n_iter_,)
        The objective after each iteration of APG.
    n_iter_, n_admm_iter_ : int
        The iterations of APG, and those of ADMM before them.
    """

    lambda1: float = 1e3
    lambda2: float = 1e3
    lambda3: float = 1e2
    lambda4: float = 1e3
    sharing: float = 1.0
    fit_intercept: bool = True
    _: KW_ONLY
    objective: str = "joint"
    penalty: Penalty | None = None
    twin_correlation: float = 0.9
    solver: str = "scaled"
    tol: float = 1e-4
    max_iter: int | None = None
    warm_start: bool = False

    @property
    def is_lasso(self) -> bool:
        """Whether it is the convex L1 problem, which ADMM serves and a warm start cannot change."""
        return self.objective == "joint" and (self.penalty is None or type(self.penalty) is L1)

    def _check_parameters(self) -> None:
        self._require("lambda1", "lambda2", "lambda3", "lambda4", "sharing", "tol")
        self._require("twin_correlation")
        if self.max_iter is not None:
            self._require("max_iter", least=1, whole=True)
        self._require_choice("objective", ("joint", "solved"))
        self._require_choice("solver", ("scaled", "backtracking", "admm"))
        if isinstance(self.penalty, type) or not isinstance(self.penalty, Penalty | None):
            raise ValueError(
                "penalty must be an object with the methods value(W) and prox(W, step), such as "
                f"L1(); not {self.penalty!r}."
            )
        if self.solver == "admm" and not self.is_lasso:
            raise ValueError("solver='admm' serves only the L1 penalty on the joint objective.")

    def _fit(self, X: Matrix, Y: np.ndarray) -> None:
        self._check_parameters()
        objective = Objective(
            X,
            Y,
            lambdas=(self.lambda1, self.lambda2, self.lambda3, self.lambda4),
            sharing=self.sharing,
            centre=self.fit_intercept,
            twin_correlation=self.twin_correlation,
            penalty=self.penalty,
        )
        d = X.shape[1]
        start = self._starting_weights(d, Y.shape[1])
        self.n_admm_iter_ = 0
        if self.objective == "joint":
            max_iter = self.max_iter or JOINT_ITERATIONS
            solution = self._minimise_joint(objective, start, max_iter)
        else:
            max_iter = self.max_iter or SOLVED_ITERATIONS
            solution = minimise_solved(objective, start, self.tol, max_iter)
        stops_early_by_design = self.objective == "solved" and self.max_iter is None
        if not solution.converged and not stops_early_by_design:
            message = f"CFDL stopped at max_iter={max_iter}, before reaching tol={self.tol}."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

        self.objective_history_ = solution.history
        self.n_iter_ = len(solution.history)
        self.feature_weights_: np.ndarray = solution.W[:d]
        self.label_weights_: np.ndarray = solution.W[d:]
        self.coef_ = _solve_for_labels(self.feature_weights_, self.label_weights_)
        self.intercept_ = objective.mean[d:] - self.coef_ @ objective.mean[:d]

    def _starting_weights(self, d: int, q: int) -> np.ndarray:
        if self.warm_start and hasattr(self, "coef_") and self.feature_weights_.shape == (d, q):
            return np.vstack([self.feature_weights_, self.label_weights_])
        return np.zeros((d + q, q))

    def _minimise_joint(self, objective: Objective, W: np.ndarray, max_iter: int) -> Solution:
        if self.solver == "admm":
            W, self.n_admm_iter_ = approach_minimum(objective, W, self.tol, max_iter)
        descend = partial(minimise, objective.problem(), W, tol=self.tol, max_iter=max_iter)
        if self.solver == "backtracking":
            return descend(step=1 / objective.curvature.max(), momentum="fista")
        return descend(step=1 / objective.curvature, growth=1.05, momentum="restart")

    def _scores(self, X: Matrix) -> np.ndarray:
        return X @ self.coef_.T + self.intercept_

    def specific_features(
        self, feature_names: Sequence[str] | None = None, label_names: Sequence[str] | None = None
    ) -> dict[str, dict[str, float]]:
        """For each label, the features that it uses and their weights, strongest first.

        These are raw weights, and chance alone leaves many above zero. A model from `mlrepro.fit`
        lists only those that the data supports.
        """
        labels = self._names_of_labels(label_names)
        if feature_names is None:
            feature_names = getattr(self, "feature_names_in_", None)
        features = names_or_numbers(feature_names, self.n_features_in_, "x")
        return nonzero_by_name(self.feature_weights_, features, labels)

    def dependent_labels(
        self, label_names: Sequence[str] | None = None
    ) -> dict[str, dict[str, float]]:
        """For each label, the labels that it uses and their raw weights, strongest first."""
        labels = self._names_of_labels(label_names)
        return nonzero_by_name(self.label_weights_, labels, labels)

    def _names_of_labels(self, names: Sequence[str] | None) -> list[str]:
        check_is_fitted(self, "classes_")
        given = self.label_names_ if names is None else names
        return names_or_numbers(given, len(self.classes_), "y")

    def __setstate__(self, state: dict[str, object]) -> None:
        # Before version 0.3.0 there was no rule on twins.
        super().__setstate__({"twin_correlation": 1, **state})


def _solve_for_labels(Wx: np.ndarray, Wy: np.ndarray) -> np.ndarray:
    """(Wx (I − Wy)⁻¹)ᵀ, by least squares so that even a singular system has a finite answer."""
    solution, _, _, singular_values = np.linalg.lstsq(np.eye(len(Wy)) - Wy.T, Wx.T, rcond=1e-10)
    if singular_values[-1] < NEAR_SINGULAR:
        warnings.warn(
            "I - Wy is near singular: some labels explain each other almost fully, and their "
            "scores are unreliable. Raise lambda4, or lower twin_correlation.",
            LinAlgWarning,
            stacklevel=4,
        )
    return solution


def nonzero_by_name(
    W: np.ndarray, row_names: list[str], column_names: list[str]
) -> dict[str, dict[str, float]]:
    """For each column of `W`, its nonzero entries by the names of their rows, strongest first."""

    def strongest_first(column: np.ndarray) -> dict[str, float]:
        order = np.argsort(-np.abs(column), kind="stable")[: np.count_nonzero(column)]
        return {row_names[row]: float(column[row]) for row in order}

    return dict(zip(column_names, map(strongest_first, W.T), strict=True))
