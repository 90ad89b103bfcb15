"""An evaluation's answer in words: who leads, and how sure that is."""

from typing import NamedTuple

import pandas as pd

from mlrepro.experiments.methods import BASELINE
from mlrepro.experiments.next_command import predict_command
from mlrepro.experiments.outcome import Evaluation
from mlrepro.experiments.significance import ALPHA
from mlrepro.report.ranking import Ranking
from mlrepro.stats import wilcoxon_holm
from mlrepro.text import listed

THE_PRIOR = "the prior, which ignores the features"


class Answer(NamedTuple):
    """`within_chance` is None where no test applies. `command` may be empty."""

    leader: str | None
    within_chance: list[str] | None
    sentences: list[str]
    command: str


def answer(found: Evaluation) -> Answer:
    """Among the methods that have a score on every set."""
    complete = found.table().dropna(axis=1)
    if complete.shape[1] < 2:
        title = found.about().title
        sentence = f"Fewer than two methods have a {title} on every set, so none leads."
        return Answer(leader=None, within_chance=None, sentences=[sentence], command="")

    ranking = found.ranks(methods=list(found.titles) if len(complete) == 1 else None)
    leader, *others = ranking.mean_ranks.index
    best = others[0] if leader == BASELINE else leader
    sentences = [_who_leads(found, ranking)]
    if ranking.has_too_few_sets:
        if len(complete) > 1:
            sentences.append(
                f"{len(complete)} sets are too few for a rank test, so each has its own."
            )
        close, said = _set_by_set(found, complete, best)
        sentences += said
    else:
        close = [name for name in others if ranking.nemenyi.loc[leader, name] >= ALPHA]
        sentences.append(_within_chance(found, leader, close, "Nemenyi's test"))
        if BASELINE in complete:
            sentences.append(_against_the_prior(found, complete, best))
    if ranking.left_out:
        left_out = listed(found.titles[name] for name in ranking.left_out)
        sentences.append(f"Left out, as a score is missing: {left_out}.")
    command = ""
    if found.comparison and found.comparison.inputs:
        command = predict_command(found.comparison, best)
    return Answer(leader=leader, within_chance=close, sentences=sentences, command=command)


def _who_leads(found: Evaluation, ranking: Ranking) -> str:
    ranks = ranking.mean_ranks
    tied = ranks.index[ranks == ranks.iloc[0]]
    verb = "leads" if len(tied) == 1 else "tie for first"
    if len(ranking.scores) > 1:
        figure = f"a mean rank of {ranks.iloc[0]:.2f} over {len(ranking.scores)} data sets"
    else:
        figure = f"{ranking.scores[tied[0]].iloc[0]:.3f}"
    names = listed(found.titles[name] for name in tied)
    return f"{names} {verb} on {found.about().title}, with {figure}."


def _within_chance(found: Evaluation, leader: str, close: list[str], test: str) -> str:
    names = listed(found.titles[name] for name in close) if close else "no other method"
    return f"Within chance of {found.titles[leader]}, by {test} at 5%: {names}."


def _against_the_prior(found: Evaluation, table: pd.DataFrame, best: str) -> str:
    n_sets, n_methods = table.shape
    smallest_p = (n_methods - 1) * 2.0 ** (1 - n_sets)  # a win on every set, after Holm
    if smallest_p >= ALPHA:
        _, sentences = _set_by_set(found, table, best)
        return f"The sets are too few for Wilcoxon's test, so each has its own. {sentences[-1]}"
    scores = -table if found.about().lower_is_better else table
    pair = wilcoxon_holm(scores, BASELINE).set_index("second").loc[best]
    beats = pair["p_holm"] < ALPHA and pair["lower"] > pair["higher"]
    verb = "beats" if beats else "is not shown to beat"
    return f"By Wilcoxon's test, {found.titles[best]} {verb} {THE_PRIOR}."


def _set_by_set(
    found: Evaluation, table: pd.DataFrame, best: str
) -> tuple[list[str] | None, list[str]]:
    """The methods that no set tells from its leader, and each set's verdict in words."""
    about = found.about()
    has_several = len(table) > 1
    sentences = []
    beaten_on = []
    always_close = set(table)
    for dataset, scores in table.iterrows():
        leader, *others = scores.sort_values(ascending=about.lower_is_better, kind="stable").index
        tested = found.p_values(dataset, found.metric, leader, others)
        if tested is None:
            return None, [f"One split cannot tell which gaps in {about.title} are within chance."]
        close = [name for name, p in zip(others, tested.p_values, strict=True) if p >= ALPHA]
        if has_several:
            title = found.titles[leader]
            sentences.append(f"On {dataset}, {title} leads with {scores[leader]:.3f}.")
        sentences.append(_within_chance(found, leader, close, tested.test))
        if BASELINE not in (leader, *close):
            beaten_on.append(dataset)
        always_close &= {leader, *close}
    if BASELINE in table and not beaten_on:
        sentences.append(f"So no method is shown to beat {THE_PRIOR}.")
    elif BASELINE in table and has_several:
        sentences.append(f"On {listed(beaten_on)}, the leader beats {THE_PRIOR}.")
    always_close.discard(best if has_several else leader)
    return [name for name in table if name in always_close], sentences
