"""Checking a published row of metrics against the identities and bounds that they must obey."""

from collections.abc import Mapping
from decimal import Decimal
from inspect import signature
from itertools import product
from math import inf
from typing import Any, NamedTuple

import pandas as pd

from mlrepro.audit.rules import RULES
from mlrepro.datasets import Dataset, describe
from mlrepro.metrics import METRICS
from mlrepro.reproduction.published import BLOG_COLUMNS
from mlrepro.reproduction.tables import dataset_statistics

MOST_FOLDS = 10
#: The share by which the density of the test rows may differ from that of the whole set.
SLACK = 0.1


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
    digits: int | Mapping[str, int] | None = None,
    slack: float = SLACK,
) -> list[Violation]:
    """The identities and bounds that a row of results breaks, under either convention for 0/0.

    Parameters
    ----------
    row : mapping
        Values by metric key, or by the names in `columns`. They may be means over folds.
    dataset : str or Dataset, optional
        Adds the rules that need its number of labels, its label density, or its share of rows with
        no label. They assume up to ten folds, or many random splits, that score roughly alike.
    columns : mapping
        The metric that each published name is taken to mean; by default, as the blog defines them.
    digits : int or mapping, optional
        The decimals to which the row, or each value, was rounded; by default, the most it shows.
    slack : float
        The share by which the test rows' density may differ from the set's. A single small test
        split may need more.

    Examples
    --------
    >>> from mlrepro import audit_row
    >>> print(*audit_row({"hamming_loss": 0.30, "subset_accuracy": 0.80}))
    subset_accuracy ≤ 1 − hamming_loss fails by 0.0900
    """
    given = {name: value for name, value in row.items() if not pd.isna(value)}
    if unknown := [name for name in given if columns.get(name, name) not in METRICS]:
        known = ", ".join([*columns, *METRICS])
        raise ValueError(f"Unknown metric {unknown[0]!r}; the known ones are {known}.")
    values = {columns.get(name, name): float(value) for name, value in given.items()}
    if len(values) < len(given):
        raise ValueError("Two names in the row stand for the same metric.")
    if not 0 <= slack <= 1:
        raise ValueError(f"The slack is a share, from 0 to 1; not {slack!r}.")
    ranges = _facts(dataset, slack)
    tops = {name: inf if name == "coverage" else 1 for name in values}
    if outside := {name: v for name, v in values.items() if not 0 <= v <= tops[name] or v == inf}:
        return [Violation(f"0 ≤ {n} ≤ {tops[n]}", max(-v, v - 1)) for n, v in outside.items()]

    if digits is None:
        digits = max([2, *(-int(Decimal(repr(v)).as_tuple().exponent) for v in values.values())])
    for name, (key, value) in zip(given, values.items(), strict=True):
        rounding = 0.5 * 10.0 ** -(digits[name] if isinstance(digits, Mapping) else digits) + 1e-12
        ranges[key] = value - rounding, value + rounding
    violations = []
    for rule, broken_by in RULES:
        needs = signature(broken_by).parameters
        if all(name in ranges for name in needs):
            excess = min(broken_by(*ends) for ends in product(*(ranges[name] for name in needs)))
            if excess > 0:
                violations.append(Violation(rule, excess))
    return violations


def _facts(dataset: str | Dataset | None, slack: float) -> dict[str, tuple[float, ...]]:
    """The ends of the range of each fact that the rules use."""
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
    # Folds differ in size, and a mean of folds gives the rows of the smaller ones more weight.
    uneven = facts["rows"] / max(facts["rows"] - MOST_FOLDS + 1, facts["rows"] / 2)
    empty = facts["empty_rows"] / facts["rows"]
    # At the usual slack, three standard errors of that share over ten random 80/20 splits.
    by_chance = 2 * (empty * (1 - empty) / facts["rows"]) ** 0.5 * slack / SLACK
    # The fewer labels there are in all, the more their density differs between folds.
    positives, density = facts["rows"] * facts["cardinality"], facts["density"]
    slack = max(slack, uneven - 1, 2 / max(positives, 1) ** 0.5)
    is_tiny = positives < 10 * MOST_FOLDS  # so a fold may have no label at all
    return {
        "q": (facts["labels"],),
        "empty": (min(1, max(empty * uneven, empty + by_chance)),),
        "density": (0, 1) if is_tiny else (density * (1 - slack), density * (1 + slack)),
    }
