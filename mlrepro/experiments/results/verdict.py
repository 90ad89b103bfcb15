"""What an evaluation shows under one rule: who leads, who is close, and who beats guessing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlrepro import stats
from mlrepro.experiments.methods import BASELINE
from mlrepro.experiments.outcome import Evaluation
from mlrepro.experiments.results.significance import Tested
from mlrepro.report.ranking import Ranking

#: Where one split cannot test the metric that was chosen, it tests the prior in this one.
STAND_IN = "micro_f1"


class AgainstThePrior(NamedTuple):
    """Where a method is shown to beat the prior, by which test, and in which metric.

    A test over the sets speaks for all of them together.
    """

    sets: list[str]
    test: str
    metric: str


class Rivals(NamedTuple):
    """The methods that a test cannot tell from the recommended one, and that test."""

    close: list[str]
    test: str


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Among the methods that have a score on every set, and without the prior.

    Attributes
    ----------
    ranking : Ranking
    order : list of str
        The methods, best first.
    against_prior : dict
        For each method. It is empty if there is no prior, or no test applies.
    below_prior : list of str
        The methods that score below the prior on more sets than above it.
    recommended : str, optional
        The best method that is not below the prior and, if a test applies, is shown to beat it.
    rivals : Rivals, optional
        Among the methods behind it that are not below the prior. It is None if no test applies.
    """

    ranking: Ranking
    order: list[str]
    against_prior: dict[str, AgainstThePrior]
    below_prior: list[str]
    recommended: str | None
    rivals: Rivals | None


def verdict_of(found: Evaluation) -> Verdict | None:
    """None if fewer than two methods, the prior among them, have a score on every set."""
    scores = found.signed_table().dropna(axis=1)
    if scores.shape[1] < 2:
        return None
    ranking = found.ranks()
    order = [name for name in ranking.mean_ranks.index if name != BASELINE]

    against_prior = {}
    below = []
    candidates = order
    if BASELINE in scores:
        against_prior = _against_the_prior(found, order)
        side = {name: np.sign(stats.gap(scores[name], scores[BASELINE])).sum() for name in order}
        below = [name for name in order if side[name] < 0]
        if against_prior:
            candidates = [name for name in order if against_prior[name].sets and side[name] >= 0]
        else:
            candidates = [name for name in order if side[name] > 0]

    recommended = None
    rivals = None
    if candidates:
        recommended = candidates[0]
        behind = order[order.index(recommended) + 1 :]
        rivals = _rivals_of(recommended, behind, found, ranking)
    if rivals:
        rivals = rivals._replace(close=[name for name in rivals.close if name not in below])
    return Verdict(
        ranking=ranking,
        order=order,
        against_prior=against_prior,
        below_prior=below,
        recommended=recommended,
        rivals=rivals,
    )


def _against_the_prior(found: Evaluation, methods: Sequence[str]) -> dict[str, AgainstThePrior]:
    """The prior is tested against all the methods at once, as the best of many is often lucky.

    Only a lead is of interest, so the tests are one-sided. On many sets there are two, with half
    of the level each: small leads add up over the sets, and a large one shows on a single set.
    """
    sets = list(found.splits)
    smallest_p = len(methods) * 2.0 ** (1 - len(sets))  # a win on every set, after Holm
    if smallest_p >= stats.ALPHA:
        return _set_by_set(found, methods, stats.ALPHA)

    against = _set_by_set(found, methods, stats.ALPHA / 2)
    scores = found.signed_table()[[BASELINE, *methods]]
    for pair in stats.wilcoxon_holm(scores, BASELINE).itertuples():
        over_sets = AgainstThePrior([], "Wilcoxon's test over the sets", found.metric)
        if pair.p_holm < stats.ALPHA and pair.direction < 0:  # one side of a two-sided test
            against[pair.second] = over_sets._replace(sets=sets)
        else:
            against.setdefault(pair.second, over_sets)
    return against


def _set_by_set(
    found: Evaluation, methods: Sequence[str], level: float
) -> dict[str, AgainstThePrior]:
    """Each set is one more chance to be lucky, so the sets share the `level`."""
    metric = found.metric
    tested = _on_each_set(found, metric, BASELINE, methods)
    if not tested:
        metric = STAND_IN
        tested = _on_each_set(found, metric, BASELINE, methods)
    if not tested:
        return {}

    is_ahead = _is_ahead(found, metric) & _is_ahead(found, found.metric)
    beaten_on: dict[str, list[str]] = {method: [] for method in methods}
    for dataset, test in tested.items():
        one_sided = np.where(is_ahead.loc[dataset, methods], test.unadjusted / 2, 1)
        for method, p_value in zip(methods, stats.holm(one_sided), strict=True):
            if p_value < level / len(found.splits):
                beaten_on[method].append(dataset)
    name_of_test = next(iter(tested.values())).test
    return {
        method: AgainstThePrior(sets, name_of_test, metric) for method, sets in beaten_on.items()
    }


def _on_each_set(
    found: Evaluation, metric: str, first: str, others: Sequence[str]
) -> dict[str, Tested]:
    """The test of `others` against `first`, on each set where one applies."""
    tests = {name: found.p_values(name, metric, first, others) for name in found.splits}
    return {name: test for name, test in tests.items() if test is not None}


def _is_ahead(found: Evaluation, metric: str) -> pd.DataFrame:
    """Sets by methods: where each scores better than the prior."""
    scores = found.signed_table(metric)
    return scores.gt(scores[BASELINE], axis=0)


def _rivals_of(best: str, behind: list[str], found: Evaluation, ranking: Ranking) -> Rivals | None:
    """The methods that `best` is not shown to beat: in ranks or, on few sets, set by set."""
    if not behind:
        return Rivals(close=[], test="")
    if not ranking.has_too_few_sets:
        p_values = ranking.nemenyi.loc[best]
        close = [name for name in behind if p_values[name] >= stats.ALPHA]
        return Rivals(close, f"{ranking.test_of_pairs} over the sets")

    tested = _on_each_set(found, found.metric, best, behind)
    if not tested:
        return None
    scores = found.signed_table()
    net_wins = np.zeros(len(behind))
    for dataset, test in tested.items():
        row = scores.loc[dataset]
        is_beyond_chance = test.p_values < stats.ALPHA / len(scores)
        net_wins += is_beyond_chance * np.sign(stats.gap(row[best], row[behind]))
    close = [name for name, wins in zip(behind, net_wins, strict=True) if wins <= 0]
    return Rivals(close, next(iter(tested.values())).test)
