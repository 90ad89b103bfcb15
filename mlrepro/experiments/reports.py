"""An evaluation's reports: its answer in words, and its page."""

import re
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from mlrepro import report
from mlrepro.datasets import describe
from mlrepro.experiments.inputs import BASELINE
from mlrepro.experiments.outcome import ALPHA, HEADLINE, Evaluation
from mlrepro.metrics import METRICS
from mlrepro.report.text import best_cells, capitalised, format_cell, with_spread
from mlrepro.stats import wilcoxon_holm
from mlrepro.text import listed

THE_PRIOR = "the prior, which ignores the features"
MOST_LABELS = 1000


class Answer(NamedTuple):
    """`within_chance` is None where no test applies. `command` may be empty."""

    leader: str | None
    within_chance: list[str] | None
    sentences: list[str]
    command: str


def answer(found: Evaluation) -> Answer:
    metric, titles = found.about(), found.titles
    complete = found.table().dropna(axis=1)
    if complete.shape[1] < 2:
        sentence = f"Fewer than two methods have a {metric.title} on every set, so none leads."
        return Answer(None, None, [sentence], "")
    ranking = found.ranks(methods=list(titles) if len(complete) == 1 else None)
    leader, *others = order = list(ranking.mean_ranks.index)
    best = next(name for name in order if name != BASELINE)
    tied = [
        titles[name] for name in order if ranking.mean_ranks[name] == ranking.mean_ranks[leader]
    ]
    figure = f"a mean rank of {ranking.mean_ranks[leader]:.2f} over {len(complete)} data sets"
    figure = figure if len(complete) > 1 else f"{complete[leader].iloc[0]:.3f}"
    verb = "leads" if len(tied) == 1 else "tie for first"
    sentences, close = [f"{listed(tied)} {verb} on {metric.title}, with {figure}."], None

    if ranking.has_too_few_sets:
        if len(complete) > 1:
            sentences.append(
                f"{len(complete)} sets are too few for a rank test, so each has its own."
            )
        close, said = _set_by_set(found, complete, best)
        sentences += said
    else:
        close = [name for name in others if ranking.nemenyi.loc[leader, name] >= ALPHA]
        names = listed(titles[name] for name in close) if close else "no other method"
        sentences.append(f"Within chance of {titles[leader]}, by Nemenyi's test at 5%: {names}.")
        sentences += [_against_the_prior(found, complete, best)] if BASELINE in complete else []
    if ranking.left_out:
        sentences.append(
            f"Left out, as a score is missing: {listed(map(titles.get, ranking.left_out))}."
        )
    return Answer(leader, close, sentences, _predict_command(found, best) if found.request else "")


def _against_the_prior(found: Evaluation, table: pd.DataFrame, best: str) -> str:
    title, sign = found.titles[best], -1 if found.about().lower_is_better else 1
    smallest_p = (table.shape[1] - 1) * 2.0 ** (1 - len(table))  # a win on every set, after Holm
    if smallest_p >= ALPHA:
        verdict = _set_by_set(found, table, best)[1][-1]
        return f"The sets are too few for Wilcoxon's test, so each has its own. {verdict}"
    pairs = wilcoxon_holm(sign * table, BASELINE).set_index("second").loc[best]
    beats = pairs["p_holm"] < ALPHA and pairs["lower"] > pairs["higher"]
    return (
        f"By Wilcoxon's test, {title} {'beats' if beats else 'is not shown to beat'} {THE_PRIOR}."
    )


