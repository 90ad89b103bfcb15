"""Learning from all of a user's rows, and labelling new ones."""

import warnings
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlrepro.datasets import Dataset
from mlrepro.datasets.columns.label_columns import Labels
from mlrepro.experiments import inputs
from mlrepro.experiments.costs import announce_long_fits
from mlrepro.experiments.encoding import encoded_names, make_encoder, raw_input_of
from mlrepro.experiments.inputs import NamedMethod, Source
from mlrepro.experiments.jobs import format_setting
from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.procedure import first_lines, reasons_of, recorded_warnings
from mlrepro.experiments.splits import SEED
from mlrepro.files import as_csv, check_free, write_atomically
from mlrepro.models import answers
from mlrepro.wording import tidy_numbers, with_plain_errors

DEFAULT_METHOD = "blend"
NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `fit` returns, and `predict` takes in place of the training data.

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
    """

    method: str
    estimator: Any
    prepare: Any
    feature_names: list[str]
    layout: Dataset
    empty_share: float
    notes: list[str]
    label_frequencies: np.ndarray | None = None
    reasons: dict[str, Any] | None = None

    @property
    def label_names(self) -> list[str]:
        return self.layout.label_names

    def specific_features(self) -> dict[str, dict[str, float]]:
        """For each label, CFDL's features and their weights, strongest first.

        Only those that the data supports are listed, so that about one in twenty is there by
        chance. `estimator.feature_weights_` has them all.
        """
        return self._listed("features", "specific_features", self.feature_names)

    def dependent_labels(self) -> dict[str, dict[str, float]]:
        """For each label, the labels that it depends on in CFDL, by the same standard."""
        return self._listed("labels", "dependent_labels")

    def _listed(self, kind: str, raw: str, *names: list[str]) -> dict[str, dict[str, float]]:
        if self.reasons:
            return self.reasons[kind]
        if not hasattr(self.estimator, raw):
            raise ValueError(f'{self.method} has no such weights to show; fit with method="cfdl".')
        # A model that was saved before version 0.3.0 has no rows to test its weights on.
        warnings.warn("These weights are untested; fit again with CFDL to test them.", stacklevel=3)
        return getattr(self.estimator, raw)(*names, self.label_names)

    def __repr__(self) -> str:
        shape = f"{len(self.feature_names)} features, {len(self.label_names)} labels"
        return f"Model({self.method} on {self.layout.name!r}: {tidy_numbers(shape)})"


@with_plain_errors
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
    """Fit a method on all of ``train``, and return it for `predict` to use any number of times.

    ``labels`` and ``options`` are those of ``read_dataset``, and ``method``, ``tune`` and
    ``metric`` those of ``evaluate``. The default method is "blend".
    """
    named = _checked_method(method, tune, metric)
    (given,) = inputs.read_inputs([train], labels, options).values()
    given.introduce(verbose)
    return _fit(named, given.data, tune, metric, seed, verbose)


def _checked_method(method: Any, tune: str | None, metric: str | None) -> NamedMethod:
    named = inputs.named_method(DEFAULT_METHOD if method is None else method)
    inputs.check_tuning([named], tune, metric)
    return named


def _fit(
    named: NamedMethod,
    data: Dataset,
    tune: str | None,
    metric: str | None,
    seed: int,
    verbose: bool,
) -> Model:
    named.check_size(data)
    if verbose:
        print(f"Fitting {named.name} on {len(data.Y):,} rows.", flush=True)
        announce_long_fits(data, {named.name: named.method}, [len(data.Y)], tune)
    procedure = named.procedure(data, make_encoder(data), tune, metric)
    if named.flag in METHODS and "verbose" in procedure.estimator.get_params():
        procedure.estimator.set_params(verbose=verbose)
    fitted = procedure.fit(raw_input_of(procedure.encoder, data).copy(), data.Y, seed)
    notes = [f"{named.name} warned: {text}" for text in first_lines(fitted.warnings)]
    if tune:
        chosen = format_setting(fitted.chosen) or "nothing, for want of a grid"
        notes.append(f"Tuning chose {chosen}.")
    if verbose:
        inputs.print_notes(notes)
    carried: dict[str, list[str]] = {name: [] for name in data.identifiers}
    no_rows: Any = {"X": data.X[:0].copy(), "Y": data.Y[:0].copy(), "test_rows": None}
    layout = replace(data, identifiers=carried, texts=None, **no_rows)
    learnt = fitted.model, fitted.prepare, encoded_names(fitted.prepare, data)
    of_labels = data.Y.mean(axis=0), reasons_of(fitted, data, slice(None))
    return Model(named.name, *learnt, layout, data.empty_share, notes, *of_labels)


@with_plain_errors
def predict(
    train: Source | Model,
    new: Source,
    labels: Labels = None,
    *,
    method: Any = None,
    tune: str | None = None,
    metric: str | None = None,
    seed: int = SEED,
    out: str | Path | None = None,
    overwrite: bool = False,
    verbose: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Label the rows of ``new``, matching its columns by name to those of ``train``.

    ``train`` is what `fit` returned; or data, which is then fitted with the arguments that `fit`
    takes. The default method is "blend".

    The table has the identifier and text columns of ``new``, the ``row`` number from 1, the
    ``predicted`` labels as text, a 0/1 column for each label, and a ``score:`` column for each. If
    ``out`` names a CSV file, it is written there too. It warns if nearly all rows get no label.
    """
    files = [Path(out).expanduser()] if out else []
    check_free(files, overwrite, inputs=(train, new))
    if files and files[0].suffix.lower() != ".csv":
        raise ValueError(f"Predictions are written as CSV, so --out must end in .csv, not {out}.")
    if isinstance(train, Model):
        settled = {"labels": labels, "method": method, "tune": tune, "metric": metric}
        for name in (name for name, value in settled.items() if value is not None):
            raise ValueError(f"The model is fitted already, so give {name} to `fit` instead.")
        model, unknown = train, inputs.read_second(train.layout, new, False, options)
        notes = _notes_on(unknown)
    else:
        named = _checked_method(method, tune, metric)
        (given,) = inputs.read_inputs([train], labels, options).values()
        unknown = inputs.read_second(
            given.data, new, False, options
        )  # before the fit, which may be long
        replace(given, notes=given.notes + _notes_on(unknown)).introduce(verbose)
        model = _fit(named, given.data, tune, metric, seed, verbose)
        notes = []

    with recorded_warnings() as caught:
        X, q = model.prepare.transform(raw_input_of(model.prepare, unknown)), len(model.label_names)
        Y, scores = (
            answers.predicted_labels(model.estimator, X, q),
            answers.checked_scores(model.estimator, X, q),
        )
    are_margins = not hasattr(model.estimator, "predict_proba")
    if scores is not None and are_margins and model.label_frequencies is not None:
        scores = answers.constants_at_the_ends(scores, model.label_frequencies)
    notes += [f"{model.method} warned: {text}" for text in first_lines(caught)]
    if verbose:
        inputs.print_notes(notes)
    table = _as_table(unknown, model.label_names, Y, scores)
    check_free(files, overwrite)  # again, as another run may have written it meanwhile
    write_atomically({path: as_csv(table.round(6)) for path in files})
    for text in on_empty_predictions(model.method, Y.sum(axis=1), model.empty_share):
        warnings.warn(text, stacklevel=3)
    return table


