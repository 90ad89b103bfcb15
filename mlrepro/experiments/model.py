"""A method that has learnt from all of a user's rows, and is kept to label new ones."""

from dataclasses import dataclass, replace
from typing import Any

from mlrepro.datasets import Dataset
from mlrepro.datasets.identifiers import identifier_features
from mlrepro.datasets.labels import Labels
from mlrepro.experiments.durations import announce_long_fits
from mlrepro.experiments.encoding import encoded_names, make_encoder
from mlrepro.experiments.entrants import Entrant, check_tuning, enter
from mlrepro.experiments.inputs import Source, read_inputs
from mlrepro.experiments.jobs import format_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.procedure import first_lines
from mlrepro.experiments.splits import SEED

__all__ = ["Model", "fit"]

DEFAULT_METHOD = "br"


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    r"""What `fit` returns, and `predict` takes in place of the training data.

    `joblib.dump` saves it, for the same versions of mlrepro and its libraries. Loading such a file
    runs code, so load only your own.

    Attributes
    ----------
    method : str
        The method's name.
    estimator : the fitted scikit-learn classifier
    prepare : the fitted steps that fill, encode and scale the features for `estimator`
    feature_names, label_names : list of str
        The estimator's columns, such as "tempo", "key = minor" and "lyrics: love", and its labels.
    layout : Dataset
        The training data's columns and conventions, with none of its rows.
    empty_share : float
        The share of the training rows that had no label.
    notes : list of str
        The method's warnings, and what tuning chose.

    Examples
    --------
    >>> from pathlib import Path
    >>> from mlrepro import fit
    >>> rows = "80,folk\n140,rock\n100,folk;rock\n"
    >>> _ = Path("songs.csv").write_text("tempo,genres\n" + rows)
    >>> model = fit("songs.csv", labels="genres", method="cfdl", verbose=False)  # a Model
    >>> list(model.specific_features()["rock"])
    ['tempo']
    """

    method: str
    estimator: Any
    prepare: Any
    feature_names: list[str]
    layout: Dataset
    empty_share: float
    notes: list[str]

    @property
    def label_names(self) -> list[str]:
        return self.layout.label_names

    def specific_features(self) -> dict[str, dict[str, float]]:
        """For each label, the features that CFDL uses and their weights, strongest first."""
        return self._readable().specific_features(self.feature_names, self.label_names)

    def dependent_labels(self) -> dict[str, dict[str, float]]:
        """For each label, the labels that it depends on in CFDL, strongest first."""
        return self._readable().dependent_labels(self.label_names)

    def _readable(self) -> Any:
        if not hasattr(self.estimator, "specific_features"):
            raise ValueError(f'{self.method} has no such weights to show; fit with method="cfdl".')
        return self.estimator

    def __repr__(self) -> str:
        shape = f"{len(self.feature_names)} features, {len(self.label_names)} labels"
        return f"Model({self.method} on {self.layout.name!r}: {shape})"


def fit(
    train: Source,
    labels: Labels = None,
    *,
    method: Any = None,
    tune: str | None = None,
    metric: str | None = None,
    seed: int = SEED,
    verbose: bool = True,
    **options: Any,
) -> Model:
    r"""Fit a method on all of ``train``, and return it for `predict` to use any number of times.

    ``labels`` and ``options`` are those of ``read_dataset``, and ``method``, ``tune`` and
    ``metric`` those of ``evaluate``. The default method is "br"; we advise "blend".

    Examples
    --------
    >>> from mlrepro import fit
    >>> fit("yeast", method="mlknn", verbose=False)
    Model(mlknn on 'yeast': 103 features, 14 labels)
    """
    entrant = checked_entrant(method, tune, metric)
    (given,) = read_inputs([train], labels, options).values()
    given.introduce(verbose)
    return fit_entrant(entrant, given.data, tune, metric, seed, verbose)


def checked_entrant(method: Any, tune: str | None, metric: str | None) -> Entrant:
    entrant = enter(DEFAULT_METHOD if method is None else method)
    check_tuning([entrant], tune, metric)
    return entrant


def fit_entrant(
    entrant: Entrant, data: Dataset, tune: str | None, metric: str | None, seed: int, verbose: bool
) -> Model:
    entrant.check_size(data)
    if verbose:
        announce_long_fits(data, [entrant], [len(data.Y)], tune)
    procedure = entrant.procedure(data, make_encoder(data), tune, metric)
    if entrant.flag in METHODS and "verbose" in procedure.estimator.get_params():
        procedure.estimator.set_params(verbose=verbose)
    fitted = procedure.fit(data.X, data.Y, seed)
    notes = [f"{entrant.name} warned: {text}" for text in first_lines(fitted.warnings)]
    if tune:
        chosen = format_setting(fitted.chosen) or "nothing, for want of a grid"
        notes.append(f"Tuning chose {chosen}.")
    if verbose:
        print(*(f"Note: {note}\n" for note in notes), sep="", end="")
    carried: dict[str, list[str]] = {n: [] for n in (*data.identifiers, *identifier_features(data))}
    layout = replace(
        data, X=data.X[:0].copy(), Y=data.Y[:0].copy(), identifiers=carried, test_rows=None
    )
    names = encoded_names(fitted.prepare, data)
    return Model(entrant.name, fitted.model, fitted.prepare, names, layout, data.empty_share, notes)
