"""The studies that set many methods side by side."""

from collections.abc import Iterable
from dataclasses import replace

from sklearn.pipeline import make_pipeline

from mlrepro.datasets import catalogue
from mlrepro.experiments.arms import Arm, Plan, plan
from mlrepro.experiments.methods import METHODS, Method
from mlrepro.experiments.methods.traits import Traits
from mlrepro.experiments.splits import N_FOLDS, NamedSplitter
from mlrepro.experiments.terms import PUBLISHED
from mlrepro.models import FeatureWeighting
from mlrepro.models.blend import MEMBERS
from mlrepro.reproduction.studies.cfdl.studies import CFDL_METHODS
from mlrepro.reproduction.studies.mlbtc import studies as mlbtc
from mlrepro.reproduction.studies.wide import columns, thirty_sets
from mlrepro.reproduction.study import (
    changed,
    first_split_of,
    labelled,
    study,
    with_a_cut,
    with_matched_cut,
)
from mlrepro.runner.jobs import Job

LEADERBOARD_SETS = (*mlbtc.PARAMETER_SETS, "medical", "genbase")


def _under_both_cuts(arms: Iterable[Arm]) -> list[Arm]:
    both = []
    for arm in arms:
        both += [arm, with_matched_cut(arm)]
    return both


def _is_quick_in_leaderboard(job: Job, arm: Arm) -> bool:
    is_cheap = job.dataset == "flags" or (job.dataset == "yeast" and not job.setting)
    return job.split == 0 and is_cheap


@study(
    "leaderboard",
    is_quick=_is_quick_in_leaderboard,
    arm_for=mlbtc.on_folds_with_a_cut,
)
def leaderboard() -> Plan:
    """Twelve untuned methods and the prior, on five folds."""
    others = (*CFDL_METHODS, "br", "cc", "lp", "rakel", "forest", "prior")
    arms = [mlbtc.PAPER_TREE, mlbtc.BLOG_TREE]
    arms += [mlbtc.on_folds(name, METHODS[name]) for name in others]
    return plan(LEADERBOARD_SETS, _under_both_cuts(arms), N_FOLDS)


SMALL_STANDARD_SETS = (
    *("emotions", "flags", "birds", "scene"),
    *("yeast", "genbase", "medical", "enron"),
)
STANDARD_SETS = (*SMALL_STANDARD_SETS, "bibtex", "corel5k", "delicious")
#: Each of these would take much of the study's time, or gigabytes of memory.
LEFT_OUT = {
    "bibtex": ("lift",),
    "corel5k": ("lift", "forest"),
    "delicious": ("lift", "mlsf", "forest"),
}


def on_standard_split(name: str, method: Method) -> Arm:
    splitter = NamedSplitter(protocol="standard")
    return Arm(name=name, method=method, terms=PUBLISHED, splitter=splitter)


def _on_the_blends_features(arm: Arm) -> Arm:
    estimator = make_pipeline(FeatureWeighting(), arm.method.estimator)
    traits = Traits(steering=arm.method.steering(row={}))
    method = replace(arm.method, estimator=estimator, scaling="none", traits=traits)
    return labelled(replace(arm, method=method), scaling="weighted")


@study(
    "standard",
    is_quick=first_split_of("flags", where=lambda arm: arm.name in ("blend", "cfdl")),
    keeps_counts=True,
    arm_for=lambda name, method: with_a_cut(on_standard_split(name, method)),
)
def standard() -> Plan:
    """The blend, its members and eight rivals, on Mulan's standard splits."""
    blend = replace(on_standard_split("blend", METHODS["blend"]), inspect=columns.blend_weights)
    members = {name: changed(blend, members=name) for name in MEMBERS}
    jobs = plan(STANDARD_SETS, [blend, *members.values()], n_splits=1)

    names = ("mlbtc", *CFDL_METHODS, "br", "forest")
    rivals = {name: on_standard_split(name, METHODS[name]) for name in names}
    for dataset in STANDARD_SETS:
        present = [rivals[name] for name in names if name not in LEFT_OUT.get(dataset, ())]
        jobs |= plan([dataset], _under_both_cuts(present), n_splits=1)

    # The steps of notebook 24 that lie between a paper's method and the blend's members.
    weighted = [_on_the_blends_features(rivals[name]) for name in ("mlbtc", "cfdl")]
    jobs |= plan(SMALL_STANDARD_SETS, map(with_matched_cut, weighted), n_splits=1)
    return jobs | plan(SMALL_STANDARD_SETS, [with_matched_cut(members["kernel"])], n_splits=1)


WIDE_METHODS = (
    *("mlbtc", "mlbtc-blog", *CFDL_METHODS),
    *("br", "cc", "ecc", "lp", "rakel"),
    *("svm", "ridge", "forest", "blend", "prior"),
    *("mlbtc-soft", "mlbtc-flat", "cfdl-solved"),
)
_QUICK = first_split_of("flags", where=lambda arm: arm.name in ("cfdl", "mlknn", "ridge", "svm"))


def on_equal_terms(name: str, method: Method) -> Arm:
    terms = thirty_sets.EQUAL_TERMS
    return Arm(name=name, method=method, terms=terms, splitter=thirty_sets.capped_folds)


def on_cfdls_terms(name: str, method: Method) -> Arm:
    return replace(on_equal_terms(name, method), terms=thirty_sets.CFDL_TERMS)


def _on_every_set(arms: list[Arm]) -> Plan:
    jobs: Plan = {}
    for dataset, rows in catalogue()["rows"].items():
        jobs |= plan([dataset], arms, thirty_sets.fold_count(rows))
    return jobs


@study(
    "wide",
    is_quick=_QUICK,
    most_training_rows=thirty_sets.MOST_TRAINING_ROWS,
    arm_for=on_equal_terms,
)
def wide() -> Plan:
    """Nineteen tuned methods and the prior, on thirty sets."""
    arms = {name: on_equal_terms(name, METHODS[name]) for name in WIDE_METHODS}
    arms["blend"] = replace(arms["blend"], inspect=columns.label_dependence)
    return _on_every_set(list(arms.values()))


@study(
    "wide-cfdl",
    is_quick=_QUICK,
    most_training_rows=thirty_sets.MOST_TRAINING_ROWS,
    arm_for=on_cfdls_terms,
)
def wide_cfdl() -> Plan:
    """The CFDL paper's five methods, the solved objective and ridge regression, on thirty sets."""
    names = (*CFDL_METHODS, "cfdl-solved", "ridge")
    return _on_every_set([on_cfdls_terms(name, METHODS[name]) for name in names])
