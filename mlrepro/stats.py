"""Comparing methods over several data sets (Demšar 2006).

Each function takes a table with a row for each data set and a column for each method.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats


class Friedman(NamedTuple):
    """Friedman's χ², corrected for ties, and its p-value."""

    statistic: float
    p_value: float


def _complete(scores: pd.DataFrame) -> pd.DataFrame:
    if scores.shape[0] < 1 or scores.shape[1] < 2:
        raise ValueError("A comparison needs at least one data set and two methods.")
    for row, column in np.argwhere(scores.isna().to_numpy())[:1]:
        raise ValueError(
            f"The score of {scores.columns[column]} on {scores.index[row]} is missing."
        )
    return scores.astype(float).round(12)  # equal means stay tied, whatever the order of summing


def ranks(scores: pd.DataFrame, higher_is_better: bool = True) -> pd.DataFrame:
    """Each method's rank on each set. The best is 1, and ties share their mean rank."""
    return _complete(scores).rank(axis=1, ascending=not higher_is_better)


def mean_ranks(scores: pd.DataFrame, higher_is_better: bool = True) -> pd.Series:
    """Each method's mean rank, best first."""
    return ranks(scores, higher_is_better).mean().sort_values(kind="stable")


def friedman(scores: pd.DataFrame) -> Friedman:
    """Test whether all methods rank alike."""
    n, k = scores.shape
    deviations = ranks(scores).to_numpy() - (k + 1) / 2
    spread = np.sum(deviations**2)
    statistic = (k - 1) * n**2 * np.sum(deviations.mean(axis=0) ** 2) / spread if spread else 0.0
    return Friedman(float(statistic), float(stats.chi2.sf(statistic, k - 1)))


def _rank_unit(n_methods: int, n_datasets: int) -> float:
    return float(np.sqrt(n_methods * (n_methods + 1) / (12 * n_datasets)))


def critical_difference(n_methods: int, n_datasets: int, alpha: float = 0.05) -> float:
    """Nemenyi's least significant gap between two mean ranks."""
    quantile = stats.studentized_range.ppf(1 - alpha, n_methods, np.inf)
    return float(quantile * _rank_unit(n_methods, n_datasets))


def nemenyi(scores: pd.DataFrame) -> pd.DataFrame:
    """Nemenyi's p-value for each pair of methods."""
    (n, k), mean = scores.shape, ranks(scores).mean().to_numpy()
    gaps = np.abs(mean[:, None] - mean) / _rank_unit(k, n)
    return pd.DataFrame(stats.studentized_range.sf(gaps, k, np.inf), scores.columns, scores.columns)


def indistinct_groups(mean_rank: pd.Series, difference: float) -> list[list[str]]:
    """The largest groups of two or more methods whose mean ranks lie within `difference`."""
    ordered = mean_rank.sort_values(kind="stable")
    groups: list[list[str]] = []
    for start, rank in enumerate(ordered):
        rest = ordered.iloc[start:]
        group = list(rest.index[rest - rank < difference])
        if len(group) > 1 and not (groups and group[-1] in groups[-1]):
            groups.append(group)
    return groups


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment of a family of p-values."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def wilcoxon_holm(scores: pd.DataFrame, control: str | None = None) -> pd.DataFrame:
    """Wilcoxon's signed-rank test for each pair of methods, or of `control` against each other."""
    scores = _complete(scores)
    if control is not None and control not in scores:
        raise ValueError(f"The control {control!r} is not among the methods.")
    others = [(control, method) for method in scores if method != control]
    rows = []
    for first, second in combinations(scores, 2) if control is None else others:
        gaps = (scores[first] - scores[second]).round(12)
        p_value = stats.wilcoxon(gaps).pvalue if gaps.any() else 1.0
        rows.append((first, second, (gaps > 0).sum(), (gaps < 0).sum(), p_value))
    table = pd.DataFrame(rows, columns=["first", "second", "higher", "lower", "p_value"])
    return table.assign(p_holm=holm(table["p_value"].to_numpy()))
