"""A table of results for a paper."""

from typing import Any

import pandas as pd

from mlrepro.report.text import best_cells, printable

_ESCAPES = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be read as arguments of the line break before it.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


def escape(name: Any) -> str:
    return printable(name).translate(str.maketrans(_ESCAPES)).replace("--", "-{}-")


def latex_table(
    mean: pd.DataFrame,
    deviation: pd.DataFrame,
    higher_is_better: bool = True,
    digits: int = 3,
    metric: str = "score",
    mean_ranks: pd.Series | None = None,
) -> str:
    """Data sets by methods, for the package booktabs. Several sets get a last row of mean ranks."""
    best = best_cells(mean, higher_is_better, digits)
    body = [
        _row(name, [_cell(m, s, b, digits) for m, s, b in zip(*rows, strict=True)])
        for name, *rows in zip(mean.index, mean.values, deviation.values, best.values, strict=True)
    ]
    if mean_ranks is not None:
        ranks = mean_ranks.reindex(mean.columns)
        cells = [_cell(rank, None, rank == ranks.min(), 2) for rank in ranks]
        body += [r"\midrule", _row("Mean rank", cells)]
    lines = [
        f"% Mean {metric.replace('−', '-')} and, over several splits, its standard deviation. "
        f"{'Higher' if higher_is_better else 'Lower'} is better.",
        r"% Needs \usepackage{booktabs}.",
        rf"\begin{{tabular}}{{l{'c' * mean.shape[1]}}}",
        r"\toprule",
        _row("Data set", [escape(name) for name in mean]),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _row(name: Any, cells: list[str]) -> str:
    return " & ".join([escape(name), *cells]) + r" \\"


def _cell(mean: float, deviation: float | None, is_best: bool, digits: int) -> str:
    if pd.isna(mean):
        return "--"
    text = rf"\textbf{{{mean:.{digits}f}}}" if is_best else f"{mean:.{digits}f}"
    return text if pd.isna(deviation) else rf"{text} $\pm$ {deviation:.{digits}f}"
