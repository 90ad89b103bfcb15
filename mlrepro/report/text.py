"""Results as words and as Markdown."""

from typing import Any

import pandas as pd

#: What can become of a row in a run. The run's own outcome is the first that any of its rows has.
OUTCOMES = ("mismatched", "drifted", "own setting", "matched", "not computed")
MISMATCHED, DRIFTED, OWN_SETTING, MATCHED, NOT_COMPUTED = OUTCOMES


def format_cell(value: Any, digits: int = 3) -> str:
    """A table's cell as text; a missing value is a dash."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    return f"{value:z.{digits}f}" if isinstance(value, float) else str(value)


def capitalised(title: str) -> str:
    return title[:1].upper() + title[1:]


def printable(name: Any) -> str:
    """A name with spaces in place of line breaks and control characters."""
    return "".join(character if character.isprintable() else " " for character in str(name))


def shortened(name: Any, most: int = 26) -> str:
    """A name that fits a figure. Both ends stay, since similar names often differ in the last."""
    text = printable(name)
    return text if len(text) <= most else f"{text[: (most - 1) // 2]}…{text[-(most // 2) :]}"


def with_spread(mean: pd.DataFrame, deviation: pd.DataFrame) -> pd.DataFrame:
    """Cells such as "0.512 ± 0.013"; without a deviation, the mean alone."""
    return mean.map(format_cell) + deviation.map(lambda v: "" if pd.isna(v) else f" ± {v:.3f}")


def best_cells(table: pd.DataFrame, higher_is_better: bool, digits: int = 3) -> pd.DataFrame:
    """The best of each row, and all that print the same."""
    shown = table.map(lambda value: float(f"{value:.{digits}f}"))
    return shown.eq(shown.max(axis=1) if higher_is_better else shown.min(axis=1), axis=0)


def markdown_table(table: pd.DataFrame, digits: int = 3) -> str:
    """A table, with its index as the first column."""
    rows = [[table.index.name or "", *table.columns], ["---"] * (table.shape[1] + 1)]
    rows += [[format_cell(value, digits) for value in row] for row in table.itertuples()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
