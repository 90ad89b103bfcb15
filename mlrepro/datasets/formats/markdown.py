"""Markdown's tables: a line of names, a rule of dashes, and rows between bars."""

import re
from dataclasses import replace

from mlrepro.datasets.formats.header import table_from_rows
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import Layout, ReadOptions

_RULE = re.compile(r"^ *\|? *:?-+:? *(\| *:?-+:? *)+\|? *$", re.MULTILINE)
_UNESCAPED_BAR = re.compile(r"(?<!\\)\|")
_SEARCHED_CHARACTERS = 20_000


def is_markdown(text: str) -> bool:
    rule = _RULE.search(text, 0, _SEARCHED_CHARACTERS)
    if not rule or not _is_rule(rule[0]):
        return False
    above = text[: rule.start()]
    line_above = above.rstrip().rpartition("\n")[2]
    is_quoted = above.count('"') % 2 == 1
    return "|" in line_above and not is_quoted


def read_markdown(text: str, options: ReadOptions, expected: Layout) -> Table:
    lines = dict(enumerate(text.split("\n"), 1))
    rules = [number for number, line in lines.items() if _is_rule(line)]
    if len(rules) > 1:
        raise ValueError(f"it has a second table, from line {rules[1] - 1}; give each a file")
    header = rules[0] - 1
    rows = [(header, _cells(lines[header]))]
    for number in range(rules[0] + 1, len(lines) + 1):
        if "|" not in lines[number]:
            break
        rows.append((number, _cells(lines[number])))
    return table_from_rows(rows, replace(options, header=header), expected)


def _is_rule(line: str) -> bool:
    """Single dashes are a row of missing values."""
    return "--" in line and bool(_RULE.match(line))


def _cells(line: str) -> list[str]:
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in _UNESCAPED_BAR.split(inner)]
