"""What goes into an evaluation's report.html."""

from itertools import islice
from typing import Any

from mlrepro.datasets import describe
from mlrepro.experiments.answer import answer
from mlrepro.experiments.outcome import HEADLINE, Evaluation
from mlrepro.metrics import METRICS
from mlrepro.report.evaluation_plots import plot_labels
from mlrepro.report.page import data_address, render
from mlrepro.report.text import best_cells, capitalised, with_spread

MOST_LABELS = 1000


def render_report(found: Evaluation) -> str:
    metrics = {key: METRICS[key] for key in dict.fromkeys([*HEADLINE, found.metric])}
    best = {key: best_cells(found.table(key), not m.lower_is_better) for key, m in metrics.items()}
    said, several = answer(found), len(found.splits) > 1
    is_ranked = several and said.leader is not None
    return render(
        "report.html",
        found=found,
        answer=said,
        metrics=metrics,
        capitalised=capitalised,
        best=best,
        cells={key: with_spread(found.table(key), found.table(key, "std")) for key in metrics},
        ranking=found.ranks().renamed(found.titles) if is_ranked else None,
        rank_plot=data_address(found.plot_ranks()) if is_ranked else None,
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
        "label_plot": data_address(plot_labels(data)),
        "method_plot": data_address(found.plot_scores(name)),
        "methods": labels["method"].unique(),
        "labels": list(islice(by_label, MOST_LABELS)),
        "reasons": {job.method: of for job, of in found.reasons.items() if job.dataset == name},
    }
