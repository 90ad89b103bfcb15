"""An evaluation's answer in words: who leads, who is within chance, and what to run next."""

import shlex
from typing import NamedTuple

import numpy as np

from mlrepro.experiments.entrants import BASELINE
from mlrepro.experiments.outcome import Evaluation
from mlrepro.metrics import METRICS, ROW_METRICS, resampled_scores
from mlrepro.report.text import listed
from mlrepro.stats import corrected_t_test, holm

ALPHA = 0.05


class Answer(NamedTuple):
    """`within_chance` is None where no test applies. `command` may be empty."""

    leader: str | None
    within_chance: list[str] | None
    sentences: list[str]
    command: str


def answer(found: Evaluation) -> Answer:
    metric, titles = METRICS[found.metric], found.titles
    complete = found.table().dropna(axis=1)
    if complete.shape[1] < 2:
        sentence = f"Fewer than two methods have a {metric.title} on every set, so none leads."
        return Answer(None, None, [sentence], "")
    ranking = found.ranks()
    leader, *others = order = list(ranking.mean_ranks.index)
    tied = [name for name in order if ranking.mean_ranks[name] == ranking.mean_ranks[leader]]
    who = (
        f"{listed(titles[name] for name in tied)} {'leads' if len(tied) == 1 else 'tie for first'}"
    )
    if len(complete) > 1:
        figure = f"a mean rank of {ranking.mean_ranks[leader]:.2f} over {len(complete)} data sets"
        p_values, test = ranking.nemenyi.loc[leader, others].to_numpy(), "Nemenyi's test"
    else:
        figure = f"{complete[leader].iloc[0]:.3f}"
        p_values, test = _test_on_one_set(found, leader, others)

    sentences, close = [f"{who} on {metric.title}, with {figure}."], None
    if p_values is None:
        sentences.append(f"One split cannot tell which gaps in {metric.title} are within chance.")
    else:
        close = [name for name, p in zip(others, p_values, strict=True) if p >= ALPHA]
        names = listed(titles[name] for name in close) if close else "no other method"
        sentences.append(f"Within chance of {titles[leader]}, by {test} at {ALPHA:.0%}: {names}.")
    if leader == BASELINE or BASELINE in (close or ()):
        sentences.append("So no method is shown to beat the prior, which ignores the features.")
    if ranking.left_out:
        sentences.append(
            f"Left out, as a score is missing: {listed(map(titles.get, ranking.left_out))}."
        )
    best_learner = next(name for name in order if name != BASELINE)
    return Answer(leader, close, sentences, _predict_command(found, best_learner))


def _test_on_one_set(
    found: Evaluation, leader: str, others: list[str]
) -> tuple[np.ndarray | None, str]:
    (splits,) = found.splits.values()
    if len(splits) > 1:
        scores = found.results.pivot(index="split", columns="method", values=found.metric)
        share = float(np.mean([len(test) / len(train) for train, test in splits]))
        p_values = [
            corrected_t_test((scores[leader] - scores[m]).to_numpy(), share) for m in others
        ]
        return holm(np.array(p_values)), "a corrected t-test over the splits with Holm's adjustment"
    if found.metric not in ROW_METRICS:
        return None, ""
    draws = {job.method: resampled_scores(c, found.metric) for job, c in found.counts.items()}
    gaps = np.array([draws[leader] - draws[name] for name in others])
    crossing = np.minimum((gaps <= 0).mean(axis=1), (gaps >= 0).mean(axis=1))
    return holm(2 * crossing), "a bootstrap of the test rows with Holm's adjustment"


def _predict_command(found: Evaluation, name: str) -> str:
    """A shell command if the method and the data can be named in one, and else a Python call."""
    inputs, entrants, tune, metric, seed = found.request
    given, entrant = next(iter(inputs.values())), entrants[name]
    source, options = (given.source, dict(given.options)) if len(inputs) == 1 else ("TRAIN", {})
    if tune and entrant.method.grid:
        options |= {"tune": tune} | ({"metric": metric} if metric else {})
    options |= entrant.serving(metric)
    if seed:
        options["seed"] = seed
    if not (source and entrant.flag):
        first = repr(source) if source not in ("", "TRAIN") else "train"
        method = repr(entrant.flag) if entrant.flag else "your_method"
        rest = "".join(f", {key}={value!r}" for key, value in options.items())
        return f"mlrepro.predict({first}, new, method={method}{rest})"
    words = ["mlrepro", "predict", source, "NEW", "--method", entrant.flag]
    for key, value in options.items():
        values = value if isinstance(value, list | tuple) else [value]
        words += ["--" + key.replace("_", "-"), *map(str, values)]
    return shlex.join(words)
