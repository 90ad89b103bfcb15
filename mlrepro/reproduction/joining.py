"""Setting a new method beside a study's stored rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mlrepro.datasets import DatasetUnavailable, catalogue
from mlrepro.experiments import inputs
from mlrepro.experiments.evaluation import carry_out
from mlrepro.experiments.inputs import BASELINE
from mlrepro.experiments.jobs import Job, format_setting
from mlrepro.experiments.methods import METHODS, Method
from mlrepro.experiments.outcome import Evaluation, Request
from mlrepro.experiments.runner import Run
from mlrepro.experiments.splits import SEED
from mlrepro.models import Blend
from mlrepro.reproduction import store
from mlrepro.reproduction.studies import COMPARISONS, STUDIES
from mlrepro.wording import with_plain_errors


@with_plain_errors
def compare_with_study(
    study: str,
    methods: Any = (),
    *,
    datasets: str | Sequence[str] = (),
    metric: str | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    resume: bool = False,
    verbose: bool = True,
) -> Evaluation:
    """Compute only your `methods`, on a study's splits and terms, and add its stored rows.

    Parameters
    ----------
    study : {"wide", "wide-cfdl", "cfdl", "leaderboard", "standard", "mlbtc", "mlbtc-routing"}
    methods : as for `evaluate`
        Give a `Method` with a scaling and a grid, as the rivals have them. With no method, this
        returns the stored rows, and needs no data.
    datasets : list of str
        Some of the study's sets; by default all. One that cannot be had is left out, with a note.
    metric : str, optional
        What tables and reports open with. It changes no fit.

    The other parameters are those of `evaluate`.
    """
    if study not in COMPARISONS:
        raise ValueError(f"A method can join one of {', '.join(COMPARISONS)}; not {study!r}.")
    terms = COMPARISONS[study]
    chosen = STUDIES[study].select([datasets] if isinstance(datasets, str) else datasets)

    def setting_of(method: Method) -> str:
        has_its_cut = "threshold" in terms.setting and isinstance(method.estimator, Blend)
        return "" if has_its_cut else format_setting(terms.setting)

    jobs = [j for j in chosen.jobs if j.setting == setting_of(METHODS[j.method])]
    rivals = {job.method: inputs.named_method(job.method) for job in jobs}
    new = {
        n: m
        for n, m in inputs.named_methods(methods).items()
        if n != BASELINE and m != rivals.get(n)
    }
    for name in new.keys() & rivals.keys():
        raise ValueError(f"The study has a method called {name!r}; give yours another name.")
    inputs.check_tuning(new.values(), terms.tune, terms.aim)
    inputs.check_tuning((), None, metric)

    names = list(dict.fromkeys(job.dataset for job in jobs if job.dataset in catalogue().index))
    found, before = {}, Run()
    for name in names if new or out else ():
        try:
            found[name] = inputs.benchmark_input(name)
        except DatasetUnavailable as error:
            before.missing_sets[name] = str(error)
    if not (names := [name for name in names if name not in before.missing_sets]):
        raise DatasetUnavailable(next(iter(before.missing_sets.values()), "Name a true benchmark."))

    stored, data = store.load_whole(study), {name: given.data for name, given in found.items()}
    before.results = {job: stored[job] for job in jobs if job.dataset in names}
    places = list(dict.fromkeys((job.dataset, job.split) for job in before.results))
    own = {name: named.method for name, named in new.items()}
    fits = [Job(name, m, split, setting_of(own[m])) for name, split in places for m in own]
    splits: dict[str, list] = {name: [] for name in names}
    for name, split in places if data else ():
        splits[name].append(chosen.protocol.split(Job(name, "", split), data[name]))
    notes = ["The times of the stored rows are from another machine."] * bool(new)
    first, protocol = next(iter(data.values()), None), f"the splits and terms of the study {study}"
    request = Request(found, new | rivals, terms.tune, metric, SEED, [], first, splits, protocol)
    where = (n_jobs, scheduler, out, overwrite, resume, verbose)
    return carry_out(request, chosen.protocol.tasks(fits, data, own), before, notes, where)
