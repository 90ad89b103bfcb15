"""What `evaluate` found, and its forms for a paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pandas as pd

from mlrepro import report
from mlrepro.datasets import Dataset
from mlrepro.experiments.inputs import BASELINE, Input, NamedMethod
from mlrepro.experiments.jobs import KEY, Job, as_table
from mlrepro.experiments.runner import Run
from mlrepro.experiments.splits import Split
from mlrepro.metrics import LOWER_IS_BETTER, METRICS, Counts, check_metric
from mlrepro.report.latex import latex_table
from mlrepro.report.ranking import Ranking
from mlrepro.report.text import capitalised, with_spread

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Evaluation"]

HEADLINE = (
    "hamming_loss",
    "subset_accuracy",
    "example_f1",
    "micro_f1",
    "macro_f1",
    "average_precision",
)


class Request(NamedTuple):
    """What `evaluate` was asked to do."""

    inputs: Mapping[str, Input]
    methods: Mapping[str, NamedMethod]
    tune: str | None
    metric: str | None
    seed: int


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    r"""What `evaluate` returns. Its methods' `metric` defaults to the one given there, or micro F1.

    Attributes
    ----------
    results : DataFrame
        A row for each data set, method and split, with the columns of the stored results.
    per_label : DataFrame
        A row for each data set, method and label, from the test rows of all splits together.
    failures : DataFrame
        The `dataset`, `method`, `split` and `error` of each fit that failed.
    splits : dict
        For each data set's name, a list of (training rows, test rows).
    data : Dataset
        The first data set.
    protocol : str
        How the rows were split, in words.
    notes : list of str
        Cautions about the data, failures, warnings, and tuning that ended on a grid's edge.
    resumed : int
        How many fits were read from `out`, and not computed.

    Examples
    --------
    >>> from mlrepro import evaluate
    >>> found = evaluate("yeast", methods=["mlknn"], protocol="standard", verbose=False)
    >>> found.results["method"].tolist()  # `found` is an Evaluation
    ['mlknn', 'prior']
    >>> print(found.to_latex("hamming_loss").splitlines()[-3])
    yeast & \textbf{0.198} & 0.233 \\
    """

    data: Dataset
    protocol: str
    results: pd.DataFrame
    per_label: pd.DataFrame
    notes: list[str]
    failures: pd.DataFrame
    splits: dict[str, list[Split]]
    resumed: int
    counts: dict[Job, Counts]
    request: Request
    reasons: dict[Job, dict]

    @classmethod
    def of(
        cls,
        run: Run,
        request: Request,
        data: Dataset,
        splits: dict[str, list[Split]],
        protocol: str,
        notes: list[str],
    ) -> Self:
        results = as_table(run.results)
        results = results.reindex(columns=list(dict.fromkeys([*KEY, *METRICS, *results])))
        counts = {
            job: Counts(np.array(done.counts["by_row"]), np.array(done.counts["by_label"]))
            for job, done in run.results.items()
        }
        tables = results.fillna({"chosen": ""}), _per_label(request.inputs, data, counts)
        failures = _failures(run.failures)
        reasons = {job: r.reasons for job, r in run.results.items() if r.reasons and not job.split}
        return cls(
            data, protocol, *tables, notes, failures, splits, run.resumed, counts, request, reasons
        )

    @property
    def metric(self) -> str:
        return self.request.metric or "micro_f1"

    @property
    def titles(self) -> dict[str, str]:
        """What tables and figures call each method, by its name in `results`."""
        names = list(self.request.methods)
        titles = [named.method.title for named in self.request.methods.values()]
        return dict(zip(names, titles if len(set(titles)) == len(names) else names, strict=True))

    def table(self, metric: str | None = None, statistic: str = "mean") -> pd.DataFrame:
        """Data sets by methods: the mean over the splits, or another statistic such as "std".

        A cell in which a fit failed is NaN, as a mean of the other splits would not be comparable.
        """
        check_metric(metric := metric or self.metric)
        cells = self.results.groupby(["dataset", "method"])[metric].agg(statistic).astype(float)
        cells = cells.drop(
            zip(self.failures["dataset"], self.failures["method"], strict=True), errors="ignore"
        )
        return cells.unstack().reindex(index=list(self.splits), columns=list(self.titles))

    def summary(self) -> pd.DataFrame:
        """The main metrics as text: the mean over the splits ± the standard deviation.

        It has a row for each method or, with several sets, for each set and method.
        """
        columns = {}
        for metric in dict.fromkeys([*HEADLINE, self.metric]):
            text = with_spread(self.table(metric), self.table(metric, "std"))
            columns[capitalised(METRICS[metric].title)] = text.rename(columns=self.titles).stack()
        table = pd.DataFrame(columns).rename_axis([None, None])
        return table.droplevel(0) if table.index.levshape[0] == 1 else table

    def ranks(
        self,
        metric: str | None = None,
        control: str | None = None,
        *,
        methods: Sequence[str] | None = None,
    ) -> Ranking:
        """Mean ranks over the sets, with the tests of Friedman, Nemenyi and Bonferroni–Dunn.

        It ranks those of `methods` that have every cell. By default that is all but the prior,
        whose last place would pass for a difference between the others; it joins as the `control`,
        or if one method would be left. The `control` is by default the first of them. Choose it
        before you see the results.
        """
        table = self.table(metric)
        if unknown := [name for name in methods or () if name not in table]:
            raise ValueError(f"There is no method {unknown[0]!r} here, only {', '.join(table)}.")
        higher_is_better = (metric or self.metric) not in LOWER_IS_BETTER
        learners = table.drop(columns=BASELINE)
        if control != BASELINE and learners.dropna(axis=1).shape[1] > 1:
            methods = methods or list(learners)
        return Ranking.of(table[list(methods or table)], higher_is_better, control)

    def plot_ranks(
        self,
        metric: str | Sequence[str] | None = None,
        path: str | Path | None = None,
        *,
        methods: Sequence[str] | None = None,
    ) -> "Figure":
        """A critical-difference diagram for each metric given. `path` saves it, as PDF or PNG."""
        metrics = [metric] if isinstance(metric, str) else metric or [self.metric]
        rankings = [self.ranks(key, methods=methods).renamed(self.titles) for key in metrics]
        titles = [capitalised(METRICS[key].title) for key in metrics]
        figure = report.ranking_figure(dict(zip(titles, rankings, strict=True)))
        if path:
            figure.savefig(Path(path).expanduser(), dpi=200)
        return figure

    def plot_scores(self, dataset: str | None = None) -> "Figure":
        """Six metrics on one set, by default the first: a dot for each split, and their mean."""
        rows = self.results[self.results["dataset"] == (dataset or self.data.name)]
        if dataset and dataset not in self.splits:
            raise ValueError(f"There is no set {dataset!r} here, only {', '.join(self.splits)}.")
        return report.plot_scores(rows, HEADLINE, self.titles, BASELINE)

    def to_latex(self, metric: str | None = None, digits: int = 3) -> str:
        """A booktabs table of mean ± standard deviation, with each set's best in bold."""
        mean, deviation = (
            self.table(metric, s).rename(columns=self.titles) for s in ("mean", "std")
        )
        about = METRICS[metric or self.metric]
        can_rank = len(mean) > 1 and mean.dropna(axis=1).shape[1] > 1
        ranked = self.ranks(metric).renamed(self.titles).mean_ranks if can_rank else None
        return latex_table(mean, deviation, not about.lower_is_better, digits, about.title, ranked)

    def __repr__(self) -> str:
        return f"{self.protocol}\n{self.summary().to_string()}"


def _failures(reasons: Mapping[Job, str]) -> pd.DataFrame:
    rows = sorted((*job[:3], why) for job, why in reasons.items())
    return pd.DataFrame(rows, columns=[*KEY[:3], "error"])


def _per_label(
    inputs: Mapping[str, Input], first: Dataset, counts: Mapping[Job, Counts]
) -> pd.DataFrame:
    """`first` lacks the rows of a test file, and so the labels that only those have."""
    cells: dict[tuple[str, str], list[Counts]] = {}
    for job, part in counts.items():
        cells.setdefault((job.dataset, job.method), []).append(part)
    tables = []
    for (name, method), parts in cells.items():
        data, pooled = inputs[name].data, Counts.joined(parts).labels
        rows = data.Y[: len(first.Y) if name == first.name else None].sum(axis=0)
        scores = {"precision": pooled.precision(), "recall": pooled.recall(), "f1": pooled.f1()}
        about = {"method": method, "label": data.label_names, "rows": rows}
        tables.append(pd.DataFrame(about | scores | {"dataset": name}))
    columns = ["method", "label", "rows", "precision", "recall", "f1", "dataset"]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)
