"""Methods ranked over several data sets, with the tests that Demšar (2006) recommends."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mlrepro import stats
from mlrepro.text import listed


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """What `Evaluation.ranks` returns. Printed, it gives its table and its tests in words.

    Attributes
    ----------
    scores : DataFrame
        Data sets by the methods that have every cell.
    left_out : list of str
        The other methods.
    control : str
        The method that Bonferroni–Dunn tests the others against.
    """

    scores: pd.DataFrame
    higher_is_better: bool
    control: str
    left_out: list[str]

    @classmethod
    def of(cls, table: pd.DataFrame, higher_is_better: bool, control: str | None = None) -> Self:
        scores = table.dropna(axis=1)
        left_out = [name for name in table if name not in scores]
        if scores.shape[1] < 2:
            raise ValueError(
                f"Ranks need two methods with a score on every set. Left out: {listed(left_out)}."
            )
        if control is not None and control not in scores:
            raise ValueError(
                f"The control {control!r} is not among those with every score: {listed(scores)}."
            )
        return cls(scores, higher_is_better, control or scores.columns[0], left_out)

    @property
    def mean_ranks(self) -> pd.Series:
        """Each method's mean rank, best first. The best on a set has rank 1."""
        return stats.mean_ranks(self.scores, self.higher_is_better)

    @property
    def friedman(self) -> stats.Friedman:
        """Iman and Davenport's F and its p-value: do all methods rank alike? NaN for one set."""
        if len(self.scores) < 2:
            return stats.Friedman(math.nan, math.nan)
        return stats.iman_davenport(self.scores)

    @property
    def nemenyi(self) -> pd.DataFrame:
        """The p-value of each pair of methods."""
        return stats.nemenyi(self.scores).clip(lower=self._exact_for_a_pair)

    @property
    def critical_difference(self) -> float:
        """The least gap between two mean ranks that Nemenyi's test accepts, at 5%."""
        return stats.critical_difference(*reversed(self.scores.shape))

    @property
    def bonferroni_dunn(self) -> pd.Series:
        """The adjusted p-value of each other method against the control."""
        return stats.bonferroni_dunn(self.scores, self.control).clip(lower=self._exact_for_a_pair)

    @property
    def _exact_for_a_pair(self) -> float:
        """For two methods these tests only approximate Friedman's, and too boldly."""
        return np.nan_to_num(self.friedman.p_value) if self.scores.shape[1] == 2 else 0

    @property
    def has_too_few_sets(self) -> bool:
        """Whether even winning on every set could be a matter of chance, at 5%."""
        return len(self.scores) < 6

    def to_frame(self) -> pd.DataFrame:
        """Each method's mean rank, and its p-value against the control."""
        table = self.mean_ranks.to_frame("mean rank").rename_axis(None)
        return table.assign(**{f"p against {self.control} (Bonferroni–Dunn)": self.bonferroni_dunn})

    def in_words(self) -> list[str]:
        """The tests' results, and who was left out, as sentences."""
        (n, k), (statistic, p_value) = self.scores.shape, self.friedman
        by_f = n * (k - 1) >= stats.ENOUGH_FOR_F and math.isfinite(statistic)
        sentences = [
            f"Friedman's test of {k} methods on {n} data sets gives Iman and Davenport's "
            f"F = {statistic:.2f}, and {'' if by_f else 'by permutation '}p = {p_value:.2g}.",
            f"By Nemenyi's test at 5%, two mean ranks differ if they are "
            f"{self.critical_difference:.2f} apart.",
        ]
        if n < 2:
            sentences = ["One data set is too few to test ranks."]
        elif self.has_too_few_sets:
            sentences.append(f"{n} sets are too few for ranks to tell two close methods apart.")
        if self.left_out:
            sentences.append(f"Left out, as a score is missing: {listed(self.left_out)}.")
        return sentences

    def renamed(self, titles: Mapping[str, str]) -> Self:
        scores, left_out = self.scores.rename(columns=titles), [titles[m] for m in self.left_out]
        return replace(self, scores=scores, control=titles[self.control], left_out=left_out)

    def __repr__(self) -> str:
        table = self.to_frame().to_string(float_format="{:.3f}".format, na_rep="–")
        return "\n".join([table, *self.in_words()])
