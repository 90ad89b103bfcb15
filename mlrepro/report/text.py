"""Results as words and as Markdown."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

METRIC_TITLES = {
    "hamming_loss": "Hamming loss",
    "subset_accuracy": "subset accuracy",
    "macro_f1": "macro F1",
    "micro_f1": "micro F1",
    "example_f1": "example F1",
    "hamming_accuracy": "1 − Hamming loss",
    "macro_gmean": "macro G-mean",
    "jaccard_accuracy": "Jaccard accuracy",
    "example_precision": "example precision",
    "example_recall": "example recall",
    "f_of_means": "F of means",
    "example_gmean": "example G-mean",
    "one_error": "one-error",
    "coverage": "coverage",
    "ranking_loss": "ranking loss",
    "average_precision": "average precision",
}


def listed(names: Iterable[Any]) -> str:
    """Names as a phrase: "a, b and c", or "none"."""
    *first, last = [str(name) for name in names] or ["none"]
    return f"{', '.join(first)} and {last}" if first else last


def format_cell(value: Any, digits: int = 3) -> str:
    """A table's cell as text; a missing value is a dash."""
    if pd.isna(value):
        return "–"
    return f"{value:z.{digits}f}" if isinstance(value, float) else str(value)


def markdown_table(table: pd.DataFrame, digits: int = 3) -> str:
    """A table, with its index as the first column."""
    rows = [[table.index.name or "", *table.columns], ["---"] * (table.shape[1] + 1)]
    rows += [[format_cell(value, digits) for value in row] for row in table.itertuples()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
