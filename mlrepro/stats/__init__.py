"""Comparing methods over several data sets (Demšar 2006), or on one.

`scores` is a table with a row for each data set and a column for each method. In every test, two
scores tie if rounding can explain their `gap`.
"""

from mlrepro.stats.by_pair import (
    ALPHA,
    FEWEST_SETS_FOR_A_VERDICT,
    differences,
    holm,
    margin_for,
    wilcoxon_holm,
)
from mlrepro.stats.by_rank import (
    ENOUGH_FOR_F,
    Friedman,
    bonferroni_dunn,
    critical_difference,
    difference_by_signs,
    difference_from_control,
    friedman,
    iman_davenport,
    indistinct_groups,
    mean_ranks,
    nemenyi,
    ranks,
)
from mlrepro.stats.on_one_set import corrected_t_test, swap_test
from mlrepro.stats.ties import gap

__all__ = [
    "ALPHA",
    "ENOUGH_FOR_F",
    "FEWEST_SETS_FOR_A_VERDICT",
    "Friedman",
    "bonferroni_dunn",
    "corrected_t_test",
    "critical_difference",
    "difference_by_signs",
    "difference_from_control",
    "differences",
    "friedman",
    "gap",
    "holm",
    "iman_davenport",
    "indistinct_groups",
    "margin_for",
    "mean_ranks",
    "nemenyi",
    "ranks",
    "swap_test",
    "wilcoxon_holm",
]
