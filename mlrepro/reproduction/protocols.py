"""How a study's job becomes a task of the engine: its split, and what its setting means."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from mlrepro.datasets import Dataset, catalogue, describe, duplicate_groups
from mlrepro.experiments import splits
from mlrepro.experiments.jobs import Job, Result, Task, format_setting, parse_setting
from mlrepro.experiments.methods import METHODS, Method, stays_lasso, with_published_rules
from mlrepro.experiments.procedure import Procedure
from mlrepro.experiments.splits import SEED, Split
from mlrepro.models import FeatureWeighting, MLkNN, Prior, Thresholded
from mlrepro.models.parts.mlp import ShallowMLP
from mlrepro.reproduction import extra_columns, wide
from mlrepro.reproduction.store import jobs_of, load_results

#: A setting's `inspect` chooses the further columns of its row.
EXTRA_COLUMNS = {
    "tree": extra_columns.tree_shape,
    "cuts": extra_columns.scores_by_cut,
    "training": extra_columns.training_scores,
    "weights": extra_columns.tuning_and_weights,
    "sparsity": extra_columns.sparsity,
    "feedback": extra_columns.feedback_at_equal_counts,
}
NO_SPLIT = np.arange(0), np.arange(0)
#: CFDL's ideas, each added to those above it: the weight that it brings, and the values to try.
IDEAS = {
    "sparsity": ("lambda3", (10.0, 30.0, 100.0, 300.0, 1e3, 3e3)),
    "sharing": ("sharing", (1.0, 10.0, 100.0, 1e3, 1e4)),
    "links": ("lambda4", (10.0, 100.0, 1e3, 1e4, 1e5)),
}
LEAVES = {"mlknn": MLkNN(), "mlp": ShallowMLP(), "majority": Prior()}


@dataclass(frozen=True)
class Protocol:
    """`procedure(method, setting(job, method))` says how to fit, and `split` on which rows."""

    procedure: Callable[[Method, str], Callable[[Dataset, Split, int], Result]]
    split: Callable[[Job, Dataset], Split]
    setting: Callable[[Job, Method], str] = lambda job, method: job.setting

    def __call__(self, job: Job, data: Dataset) -> Result:
        """Compute one job here and now."""
        procedure, _, split, seed = self.tasks([job], {job.dataset: data})[job]
        return procedure(data, split, seed)

    def tasks(
        self, jobs: list[Job], data: dict[str, Dataset], methods: Mapping[str, Method] = METHODS
    ) -> dict[Job, Task]:
        # Jobs share a procedure, so that its code is hashed and sent to the workers once.
        used: dict[str, Any] = {job.method: methods.get(job.method) for job in jobs}
        kinds = {job: (job.method, self.setting(job, used[job.method])) for job in jobs}
        procedures = {kind: self.procedure(used[kind[0]], kind[1]) for kind in {*kinds.values()}}
        rows = {job: (data[job.dataset], self.split(job, data[job.dataset])) for job in jobs}
        return {job: Task(procedures[kinds[job]], *rows[job], job.seed) for job in jobs}


def _procedure(method: Method, setting: dict[str, Any], **parts: Any) -> Procedure:
    scaling = setting.pop("scaling", method.scaling)
    if scaling == "weighted":
        scaling, parts["encoder"] = "none", FeatureWeighting()
    if "threshold" in setting:
        parts["wrap"] = partial(
            Thresholded, threshold=setting.pop("threshold"), copies_together=False
        )
    estimator = with_published_rules(method.estimator).set_params(**setting)
    return Procedure(estimator, scaling, skip_empty_rows=False, as_published=True, **parts)


def _describe(data: Dataset, split: Split, seed: int) -> Result:
    return Result(dict(describe(data)))


def _fold(job: Job, data: Dataset) -> Split:
    setting = parse_setting(job.setting)
    if setting.get("duplicates") == "together":
        return splits.grouped_folds(duplicate_groups(data.X), seed=setting.get("seed", SEED))[
            job.split
        ]
    return splits.folds(len(data.Y), seed=setting.get("seed", SEED))[job.split]


def _fold_procedure(method: Method, text: str) -> Procedure:
    setting = {k: v for k, v in parse_setting(text).items() if k not in ("seed", "duplicates")}
    if "leaves" in setting:
        setting["small_leaf"] = setting["low_entropy_leaf"] = LEAVES[setting.pop("leaves")]
    inspect = EXTRA_COLUMNS[setting.pop("inspect", "tree")]
    return _procedure(method, setting, inspect=inspect)


def _standard_procedure(method: Method, text: str) -> Procedure:
    return _procedure(method, parse_setting(text), inspect=extra_columns.blend_weights)


def _holdout(job: Job, data: Dataset) -> Split:
    if parse_setting(job.setting).get("duplicates") == "together":
        return splits.grouped_holdouts(duplicate_groups(data.X))[job.split]
    return splits.holdouts(len(data.Y))[job.split]


@cache
def _tuned_weights() -> dict[tuple, str]:
    rows = load_results("cfdl")
    return {job[:3]: chosen for job, chosen in zip(jobs_of(rows), rows["chosen"], strict=True)}


def _holdout_setting(job: Job, method: Method) -> str:
    setting = parse_setting(job.setting)
    setting.pop("duplicates", None)
    if setting.pop("weights", None) == "tuned":
        setting |= parse_setting(_tuned_weights()[job[:3]])
    # With λ1 = 1, as in the other reading, no penalty on the grid is weak.
    may_be_weak = "reading" not in setting and setting.get("lambda1") != 1
    if may_be_weak and ("search" in setting or "lambda3" in setting):
        sizes = catalogue()[["features", "labels"]].sum(axis=1)
        setting = method.quicker(sizes.get(job.dataset, 0)) | setting
    return format_setting(setting)


def _holdout_procedure(method: Method, text: str) -> Procedure:
    setting, grid = parse_setting(text), method.grid
    search = setting.pop("search", None)
    if setting.pop("reading", None) == "sharing":
        setting["lambda1"] = 1
        grid = {"sharing" if name == "lambda1" else name: values for name, values in grid.items()}
    if idea := setting.pop("idea", None):
        grid = dict(list(IDEAS.values())[: list(IDEAS).index(idea) + 1])
        setting = {"sharing": 0, "lambda4": np.inf, "inspect": "sparsity"} | setting
    usual = "weights" if stays_lasso(method.estimator, method.grid) else "sparsity"
    inspect = EXTRA_COLUMNS[setting.pop("inspect", usual)]
    plain = _procedure(method, setting, inspect=inspect)
    tuned = {name: list(values) for name, values in grid.items()}
    return replace(plain, grid=tuned, search=search) if search else plain


#: The statistics of a data set, stored so that they can be shown without it.
statistics = Protocol(lambda method, text: _describe, lambda job, data: NO_SPLIT)

#: One of five shuffled folds. Besides the estimator's parameters, a setting may hold `scaling`;
#: `seed`, for other folds and weights; `duplicates=together`, to keep equal rows in one fold;
#: `leaves`, to give ML-BTC one kind of leaf; and `threshold`, as in `Thresholded`.
cross_validation = Protocol(_fold_procedure, _fold)

#: One of ten random 80/20 splits. Besides the estimator's parameters, a setting may hold `scaling`;
#: `search` ("sweep" or "grid"), to tune first; `weights=tuned`, to take what the study cfdl chose
#: on that split; `duplicates=together`; `reading=sharing`, to tune CFDL with λ1 on the sharing
#: term; and `idea`, for a CFDL with only `IDEAS` up to that one.
#: Where CFDL's weights are tuned or varied, `cfdl_solver` chooses its solver.
holdout = Protocol(_holdout_procedure, _holdout, _holdout_setting)

#: Mulan's standard split. Besides the estimator's parameters, a setting may hold `threshold`, and
#: `scaling`, which may be `weighted` for the blend's features.
standard = Protocol(_standard_procedure, lambda job, data: splits.standard_split(data))

#: The first folds of each of thirty sets, capped in size. Neither takes a setting.
equal_terms = Protocol(lambda method, text: wide.Terms(method, equal=True), wide.capped_fold)
papers_terms = Protocol(lambda method, text: wide.Terms(method, equal=False), wide.capped_fold)
