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
        """From a table of data sets by methods. By default, the first method is the control."""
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
        return cls(
            scores=scores,
            higher_is_better=higher_is_better,
            control=control or scores.columns[0],
            left_out=left_out,
        )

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
        return stats.nemenyi(self.scores).clip(lower=self._least_p_value)

    @property
    def critical_difference(self) -> float:
        """The least gap between two mean ranks that `test_of_pairs` accepts, at 5%."""
        n_sets, n_methods = self.scores.shape
        if n_methods == 2:
            return stats.difference_by_signs(n_sets)
        return stats.critical_difference(n_methods, n_sets)

    @property
    def difference_from_control(self) -> float:
        """The least gap from the control's mean rank that Bonferroni–Dunn accepts, at 5%."""
        n_sets, n_methods = self.scores.shape
        if n_methods == 2:
            return self.critical_difference
        return stats.difference_from_control(n_methods, n_sets)

    @property
    def test_of_pairs(self) -> str:
        """Nemenyi's test; or for two methods the sign test, of which that is too bold a guess."""
        return "the sign test" if self.scores.shape[1] == 2 else "Nemenyi's test"

    @property
    def bonferroni_dunn(self) -> pd.Series:
        """The adjusted p-value of each other method against the control."""
        return stats.bonferroni_dunn(self.scores, self.control).clip(lower=self._least_p_value)

    @property
    def _least_p_value(self) -> float:
        """Friedman's, for two methods: the pairwise tests then only approximate it, too boldly."""
        if self.scores.shape[1] != 2:
            return 0
        return np.nan_to_num(self.friedman.p_value)

    @property
    def has_too_few_sets(self) -> bool:
        """Whether even winning on every set could be a matter of chance, at 5%."""
        return len(self.scores) < stats.FEWEST_SETS_FOR_A_VERDICT

    def to_frame(self) -> pd.DataFrame:
        """Each method's mean rank, and its p-value against the control."""
        table = self.mean_ranks.to_frame("mean rank").rename_axis(None)
        table[f"p against {self.control} (Bonferroni–Dunn)"] = self.bonferroni_dunn
        return table

    def in_words(self) -> list[str]:
        """The tests' results, and who was left out, as sentences."""
        sentences = self._tests_in_words()
        if self.left_out:
            sentences.append(f"Left out, as a score is missing: {listed(self.left_out)}.")
        return sentences

    def _tests_in_words(self) -> list[str]:
        n_sets, n_methods = self.scores.shape
        if n_sets < 2:
            return ["One data set is too few to test ranks."]
        statistic, p_value = self.friedman
        is_from_f = n_sets * (n_methods - 1) >= stats.ENOUGH_FOR_F and math.isfinite(statistic)
        p_name = "p" if is_from_f else "by permutation p"
        sentences = [
            f"Friedman's test of {n_methods} methods on {n_sets} data sets gives Iman and "
            f"Davenport's F = {statistic:z.2f}, and {p_name} = {p_value:.2g}.",
            f"By {self.test_of_pairs} at 5%, two mean ranks differ if they are "
            f"{self.critical_difference:.2f} apart.",
        ]
        if self.has_too_few_sets:
            sentences.append(
                f"{n_sets} sets are too few for ranks to tell two close methods apart."
            )
        return sentences

    def renamed(self, titles: Mapping[str, str]) -> Self:
        """The same ranking, with each method under its title."""
        return replace(
            self,
            scores=self.scores.rename(columns=titles),
            control=titles[self.control],
            left_out=[titles[method] for method in self.left_out],
        )

    def __repr__(self) -> str:
        table = self.to_frame().to_string(float_format="{:.3f}".format, na_rep="–")
        return "\n".join([table, *self.in_words()])
