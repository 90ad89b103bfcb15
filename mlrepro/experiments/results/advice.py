"""An evaluation's answer in plain words: which method to use, and how sure that is."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from mlrepro.experiments.methods import BASELINE
from mlrepro.experiments.outcome import Evaluation
from mlrepro.experiments.results.next_command import predict_command
from mlrepro.experiments.results.verdict import AgainstThePrior, Verdict, verdict_of
from mlrepro.metrics import RANKING_METRICS
from mlrepro.report.text import capitalised
from mlrepro.text import counted, listed

THE_PRIOR = "the prior, which guesses without the features"
RULES_IN_WORDS = {
    "own": "under each method's own rule",
    "cut": "with one cut tuned for each method",
    "at-least-one": "with a cut, and at least one label for a row, tuned for each method",
    "tuned": "with the rule tuned alike for every method",
    "matched": "with cuts that predict as many labels as the training rows have",
    "best for each metric": "with the best cut for each metric",
}


class Answer(NamedTuple):
    """What an evaluation shows, under the rule of its reports.

    Attributes
    ----------
    recommended : str, optional
        The name of the method to use; None if none is shown to beat the prior.
    within_chance : list of str, optional
        The methods that may be as good; None if no test applies.
    sentences : list of str
    command : str
        It labels new rows with that method. It is empty if there is none, or no data.
    """

    recommended: str | None
    within_chance: list[str] | None
    sentences: list[str]
    command: str


def answer(found: Evaluation) -> Answer:
    """Which method to use, whether it beats guessing, and how sure that is."""
    found = found.under(found.reported_rule)
    return in_words(found, verdict_of(found))


def in_words(found: Evaluation, verdict: Verdict | None) -> Answer:
    """The answer that follows from a verdict on `found`, under the rule that `found` is under."""
    if verdict is None:
        title = found.about().title
        sentence = f"No method leads, as fewer than two have a score in {title} on every set."
        return Answer(recommended=None, within_chance=None, sentences=[sentence], command="")

    best = verdict.recommended
    command = ""
    if best is None:
        sentences = _none_to_use(found, verdict)
    else:
        sentences = _one_to_use(found, verdict, best)
        if found.comparison and found.comparison.inputs:
            command = predict_command(found.comparison, best, found.rule)
    if differs_from_the_own_rule(found):
        sentences += _on_the_own_rule(found.under("own"), verdict)
    if verdict.ranking.left_out:
        left_out = _titles(found, verdict.ranking.left_out)
        sentences.append(f"Left out, as a score is missing: {left_out}.")
    close = verdict.rivals.close if verdict.rivals else None
    return Answer(recommended=best, within_chance=close, sentences=sentences, command=command)


def differs_from_the_own_rule(found: Evaluation) -> bool:
    """Whether the main metric has other values to show, under each method's own rule."""
    return found.rule != "own" and "own" in found.by_rule and found.metric not in RANKING_METRICS


def _none_to_use(found: Evaluation, verdict: Verdict) -> list[str]:
    first = verdict.order[0]
    the_best = f"The best is {found.titles[first]}, with {_score(found, verdict, first)}."
    in_places = []
    for name, against in verdict.against_prior.items():
        if against.sets:
            in_places.append(
                f"{found.titles[name]} beats it on {listed(against.sets)}, but more often scores "
                "below it than above."
            )
    if in_places:
        opening = f"No method is shown to beat {THE_PRIOR}, across the sets, so we recommend none."
        return [opening, *in_places, the_best]

    sentences = [f"No method is shown to beat {THE_PRIOR}, so we recommend none."]
    if verdict.against_prior:
        against = verdict.against_prior[first]
        sentences.append(f"That was judged at 5%, by {against.test}.")
        if against.metric != found.metric:
            sentences.append(
                f"One split cannot test {found.about().title}, so the test was in "
                f"{found.about(against.metric).title}."
            )
    doubt = "The features may say little about the labels, or the rows may be too few to tell."
    return [*sentences, the_best, doubt]


