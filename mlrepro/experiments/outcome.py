"""What `evaluate` found, and its forms for a paper."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from mlrepro import report, stats
from mlrepro.datasets import Dataset
from mlrepro.experiments import significance, tables
from mlrepro.experiments.comparison import Comparison
from mlrepro.experiments.methods import BASELINE
from mlrepro.experiments.settings import parse_value
from mlrepro.experiments.significance import ALPHA, Tested
from mlrepro.experiments.terms import MEAN_OF_FOUR
from mlrepro.metrics import METRICS, ROW_METRICS, Counts, Metric, check_metric
from mlrepro.report.latex import Block, escape, latex_table
from mlrepro.report.ranking import Ranking
from mlrepro.report.text import capitalised, with_spread
from mlrepro.runner.jobs import Job, Split, Weights
from mlrepro.runner.running import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_METRIC = "micro_f1"
#: The metrics that a summary shows.
HEADLINE = ("hamming_loss", *MEAN_OF_FOUR, "average_precision")
OWN_RULE = {
    f"own_{key}": metric._replace(title=f"{metric.title} under each method's own rule")
    for key, metric in METRICS.items()
}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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
        The `dataset`, `method`, `split`, `error` and `traceback` of each fit that failed.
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
    metric: str = DEFAULT_METRIC
    scorers: list[str] = field(default_factory=list)
    latex_titles: dict[str, str] = field(default_factory=dict)
    resumed: int = 0
    data: Dataset | None = None
    comparison: Comparison | None = None
    reasons: dict[Job, dict[str, Weights]] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run, comparison: Comparison, notes: list[str]) -> Self:
        inputs = comparison.inputs
        methods = {name: named.method for name, named in comparison.methods.items()}
        titles = {name: method.title for name, method in methods.items()}
        if len(set(titles.values())) < len(titles):
            titles = {name: name for name in titles}
        counts = tables.counts_of(run.results) if inputs else {}
        return cls(
            results=tables.results_table(run.results, comparison.terms.scorers),
            per_label=tables.per_label_table(counts, inputs),
            failures=tables.failures_table(run.failures),
            splits=comparison.splits,
            counts=counts,
            titles=titles,
            protocol=comparison.protocol,
            notes=notes,
            metric=comparison.metric or DEFAULT_METRIC,
            scorers=list(comparison.terms.scorers),
            latex_titles={name: method.latex for name, method in methods.items() if method.latex},
            resumed=run.resumed,
            data=next((given.as_read for given in inputs.values()), None),
            comparison=comparison,
            reasons={job: result.reasons for job, result in run.results.items() if result.reasons},
        )

    def about(self, metric: str | None = None) -> Metric:
        metric = metric or self.metric
        own = {name: Metric(name, "A measure of your own.") for name in self.scorers}
        every = METRICS | own | OWN_RULE | tables.TIMES
        check_metric(metric, [key for key in every if key in self.results])
        return every[metric]

    def table(self, metric: str | None = None, statistic: str = "mean") -> pd.DataFrame:
        """Data sets by methods: the mean over the splits, or another statistic such as "std".

        A cell in which a fit failed is NaN, as a mean of the other splits would not be comparable.
        """
        metric = metric or self.metric
        self.about(metric)
        cells = self.results.groupby(["dataset", "method"])[metric].agg(statistic).astype(float)
        failed = zip(self.failures["dataset"], self.failures["method"], strict=True)
        cells = cells.drop(failed, errors="ignore")
        return cells.unstack().reindex(index=list(self.splits), columns=list(self.titles))

    def summary(self) -> pd.DataFrame:
        """The main metrics as text: the mean over the splits ± the standard deviation.

        It has a row for each method or, with several sets, for each set and method.
        """
        columns = {}
        for metric in dict.fromkeys([*HEADLINE, self.metric, *self.scorers]):
            cells = with_spread(self.table(metric), self.table(metric, "std"))
            heading = capitalised(self.about(metric).title)
            columns[heading] = cells.rename(columns=self.titles).stack()
        table = pd.DataFrame(columns).rename_axis([None, None])
        return table.droplevel(0) if len(self.splits) == 1 else table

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
        if methods:
            self._check_methods(methods)
            table = table[list(methods)]
        elif control != BASELINE:
            table = _without_the_prior(table)
        return Ranking.of(table, not self.about(metric).lower_is_better, control)

    def p_values(
        self, dataset: str, metric: str, first: str, others: Sequence[str]
    ) -> Tested | None:
        """On one set: the p-value of each of `others` against `first`, and the test's name.

        With a single split, only a metric of rows can be tested, and others give None.
        """
        rows = self.results[self.results["dataset"] == dataset]
        scores = rows.pivot(index="split", columns="method", values=metric).astype(float)
        if len(scores) > 1:
            return significance.over_splits(scores, first, others, self.splits[dataset])
        if metric not in ROW_METRICS or not self.counts:
            return None
        counts = {job.method: its for job, its in self.counts.items() if job.dataset == dataset}
        return significance.over_rows(counts, first, others, metric)

    def wins(
        self, control: str, metric: str | None = None, *, methods: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """Sets by methods: 1 where `control` wins beyond chance, −1 where it loses, 0 for a tie.

        Each set has its own test at 5%, adjusted for the number of `methods`. NaN is untested.
        """
        metric = metric or self.metric
        rivals = [name for name in methods or self.titles if name != control]
        self._check_methods([control, *rivals])
        means = self._higher_is_better(metric)
        wins = pd.DataFrame(np.nan, index=means.index, columns=rivals)
        for dataset, row in means.dropna(subset=control).iterrows():
            others = row[rivals].dropna()
            tested = self.p_values(dataset, metric, control, others.index)
            if tested is not None:
                lead = np.sign(row[control] - others)
                wins.loc[dataset, others.index] = lead.where(tested.p_values < ALPHA, 0)
        return wins

    def differences(self, control: str, metric: str | None = None) -> pd.DataFrame:
        """`control` against each other method, with the set as the unit; see `stats.differences`.

        A positive difference favours `control`, for a loss too.
        """
        ranked = self.ranks(metric, control).scores.columns
        scores = self._higher_is_better(metric)[ranked]
        return stats.differences(scores, control).loc[control].rename_axis(None)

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
        rankings = {}
        for key in self._metrics(metric):
            heading = capitalised(self.about(key).title)
            rankings[heading] = self.ranks(key, control, methods=methods).renamed(self.titles)
        figure = report.ranking_figure(rankings, around_control=bool(control))
        return _saved(figure, path)

    def plot_parameter(
        self, parameter: str, metric: str | None = None, path: str | Path | None = None
    ) -> "Figure":
        """A score against a parameter, for the methods that `Method.varied` made, on each set."""
        places = {}
        for name in self.titles:
            line, is_varied, value = name.rpartition(f", {parameter}=")
            if is_varied:
                places[name] = (parse_value(value), line)
        if not places:
            raise ValueError(f"No method here varies {parameter}; make some with Method.varied.")
        columns = pd.MultiIndex.from_tuples(list(places.values()), names=[parameter, None])
        means = self.table(metric)[list(places)].set_axis(columns, axis=1)
        values = columns.unique(parameter)
        if is_numeric_dtype(values):  # other values stay in the order given
            values = values.sort_values()
        lines = {dataset: row.unstack().loc[values] for dataset, row in means.iterrows()}
        return _saved(report.line_panels(lines, self.about(metric).title), path)

    def plot_scores(self, dataset: str | None = None) -> "Figure":
        """Six metrics on one set, by default the first: a dot for each split, and their mean."""
        dataset = self._dataset(dataset)
        rows = self.results[self.results["dataset"] == dataset]
        keys = list(dict.fromkeys([self.metric, *HEADLINE]))[: len(HEADLINE)]
        metrics = {key: self.about(key) for key in keys}
        return report.plot_scores(rows, metrics, self.titles, BASELINE)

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
        if control and control not in names:
            names.insert(0, control)
        self._check_methods(names)
        blocks = [self._block(key, names, control) for key in self._metrics(metric)]
        headings = [self.latex_titles.get(name) or escape(self.titles[name]) for name in names]
        return latex_table(blocks, headings, digits)

    def _block(self, metric: str, names: list[str], control: str | None) -> Block:
        mean = self.table(metric)[names]
        ranked = list(_without_the_prior(mean).dropna(axis=1))
        ranks = None
        if len(mean) > 1 and len(ranked) > 1:
            ranks = self.ranks(metric, methods=ranked).mean_ranks
        wins = self.wins(control, metric, methods=names) if control else None
        return Block(self.about(metric), mean, self.table(metric, "std")[names], ranks, wins)

    def _higher_is_better(self, metric: str | None) -> pd.DataFrame:
        """`table`, with the sign of a loss turned round."""
        table = self.table(metric)
        return -table if self.about(metric).lower_is_better else table

    def _metrics(self, given: str | Sequence[str] | None) -> Sequence[str]:
        if isinstance(given, str):
            return [given]
        return given or [self.metric]

    def _dataset(self, name: str | None) -> str:
        if name is None:
            return next(iter(self.splits))
        if name not in self.splits:
            raise ValueError(f"There is no set {name!r} here, only {', '.join(self.splits)}.")
        return name

    def _check_methods(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.titles:
                raise ValueError(
                    f"There is no method {name!r} here, only {', '.join(self.titles)}."
                )

    def __repr__(self) -> str:
        return f"{self.protocol}\n{self.summary().to_string()}"


def _without_the_prior(table: pd.DataFrame) -> pd.DataFrame:
    """The other methods, unless fewer than two of them could be ranked."""
    learners = table.drop(columns=BASELINE, errors="ignore")
    return learners if learners.dropna(axis=1).shape[1] > 1 else table


def _saved(figure: "Figure", path: str | Path | None) -> "Figure":
    if path:
        file = Path(path).expanduser()
        file.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(file, dpi=200)
    return figure
