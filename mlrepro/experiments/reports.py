"""An evaluation's reports: its answer in words, its page, and the folder that holds them."""

import hashlib
import shlex
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlrepro import report
from mlrepro.datasets import describe
from mlrepro.experiments.inputs import BASELINE
from mlrepro.experiments.outcome import HEADLINE, Evaluation
from mlrepro.files import check_free, write_atomically, write_csv
from mlrepro.metrics import METRICS, ROW_METRICS, resampled_scores
from mlrepro.report.text import best_cells, capitalised, listed, with_spread
from mlrepro.stats import corrected_t_test, holm

ALPHA = 0.05
MOST_LABELS = 1000
REPORTS = ("results.csv", "table.tex", "report.html")
_UNFINISHED = "fits/unfinished"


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
    inputs, by_name, tune, metric, seed = found.request
    given, named = next(iter(inputs.values())), by_name[name]
    source, options = (given.source, dict(given.options)) if len(inputs) == 1 else ("TRAIN", {})
    if tune and named.method.grid:
        options |= {"tune": tune} | ({"metric": metric} if metric else {})
    options |= named.serving(metric)
    if seed:
        options["seed"] = seed
    if not (source and named.flag):
        first = repr(source) if source not in ("", "TRAIN") else "train"
        method = repr(named.flag) if named.flag else "your_method"
        rest = "".join(f", {key}={value!r}" for key, value in options.items())
        return f"mlrepro.predict({first}, new, method={method}{rest})"
    words = ["mlrepro", "predict", source, "NEW", "--method", named.flag]
    for key, value in options.items():
        values = value if isinstance(value, list | tuple) else [value]
        words += ["--" + key.replace("_", "-"), *map(str, values)]
    return shlex.join(words)


def render_report(found: Evaluation) -> str:
    metrics = {key: METRICS[key] for key in dict.fromkeys([*HEADLINE, found.metric])}
    best = {key: best_cells(found.table(key), not m.lower_is_better) for key, m in metrics.items()}
    said, several = answer(found), len(found.splits) > 1
    is_ranked = several and said.leader is not None
    return report.render(
        "report.html",
        found=found,
        answer=said,
        metrics=metrics,
        capitalised=capitalised,
        best=best,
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


def check_reports(
    folder: Path, overwrite: bool, inputs: Iterable[object], names: list[str]
) -> None:
    """A run in which fits failed is unfinished, so the same call may replace its reports."""
    marker = folder / _UNFINISHED
    is_unfinished = marker.is_file() and marker.read_text() == _reports_digest(folder, names)
    check_free([folder / name for name in REPORTS], overwrite or is_unfinished, inputs)


def write_reports(
    folder: Path, results: pd.DataFrame, latex: str, page: str, unfinished: list[str] | None
) -> None:
    """`unfinished` names the sets and methods of a run in which fits failed."""
    table_path, latex_path, page_path = (folder / name for name in REPORTS)
    write_csv(table_path, results)
    write_atomically(latex_path, latex)
    write_atomically(page_path, page)
    if unfinished:
        write_atomically(folder / _UNFINISHED, _reports_digest(folder, unfinished))
    else:
        (folder / _UNFINISHED).unlink(missing_ok=True)


def _reports_digest(folder: Path, names: list[str]) -> str:
    contents = [(folder / name).read_bytes() for name in REPORTS if (folder / name).is_file()]
    return hashlib.sha256(b"".join([ascii(names).encode(), *contents])).hexdigest()
