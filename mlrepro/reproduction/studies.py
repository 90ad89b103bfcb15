"""The studies: which jobs each holds, and which of them `mlrepro reproduce` recomputes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from math import inf
from typing import Any, NamedTuple

from mlrepro.datasets import catalogue
from mlrepro.experiments.jobs import Job, format_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.splits import N_FOLDS, N_HOLDOUTS
from mlrepro.models.blend import MEMBERS
from mlrepro.reproduction import protocols, wide

Setting = Mapping[str, Any]


@dataclass(frozen=True)
class Study:
    """Named jobs with the protocol that computes them. `is_quick` picks the quick subset."""

    name: str
    protocol: protocols.Protocol
    jobs: Sequence[Job]
    is_quick: Callable[[Job], bool] = lambda job: False
    keeps_counts: bool = False

    def where(self, keep: Callable[[Job], bool]) -> "Study":
        """The same study with fewer jobs."""
        return replace(self, jobs=[job for job in self.jobs if keep(job)])

    def select(self, datasets: Sequence[str] = (), methods: Sequence[str] = ()) -> "Study":
        """The jobs of the named data sets and methods; naming none keeps all."""
        for column, wanted in (("dataset", datasets), ("method", methods)):
            known = dict.fromkeys(getattr(job, column) for job in self.jobs)
            if unknown := [name for name in wanted if name not in known]:
                raise ValueError(
                    f"The study {self.name} has no {column} {unknown[0]!r}; "
                    f"it has {', '.join(known)}."
                )
        chosen = self.where(lambda job: not datasets or job.dataset in datasets)
        chosen = chosen.where(lambda job: not methods or job.method in methods)
        if not chosen.jobs:
            raise ValueError(f"The study {self.name} does not run that method on that data set.")
        return chosen


def _jobs(
    datasets: Iterable[str],
    methods: Iterable[str],
    splits: int,
    settings: Iterable[Setting] = ({},),
) -> list[Job]:
    texts = dict.fromkeys(map(format_setting, settings))
    combinations = product(datasets, methods, texts, range(splits))
    return [Job(dataset, method, split, text) for dataset, method, text, split in combinations]


def _combinations(**values: Sequence[Any]) -> list[Setting]:
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


SMALL_SETS = ("cal500", "emotions", "flags")
PARAMETER_SETS = (*SMALL_SETS, "enron", "yeast")
MLBTC_SETS = (*PARAMETER_SETS, "bibtex", "delicious", "yelp")
MISREAD = {"enron": "enron-misread", "yelp": "yelp-misread"}
CFDL_SETS = ("emotions", "yeast", "genbase", "medical", "enron", "arts")
LEADERBOARD_SETS = (*PARAMETER_SETS, "medical", "genbase")
VARIANTS = ("mlbtc", "mlbtc-blog")
CFDL_METHODS = ("cfdl", "mlknn", "lift", "mlsf", "llsf-dl")
LEADERBOARD_METHODS = (*VARIANTS, *CFDL_METHODS, "br", "cc", "lp", "rakel", "forest", "prior")
MATCHED = {"threshold": "cardinality"}

SMALL_STANDARD_SETS = (
    *("emotions", "flags", "birds", "scene"),
    *("yeast", "genbase", "medical", "enron"),
)
STANDARD_SETS = (*SMALL_STANDARD_SETS, "bibtex", "corel5k", "delicious")
RIVALS = ("mlbtc", *CFDL_METHODS, "br", "forest")
#: Each of these would take much of the study's time, or gigabytes of memory.
LEFT_OUT = {
    "bibtex": ("lift",),
    "corel5k": ("lift", "forest"),
    "delicious": ("lift", "mlsf", "forest"),
}

THRESHOLD_SETTINGS = _combinations(
    entropy_fraction=(0.1, 0.5, 0.8), size_fraction=(0.02, 0.05, 0.1, 0.2, 0.5)
)
#: What the paper leaves unsaid, crossed. The last value of each is our choice.
UNSAID_SETTINGS = _combinations(
    scaling=("none", "z-score", "min-max"), imbalance_ratio=(0, 2, 10), leaf_k=(1, 3, 10)
)
SINGLE_SETTINGS = [
    *_combinations(imbalance_ratio=(1.5, 3, 5, inf)),
    *_combinations(leaf_k=(5, 20)),
    *_combinations(router_k=(3, 5, 11)),
]
ABLATIONS: dict[str, Setting] = {
    "SVM routers only": {"imbalance_ratio": inf, "min_svm_rows": 0},
    "k-NN routers only": {"imbalance_ratio": 0, "leaf_k": 10, "scaling": "min-max"},
    "ML-kNN leaves only": {"leaves": "mlknn"},
    "MLP leaves only": {"leaves": "mlp"},
    "majority leaves only": {"leaves": "majority"},
    "random pair of poles": {"split": "random-pair"},
    "random halves": {"split": "random-rows"},
    "no tree: one ML-kNN": {"size_fraction": 2},
    "no tree: one MLP": {"entropy_fraction": 2},
}

_TREE_SETTINGS = [*THRESHOLD_SETTINGS, *UNSAID_SETTINGS, *SINGLE_SETTINGS, *ABLATIONS.values()]

FLAT, SWEEP, TOGETHER = {"routing": "flat"}, {"search": "sweep"}, {"duplicates": "together"}
SPARSITY_PATH = _combinations(idea=["sparsity"], lambda3=(10, 30, 100, 300, 1e3, 3e3, 1e4))

STOPPING: dict[str, Setting] = {
    "stopped early": {"inspect": "training"},
    "grown to the end": {"inspect": "training", "entropy_fraction": 0, "size_fraction": 0},
}

#: The CFDL paper's best setting on enron. Its model has no intercept.
PUBLISHED_BEST = {"lambda1": 1e3, "lambda2": 1e3, "lambda3": 1e2, "lambda4": 1e3}
SHARING_WEIGHTS = (0, 1, 10, 100, 1000, 10_000)
SIDE_SPLITS = 3


def sensitivity_setting(reading: str, scaling: str, **changes: Any) -> Setting:
    """The published best with some changes, and with λ1 on the "fit" or on the "sharing" term."""
    setting = {**PUBLISHED_BEST, "sharing": 1, "fit_intercept": False, "scaling": scaling} | changes
    if reading == "sharing":
        setting |= {"lambda1": 1, "sharing": setting["lambda1"]}
    return setting


def _figure_two(*scalings: str) -> Iterable[Setting]:
    for reading, scaling in product(("fit", "sharing"), scalings):
        for weight, values in METHODS["cfdl"].grid.items():
            yield from (sensitivity_setting(reading, scaling, **{weight: v}) for v in values)


def _sensitivity_settings() -> Iterable[Setting]:
    yield from _figure_two("unit-rows", "none")
    yield from (sensitivity_setting("fit", "unit-rows", sharing=v) for v in SHARING_WEIGHTS)


def _first_of(*datasets: str, where: Callable[[Job], Any] = bool) -> Callable[[Job], bool]:
    return lambda job: job.split == 0 and job.dataset in (*datasets, "yeast") and bool(where(job))


def _on_folds(name: str, *jobs: list[Job], quick: Any = bool, counts: bool = False) -> Study:
    is_quick = _first_of("flags", where=quick)
    return Study(name, protocols.cross_validation, list(chain(*jobs)), is_quick, counts)


def _on_holdouts(name: str, *jobs: list[Job], quick: Sequence[str] = ("emotions",)) -> Study:
    return Study(name, protocols.holdout, list(chain(*jobs)), _first_of(*quick))


def _on_every_set(name: str, protocol: protocols.Protocol, methods: Iterable[str]) -> Study:
    jobs = (_jobs([set_], methods, wide.fold_count(n)) for set_, n in catalogue()["rows"].items())
    is_quick = _first_of("flags", where=lambda job: job.method in ("cfdl", "mlknn", "ridge", "svm"))
    return Study(name, protocol, list(chain(*jobs)), is_quick)


def cfdl_study(search: str = "sweep") -> Study:
    """The CFDL paper's comparison, tuned by one sweep or over the whole grids."""
    return _on_holdouts("cfdl", _jobs(CFDL_SETS, CFDL_METHODS, N_HOLDOUTS, [{"search": search}]))


