"""A table of results for a paper."""

from typing import Any, NamedTuple

import pandas as pd

from mlrepro.metrics import Metric
from mlrepro.report.text import best_cells, capitalised, printable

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
    "−": "$-$",
}
_MARKS = {1: r"\,$\bullet$", -1: r"\,$\circ$"}


def escape(name: Any) -> str:
    return printable(name).translate(str.maketrans(_ESCAPES)).replace("--", "-{}-")


class Block(NamedTuple):
    """One metric, as data sets by methods. `wins` is 1, 0 or −1 from the side of a control."""

    metric: Metric
    mean: pd.DataFrame
    deviation: pd.DataFrame
    mean_ranks: pd.Series | None = None
    wins: pd.DataFrame | None = None


def latex_table(blocks: list[Block], headings: list[str], digits: int = 3) -> str:
    """A table for the package booktabs. `headings` are LaTeX already."""
    lines = [
        f"% Mean {printable(metric.title).replace('−', '-')} and, over several splits, its "
        f"standard deviation. {'Lower' if metric.lower_is_better else 'Higher'} is better."
        for metric, *_ in blocks
    ]
    if blocks[0].wins is not None:
        lines += [
            "% A bullet: the control is better. A circle: it is worse. Each set is tested at 5%,"
        ]
        lines += ["% with Holm's adjustment, by a corrected t-test or, on one split, a bootstrap."]
    lines += [r"% Needs \usepackage{booktabs}.", rf"\begin{{tabular}}{{l{'c' * len(headings)}}}"]
    lines += [r"\toprule", _row("Data set", headings)]
    for block in blocks:
        arrow = r"$\downarrow$" if block.metric.lower_is_better else r"$\uparrow$"
        title = rf"\textit{{{escape(capitalised(block.metric.title))}}} {arrow}"
        heading = [rf"\multicolumn{{{len(headings) + 1}}}{{l}}{{{title}}} \\"] * (len(blocks) > 1)
        lines += [r"\midrule", *heading, *_body(block, digits)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _body(block: Block, digits: int) -> list[str]:
    metric, mean, deviation, mean_ranks, wins = block
    best, closing = best_cells(mean, not metric.lower_is_better, digits), []
    marks = (pd.DataFrame() if wins is None else wins).reindex_like(mean)
    rows = zip(mean.index, mean.values, deviation.values, best.values, marks.values, strict=True)
    body = [
        _row(name, [_cell(digits, *parts) for parts in zip(*of, strict=True)]) for name, *of in rows
    ]
    if mean_ranks is not None:
        ranks = mean_ranks.reindex(mean.columns)
        closing += [_row("Mean rank", [_cell(2, r, None, r == ranks.min()) for r in ranks])]
    if wins is not None:
        tallies = ["/".join(str(sum(marks[m] == end)) for end in (1, 0, -1)) for m in mean]
        closing += [_row("Wins/ties/losses", ["--" if t == "0/0/0" else t for t in tallies])]
    return body + [r"\midrule"] * bool(closing) + closing


def _row(name: Any, cells: list[str]) -> str:
    return " & ".join([escape(name), *cells]) + r" \\"


def _cell(digits: int, mean: float, deviation: float | None, is_best: bool, win: Any = 0) -> str:
    if pd.isna(mean):
        return "--"
    text = rf"\textbf{{{mean:.{digits}f}}}" if is_best else f"{mean:.{digits}f}"
    spread = "" if pd.isna(deviation) else rf" $\pm$ {deviation:.{digits}f}"
    return text + spread + _MARKS.get(win, "")
