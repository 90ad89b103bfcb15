"""What every reader returns: all the columns of a file, before labels are told from features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from mlrepro.arrays import Matrix, dense
from mlrepro.datasets.options import Subheader
from mlrepro.datasets.words import fold, quoted
from mlrepro.text import nearest, option

_MOST_COMPARED = 10_000  # names, in the slow search for the one nearest to a misspelt name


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
    separator: str = ""
    legacy_encoding: str = ""
    index_levels: int = 0  # how many of the first columns were the index of a DataFrame
    subheaders: list[Subheader] = field(default_factory=list)  # which were left out
    heeds: set[str] = field(default_factory=set)  # the reading options that its format can use

    def __len__(self) -> int:
        return self.values.shape[0]

    def place(self, row: int) -> str:
        """Where the user finds a row."""
        if self.lines is None:
            return f"row {row + 1}"
        return f"line {self.lines[row]}"

    def fault(self, row: int, column: int, cause: str) -> ValueError:
        """An error that shows a cell and its place."""
        cell = self.text(column)[row][:30]
        return ValueError(
            f"{self.place(row)} has {cell!r} in column {self.names[column]!r}, {cause}"
        )

    def text(self, column: int) -> Sequence[str]:
        """One column as text, with "?" for a missing value."""
        codes, values = pd.factorize(self._column(column))
        if column in self.categories:
            words = [self.categories[column][int(value)] for value in values]
        else:
            words = [f"{value:.16g}" for value in values]
        words.append("?")  # which the code of a missing value, -1, picks
        return [words[code] for code in codes]

    def numbers(self, column: int) -> np.ndarray | None:
        """One column's values, if the source stores them as numbers and not as text."""
        if column in self.categories:
            return None
        return self._column(column)

    def typed(self, column: int) -> pd.Series | None:
        """One column with its dtype, if the source is a DataFrame."""
        return None

    def is_categorical(self, column: int) -> bool:
        """Whether the source is a DataFrame that declares this column a `Categorical`."""
        typed = self.typed(column)
        return typed is not None and isinstance(typed.dtype, pd.CategoricalDtype)

    def codes(self, column: int) -> np.ndarray:
        """A code from 0 for each row, which is equal where the cells are; -1 where missing."""
        return pd.factorize(self._column(column))[0]

    def has_words(self, column: int) -> bool:
        """Whether a column holds words, and not numbers."""
        return column in self.categories

    def locate(self, name: str) -> int | None:
        """Find a column by its exact name or, failing that, by a spelling that only it has."""
        return self._exact.get(name, self._folded.get(fold(name)))

    def select(self, names: str | Sequence[str] | None) -> list[int]:
        """Find columns, in file order, by names, comma-separated names or patterns like tag_*."""
        if names is None:
            return []
        if isinstance(names, str):
            names = [names]
        found: set[int] = set()
        for name in names:
            found.update(self._matching(str(name)))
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

    def _column(self, column: int) -> np.ndarray:
        return dense(self._by_column[:, [column]]).ravel()

    def _matching(self, name: str) -> list[int]:
        column = self.locate(name)
        if column is not None:
            return [column]
        if "," in name:
            return self.select([part for part in name.split(",") if part.strip()])
        pattern = fold(name)
        matches = [j for j, own in enumerate(self.names) if fnmatchcase(fold(own), pattern)]
        if not matches:
            raise ValueError(f"it has no column {name!r}; {self._hint(name)}")
        return matches

    def _hint(self, name: str) -> str:
        if self.names[0] == "column1":
            return f"no header was found, so give its line, as in {option('header', 1)}"
        guess = nearest(name, self.names[:_MOST_COMPARED])
        if guess:
            return f"the nearest is {guess!r}"
        return f"it has {quoted(self.names)}"

    @cached_property
    def _by_column(self) -> Matrix:
        if sparse.issparse(self.values):
            return sparse.csc_array(self.values)
        return self.values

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
    d = X.shape[1]
    q = Y.shape[1]
    names = [f"x{j + first_feature}" for j in range(d)]
    names += [f"y{j + first_label}" for j in range(q)]
    if sparse.issparse(X):
        values = sparse.hstack([X, sparse.csr_array(Y)], format="csr", dtype=np.float64)
    else:
        values = np.hstack([X, dense(Y)], dtype=np.float64)
    return Table(names, values, labels=list(range(d, d + q)))