def _one_to_use(found: Evaluation, verdict: Verdict, best: str) -> list[str]:
    sentences = [
        f"Use {found.titles[best]}.",
        f"It has {_score(found, verdict, best)}.",
        _on_the_prior(found, verdict.against_prior.get(best)),
    ]
    ahead = verdict.order[: verdict.order.index(best)]
    if ahead:
        sentences.append(
            f"Ahead of it, but not as surely better than the prior: {_titles(found, ahead)}."
        )
    sentences += _on_the_rivals(found, verdict, best)
    if verdict.below_prior:
        where = " more often than above it" if len(found.splits) > 1 else ""
        sentences.append(f"Below the prior{where}: {_titles(found, verdict.below_prior)}.")
    return sentences


def _on_the_prior(found: Evaluation, against: AgainstThePrior | None) -> str:
    if against is None:
        return "Whether it beats guessing could not be tested here."
    opening = "It"
    if against.metric != found.metric:
        opening = f"In {found.about(against.metric).title}, it"
    sentence = f"{opening} beats {THE_PRIOR}, by more than chance explains ({against.test}, at 5%)."
    if len(against.sets) < len(found.splits):
        sentence += f" That is shown only on {listed(against.sets)}."
    return sentence


def _on_the_rivals(found: Evaluation, verdict: Verdict, best: str) -> list[str]:
    if verdict.rivals is None:
        return [f"One split cannot tell whether its lead in {found.about().title} is chance."]
    close, test = verdict.rivals
    if best in verdict.against_prior and verdict.against_prior[best].test == test:
        test = "the same test"
    behind = verdict.order[verdict.order.index(best) + 1 :]
    beaten = [name for name in behind if name not in verdict.below_prior]
    if close:
        return [
            f"{_titles(found, close)} may be as good, as chance could explain the gap "
            f"({test}, at 5%)."
        ]
    if not beaten:
        return []
    where = ""
    if len(found.splits) > 1 and verdict.ranking.has_too_few_sets:
        where = " on at least one set"
    return [f"Its lead over {_titles(found, beaten)} is beyond chance{where} ({test}, at 5%)."]


def _score(found: Evaluation, verdict: Verdict, method: str) -> str:
    """Such as "0.612 in micro F1, against the prior's 0.480"."""
    title = found.about().title
    table = found.table()
    if len(table) > 1:
        rank = verdict.ranking.mean_ranks[method]
        among = len(verdict.ranking.mean_ranks)
        sets = counted(len(table), "data set")
        return f"a mean rank of {rank:.2f} among {among} methods in {title}, over {sets}"
    scores = table.iloc[0].dropna()
    against = f", against the prior's {scores[BASELINE]:z.3f}" if BASELINE in scores else ""
    return f"{scores[method]:z.3f} in {title}{against}"


def _on_the_own_rule(own: Evaluation, verdict: Verdict) -> list[str]:
    """Where the methods' own rules tell another story."""
    other = verdict_of(own)
    if other is None:
        return []
    differences = []
    if other.recommended != verdict.recommended:
        if other.recommended is None:
            differences.append("no method would be recommended")
        else:
            differences.append(f"{own.titles[other.recommended]} would be recommended")
    fallen = [name for name in other.below_prior if name not in verdict.below_prior]
    if fallen:
        verb = "falls" if len(fallen) == 1 else "fall"
        differences.append(f"{_titles(own, fallen)} {verb} below the prior")
    if not differences:
        return ["The methods' own rules give the same answer."]
    return [f"The methods' own rules disagree: under them, {', and '.join(differences)}."]


def _titles(found: Evaluation, names: Iterable[str]) -> str:
    return listed(found.titles[name] for name in names)


def beside_the_own_rule(found: Evaluation) -> pd.DataFrame:
    """`found.summary()`, with a last column for its main metric under each method's own rule."""
    summary = found.summary()
    if not differs_from_the_own_rule(found):
        return summary
    heading = capitalised(found.about().title)
    return summary.assign(**{f"{heading}, own rule": found.under("own").summary()[heading]})
