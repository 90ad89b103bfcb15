"""Which of CFDL's weights the data supports. Notebook 32 shows the plain idea, and tests it.

A penalty that predicts well leaves many weights above zero by chance. So each label gets a logistic
regression on the columns that CFDL kept for it. It takes them in a few at a time, which works with
more features than rows, and keeps those that matter given the others. Columns that stand in for
each other, as a word and its stem do, would cancel there. So one is tested, and speaks for all.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse, special, stats
from sklearn.utils.extmath import row_norms

from mlrepro.arrays import Matrix, dense, tidy
from mlrepro.copies import copy_groups, first_rows
from mlrepro.models.cfdl import CFDL
from mlrepro.models.parts.matrices import side_by_side
from mlrepro.models.parts.significance import RIDGE, Regression, centred, intercept_only

#: A search flatters what it finds, so testing at one in forty leaves about one in twenty false.
LEVEL = 0.025
MOST_PER_LABEL = 100
#: A regression needs at least this many rows for each of its columns.
ROWS_PER_COLUMN = 5
#: A round takes in this many columns, or as many as there are already.
FEWEST_PER_ROUND = 5
#: It picks them from a shortlist that is this many times as long.
SHORTLIST = 4
#: A column is taken in if it promises this many standard errors.
PROMISING = 2
#: The search ends after this many rounds in a row that found nothing.
MOST_MISSES = 2
#: Columns that correlate this much are one finding.
SAME = 0.99
#: A column's rivals are the few that correlate most with it, between these bounds. Below, none is
#: mistaken for it, and above, either is a fair answer.
RIVALS = 2
RIVALRY = (0.6, 0.95)
#: Beside its rivals, a column must keep this many standard errors.
BEATS_RIVALS = 2
#: A column of a sparse matrix is taken for a word if at most this share of the rows have it.
WORD_SHARE = 0.75
#: Other labels tell a label if they explain this share of its variance.
TOLD = 0.7
#: A feature is a label's own if it correlates at least this share as much with it as with any.
OWN = 0.9


def supported_weights(
    model: CFDL, X: Matrix, Y: np.ndarray, groups: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """A fitted CFDL's Wx and Wy, with zeros where its training rows `X` and `Y` prove nothing.

    About one in twenty of the weights that stay is expected to be there by chance. Columns that are
    all but equal, such as a word and its stem, stay or go together. Rows that share a value of
    `groups` count as one; by default, those are the copies in `X`.
    """
    X = model._checked(X)
    rows, features = X.shape
    groups = copy_groups(X) if groups is None else np.asarray(groups)
    if groups.shape != (rows,):
        raise ValueError(
            f"groups needs a value for each of {rows:,} rows, but has {groups.size:,}."
        )
    once = first_rows(groups)  # a related row is no further evidence
    Y = (dense(Y)[once] > 0).astype(float)
    columns = Columns(side_by_side(_words_as_flags(X[once]), Y))
    weights = np.vstack([model.feature_weights_, model.label_weights_])
    signs = np.sign(weights)

    p_values = np.ones(weights.shape)
    for label in range(Y.shape[1]):
        p_values[:, label] = _search(columns, Y[:, label], signs[:, label])
    for label in np.flatnonzero(_is_told_by_others(Y)).tolist():  # those would hide its features
        alone = _own_features(columns, Y, label, signs[:, label])
        p_values[:, label] = np.minimum(p_values[:, label], 2 * alone)  # twice, for a second try
    # Every column counts as tested, as CFDL chose among them all by the same rows.
    is_found = _adjusted(p_values) <= LEVEL
    for label in range(Y.shape[1]):
        is_found[:, label] = _with_stand_ins(columns, is_found[:, label], signs[:, label])
    kept = weights * is_found
    return kept[:features], kept[features:]


class Columns:
    """The columns of a dense or sparse matrix, with their standard deviations."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        variances = row_norms(matrix.T, squared=True) / matrix.shape[0] - matrix.mean(axis=0) ** 2
        self.spread = np.sqrt(np.maximum(variances, 1e-12))

    def take(self, columns: np.ndarray) -> np.ndarray:
        """A few columns, ready for a regression."""
        return centred(dense(self.matrix[:, columns]))

    def correlations(self, vectors: np.ndarray) -> np.ndarray:
        """The correlation of each column with each column of `vectors`."""
        vectors = vectors - vectors.mean(axis=0)
        scale = np.outer(self.spread, np.maximum(vectors.std(axis=0), 1e-12))
        return self.matrix.T @ vectors / len(vectors) / scale


def _words_as_flags(X: Matrix) -> Matrix:
    """`X` with a 1 wherever a row has a word.

    A word's weight also tells the length of its text, for which any other word would then matter.
    """
    if not sparse.issparse(X):
        return X
    flags = sparse.csr_array(tidy(X))
    is_word = np.bincount(flags.indices, minlength=X.shape[1]) <= WORD_SHARE * X.shape[0]
    is_word[flags.indices[flags.data < 0]] = False
    flags.data[is_word[flags.indices]] = 1
    return flags


