"""Looks at the features, once they are numbers, for any that may give the labels away.

What is surely a copy is left out. Where only the user can know, reading stops.
"""

import numpy as np

from mlrepro.arrays import Matrix, dense
from mlrepro.datasets.columns import counters, label_copies, relations
from mlrepro.datasets.columns.features import Features, feature_names
from mlrepro.datasets.columns.roles import Roles
from mlrepro.datasets.formats.cells import TextTable
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.schema import Column, Kind, Role

_MANY_FLAGS = 20  # among more than these, as among words or motifs, one may match a label honestly


class Leaks:
    """The checks on the features `X` of one training table."""

    def __init__(self, table: Table, roles: Roles, features: Features, X: Matrix) -> None:
        self.table = table
        self.roles = roles
        self.X = X
        self.Y = roles.labels.Y
        self.names = feature_names(table, features)
        self.positions: list[int] = []  # in the table, of each column of X
        self.columns: list[Column] = []
        for position, column in features.items():
            self.positions += [position] * column.width
            self.columns += [column] * column.width
        wanted = roles.asked.features
        self.exempt = {
            k
            for k, position in enumerate(self.positions)
            if position in wanted or self.columns[k].kind is Kind.VECTOR
        }

    def copies_of_labels(self) -> set[int]:
        """The positions in the table of the features that have the very values of a label."""
        if not isinstance(self.table, TextTable):
            label_copies.refuse_all_labels(self.X, self.Y, self.names, self.exempt)
            return set()
        X = dense(self.X)
        found = label_copies.two_valued_copies(X, self.Y)
        matches = {k: label for k, label in found.items() if k not in self.exempt}
        has_many_flags = len(label_copies.two_valued(X)) - len(matches) > _MANY_FLAGS
        doubtful = [k for k in matches if has_many_flags or not self._is_same(k, matches[k])]
        if doubtful:
            label = self.roles.labels.names[matches[doubtful[0]]]
            what = f"the label {label!r}" if len(doubtful) == 1 else "labels"
            raise label_copies.doubt([self.names[k] for k in doubtful], what)
        recoded = sorted(set(label_copies.codes_of_label_sets(X, self.Y)) - self.exempt)
        if recoded:
            raise label_copies.doubt([self.names[k] for k in recoded], "the sets of labels")
        return {self.positions[k] for k in matches}

    def refuse_counters(self) -> None:
        """Stop at a column that may number the rows, if the labels follow it."""
        for k in counters.distinct_at_the_top(self.X):
            values = dense(self.X[:, [k]]).ravel()
            if self._is_bare_number(k) and counters.may_count_rows(values):
                counters.refuse_if_telling(self.names[k], values, self.Y)
        # A file does not say whether its first column was a DataFrame's index.
        is_file = isinstance(self.table, TextTable) and self.table.typed(0) is None
        if is_file and self.positions[:1] == [0] and self._is_bare_number(0):
            values = dense(self.X)[:, 0]
            if counters.is_even_scale(values):
                counters.refuse_if_telling(self.names[0], values, self.Y)

    def refuse_identifiers(self) -> None:
        """Stop at a column that acts as an identifier, unless the related rows are known."""
        are_groups_known = self.roles.asked.says_groups or self.roles.columns(Role.GROUP)
        if are_groups_known or not isinstance(self.table, TextTable):
            return
        X = dense(self.X)
        for k in _start_whole(X):
            if k in self.exempt or self.table.is_categorical(self.positions[k]):
                continue
            is_category = self.columns[k].kind is Kind.CATEGORY
            if is_category or self._is_bare_number(k):
                relations.refuse_if_identifier(self.names[k], X, k, self.Y, is_category=is_category)

    def _is_same(self, k: int, label: int) -> bool:
        """Whether a feature is 1 or yes where the label is on, and not some other word."""
        if self.columns[k].kind is Kind.CATEGORY:
            return False
        return np.array_equal(self.X[:, k] == 1, self.Y[:, label] == 1)

    def _is_bare_number(self, k: int) -> bool:
        """A number with a unit measures something, and what the user has kept is not doubted."""
        column = self.columns[k]
        has_unit = column.style is not None and bool(column.style.unit)
        return column.kind is Kind.NUMBER and not has_unit and k not in self.exempt


def _start_whole(X: np.ndarray) -> list[int]:
    """The columns whose first rows are whole numbers, as codes are."""
    head = np.nan_to_num(X[: counters.FEWEST_COUNTED])
    return np.flatnonzero((head == np.floor(head)).all(axis=0)).tolist()
