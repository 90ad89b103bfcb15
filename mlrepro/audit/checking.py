"""Checking a published row of metrics against the identities and bounds that they must obey."""

from collections.abc import Mapping
from decimal import Decimal
from itertools import product
from math import inf
from typing import Any, NamedTuple

import pandas as pd

from mlrepro.audit.printed_tables import meanings, numbers_of
from mlrepro.audit.rules import RULES, Rule
from mlrepro.datasets import Dataset, describe
from mlrepro.metrics import METRICS
from mlrepro.reproduction.tables import dataset_statistics

MOST_FOLDS = 10
#: The share by which the density of the test rows may differ from that of the whole set.
SLACK = 0.1
#: From a printed coverage, q and the share of empty rows: the range of ours, which counts from 0.
COVERAGES = {
    "places from 0": lambda value, q, empty: (value, value),
    "places from 1": lambda value, q, empty: (value - 1, value - 1 + empty),
    "a share of the labels": lambda value, q, empty: (value * q - 1, value * q),
    "a percentage of the labels": lambda value, q, empty: (value * q / 100 - 1, value * q / 100),
}
_RULES = [Rule(text) for text in RULES]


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
    columns: Mapping[str, str] = {},
    digits: int | Mapping[str, int] | None = None,
    slack: float = SLACK,
) -> list[Violation]:
    """The identities and bounds that a row of results breaks under every usual convention.

    The list is empty if any convention fits. Otherwise it is that of the nearest one.

    Parameters
    ----------
    row : mapping
        Values by metric key, or by any name that `mlrepro audit` knows. They may be means.
    dataset : str or Dataset, optional
        Adds the rules that need its number of labels, its label density, or its share of rows with
        no label. They assume up to ten folds, or many random splits, that score roughly alike.
    columns : mapping
        The metric key for each name whose meaning you know. Other meanings are then not tried.
    digits : int or mapping, optional
        The decimals to which the row, or each value, was rounded; by default, those that it shows.
    slack : float
        The share by which the test rows' density may differ from the set's. A single small test
        split may need more.
    """
    given = {name: str(value) for name, value in row.items() if not pd.isna(value)}
    keys = {name: (columns[name],) if name in columns else meanings(name) for name in given}
    if unknown := [name for name, of in keys.items() if not of or of[0] not in METRICS]:
        raise ValueError(f"Unknown metric {unknown[0]!r}; the known ones are {', '.join(METRICS)}.")
    (values,), _ = numbers_of(pd.DataFrame(given, ["the row"]), keys)
    readings = broken_rules(values, dataset, slack, keys, digits).values()
    return min(readings, key=lambda broken: sum(rule.excess for rule in broken))


def broken_rules(
    values: Mapping[str, Decimal],
    dataset: str | Dataset | None,
    slack: float,
    keys: Mapping[str, tuple[str, ...]],
    digits: int | Mapping[str, int] | None = None,
) -> dict[tuple[tuple[str, str], ...], list[Violation]]:
    """What is broken under each convention, which gives every ambiguous name one meaning."""
    if not 0 <= slack <= 1:
        raise ValueError(f"The slack is a share, from 0 to 1; not {slack!r}.")
    facts, options = _facts(dataset, slack), []
    for name, value in values.items():
        top = inf if keys[name] == ("coverage",) else 1
        if not 0 <= value <= top:
            return {(): [Violation(f"0 ≤ {keys[name][0]} ≤ {top}", float(max(-value, value - 1)))]}
        given = digits.get(name) if isinstance(digits, Mapping) else digits
        unit = 10.0 ** -(max(2, -int(value.as_tuple().exponent)) if given is None else given)
        # Some tables cut digits off where others round.
        ends = float(value) - unit / 2 - 1e-12, float(value) + unit + 1e-12
        choices = {METRICS[key].title: (key, ends) for key in keys[name]}
        if top == inf and facts:
            (q,), (empty,) = facts["labels"], facts["empty_share"]
            choices = {
                title: ("coverage", (ours(ends[0], q, empty)[0], ours(ends[1], q, empty)[1]))
                for title, ours in COVERAGES.items()
            }
        options.append([((name, t) if len(choices) > 1 else None, c) for t, c in choices.items()])
    readings = {}
    for chosen in product(*options):
        ranges = dict(choice for _, choice in chosen)
        readings[tuple(said for said, _ in chosen if said)] = len(ranges), _broken(facts | ranges)
    most = max(count for count, _ in readings.values())  # two names are not read as one metric
    return {reading: broken for reading, (count, broken) in readings.items() if count == most}


def _broken(ranges: Mapping[str, tuple[float, ...]]) -> list[Violation]:
    violations = []
    for rule in (rule for rule in _RULES if set(rule.needs) <= set(ranges)):
        corners = product(*([(name, end) for end in ranges[name]] for name in rule.needs))
        if (excess := min(rule.excess(dict(corner)) for corner in corners)) > 0:
            violations.append(Violation(rule.text, excess))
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
        "labels": (facts["labels"],),
        "empty_share": (min(1, max(empty * uneven, empty + by_chance)),),
        "density": (0, 1) if is_tiny else (density * (1 - slack), density * (1 + slack)),
    }