def _standard_jobs() -> list[Job]:
    blends = [{}, *_combinations(members=list(MEMBERS))]
    rivals = _jobs(STANDARD_SETS, RIVALS, 1, [{}, MATCHED])
    return [
        *_jobs(STANDARD_SETS, ["blend"], 1, blends),
        *(job for job in rivals if job.method not in LEFT_OUT.get(job.dataset, ())),
        # The steps of notebook 24 that lie between a paper's method and the blend's members.
        *_jobs(SMALL_STANDARD_SETS, ["mlbtc", "cfdl"], 1, [MATCHED | {"scaling": "weighted"}]),
        *_jobs(SMALL_STANDARD_SETS, ["blend"], 1, [MATCHED | {"members": "kernel"}]),
    ]


_STUDIES = (
    Study(
        "statistics",
        protocols.statistics,
        _jobs((*catalogue().index, *MISREAD.values()), ["none"], 1),
        _first_of(*PARAMETER_SETS),
    ),
    Study(
        "mlbtc",
        protocols.cross_validation,
        _jobs(MLBTC_SETS, VARIANTS, N_FOLDS) + _jobs(MISREAD.values(), VARIANTS[1:], N_FOLDS),
        lambda job: job.dataset in (*SMALL_SETS, "yeast"),
        keeps_counts=True,
    ),
    _on_folds(
        "mlbtc-controls",
        _jobs(SMALL_SETS, VARIANTS, N_FOLDS, _combinations(seed=range(1, 10))),
        _jobs(MLBTC_SETS, ["mlknn"], N_FOLDS),
        _jobs(["yelp"], VARIANTS, N_FOLDS, [TOGETHER]),
        counts=True,
    ),
    _on_folds(
        "mlbtc-parameters",
        _jobs(PARAMETER_SETS, ["mlbtc"], N_FOLDS, _TREE_SETTINGS),
        quick=lambda job: "split=" in job.setting,
    ),
    cfdl_study(),
    _on_holdouts(
        "cfdl-parameters",
        _jobs(["enron"], ["cfdl"], 1, _sensitivity_settings()),
        _jobs(CFDL_SETS, ["cfdl"], SIDE_SPLITS, _combinations(fit_intercept=(True, False))),
        _jobs(CFDL_SETS, ["cfdl"], SIDE_SPLITS, [SWEEP | {"reading": "sharing"}]),
        _jobs(["emotions"], CFDL_METHODS, SIDE_SPLITS, [{"search": "grid"}]),
        _jobs(["emotions"], ["cfdl"], SIDE_SPLITS, [{"search": "grid", "reading": "sharing"}]),
        quick=(),
    ),
    _on_folds("mlbtc-cuts", _jobs(MLBTC_SETS, ["mlbtc"], N_FOLDS, [{"inspect": "cuts"}])),
    _on_folds(
        "mlbtc-claims",
        _jobs(PARAMETER_SETS, ["mlbtc"], N_FOLDS, STOPPING.values()),
        _jobs(PARAMETER_SETS, ["mlbtc-blog"], N_FOLDS, [ABLATIONS["no tree: one MLP"]]),
        quick=lambda job: job.method == "mlbtc",
        counts=True,
    ),
    _on_holdouts(
        "cfdl-controls",
        _jobs(CFDL_SETS, ["cfdl"], N_HOLDOUTS, [{"weights": "tuned", "inspect": "feedback"}]),
        _jobs(["genbase"], CFDL_METHODS, N_HOLDOUTS, [SWEEP | TOGETHER]),
        _jobs(["arts"], ["mlknn"], N_HOLDOUTS, [SWEEP | {"scaling": "none"}]),
    ),
    _on_folds(
        "mlbtc-routing",
        _jobs(PARAMETER_SETS, ["mlbtc", "mlbtc-soft", "svm"], N_FOLDS, [{}, MATCHED]),
        _jobs(PARAMETER_SETS, ["mlbtc"], N_FOLDS, [FLAT, FLAT | MATCHED]),
        _jobs(PARAMETER_SETS, ["mlbtc"], N_FOLDS, [ABLATIONS["no tree: one MLP"]]),
        _jobs(PARAMETER_SETS, ["mlknn"], N_FOLDS),
        quick=lambda job: job.setting in ("", "routing=flat"),
    ),
    _on_holdouts(
        "cfdl-ideas",
        _jobs(CFDL_SETS, ["ridge"], N_HOLDOUTS, [SWEEP]),
        _jobs(CFDL_SETS, ["cfdl"], N_HOLDOUTS, [SWEEP | {"idea": i} for i in protocols.IDEAS]),
        _jobs(CFDL_SETS, ["cfdl"], SIDE_SPLITS, SPARSITY_PATH),
    ),
    _on_holdouts(
        "cfdl-readings",
        _jobs(["enron"], ["cfdl-solved"], 1, _figure_two("unit-rows")),
        _jobs(CFDL_SETS, ["cfdl-solved"], SIDE_SPLITS, [SWEEP]),
    ),
    _on_folds(
        "leaderboard",
        _jobs(LEADERBOARD_SETS, LEADERBOARD_METHODS, N_FOLDS, [{}, MATCHED]),
        quick=lambda job: job.dataset == "flags" or not job.setting,
    ),
    Study(
        "standard",
        protocols.standard,
        _standard_jobs(),
        _first_of("flags", where=lambda job: job.method in ("blend", "cfdl")),
        keeps_counts=True,
    ),
    _on_every_set("wide", protocols.equal_terms, METHODS),
    _on_every_set("wide-cfdl", protocols.papers_terms, (*CFDL_METHODS, "cfdl-solved", "ridge")),
)
STUDIES = {study.name: study for study in _STUDIES}


class Entry(NamedTuple):
    """How a new method joins a study: its setting, its search, and the metric that this serves."""

    setting: Setting
    tune: str | None = None
    aim: str | None = None


COMPARISONS = {
    "wide": Entry({}, "sweep", wide.AIM),
    "wide-cfdl": Entry({}, "sweep"),
    "cfdl": Entry(SWEEP, "sweep"),
    "mlbtc": Entry({}),
} | dict.fromkeys(("leaderboard", "standard", "mlbtc-routing"), Entry(MATCHED))
