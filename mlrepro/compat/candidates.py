"""The line-up of the released notebook 21."""

from collections.abc import Sequence

import pandas as pd

from mlrepro.reproduction.published import published_by


def rank_candidates(values: pd.DataFrame, column: str, small: Sequence[str]) -> pd.DataFrame:
    """The mean distance of each definition from one of the paper's columns, nearest first."""
    gaps = values.sub(published_by("paper")[column], axis=0).dropna().abs()
    table = {
        "all sets": gaps.mean(),
        "small sets": gaps.loc[list(small)].mean(),
        "worst set": gaps.max(),
    }
    return pd.DataFrame(table).sort_values("all sets")
