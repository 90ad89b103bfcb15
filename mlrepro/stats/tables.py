"""Checks of a table of data sets by methods."""

import numpy as np
import pandas as pd


def complete(scores: pd.DataFrame) -> pd.DataFrame:
    """The scores as numbers, checked to have no empty cell."""
    if scores.shape[0] < 1 or scores.shape[1] < 2:
        raise ValueError("A comparison needs at least one data set and two methods.")
    missing = np.argwhere(scores.isna().to_numpy())
    if len(missing):
        row, column = missing[0]
        raise ValueError(
            f"The score of {scores.columns[column]} on {scores.index[row]} is missing."
        )
    return scores.astype(float)


def check_control(scores: pd.DataFrame, control: str) -> None:
    """Refuse a control that is not among the methods."""
    if control not in scores:
        known = ", ".join(map(str, scores))
        raise ValueError(f"The control {control!r} is not among the methods: {known}.")
