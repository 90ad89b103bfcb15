"""The prior's predictions: for each measure, the best that can be done without the features."""

from collections.abc import Mapping

import numpy as np

from mlrepro.experiments.scoring import scorer_as_aim
from mlrepro.experiments.terms import Scorer
from mlrepro.metrics import SET_METRICS
from mlrepro.models import Prior
from mlrepro.models.rules import best_constant


def best_guesses(
    Y_train: np.ndarray, n_rows: int, scorers: Mapping[str, Scorer]
) -> dict[str, np.ndarray]:
    """For each metric of label sets and each scorer, the labels to give `n_rows` new rows."""
    prior = Prior("micro_f1").fit(np.zeros((len(Y_train), 1)), Y_train)
    guesses = {metric: prior.best_for(metric, n_rows) for metric in SET_METRICS}
    scores = np.tile(prior.label_frequencies_, (len(Y_train), 1))
    for name, scorer in scorers.items():
        aim = scorer_as_aim(scorer, scores)
        label_set = best_constant(Y_train, aim).astype(np.int64)
        constant = aim(Y_train, np.tile(label_set, (len(Y_train), 1)))
        # A measure that multiplies recall by specificity gives any constant nothing.
        tossed = aim(Y_train, prior.best_for("macro_gmean", len(Y_train)))
        if constant == 0 and tossed > 0:
            guesses[name] = guesses["macro_gmean"]
        else:
            guesses[name] = np.tile(label_set, (n_rows, 1))
    return guesses
