"""Rows that repeat others. A split that parts two copies tests on a row that was trained on."""

from mlrepro.copies.exact import duplicate_groups, exact_copy_groups
from mlrepro.copies.groups import first_rows, folds_of, joined
from mlrepro.copies.search import copies_among, copy_groups

__all__ = [
    "copies_among",
    "copy_groups",
    "duplicate_groups",
    "exact_copy_groups",
    "first_rows",
    "folds_of",
    "joined",
]
