"""What every reader returns: all the columns of a file, before labels are told from features."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix, dense
from mlrepro.datasets.formats.numbers import NumberStyle
from mlrepro.datasets.words import fold, quoted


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
    absent_is_zero: bool = False  # the format mentions a column only where it is not zero
    test_rows: np.ndarray | None = None  # only if the file comes in a training and a test half
    styles: dict[int, NumberStyle] = field(default_factory=dict)  # of numbers that were text
    separator: str = ""
    legacy_encoding: str = ""

    def __len__(self) -> int:
        return self.values.shape[0]

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def take(
        self,
        columns: list[int],
        nominal: Collection[int] = (),
        styles: Mapping[str, NumberStyle] = {},
    ) -> "Table":
        """Return these columns as numbers, numbered anew; those in ``nominal`` are categories.

        ``styles`` says, by a column's name, how the training data wrote its numbers.
        """
        return Table(
            [self.names[j] for j in columns],
            self.values[:, columns],
            {k for k, j in enumerate(columns) if j in self.nominal or j in nominal},
            {k: self.categories[j] for k, j in enumerate(columns) if j in self.categories},
            lines=self.lines,
        )

    def text(self, column: int) -> Sequence[str]:
        """Return one column as text, with "?" for a missing value."""
        values, codes = np.unique(dense(self._by_column[:, [column]]), return_inverse=True)
        words = self.categories.get(column)
        spelt = [
            "?" if np.isnan(v) else words[int(v)] if words else f"{v:.16g}" for v in values.tolist()
        ]
        return [spelt[code] for code in codes.ravel()]

    def has_words(self, column: int) -> bool:
        return column in self.categories

    def locate(self, name: str) -> int | None:
        """Find a column by its exact name or, failing that, by a spelling that only it has."""
        return self._exact.get(name, self._folded.get(fold(name)))

    def select(self, names: str | Sequence[str] | None) -> list[int]:
        """Find columns, in file order, by names, comma-separated names or patterns like tag_*."""
        found: set[int] = set()
        for name in [names] if isinstance(names, str) else map(str, names or []):
            if (column := self.locate(name)) is not None:
                found.add(column)
            elif "," in name:
                found.update(self.select([part for part in name.split(",") if part.strip()]))
            elif like := [j for j, n in enumerate(self.names) if fnmatchcase(fold(n), fold(name))]:
                found.update(like)
            else:
                near = get_close_matches(name, self.names[:10_000], 1)
                hint = f"the nearest is {near[0]!r}" if near else f"it has {quoted(self.names)}"
                if self.names[0] == "column1":
                    hint = "no header was found, so give its line with --header"
                raise ValueError(f"it has no column {name!r}; {hint}")
        return sorted(found)

    def rename_repeats(self) -> None:
        """Give every column a name of its own, so that another file can be matched to it."""
        if len(set(self.names)) == len(self.names):
            return
        seen: Counter[str] = Counter()
        for j, name in enumerate(self.names):
            seen[name] += 1
            if seen[name] > 1:
                self.names[j] = f"{name} ({seen[name]})"
        repeated = [name for name, count in seen.items() if count > 1]
        self.notes.append(
            f"Several columns are called {quoted(repeated)}; later ones get (2), (3)."
        )

    @cached_property
    def _by_column(self) -> Matrix:
        return sparse.csc_array(self.values) if sparse.issparse(self.values) else self.values

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    @cached_property
    def _folded(self) -> dict[str, int | None]:
        columns: dict[str, int | None] = {}
        for j, key in enumerate(map(fold, self.names)):
            columns[key] = None if key in columns else j
        return columns


def join_labels(X: Matrix, Y: Matrix, first_feature: int = 1, first_label: int = 1) -> Table:
    """Make a table of two matrices whose columns have numbers and no names: x1, …, y1, …."""
    d, q = X.shape[1], Y.shape[1]
    names = [f"x{j + first_feature}" for j in range(d)] + [f"y{j + first_label}" for j in range(q)]
    if sparse.issparse(X):
        values = sparse.hstack([X, sparse.csr_array(Y)], format="csr", dtype=np.float64)
    else:
        values = np.hstack([X, dense(Y)], dtype=np.float64)
    return Table(names, values, labels=list(range(d, d + q)))
