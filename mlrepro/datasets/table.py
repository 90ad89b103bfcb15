"""What every reader returns: all the columns of a file, before labels are told from features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from mlrepro.datasets.dataset import Matrix

TRUTH = {"no": 0, "yes": 1, "false": 0, "true": 1, "n": 0, "y": 1, "f": 0, "t": 1}


@dataclass
class Table:
    """Named columns of numbers. Columns are numbered from 0 in every field."""

    names: list[str]
    values: Matrix
    nominal: set[int] = field(default_factory=set)
    categories: dict[int, list[str]] = field(default_factory=dict)  # the text of codes 0, 1, …
    labels: list[int] | None = None  # only if the file itself says which they are
    label_source: str = ""
    lines: Sequence[int] | None = None  # where each row is in the file, for messages
    notes: list[str] = field(default_factory=list)

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"


def fold(name: str) -> str:
    """Reduce a name to what stays when it is retyped with other spaces or letter case."""
    return " ".join(name.split()).casefold()


def is_yes_no(words: Iterable[str]) -> bool:
    return all(fold(word) in TRUTH for word in words)
