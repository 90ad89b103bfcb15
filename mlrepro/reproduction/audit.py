"""Checking a published row of metrics against the identities and bounds that they must obey."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from inspect import signature
from typing import Any, NamedTuple

import pandas as pd

from mlrepro.datasets import Dataset, describe
from mlrepro.metrics import SET_METRICS
from mlrepro.reproduction.published import BLOG_COLUMNS
from mlrepro.reproduction.results import dataset_statistics

MOST_FOLDS = 10


def _harmonic(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a > 0 and b > 0 else 0.0


# Each rule says that a metric is at most a bound. Every bound is concave, so it survives averaging
# over folds, and increasing, so rounding is allowed for by raising its arguments. `right` is 1 −
# hamming_loss, `empty` the share of rows with no label, and `q` the number of labels.
RULES: list[tuple[str, str, Callable[..., float]]] = [
    ("hamming_accuracy = 1 − hamming_loss", "hamming_accuracy", lambda right: right),
    ("hamming_accuracy = 1 − hamming_loss", "right", lambda hamming_accuracy: hamming_accuracy),
    ("subset_accuracy ≤ 1 − hamming_loss", "subset_accuracy", lambda right: right),
    ("jaccard_accuracy ≤ 1 − hamming_loss", "jaccard_accuracy", lambda right: right),
    (
        "subset_accuracy ≥ 1 − labels × hamming_loss",
        "right",
        lambda subset_accuracy, q: 1 - (1 - subset_accuracy) / q,
    ),
    (
        "subset_accuracy ≤ jaccard_accuracy + share of rows with no label",
        "subset_accuracy",
        lambda jaccard_accuracy, empty: jaccard_accuracy + empty,
    ),
    (
        "subset_accuracy ≤ example_f1 + share of rows with no label",
        "subset_accuracy",
        lambda example_f1, empty: example_f1 + empty,
    ),
    ("jaccard_accuracy ≤ example_f1", "jaccard_accuracy", lambda example_f1: example_f1),
    ("jaccard_accuracy ≤ f_of_means", "jaccard_accuracy", lambda f_of_means: f_of_means),
    (
        "jaccard_accuracy ≤ example_precision",
        "jaccard_accuracy",
        lambda example_precision: example_precision,
    ),
    (
        "jaccard_accuracy ≤ example_recall",
        "jaccard_accuracy",
        lambda example_recall: example_recall,
    ),
    (
        "example_f1 ≤ 2J / (1 + J), with J = jaccard_accuracy",
        "example_f1",
        lambda jaccard_accuracy: _harmonic(jaccard_accuracy, 1),
    ),
    ("example_f1 ≤ f_of_means", "example_f1", lambda f_of_means: f_of_means),
    *(
        (
            f"{metric} ≤ the harmonic mean of example_precision and example_recall",
            metric,
            lambda example_precision, example_recall: _harmonic(example_precision, example_recall),
        )
        for metric in ("example_f1", "f_of_means")
    ),
    (
        "example_gmean ≤ √example_recall",
        "example_gmean",
        lambda example_recall: example_recall**0.5,
    ),
]


class Violation(NamedTuple):
    """A rule that a row breaks, and by how much, after rounding has been allowed for."""

    rule: str
    excess: float

    def __str__(self) -> str:
        return f"{self.rule} fails by {self.excess:.4f}"


def audit_row(
    row: Mapping[str, float] | pd.Series,
    dataset: str | Dataset | None = None,
    *,
    columns: Mapping[str, str] = BLOG_COLUMNS,
    digits: int | None = None,
) -> list[Violation]:
    """The identities and bounds that a row of results breaks, under either convention for 0/0.

    Parameters
    ----------
    row : mapping
        Values by metric key, or by the names in `columns`. They may be means over folds.
    dataset : str or Dataset, optional
        Adds the rules that need the number of labels, or the share of rows with no label. The
        latter assume that every row was tested once, in at most ten folds.
    columns : mapping
        The metric that each published name is taken to mean; by default, as the blog defines them.
    digits : int, optional
        The decimals to which the row was rounded; by default, the most that it shows.

    Examples
    --------
    >>> from mlrepro import audit_row
    >>> print(*audit_row({"hamming_loss": 0.30, "subset_accuracy": 0.80}))
    subset_accuracy ≤ 1 − hamming_loss fails by 0.0900
    """
    given = {name: value for name, value in row.items() if not pd.isna(value)}
    if unknown := [name for name in given if columns.get(name, name) not in SET_METRICS]:
        known = ", ".join([*columns, *SET_METRICS])
        raise ValueError(f"Unknown metric {unknown[0]!r}; the known ones are {known}.")
    values = {columns.get(name, name): float(value) for name, value in given.items()}
    if len(values) < len(given):
        raise ValueError("Two names in the row stand for the same metric.")
    facts = _facts(dataset)
    if outside := {name: v for name, v in values.items() if not 0 <= v <= 1}:
        return [Violation(f"0 ≤ {name} ≤ 1", max(-v, v - 1)) for name, v in outside.items()]

    if digits is None:
        digits = max([2, *(-int(Decimal(repr(v)).as_tuple().exponent) for v in values.values())])
    rounding = 0.5 * 10.0**-digits + 1e-12
    if "hamming_loss" in values:
        values["right"] = 1 - values["hamming_loss"]
    highest = {name: value + rounding for name, value in values.items()} | facts
    violations = []
    for rule, metric, bound in RULES:
        needs = signature(bound).parameters
        if metric in values and all(name in highest for name in needs):
            excess = values[metric] - rounding - bound(*(highest[name] for name in needs))
            if excess > 0:
                violations.append(Violation(rule, excess))
    return violations


def _facts(dataset: str | Dataset | None) -> dict[str, float]:
    if dataset is None:
        return {}
    facts: Any
    if isinstance(dataset, Dataset):
        facts = describe(dataset)
    elif dataset.lower() in (known := dataset_statistics()).index:
        facts = known.loc[dataset.lower()]
    else:
        raise ValueError(
            f"Unknown data set {dataset!r}; the known ones are {', '.join(known.index)}."
        )
    # The rows with no label may all fall into the smaller folds.
    smallest_folds = max(facts["rows"] - MOST_FOLDS + 1, facts["rows"] / 2)
    return {"q": facts["labels"], "empty": facts["empty_rows"] / smallest_folds}
