"""Where scores can be cut, and what each of many cuts would get right and wrong."""

import numpy as np
from numpy.typing import ArrayLike

from mlrepro.metrics import Counts

#: Scores that agree in this many decimals count as tied, so that rounding cannot steer a cut.
DECIMALS = 10


def every_cut(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cuts between the distinct scores, in rising order, and how many scores reach each."""
    values, counts = np.unique(np.round(scores, DECIMALS), return_counts=True)
    between = (values[:-1] + values[1:]) / 2
    cuts = np.concatenate([[values[0] - 1], between, [values[-1] + 1]])
    n_reaching = np.append(np.cumsum(counts[::-1])[::-1], 0)
    return cuts.astype(float), n_reaching


def reaching(scores: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """How many of these scores reach each cut."""
    return len(scores) - np.searchsorted(np.sort(scores), cuts)


def matching_cuts(scores: np.ndarray, cardinalities: ArrayLike) -> np.ndarray:
    """For each cardinality, the cut at which the mean number of labels in a row is nearest it."""
    cuts, n_reaching = every_cut(scores)
    per_row = n_reaching / len(scores)
    wanted = np.asarray(cardinalities)
    higher = np.searchsorted(-per_row, -wanted).clip(1, len(cuts) - 1)
    lower = higher - 1
    higher_is_nearer = np.abs(per_row[higher] - wanted) < np.abs(per_row[lower] - wanted)
    return cuts[np.where(higher_is_nearer, higher, lower)]


def candidate_cuts(scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Rising cuts that predict from all of the labels to none, most of them near the truth."""
    near_the_truth = Y.sum(axis=1).mean() * np.linspace(0, 3, 61)
    whole_range = np.linspace(0, Y.shape[1], 21)
    return np.unique(matching_cuts(scores, np.append(near_the_truth, whole_range)))


class Sweep:
    """The hits and misses of many rising cuts at once, from one pass over the scores.

    A cell's *level* is the number of cuts that it reaches. Counting the cells of each level, and
    adding up from the top, gives the number that each cut predicts.
    """

    def __init__(self, scores: np.ndarray, Y: np.ndarray, cuts: np.ndarray) -> None:
        self.true = Y == 1
        self.n_cuts = len(cuts)
        self.levels = np.searchsorted(cuts, scores, side="right")
        n, q = Y.shape
        rows, labels = np.nonzero(self.true)
        true_levels = self.levels[rows, labels]
        self.predicted_in_row = self._reaching(self.levels, np.arange(n)[:, None], n)
        self.predicted_of_label = self._reaching(self.levels, np.arange(q), q)
        self.hits_in_row = self._reaching(true_levels, rows, n)
        self.hits_of_label = self._reaching(true_levels, labels, q)

    def counts(self) -> Counts:
        """The counts of every cut, stacked."""
        return Counts(
            by_row=_tp_fp_fn(self.hits_in_row, self.predicted_in_row, self.true.sum(axis=1)),
            by_label=_tp_fp_fn(self.hits_of_label, self.predicted_of_label, self.true.sum(axis=0)),
        )

    def fill_empty_rows(self, best_labels: np.ndarray) -> None:
        """From now on, a row that a cut leaves empty counts as having its best label."""
        n, q = self.true.shape
        is_hit = self.true[np.arange(n), best_labels]
        empty = self.predicted_in_row == 0
        self.predicted_in_row += empty
        self.hits_in_row += empty & is_hit
        top_levels = self.levels.max(axis=1)
        self.predicted_of_label += self._falling_short(top_levels, best_labels, q)
        self.hits_of_label += self._falling_short(top_levels[is_hit], best_labels[is_hit], q)

    def _reaching(self, levels: np.ndarray, owners: np.ndarray, n_owners: int) -> np.ndarray:
        """For each cut and each owner (a row or a label), how many of its levels reach the cut."""
        shape = (self.n_cuts + 1, n_owners)
        places = (levels * n_owners + owners).ravel()
        at_level = np.bincount(places, minlength=shape[0] * shape[1]).reshape(shape)
        totals = at_level[1:].astype(np.int32)
        for cut in reversed(range(self.n_cuts - 1)):  # several times faster than cumsum on axis 0
            totals[cut] += totals[cut + 1]
        return totals

    def _falling_short(self, levels: np.ndarray, owners: np.ndarray, n_owners: int) -> np.ndarray:
        """Likewise, how many do not."""
        return np.bincount(owners, minlength=n_owners) - self._reaching(levels, owners, n_owners)


def _tp_fp_fn(hits: np.ndarray, predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    return np.stack([hits, predicted - hits, true.astype(hits.dtype) - hits])
