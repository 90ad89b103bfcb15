"""The columns of a bare matrix that are not learnt from, by the rules that hold for a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlrepro.arrays import Matrix, dense
from mlrepro.datasets.columns import counters, identifiers, label_copies, relations
from mlrepro.datasets.columns.groups import named_group
from mlrepro.datasets.formats.table import Table
from mlrepro.text import option


@dataclass(frozen=True, kw_only=True)
class PassedOver:
    """The columns that are no features, the one that relates the rows, and notes on them."""

    columns: tuple[int, ...]
    group: int | None
    notes: list[str]


def passed_over(
    X: Matrix,
    Y: np.ndarray,
    names: list[str],
    *,
    keep: Sequence[str],
    ignore: Sequence[str],
    groups: object,
) -> PassedOver:
    """Find counters and identifiers. Stop where only the user can know what a column is."""
    table = Table(names, X)
    said = named_group(table, groups)
    ignored = set(table.select(ignore)) | said
    asked = ignored | set(table.select(keep))
    if len(ignored) == len(names):
        raise ValueError(f"{option('ignore')} leaves no feature")
    if len(names) == 1:
        return PassedOver(columns=(), group=None, notes=[])

    label_copies.refuse_all_labels(X, Y, names, asked)
    named = identifiers.identifiers(table) - (asked - ignored)
    counting = counters.row_counters(table)
    unfit = (named | identifiers.saved_index(table) | identifiers.row_numbers(table)) - asked
    for j in counters.distinct_at_the_top(X):
        if j in asked | unfit:
            continue
        values = dense(X[:, [j]]).ravel()
        is_sure = j in counting and counters.starts_as_a_counter(values)
        if not is_sure and counters.may_count_rows(values):
            counters.refuse_if_telling(names[j], values, Y)
    unfit |= set(counting) - asked

    group = min(said, default=None)
    notes = []
    repeating = relations.repeating(table, named)
    if groups is None and repeating:
        group = relations.widest(table, repeating)
        notes.append(relations.note_on(table, group))
    for j in sorted(unfit - {group}):
        remedy = option("keep", names[j])
        notes.append(f"{names[j]!r} numbers the rows, and so is no feature, unless {remedy} asks.")
    return PassedOver(columns=tuple(sorted(unfit | ignored)), group=group, notes=notes)
