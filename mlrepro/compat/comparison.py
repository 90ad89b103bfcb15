"""The figure's tables in the released notebook 10."""

import pandas as pd

from mlrepro.reproduction.studies import MISREAD


def _row_title(source: str, dataset: str) -> str:
    return f"{source}, misread" if dataset in MISREAD.values() else source


def by_column(table: pd.DataFrame) -> tuple[dict[str, pd.DataFrame], dict[str, pd.DataFrame]]:
    """One set's cells as a table for each column: the values, and their deviations."""
    table = table.set_axis(list(map(_row_title, table["source"], table["dataset"])))
    groups = dict(list(table.groupby("column", sort=False)))
    return (
        {name: rows[["published", "ours"]] for name, rows in groups.items()},
        {name: rows.assign(published=0, ours=rows["deviation"]) for name, rows in groups.items()},
    )
