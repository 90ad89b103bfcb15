"""The terms of a comparison: every convention under which its methods are fitted and scored."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from mlrepro.datasets import Dataset
from mlrepro.metrics import MEAN_OF_FOUR

SEED = 0

#: A measure of the user's own, from the true labels, the predicted ones and the scores.
Scorer: TypeAlias = Callable[[np.ndarray, np.ndarray, np.ndarray | None], float]
#: Gives some rows of a set a code each, from 0, which is equal for those that must stay together.
Grouping: TypeAlias = Callable[[Dataset, np.ndarray], np.ndarray]


def as_decided_for_the_set(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """The `Grouping` that follows `data.groups`."""
    if data.groups is None:
        return np.arange(len(rows))
    return pd.factorize(data.groups[rows])[0]


@dataclass(frozen=True, kw_only=True, eq=False)
class Terms:
    """Every convention of a comparison. Start from `FAIR` or `PUBLISHED`, and `replace` fields.

    Attributes
    ----------
    grouping : function or None
        Which training rows stay together in tuning, and in the model's own inner splits. With None,
        tuning may part any rows, and the model is told of no groups.
    skips_empty_rows : bool
        Rows with no label are left out of the ranking metrics.
    ranks_constant_labels_at_the_ends : bool
        A label that no training row has ranks last, whatever score the model gives it.
    encodes_benchmarks : bool
        A benchmark's categories get a column each, as those of a user's table always do.
    seeds_benchmarks_by_name : bool
        On a benchmark, a model's seed follows from the set's name, the split and `seed`.
    uses_published_parameters : bool
        A method goes without those safeguards of ours that its paper lacks.
    search : {None, "sweep", "grid"}
        How a method's grid is searched, if at all.
    aim : tuple of str
        The metrics whose mean tuning serves.
    learns_rules : bool
        Every method that has scores is also scored under the other `RULES`, which serve `aim` if
        that is made of label sets, and else the mean of four.
    matches_cardinality : bool
        The method's own cut gives way to one that predicts as many labels as the training rows
        have.
    cuts_for_each_metric : bool
        Each metric of label sets is measured under the cut that served it best in tuning. Columns
        such as `own_micro_f1` keep the method's own.
    most_labels : int, optional
        Only so many of the training rows' commonest labels take part.
    scorers : dict
        Further measures, by name.
    seed : int
        Of tuning's split, and of each `random_state` that is None.
    """

    grouping: Grouping | None = as_decided_for_the_set
    skips_empty_rows: bool = True
    ranks_constant_labels_at_the_ends: bool = True
    encodes_benchmarks: bool = True
    seeds_benchmarks_by_name: bool = False
    uses_published_parameters: bool = False
    search: str | None = None
    aim: tuple[str, ...] = MEAN_OF_FOUR
    learns_rules: bool = False
    matches_cardinality: bool = False
    cuts_for_each_metric: bool = False
    most_labels: int | None = None
    scorers: Mapping[str, Scorer] = field(default_factory=dict)
    seed: int = SEED

    @property
    def rule_of_results(self) -> str:
        """What to call the rule under which a row's columns are measured."""
        if self.cuts_for_each_metric:
            return "best for each metric"
        return "matched" if self.matches_cardinality else "own"


#: The terms on which to choose a method.
FAIR = Terms()

#: The terms on which to compare with a paper's figures.
PUBLISHED = Terms(
    grouping=None,
    skips_empty_rows=False,
    ranks_constant_labels_at_the_ends=False,
    encodes_benchmarks=False,
    seeds_benchmarks_by_name=True,
    uses_published_parameters=True,
)