def _notes_on(new: Dataset) -> list[str]:
    return [f"In {new.name!r}: {note}" for note in new.notes]


def _as_table(
    new: Dataset, names: list[str], Y: np.ndarray, scores: np.ndarray | None
) -> pd.DataFrame:
    taken = set(names)

    def free(name: str) -> str:
        """Labels keep their names; any other column gives way."""
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    columns: dict[str, Any] = {free(name): cells for name, cells in new.identifiers.items()}
    columns[free("row")] = np.arange(1, len(Y) + 1)
    columns[free("predicted")] = ["; ".join(compress(names, row)) for row in Y]
    columns |= zip(names, Y.T, strict=True)
    if scores is not None:
        columns |= zip([free(f"score:{name}") for name in names], scores.T, strict=True)
    return pd.DataFrame(columns)


def on_empty_predictions(method: str, per_row: np.ndarray, empty_share: float) -> list[str]:
    """`per_row` counts each row's predicted labels, and `empty_share` is that of the true ones."""
    empty = np.count_nonzero(per_row == 0)
    if empty < NEARLY_ALL * len(per_row) or empty <= empty_share * len(per_row):
        return []
    remedy = "" if method == "blend" else " The method blend learns a cut that suits rare labels."
    return [
        f"{method} gave no label to {empty:,} of {len(per_row):,} rows, while "
        f"{1 - empty_share:.0%} of the labelled rows have one.{remedy}"
    ]
