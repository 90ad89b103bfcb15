"""`fit` and `predict`: learning from all of a user's rows, and labelling new ones."""

from dataclasses import replace
from math import isfinite
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlrepro.datasets import Dataset
from mlrepro.datasets.columns.label_columns import Labels
from mlrepro.experiments import checks, inputs, model
from mlrepro.experiments.encoding import encoded_names
from mlrepro.experiments.inputs import Input, Source
from mlrepro.experiments.methods.lookup import aimed_at, is_built_in
from mlrepro.experiments.model import Model
from mlrepro.experiments.named_methods import GivenMethod, NamedMethod, named_method
from mlrepro.experiments.notes import on_unused_columns
from mlrepro.experiments.procedure import Fitted, Procedure
from mlrepro.experiments.reasons import reasons_of
from mlrepro.experiments.recording import first_lines
from mlrepro.experiments.settings import format_setting
from mlrepro.experiments.terms import FAIR, SEED, Terms
from mlrepro.metrics import SET_METRICS, aim_for, check_metric
from mlrepro.models.answers import gives_scores
from mlrepro.models.rules import Rule
from mlrepro.text import counted, option

DEFAULT_METHOD = "blend"
DEFAULT_RULE = "tuned"


def fit(
    train: Source,
    labels: Labels = None,
    *,
    method: GivenMethod | None = None,
    groups: str | ArrayLike | None = None,
    tune: str | None = None,
    metric: str | None = None,
    rule: str | float | None = None,
    seed: int = SEED,
    verbose: bool = True,
    **options: Any,
) -> Model:
    """Fit a method on all of ``train``, and return it for `predict` to use any number of times.

    ``labels`` and ``options`` are those of ``read_dataset``, and ``method``, ``groups``, ``tune``
    and ``metric`` those of ``evaluate``. The default method is "blend".

    ``rule`` says how scores become labels: "own", "cut", "at-least-one", or a number for a fixed
    cut. The default is "tuned", for every method that has scores.
    """
    checks.check_further_keywords(fit, options, checks.READING_OPTIONS)
    terms = _terms(tune=tune, metric=metric, rule=rule, seed=seed)
    named = _checked_method(method, terms)
    reading = {"labels": labels, "groups": groups, **options}
    (given,) = inputs.read_inputs([train], reading).values()
    return _fit(named, given, terms, rule, verbose)


def predict(
    train: Source | Model,
    new: Source,
    labels: Labels = None,
    *,
    method: GivenMethod | None = None,
    groups: str | ArrayLike | None = None,
    tune: str | None = None,
    metric: str | None = None,
    rule: str | float | None = None,
    seed: int | None = None,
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
    ``new`` is a DataFrame, the table has its index. If ``out`` names a CSV file, the table is
    written there too. It warns if nearly all rows get no label.
    """
    checks.check_further_keywords(predict, options, checks.READING_OPTIONS)
    if isinstance(train, Model):
        checks.refuse_unused(
            "The model is fitted already",
            labels=labels,
            method=method,
            groups=groups,
            tune=tune,
            metric=metric,
            rule=rule,
            seed=seed,
        )
        return train.predict(new, out=out, overwrite=overwrite, verbose=verbose, **options)

    model.check_output(out, overwrite, inputs=[train, new])
    terms = _terms(tune=tune, metric=metric, rule=rule, seed=SEED if seed is None else seed)
    named = _checked_method(method, terms)
    reading = {"labels": labels, "groups": groups, **options}
    (given,) = inputs.read_inputs([train], reading, second=new).values()
    # Before the fit, which may be long.
    rows = inputs.read_second(given.data, new, labelled=False, reading=options)
    fitted = _fit(named, given.noting(model.notes_on_new(rows)), terms, rule, verbose)
    table = model.label_rows(fitted, rows, inputs.index_of(new, rows), verbose)
    model.write_predictions(table, out, overwrite)
    return table


def _terms(*, tune: str | None, metric: str | None, rule: str | float | None, seed: int) -> Terms:
    if metric is not None:
        check_metric(metric)
    is_fixed_cut = isinstance(rule, Real) and not isinstance(rule, bool) and isfinite(rule)
    if rule is not None and not is_fixed_cut:
        checks.check_rule(str(rule))
    return replace(
        FAIR,
        search=tune,
        aim=aim_for(metric),
        learns_rules=rule != "own" and not is_fixed_cut,
        seed=seed,
    )


def _checked_method(method: GivenMethod | None, terms: Terms) -> NamedMethod:
    named = named_method(DEFAULT_METHOD if method is None else method)
    checks.check_tuning([named], terms)
    steers_the_rule = terms.learns_rules and terms.aim[0] in SET_METRICS
    is_served = terms.search or steers_the_rule or aimed_at(named.method, terms)
    if len(terms.aim) == 1 and not is_served:
        checks.refuse_unused("Nothing here is chosen for that metric", metric=terms.aim[0])
    return named


def _rule_of(fitted: Fitted, rule: str | float | None, name: str) -> Rule | None:
    """The rule that the model will predict by; None for its own."""
    if rule not in (None, "own", DEFAULT_RULE) and not gives_scores(fitted.model):
        raise ValueError(f"{name} gives no scores, so it cannot follow {option('rule', rule)}.")
    if rule is None or isinstance(rule, str):
        return fitted.rules.get(rule or DEFAULT_RULE)
    return Rule(float(rule))


def _fit(
    named: NamedMethod, given: Input, terms: Terms, rule: str | float | None, verbose: bool
) -> Model:
    given, _ = inputs.with_related_rows(given)
    data = given.data
    given.noting(on_unused_columns(named, data)).introduce(verbose)
    checks.check_size(named, data)
    if verbose:
        print(f"Fitting {named.name} on {counted(len(data.Y), 'row')}.", flush=True)

    # New rows may have gaps where the training rows have none, so there is always an encoder.
    procedure = Procedure.of(named.method, terms, data, encodes=True)
    if is_built_in(named.method.estimator) and "verbose" in procedure.estimator.get_params():
        procedure.estimator.set_params(verbose=verbose)
    every_row = np.arange(len(data.Y))
    fitted = procedure.fit(procedure.training_rows(data, every_row), terms.seed)

    notes = [f"{named.name} warned: {text}" for text in first_lines(fitted.warnings)]
    if terms.search:
        chosen = format_setting(fitted.chosen) or "nothing, for want of a grid"
        notes.append(f"Tuning chose {chosen}.")
    if verbose:
        inputs.print_notes(notes)
    return Model(
        method=named.name,
        estimator=fitted.model,
        prepare=fitted.prepare,
        feature_names=encoded_names(fitted.prepare, data),
        layout=_without_rows(data),
        empty_share=data.empty_share,
        notes=notes,
        label_frequencies=data.Y.mean(axis=0),
        rule=_rule_of(fitted, rule, named.name),
        rule_name=DEFAULT_RULE if rule is None else str(rule),
        reasons=reasons_of(procedure, fitted, data, every_row),
    )


def _without_rows(data: Dataset) -> Dataset:
    """A model may be handed on, and must not take the training data with it."""
    return replace(
        data,
        X=data.X[:0].copy(),
        Y=data.Y[:0].copy(),
        identifiers={name: [] for name in data.identifiers},
        test_rows=None,
        texts=None,
        groups=None,
        frame_rows=None,
    )
