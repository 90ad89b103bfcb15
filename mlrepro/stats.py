"""Comparing methods over several data sets (Demšar 2006), or over the splits of one.

`scores` is a table with a row for each data set and a column for each method.
"""

import math
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

#: The random draws of a permutation test, or of a bootstrap.
SHUFFLES = 10_000
#: On fewer sets, Wilcoxon's test cannot reach 5%, and no pair gets a verdict.
FEWEST_SETS_FOR_A_VERDICT = 6
#: With fewer degrees of freedom than this, the F distribution misleads.
ENOUGH_FOR_F = 100


class Friedman(NamedTuple):
    """The statistic of Friedman's test, in either of its forms, and its p-value."""

    statistic: float
    p_value: float


def _complete(scores: pd.DataFrame) -> pd.DataFrame:
    """The scores as numbers, checked to have no gap."""
    if scores.shape[0] < 1 or scores.shape[1] < 2:
        raise ValueError("A comparison needs at least one data set and two methods.")
    missing = np.argwhere(scores.isna().to_numpy())
    if len(missing):
        row, column = missing[0]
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


def nemenyi(scores: pd.DataFrame) -> pd.DataFrame:
    """Nemenyi's p-value for each pair of methods."""
    n, k = scores.shape
    mean = ranks(scores).mean().to_numpy()
    gaps = np.abs(mean[:, None] - mean) / _rank_unit(k, n)
    p_values = stats.studentized_range.sf(gaps, k, np.inf)
    return pd.DataFrame(p_values, index=scores.columns, columns=scores.columns)


def bonferroni_dunn(scores: pd.DataFrame, control: str) -> pd.Series:
    """The p-value of each other method's mean rank against the control's, times their number."""
    _check_control(scores, control)
    n, k = scores.shape
    mean = ranks(scores).mean()
    z = (mean.drop(control) - mean[control]).abs() / (np.sqrt(2) * _rank_unit(k, n))
    return pd.Series(2 * stats.norm.sf(z) * (k - 1), z.index).clip(upper=1)


def _check_control(scores: pd.DataFrame, control: str) -> None:
    if control not in scores:
        known = ", ".join(map(str, scores))
        raise ValueError(f"The control {control!r} is not among the methods: {known}.")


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


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment of a family of p-values."""
    still_in_play = np.arange(len(p_values), 0, -1)
    adjusted = np.empty(len(p_values))
    adjusted[np.argsort(p_values)] = np.maximum.accumulate(np.sort(p_values) * still_in_play)
    return np.minimum(adjusted, 1)


def wilcoxon_holm(scores: pd.DataFrame, control: str | None = None) -> pd.DataFrame:
    """Wilcoxon's signed-rank test for each pair of methods, or of `control` against each other."""
    scores = _complete(scores)
    if control is None:
        pairs = list(combinations(scores, 2))
    else:
        _check_control(scores, control)
        pairs = [(control, method) for method in scores if method != control]
    rows = []
    for first, second in pairs:
        gaps = (scores[first] - scores[second]).round(12)
        p_value = stats.wilcoxon(gaps).pvalue if gaps.any() else 1.0
        rows.append((first, second, (gaps > 0).sum(), (gaps < 0).sum(), p_value))
    table = pd.DataFrame(rows, columns=["first", "second", "higher", "lower", "p_value"])
    return table.assign(p_holm=holm(table["p_value"].to_numpy()))


def differences(
    scores: pd.DataFrame, control: str | None = None, margin: float = 0.01
) -> pd.DataFrame:
    """For the pairs of `wilcoxon_holm`: wins, losses, the median difference and a verdict.

    Higher scores are better. `low` and `high` bound the median's 90% bootstrap interval. A pair is
    "equivalent" if that lies within ±`margin`; else the first is "better" or "worse" if Holm's
    p-value is below 0.05; else it is "undecided", as every pair is on fewer than six sets.
    """
    n = len(scores)
    table = wilcoxon_holm(scores, control).set_index(["first", "second"])
    table = table.rename(columns={"higher": "wins", "lower": "losses"}).drop(columns="p_value")
    gaps = np.array([scores[first] - scores[second] for first, second in table.index], float)
    draws = np.random.default_rng(0).integers(n, size=(SHUFFLES, n))
    resampled_medians = [np.median(gap[draws], axis=1) for gap in gaps]
    low, high = np.quantile(resampled_medians, [0.05, 0.95], axis=1)
    median = np.median(gaps, axis=1)
    differs = table["p_holm"] < 0.05
    within_margin = np.maximum(-low, high) <= margin
    cases = {  # the first that holds decides
        "equivalent": within_margin & (n >= FEWEST_SETS_FOR_A_VERDICT),
        "better": differs & (median > 0),
        "worse": differs,
    }
    verdict = np.select(list(cases.values()), list(cases), default="undecided")
    return table.assign(median=median, low=low, high=high, verdict=verdict)


def corrected_t_test(gaps: np.ndarray, test_over_train: float) -> float:
    """The p-value of two methods' gaps on the splits of one set (Nadeau and Bengio 2003).

    Splits share training rows, so their gaps agree more than independent ones would. The test
    widens the variance by `test_over_train`, the number of test rows for each training row.
    """
    if len(gaps) < 2:
        raise ValueError("A t-test needs at least two splits.")
    error = np.sqrt(np.var(gaps, ddof=1) * (1 / len(gaps) + test_over_train))
    if error == 0:
        return float(np.mean(gaps) == 0)
    return float(2 * stats.t.sf(abs(np.mean(gaps)) / error, len(gaps) - 1))
