"""An evaluation's answer in plain words: which method to use, and how sure that is."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from mlrepro.experiments.methods import BASELINE
from mlrepro.experiments.next_command import predict_command
from mlrepro.experiments.outcome import Evaluation
from mlrepro.experiments.verdict import Verdict, verdict_of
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
    verdict = verdict_of(found)
    if verdict is None:
        title = found.about().title
        sentence = f"Fewer than two methods have a {title} on every set, so none leads."
        return Answer(recommended=None, within_chance=None, sentences=[sentence], command="")

    best = verdict.recommended
    command = ""
    if best is None:
        sentences = _none_to_use(found, verdict)
    else:
        sentences = _one_to_use(found, verdict, best)
        if found.comparison and found.comparison.inputs:
            command = predict_command(found.comparison, best, found.rule)
    if found.rule != "own" and "own" in found.by_rule:
        sentences += _on_the_own_rule(found.under("own"), verdict)
    if verdict.ranking.left_out:
        left_out = _titles(found, verdict.ranking.left_out)
        sentences.append(f"Left out, as a score is missing: {left_out}.")
    return Answer(
        recommended=best, within_chance=verdict.close, sentences=sentences, command=command
    )


def _none_to_use(found: Evaluation, verdict: Verdict) -> list[str]:
    first = verdict.order[0]
    sentences = [
        f"No method is shown to beat {THE_PRIOR}, so we recommend none.",
        f"The best is {found.titles[first]}, with {_score(found, verdict, first)}.",
    ]
    if verdict.test_of_prior:
        sentences.append(f"That was judged at 5%, by {verdict.test_of_prior}.")
    sentences.append(
        "The features may say little about the labels, or the rows be too few to tell."
    )
    return sentences


def _one_to_use(found: Evaluation, verdict: Verdict, best: str) -> list[str]:
    sentences = [f"Use {found.titles[best]}.", f"It has {_score(found, verdict, best)}."]
    ahead = verdict.order[: verdict.order.index(best)]
    if ahead:
        sentences.append(f"Ahead of it, but not shown to beat the prior: {_titles(found, ahead)}.")
    if verdict.beats_prior_on is not None:
        sets = verdict.beats_prior_on[best]
        where = "" if len(sets) == len(found.splits) else f" on {listed(sets)}, if not elsewhere,"
        sentences.append(
            f"It beats {THE_PRIOR},{where} by more than chance explains "
            f"({verdict.test_of_prior}, at 5%)."
        )
    if verdict.close is None:
        sentences.append(f"One split cannot tell which gaps in {found.about().title} are chance.")
    elif verdict.close:
        sentences.append(
            f"{_titles(found, verdict.close)} may be as good, as chance could explain the gap "
            f"({verdict.test}, at 5%)."
        )
    elif len(verdict.order) > 1 + len(verdict.below_prior):
        sentences.append(f"Its lead over the others is beyond chance too ({verdict.test}, at 5%).")
    if verdict.below_prior:
        sentences.append(f"Below the prior: {_titles(found, verdict.below_prior)}.")
    return sentences


def _score(found: Evaluation, verdict: Verdict, method: str) -> str:
    """Such as "0.612 in micro F1, against the prior's 0.480"."""
    title = found.about().title
    table = found.table()
    if len(table) > 1:
        rank = verdict.ranking.mean_ranks[method]
        among = len(verdict.ranking.mean_ranks)
        sets = counted(len(table), "data set")
        return f"a mean rank of {rank:.2f} among {among} in {title}, over {sets}"
    scores = table.iloc[0].dropna()
    against = f", against the prior's {scores[BASELINE]:z.3f}" if BASELINE in scores else ""
    return f"{scores[method]:z.3f} in {title}{against}"


def _on_the_own_rule(own: Evaluation, verdict: Verdict) -> list[str]:
    """Where the methods' own rules tell another story."""
    other = verdict_of(own)
    if other is None:
        return []
    differences = []
    if other.order[0] != verdict.order[0]:
        differences.append(f"{own.titles[other.order[0]]} comes first")
    if other.recommended is None and verdict.recommended:
        differences.append("no method is shown to beat the prior")
    if other.recommended and verdict.recommended is None:
        differences.append(f"{own.titles[other.recommended]} beats the prior")
    fallen = [name for name in other.below_prior if name not in verdict.below_prior]
    if fallen:
        verb = "falls" if len(fallen) == 1 else "fall"
        differences.append(f"{_titles(own, fallen)} {verb} below the prior")
    if not differences:
        return ["The methods' own rules give the same answer."]
    return [f"The methods' own rules disagree: under them, {'; '.join(differences)}."]


def _titles(found: Evaluation, names: Iterable[str]) -> str:
    return listed(found.titles[name] for name in names)


def beside_the_own_rule(found: Evaluation) -> pd.DataFrame:
    """`found.summary()`, with a last column for its main metric under each method's own rule."""
    summary = found.summary()
    if found.rule == "own" or "own" not in found.by_rule:
        return summary
    heading = capitalised(found.about().title)
    return summary.assign(**{f"{heading}, own rule": found.under("own").summary()[heading]})
