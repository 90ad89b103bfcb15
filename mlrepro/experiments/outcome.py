"""What `evaluate` found, and its forms for a paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from mlrepro import report
from mlrepro.datasets import Dataset
from mlrepro.experiments.inputs import BASELINE, Input, NamedMethod
from mlrepro.experiments.jobs import KEY, Job, as_table, parse_setting
from mlrepro.experiments.runner import Run
from mlrepro.experiments.splits import Split
from mlrepro.experiments.tuning import DEFAULT_METRICS
from mlrepro.metrics import METRICS, ROW_METRICS, Counts, Metric, check_metric, resampled_scores
from mlrepro.report.latex import Block, escape, latex_table
from mlrepro.report.ranking import Ranking
from mlrepro.report.text import capitalised, with_spread
from mlrepro.stats import corrected_t_test, differences, holm

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HEADLINE = ("hamming_loss", *DEFAULT_METRICS, "average_precision")
_TIMED = {"fit_seconds": "to fit", "predict_seconds": "to predict", "seconds": "to fit and predict"}
TIMES = {
    key: Metric(f"seconds {to}", f"The processor time {to}, without tuning.", lower_is_better=True)
    for key, to in _TIMED.items()
}
OWN_RULE = {
    f"own_{key}": metric._replace(title=f"{metric.title} under each method's own rule")
    for key, metric in METRICS.items()
}
ALPHA = 0.05
PER_LABEL = ["method", "label", "rows", "precision", "recall", "f1", "dataset"]


class Request(NamedTuple):
    """What is to be compared, and on which `splits`. `data` is the first set."""

    inputs: Mapping[str, Input]
    methods: Mapping[str, NamedMethod]
    tune: str | None
    metric: str | None
    seed: int
    scorers: list[str]
    data: Any
    splits: dict[str, list[Split]]
    protocol: str


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `evaluate`, `compare_with_study` and `load_evaluation` return.

    A `metric` is a key of `METRICS`, a scorer's name, "fit_seconds", "predict_seconds" or their sum
    "seconds". It defaults to the one that `evaluate` was given, or else to micro F1.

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
        The first data set; None after `load_evaluation`.
    titles : dict
        What tables and figures call each method, by its name in `results`.
    protocol : str
        How the rows were split, in words.
    notes : list of str
        Cautions about the data, failures, warnings, and tuning that ended on a grid's edge.
    resumed : int
        How many fits were read from `out`, and not computed.
    """

    results: pd.DataFrame
    per_label: pd.DataFrame
    failures: pd.DataFrame
    splits: dict[str, list[Split]]
    counts: dict[Job, Counts]
    titles: dict[str, str]
    protocol: str
    notes: list[str]
    metric: str = "micro_f1"
    scorers: list[str] = field(default_factory=list)
    latex_titles: dict[str, str] = field(default_factory=dict)
    resumed: int = 0
    data: Any = None
    request: Any = None
    reasons: dict[Job, dict] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run, request: Request, notes: list[str]) -> Self:
        results = as_table(run.results)
        columns = dict.fromkeys([*KEY, *METRICS, *results, *request.scorers, *TIMES])
        counts = {
            job: Counts(np.array(done.counts["by_row"]), np.array(done.counts["by_label"]))
            for job, done in run.results.items()
            if done.counts and request.inputs
        }
        methods = {name: named.method for name, named in request.methods.items()}
        titles = {name: method.title for name, method in methods.items()}
        return cls(
            results.reindex(columns=list(columns)).fillna({"chosen": ""}),
            _per_label(request.inputs, request.data, counts),
            _failures(run.failures),
            request.splits,
            counts,
            titles if len(set(titles.values())) == len(titles) else {n: n for n in titles},
            request.protocol,
            notes,
            request.metric or cls.metric,
            request.scorers,
            {name: method.latex for name, method in methods.items() if method.latex},
            run.resumed,
            request.data,
            request,
            {job: r.reasons for job, r in run.results.items() if r.reasons},
        )

    def about(self, metric: str | None = None) -> Metric:
        own = {name: Metric(name, "A measure of your own.") for name in self.scorers}
        known = {k: m for k, m in (METRICS | own | OWN_RULE | TIMES).items() if k in self.results}
        check_metric(metric := metric or self.metric, known)
        return known[metric]

    def table(self, metric: str | None = None, statistic: str = "mean") -> pd.DataFrame:
        """Data sets by methods: the mean over the splits, or another statistic such as "std".

        A cell in which a fit failed is NaN, as a mean of the other splits would not be comparable.
        """
        self.about(metric := metric or self.metric)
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
        for metric in dict.fromkeys([*HEADLINE, self.metric, *self.scorers]):
            text = with_spread(self.table(metric), self.table(metric, "std"))
            columns[capitalised(self.about(metric).title)] = text.rename(
                columns=self.titles
            ).stack()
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
        table, higher_is_better = self.table(metric), not self.about(metric).lower_is_better
        self._check_methods(methods or ())
        learners = table.drop(columns=BASELINE, errors="ignore")
        if control != BASELINE and learners.dropna(axis=1).shape[1] > 1:
            methods = methods or list(learners)
        return Ranking.of(table[list(methods or table)], higher_is_better, control)

    def _check_methods(self, names: Sequence[str]) -> None:
        for name in (name for name in names if name not in self.titles):
            raise ValueError(f"There is no method {name!r} here, only {', '.join(self.titles)}.")

    def p_values(
        self, dataset: str, metric: str, first: str, others: Sequence[str]
    ) -> tuple[np.ndarray, str] | None:
        """On one set: the p-value of each of `others` against `first`, and the test's name.

        With a single split, only a metric of rows can be tested, and others give None.
        """
        rows = self.results[self.results["dataset"] == dataset]
        scores = rows.pivot(index="split", columns="method", values=metric).astype(float)
        if (n := len(scores)) > 1:
            shares = [len(test) / len(train) for train, test in self.splits[dataset]]
            share = float(np.mean(shares)) if shares else max(0.25, 1 / (n - 1))
            found = [corrected_t_test((scores[first] - scores[m]).values, share) for m in others]
            test = "a corrected t-test over the splits"
        elif metric in ROW_METRICS and self.counts:
            counts = {job.method: c for job, c in self.counts.items() if job.dataset == dataset}
            ours = resampled_scores(counts[first], metric)
            gaps = (ours - resampled_scores(counts[method], metric) for method in others)
            found = [2 * min(np.mean(gap <= 0), np.mean(gap >= 0)) for gap in gaps]
            test = "a bootstrap of the test rows"
        else:
            return None
        return holm(np.array(found)), f"{test} with Holm's adjustment"

    def wins(
        self, control: str, metric: str | None = None, *, methods: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """Sets by methods: 1 where `control` wins beyond chance, −1 where it loses, 0 for a tie.

        Each set has its own test at 5%, adjusted for the number of `methods`. NaN is untested.
        """
        self._check_methods(names := list(dict.fromkeys([control, *(methods or self.titles)])))
        means, sign = self.table(metric)[names], -1 if self.about(metric).lower_is_better else 1
        wins = pd.DataFrame(np.nan, means.index, names[1:])
        for name, row in means.dropna(subset=control).iterrows():
            others = row.drop(control).dropna()
            if tested := self.p_values(name, metric or self.metric, control, others.index):
                lead = sign * np.sign(row[control] - others)
                wins.loc[name, others.index] = lead.where(tested[0] < ALPHA, 0)
        return wins

    def differences(self, control: str, metric: str | None = None) -> pd.DataFrame:
        """`control` against each other method, with the set as the unit; see `stats.differences`.

        A positive difference favours `control`, for a loss too.
        """
        ranking = self.ranks(metric, control)
        scores = ranking.scores if ranking.higher_is_better else -ranking.scores
        return differences(scores, control).loc[control].rename_axis(None)

    def plot_ranks(
        self,
        metric: str | Sequence[str] | None = None,
        path: str | Path | None = None,
        *,
        methods: Sequence[str] | None = None,
        control: str | None = None,
    ) -> "Figure":
        """A critical-difference diagram for each metric given. `path` saves it, as PDF or PNG.

        With a `control`, the bar spans the ranks that Bonferroni–Dunn cannot tell from its own.
        """
        rankings = {
            capitalised(self.about(key).title): self.ranks(key, control, methods=methods)
            for key in self._metrics(metric)
        }
        rankings = {title: ranking.renamed(self.titles) for title, ranking in rankings.items()}
        return _saved(report.ranking_figure(rankings, around_control=bool(control)), path)

    def _metrics(self, given: str | Sequence[str] | None) -> Sequence[str]:
        return [given] if isinstance(given, str) else given or [self.metric]

    def plot_parameter(
        self, parameter: str, metric: str | None = None, path: str | Path | None = None
    ) -> "Figure":
        """A score against a parameter, for the methods that `Method.varied` made, on each set."""
        named = {m: m.rpartition(f", {parameter}=") for m in self.titles if f", {parameter}=" in m}
        if not named:
            raise ValueError(f"No method here varies {parameter}; make some with Method.varied.")
        places = [(parse_setting(f"v={value}")["v"], title) for title, _, value in named.values()]
        index = pd.MultiIndex.from_tuples(places, names=[parameter, None])
        means = self.table(metric)[list(named)].set_axis(index, axis=1)
        values = index.unique(parameter)  # numbers in their order, and other values as given
        values = values.sort_values() if is_numeric_dtype(values) else values
        lines = {name: row.unstack().loc[values] for name, row in means.iterrows()}
        return _saved(report.line_panels(lines, self.about(metric).title), path)

    def plot_scores(self, dataset: str | None = None) -> "Figure":
        """Six metrics on one set, by default the first: a dot for each split, and their mean."""
        rows = self.results[self.results["dataset"] == (dataset or next(iter(self.splits)))]
        if dataset and dataset not in self.splits:
            raise ValueError(f"There is no set {dataset!r} here, only {', '.join(self.splits)}.")
        keys = list(dict.fromkeys([self.metric, *HEADLINE]))[:6]
        return report.plot_scores(rows, {k: self.about(k) for k in keys}, self.titles, BASELINE)

    def to_latex(
        self,
        metric: str | Sequence[str] | None = None,
        digits: int = 3,
        *,
        methods: Sequence[str] | None = None,
        control: str | None = None,
    ) -> str:
        """A booktabs table of mean ± standard deviation, with a block for each metric given.

        Each set's best is bold. With a `control`, • marks a method that it beats by the test of
        `wins`, and ◦ one that beats it. Each block then ends with its wins, ties and losses.
        """
        names = list(methods or self.titles)
        names = [control, *names] if control and control not in names else names
        self._check_methods(names)
        blocks = []
        for key in self._metrics(metric):
            mean, deviation = self.table(key)[names], self.table(key, "std")[names]
            ranked = [name for name in mean.dropna(axis=1) if name != BASELINE]
            ranked = ranked if len(ranked) > 1 else list(mean.dropna(axis=1))
            can_rank = len(mean) > 1 and len(ranked) > 1
            ranks = self.ranks(key, methods=ranked).mean_ranks if can_rank else None
            wins = self.wins(control, key, methods=names) if control else None
            blocks.append(Block(self.about(key), mean, deviation, ranks, wins))
        headings = [self.latex_titles.get(name) or escape(self.titles[name]) for name in names]
        return latex_table(blocks, headings, digits)

    def __repr__(self) -> str:
        return f"{self.protocol}\n{self.summary().to_string()}"


def _saved(figure: "Figure", path: str | Path | None) -> "Figure":
    if path:
        (file := Path(path).expanduser()).parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(file, dpi=200)
    return figure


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
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=PER_LABEL)
