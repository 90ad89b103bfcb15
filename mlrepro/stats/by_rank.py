"""Tests of the methods' mean ranks over several data sets (Demšar 2006)."""

import math
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from mlrepro.stats.tables import check_control, complete
from mlrepro.stats.ties import tied_ranks

#: The most shuffles of a permutation test.
SHUFFLES = 10_000
#: With fewer degrees of freedom than this, the F distribution misleads.
ENOUGH_FOR_F = 100


class Friedman(NamedTuple):
    """The statistic of Friedman's test, in either of its forms, and its p-value."""

    statistic: float
    p_value: float


def ranks(scores: pd.DataFrame, higher_is_better: bool = True) -> pd.DataFrame:
    """Each method's rank on each set. The best is 1, and ties share their mean rank."""
    values = complete(scores).to_numpy()
    if higher_is_better:
        values = -values
    return pd.DataFrame(tied_ranks(values), index=scores.index, columns=scores.columns)


def mean_ranks(scores: pd.DataFrame, higher_is_better: bool = True) -> pd.Series:
    """Each method's mean rank, best first."""
    return ranks(scores, higher_is_better).mean().sort_values(kind="stable")


def friedman(scores: pd.DataFrame) -> Friedman:
    """Test whether all methods rank alike, by Friedman's χ² with a correction for ties.

    This p-value is the textbook's approximation; on few sets, take that of `iman_davenport`.
    """
    n, k = scores.shape
    deviations = ranks(scores).to_numpy() - (k + 1) / 2
    spread = np.sum(deviations**2)
    if spread == 0:  # every set ties all methods
        return Friedman(statistic=0.0, p_value=1.0)
    statistic = (k - 1) * n**2 * np.sum(deviations.mean(axis=0) ** 2) / spread
    return Friedman(float(statistic), float(stats.chi2.sf(statistic, k - 1)))


def iman_davenport(scores: pd.DataFrame) -> Friedman:
    """Friedman's test as an F statistic. It needs two data sets.

    F's usual p-value misleads on a small table. There, it comes from shuffling each set's ranks:
    in every way if there are at most 10,000, and else in as many random ways.
    """
    n, k = scores.shape
    chi_squared = friedman(scores).statistic
    if n < 2:
        raise ValueError("Iman and Davenport's test needs at least two data sets.")
    disagreement = round(n * (k - 1) - chi_squared, 9)
    statistic = (n - 1) * chi_squared / disagreement if disagreement else math.inf
    if n * (k - 1) >= ENOUGH_FOR_F and disagreement:
        return Friedman(statistic, float(stats.f.sf(statistic, k - 1, (k - 1) * (n - 1))))
    return Friedman(statistic, _p_value_by_shuffling(ranks(scores).to_numpy()))


def _p_value_by_shuffling(ranked: np.ndarray) -> float:
    """The share of shuffles that spread the methods' rank sums as widely as the true ranks do.

    The true ranks are the first of the shuffles.
    """
    n, k = ranked.shape
    first, *others = ranked
    if math.factorial(k) ** (n - 1) <= SHUFFLES:  # one set's order may stay as it is
        shuffled = np.array(list(product(*map(permutations, others))))
    else:
        shuffled = np.random.default_rng(0).permuted(np.tile(others, (SHUFFLES, 1, 1)), axis=2)
        shuffled[0] = others
    spread = np.sum((first + shuffled.sum(axis=1)) ** 2, axis=1)
    return float(np.mean(spread >= spread[0]))


def _rank_unit(n_methods: int, n_datasets: int) -> float:
    """The standard error of one mean rank, in the form that the studentised range takes."""
    return float(np.sqrt(n_methods * (n_methods + 1) / (12 * n_datasets)))


def critical_difference(n_methods: int, n_datasets: int, alpha: float = 0.05) -> float:
    """Nemenyi's least significant gap between two mean ranks."""
    quantile = stats.studentized_range.ppf(1 - alpha, n_methods, np.inf)
    return float(quantile * _rank_unit(n_methods, n_datasets))


def difference_from_control(n_methods: int, n_datasets: int) -> float:
    """Bonferroni–Dunn's least significant gap from a control's mean rank, at 5%."""
    quantile = stats.norm.isf(0.025 / (n_methods - 1))
    return float(quantile * np.sqrt(2) * _rank_unit(n_methods, n_datasets))


def difference_by_signs(n_datasets: int) -> float:
    """The least significant gap between the mean ranks of just two methods, at 5%.

    That gap only counts wins, so the sign test judges it exactly. It moves in steps, and this is
    half a step short of the first that is significant.
    """
    fewest_wins = stats.binom.isf(0.025, n_datasets, 0.5) + 1
    losses = n_datasets - fewest_wins
    return float((fewest_wins - losses - 0.5) / n_datasets)


def nemenyi(scores: pd.DataFrame) -> pd.DataFrame:
    """Nemenyi's p-value for each pair of methods."""
    n, k = scores.shape
    mean = ranks(scores).mean().to_numpy()
    gaps = np.abs(mean[:, None] - mean) / _rank_unit(k, n)
    p_values = stats.studentized_range.sf(gaps, k, np.inf)
    return pd.DataFrame(p_values, index=scores.columns, columns=scores.columns)


def bonferroni_dunn(scores: pd.DataFrame, control: str) -> pd.Series:
    """The p-value of each other method's mean rank against the control's, times their number."""
    check_control(scores, control)
    n, k = scores.shape
    mean = ranks(scores).mean()
    z = (mean.drop(control) - mean[control]).abs() / (np.sqrt(2) * _rank_unit(k, n))
    return pd.Series(2 * stats.norm.sf(z) * (k - 1), z.index).clip(upper=1)


def indistinct_groups(mean_rank: pd.Series, difference: float) -> list[list[str]]:
    """The largest groups of two or more methods whose mean ranks lie within `difference`."""
    ordered = mean_rank.sort_values(kind="stable")
    groups: list[list[str]] = []
    for start, rank in enumerate(ordered):
        rest = ordered.iloc[start:]
        group = list(rest.index[rest - rank < difference])
        if len(group) < 2:
            continue
        reaches_further = not groups or group[-1] not in groups[-1]
        if reaches_further:
            groups.append(group)
    return groups
