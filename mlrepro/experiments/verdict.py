"""What an evaluation shows under one rule: who leads, who is close, and who beats guessing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlrepro import stats
from mlrepro.experiments.methods import BASELINE
from mlrepro.experiments.outcome import Evaluation
from mlrepro.experiments.significance import ALPHA
from mlrepro.report.ranking import Ranking


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Among the methods that have a score on every set, and without the prior.

    Attributes
    ----------
    ranking : Ranking
    order : list of str
        The methods, best first.
    beats_prior_on : dict
        For each method, the sets on which it is shown to beat the prior: all of them, if the test
        was over the sets. It is None if there is no prior, or no test applies.
    below_prior : list of str
        The methods that score below the prior on most sets.
    recommended : str, optional
        The best method that is shown to beat the prior or, with no test, that scores above it.
    close : list of str, optional
        The methods that no test tells from the recommended one, and that are not below the prior.
        It is None if no test applies.
    test, test_of_prior : str
        The tests behind `close` and behind `beats_prior_on`.
    """

    ranking: Ranking
    order: list[str]
    beats_prior_on: dict[str, list[str]] | None
    below_prior: list[str]
    recommended: str | None
    close: list[str] | None
    test: str
    test_of_prior: str


def verdict_of(found: Evaluation) -> Verdict | None:
    """None if fewer than two methods, the prior among them, have a score on every set."""
    scores = found.table().dropna(axis=1)
    if scores.shape[1] < 2:
        return None
    if found.about().lower_is_better:
        scores = -scores
    ranking = found.ranks()
    order = [name for name in ranking.mean_ranks.index if name != BASELINE]

    beats_on, test_of_prior = _against_the_prior(found, scores, order)
    below = []
    candidates = order
    if BASELINE in scores:
        side = {name: np.sign(stats.gap(scores[name], scores[BASELINE])).sum() for name in order}
        below = [name for name in order if side[name] < 0]
        if beats_on is None:
            candidates = [name for name in order if side[name] > 0]
        else:
            candidates = [name for name in order if beats_on[name] and name not in below]

    recommended = candidates[0] if candidates else None
    close = None
    test = ""
    if recommended:
        close, test = _close_to(recommended, found, ranking, order)
    return Verdict(
        ranking=ranking,
        order=order,
        beats_prior_on=beats_on,
        below_prior=below,
        recommended=recommended,
        close=None if close is None else [name for name in close if name not in below],
        test=test,
        test_of_prior=test_of_prior,
    )


def _against_the_prior(
    found: Evaluation, scores: pd.DataFrame, methods: Sequence[str]
) -> tuple[dict[str, list[str]] | None, str]:
    """The prior is tested against all the methods at once, as the best of many is often lucky."""
    if BASELINE not in scores:
        return None, ""
    n_sets = len(scores)
    smallest_p = len(methods) * 2.0 ** (1 - n_sets)  # a win on every set, after Holm
    if smallest_p < ALPHA:
        pairs = stats.wilcoxon_holm(scores, BASELINE).set_index("second")
        beats = (pairs["p_holm"] < ALPHA) & (pairs["direction"] < 0)
        sets = {name: list(scores.index) if beats[name] else [] for name in methods}
        return sets, "Wilcoxon's test over the sets"

    sets = {name: [] for name in methods}
    test = ""
    for dataset, row in scores.iterrows():
        tested = found.p_values(dataset, found.metric, BASELINE, methods)
        if tested is None:
            continue
        test = tested.test
        # Only a lead is of interest, so the test is one-sided.
        p_values = np.where(row[methods] > row[BASELINE], tested.unadjusted / 2, 1)
        for name, p_value in zip(methods, stats.holm(p_values), strict=True):
            if p_value * n_sets < ALPHA:  # each set is one more chance to be lucky
                sets[name].append(dataset)
    return (sets if test else None), test


def _close_to(
    best: str, found: Evaluation, ranking: Ranking, methods: Sequence[str]
) -> tuple[list[str] | None, str]:
    """The methods that `best` is not shown to beat: in ranks or, on few sets, on any of them."""
    others = [name for name in methods if name != best]
    if not others:
        return [], ""
    if not ranking.has_too_few_sets:
        is_ahead = ranking.mean_ranks[best] < ranking.mean_ranks
        is_beaten = is_ahead & (ranking.nemenyi.loc[best] < ALPHA)
        return [name for name in others if not is_beaten[name]], "Nemenyi's test over the sets"

    wins = found.wins(best, methods=others).dropna()
    if wins.empty:
        return None, ""
    tested = found.p_values(wins.index[0], found.metric, best, others)
    close = [name for name in others if wins[name].sum() <= 0]
    return close, tested.test if tested else ""