def _adjusted(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's rule: the false share at which each would be listed."""
    return stats.false_discovery_control(p_values, axis=None).reshape(p_values.shape)


def _is_told_by_others(Y: np.ndarray) -> np.ndarray:
    """Whether the other labels all but tell each label, as they do where a row has just one."""
    deviations = Y - Y.mean(axis=0)
    squares = deviations.T @ deviations
    unexplained = 1 / np.diag(linalg.inv(squares + RIDGE * np.eye(len(squares))))
    return unexplained < (1 - TOLD) * np.diag(squares)


def _own_features(columns: Columns, Y: np.ndarray, label: int, signs: np.ndarray) -> np.ndarray:
    """P-values from a search without the other labels, for features that are not rather theirs."""
    is_feature = np.arange(len(signs)) < len(signs) - Y.shape[1]
    p_values = _search(columns, Y[:, label], signs * is_feature)
    found = np.flatnonzero(p_values < 1)
    strengths = np.abs(Columns(Y).correlations(columns.take(found)))
    p_values[found[strengths[label] < OWN * strengths.max(axis=0)]] = 1
    return p_values


def _search(columns: Columns, y: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """For one label, the p-value of each column in the direction of its sign, or else 1.

    It takes in promising columns and drops the weak ones, in turns.
    """
    most = min(MOST_PER_LABEL, len(y) // ROWS_PER_COLUMN)
    regression = intercept_only(y)
    chosen = np.arange(0)
    untried = signs.copy()
    misses = 0
    while misses < MOST_MISSES and len(chosen) < most:
        count = min(max(FEWEST_PER_ROUND, len(chosen)), most - len(chosen))
        new = _promising(columns, regression, untried, count)
        if not new.size:
            break
        untried[new] = 0
        regression = regression.with_columns(columns.take(new))
        regression, chosen = _pruned(regression, np.append(chosen, new), signs)
        misses = 0 if np.isin(new, chosen).any() else misses + 1
    p_values = np.ones(len(signs))
    p_values[chosen] = np.minimum(2 * special.ndtr(-_z_scores(regression, signs[chosen])), 1)
    p_values[_in_doubt(columns, regression, chosen, signs)] = 1
    return p_values


def _in_doubt(
    columns: Columns, regression: Regression, chosen: np.ndarray, signs: np.ndarray
) -> np.ndarray:
    """The chosen measurements that may only have been mistaken for a correlated one.

    Words are in no such doubt: those that come together are parts of one phrase.
    """
    values = dense(columns.matrix[:, chosen])
    is_measured = ~np.isin(values, (0, 1)).all(axis=0)
    likeness = np.abs(columns.correlations(values[:, is_measured]))
    likeness[chosen] = 0
    likeness[signs == 0] = 0
    likeness[(likeness < RIVALRY[0]) | (likeness > RIVALRY[1])] = 0
    closest = np.argsort(-likeness, axis=0, kind="stable")[:RIVALS]
    is_rival = np.take_along_axis(likeness, closest, axis=0) > 0
    if not is_rival.any():
        return chosen[:0]
    with_rivals = regression.with_columns(columns.take(np.unique(closest[is_rival])))
    is_beaten = _z_scores(with_rivals, signs[chosen]) < BEATS_RIVALS
    return chosen[is_measured][is_beaten[is_measured] & is_rival.any(axis=0)]


def _promising(
    columns: Columns, regression: Regression, signs: np.ndarray, count: int
) -> np.ndarray:
    """Up to `count` columns, each of which adds most to the regression and to those before it."""
    chances = regression.chances
    residual = regression.y - chances
    promise = signs * columns.correlations(residual[:, None])[:, 0]
    shortlist = np.argsort(-promise, kind="stable")[: SHORTLIST * count]
    shortlist = shortlist[promise[shortlist] > 0]

    # Rao's score test: each column's slope, and its curvature once the others have had their say.
    values = columns.take(shortlist)
    weighted = values.T * (chances * (1 - chances))
    overlap = weighted @ regression.design
    curvature = weighted @ values - overlap @ regression.covariance @ overlap.T
    slopes = values.T @ residual
    picked: list[int] = []
    for _ in range(min(count, len(shortlist))):
        variances = np.maximum(np.diag(curvature), 0) + RIDGE
        scores = signs[shortlist] * slopes / np.sqrt(variances)
        scores[picked] = 0
        best = int(scores.argmax())
        if scores[best] < PROMISING:
            break
        picked.append(best)
        explained = curvature[best] / variances[best]
        slopes = slopes - explained * slopes[best]
        curvature = curvature - np.outer(explained, curvature[best])
    return shortlist[picked]


def _pruned(
    regression: Regression, chosen: np.ndarray, signs: np.ndarray
) -> tuple[Regression, np.ndarray]:
    """The regression and its columns, once all of them pass Benjamini and Hochberg's rule.

    The weakest goes first and alone, since a column that it stood in for may then pass.
    """
    while chosen.size:
        needed = -special.ndtri(LEVEL * len(chosen) / len(signs) / 2)
        weakest = _weakest_below(needed, regression, signs[chosen])
        if weakest is None:
            break
        regression = regression.without(1 + weakest)
        chosen = np.delete(chosen, weakest)
    return regression, chosen


def _weakest_below(needed: float, regression: Regression, signs: np.ndarray) -> int | None:
    """The place of the weakest column whose z-score falls short, if there is one."""
    rough = signs * regression.wald_scores[1:]
    for place in np.argsort(rough, kind="stable").tolist():
        if rough[place] < needed and signs[place] * regression.z_score(1 + place) < needed:
            return place
    return None


def _z_scores(regression: Regression, signs: np.ndarray) -> np.ndarray:
    """The z-scores of the first columns after the intercept, in the direction of their signs."""
    return signs * [regression.z_score(1 + place) for place in range(len(signs))]


def _with_stand_ins(columns: Columns, is_found: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """The columns that were found, and those that say the same in the same direction."""
    found = np.flatnonzero(is_found)
    agreement = columns.correlations(columns.take(found)) * np.outer(signs, signs[found])
    return is_found | (agreement >= SAME).any(axis=1)