def _set_by_set(
    found: Evaluation, table: pd.DataFrame, best: str
) -> tuple[list[str] | None, list[str]]:
    """The methods that no set tells from its leader, and each set's verdict in words."""
    titles, ascending = found.titles, found.about().lower_is_better
    sentences, beaten_on, always_close = [], [], list(table)
    for name, scores in table.iterrows():
        leader, *others = scores.sort_values(ascending=ascending, kind="stable").index
        if not (tested := found.p_values(name, found.metric, leader, others)):
            title = found.about().title
            return None, [f"One split cannot tell which gaps in {title} are within chance."]
        close = [method for method, p in zip(others, tested[0], strict=True) if p >= ALPHA]
        names = listed(titles[method] for method in close) if close else "no other method"
        if len(table) > 1:
            sentences.append(f"On {name}, {titles[leader]} leads with {scores[leader]:.3f}.")
        sentences.append(f"Within chance of {titles[leader]}, by {tested[1]} at 5%: {names}.")
        beaten_on += [name] * (BASELINE not in (leader, *close))
        always_close = [m for m in always_close if m in close or (m == leader and len(table) > 1)]
    if BASELINE in table and not beaten_on:
        sentences.append(f"So no method is shown to beat {THE_PRIOR}.")
    elif BASELINE in table and len(table) > 1:
        sentences.append(f"On {listed(beaten_on)}, the leader beats {THE_PRIOR}.")
    return [method for method in always_close if method != best or len(table) == 1], sentences


def _predict_command(found: Evaluation, name: str) -> str:
    """A shell command if the method and the data can be named in one, and else a Python call."""
    inputs, by_name, tune, metric, seed, *_ = found.request
    metric = metric if metric in METRICS else None  # `predict` takes no scorers
    named, read = by_name[name], [given for given in inputs.values() if not given.is_benchmark]
    given = next(iter(read or inputs.values()))  # files share their options
    source, options = given.source if len(inputs) == 1 else "TRAIN", dict(given.options)
    if tune and named.method.grid:
        options |= {"tune": tune} | ({"metric": metric} if metric else {})
    options |= named.serving(metric)
    if seed:
        options["seed"] = seed
    words = ["mlrepro", "predict", Path(source).as_posix(), "NEW", "--method", named.flag or ""]
    for key, value in options.items():
        values = value if isinstance(value, list | tuple) else [value]
        words += ["--" + key.replace("_", "-"), *map(str, values)]
    # Double quotes mean the same to sh, cmd.exe and PowerShell, except around these characters.
    if source and named.flag and not re.search(r'["$`%!\\\n]', "".join(words)):
        return " ".join(w if re.fullmatch(r"[\w./:-]+", w) else f'"{w}"' for w in words)
    first = repr(source) if source not in ("", "TRAIN") else "TRAIN"
    method = repr(named.flag) if named.flag else "your_method"
    rest = "".join(f", {key}={value!r}" for key, value in options.items())
    return f"mlrepro.predict({first}, NEW, method={method}{rest})"


def render_report(found: Evaluation) -> str:
    keys = [found.metric, *HEADLINE, *found.scorers]
    metrics = {key: found.about(key) for key in keys}
    best = {key: best_cells(found.table(key), not m.lower_is_better) for key, m in metrics.items()}
    said, several = answer(found), len(found.splits) > 1
    is_ranked = several and said.leader is not None
    places = found.table().rank(axis=1, ascending=found.about().lower_is_better).mean()
    order = sorted(places.sort_values(kind="stable").index, key=lambda name: name != said.leader)
    return report.render(
        "report.html",
        found=found,
        titles={name: found.titles[name] for name in order},  # a phone shows the first alone
        answer=said,
        metrics=metrics,
        capitalised=capitalised,
        format_cell=format_cell,
        best=best,
        times={"to fit": found.table("fit_seconds"), "to predict": found.table("predict_seconds")},
        cells={key: with_spread(found.table(key), found.table(key, "std")) for key in metrics},
        ranking=found.ranks().renamed(found.titles) if is_ranked else None,
        rank_plot=report.data_address(found.plot_ranks()) if is_ranked else None,
        sets={name: _section(found, name) for name in found.splits},
    )


def _section(found: Evaluation, name: str) -> dict[str, Any]:
    given = found.request.inputs[name]
    data = found.data if name == found.data.name else given.data
    labels = found.per_label[found.per_label["dataset"] == name]
    by_label = labels.sort_values("rows", ascending=False, kind="stable").groupby(
        "label", sort=False
    )
    return {
        "read": given.read,
        "statistics": describe(data),
        "label_plot": report.data_address(report.plot_labels(data)),
        "method_plot": report.data_address(found.plot_scores(name)),
        "methods": labels["method"].unique(),
        "labels": list(islice(by_label, MOST_LABELS)),
        "reasons": {job.method: of for job, of in found.reasons.items() if job.dataset == name},
    }
