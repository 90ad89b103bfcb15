"""Gives each column of a training table its role. What the user says outranks every guess."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from mlrepro.datasets.columns import (
    counters,
    identifiers,
    label_columns,
    label_copies,
    prose,
    relations,
    slots,
    times,
    vectors,
)
from mlrepro.datasets.columns.groups import named_group
from mlrepro.datasets.columns.label_columns import Labels
from mlrepro.datasets.columns.label_values import LabelValues, learn_labels
from mlrepro.datasets.formats.table import Table
from mlrepro.datasets.options import ReadOptions
from mlrepro.datasets.schema import Role
from mlrepro.datasets.words import quoted
from mlrepro.text import option

_LARGEST_NAMESAKES = 0.1  # the share of rows above which a repeated name is a filler, as "Unknown"


@dataclass(frozen=True, kw_only=True)
class Asked:
    """The columns that the user's options name."""

    ignored: set[int]
    nominal: set[int]
    text: set[int]
    kept: set[int]
    group: set[int]  # one column, or none
    says_groups: bool

    @classmethod
    def of(cls, table: Table, options: ReadOptions) -> Self:
        ignored = set(table.select(options.ignore))
        return cls(
            ignored=ignored,
            nominal=set(table.select(options.nominal)),
            text=set(table.select(options.text)) - ignored,
            kept=set(table.select(options.keep)),
            group=named_group(table, options.groups),
            says_groups=options.groups is not None,
        )

    @property
    def features(self) -> set[int]:
        """The columns that the user wants to learn from."""
        return self.nominal | self.text | self.kept


@dataclass(frozen=True, kw_only=True)
class Unfit:
    """The columns that are no features unless the user asks, by the reason for that."""

    index: set[int]  # a saved index, or a column that is named as a row's number
    counters: dict[int, np.ndarray]
    named: set[int]  # as identifiers
    coded: set[int]  # as P017 is
    dates: set[int]
    free: set[int]  # words too varied to be categories, which may yet be prose

    @classmethod
    def of(cls, table: Table, wanted: set[int]) -> Self:
        index = (identifiers.saved_index(table) | identifiers.row_numbers(table)) - wanted
        named = identifiers.identifiers(table) - wanted
        counting = {
            j: values
            for j, values in counters.row_counters(table).items()
            if j not in wanted | index | named
        }
        worded = {j for j in range(len(table.names)) if j not in wanted and _is_worded(table, j)}
        dates = {j for j in worded - named if times.holds_dates(table, j)}
        coded = {j for j in worded - dates if identifiers.holds_codes(table, j)}
        free = {j for j in worded - dates - coded if identifiers.holds_free_words(table, j)}
        return cls(
            index=index,
            counters=counting,
            named=named,
            coded=coded,
            dates=dates - index,
            free=free - index - named,
        )

    @property
    def never_labels(self) -> set[int]:
        return self.index | set(self.counters) | self.named | self.dates

    @property
    def maybe_tags(self) -> set[int]:
        return self.coded | self.free


@dataclass(kw_only=True)
class Roles:
    """The role of each column by its position, and the labels that were read on the way."""

    asked: Asked
    labels: LabelValues
    label_source: str
    of_column: dict[int, Role] = field(default_factory=dict)

    def give(self, columns: set[int], role: Role) -> None:
        self.of_column.update(dict.fromkeys(columns, role))

    def columns(self, *roles: Role) -> list[int]:
        """The positions of the columns that have any of these roles, in the table's order."""
        return sorted(j for j, role in self.of_column.items() if role in roles)


def assign_roles(table: Table, labels: Labels, options: ReadOptions) -> Roles:
    """Tell labels, features, texts and identifiers apart. What is guessed goes into the notes."""
    asked = Asked.of(table, options)
    unfit = Unfit.of(table, wanted=asked.features)
    chosen, source = _choose_labels(table, labels, asked, unfit)
    values = learn_labels(table, chosen, options.tag_separator)
    if values.are_tags:
        where = "column" if len(chosen) == 1 else "columns"
        source = f"the tags in {where} {_names(table, set(chosen))}"

    # Each role outranks those before it.
    roles = Roles(asked=asked, labels=values, label_source=source)
    roles.give(set(range(len(table.names))), Role.FEATURE)
    roles.give(unfit.never_labels | unfit.maybe_tags, Role.IDENTIFIER)
    roles.give(unfit.dates, Role.IGNORED)
    roles.give(asked.text, Role.TEXT)
    roles.give(asked.ignored, Role.IGNORED)
    roles.give(asked.group, Role.GROUP)
    roles.give(set(chosen), Role.LABEL)

    copies = _label_copies(table, roles, unfit)
    roles.give(copies, Role.IGNORED)
    if options.text is None:
        free = unfit.free & set(roles.columns(Role.IDENTIFIER))
        plain = set(roles.columns(Role.FEATURE))
        roles.give(prose.text_columns(table, free, plain, asked.nominal), Role.TEXT)
    _refuse_doubtful_counters(table, roles, unfit)
    if not roles.columns(Role.FEATURE, Role.TEXT):
        raise ValueError(f"no column is left as a feature; {_why_none(table, roles, unfit)}")

    group = None if asked.says_groups else _group_column(table, roles, unfit)
    if group is not None:
        roles.give({group}, Role.GROUP)
        table.notes.append(relations.note_on(table, group))
    _note_what_is_left_out(table, roles, unfit)
    note_copies(table, copies)
    return roles


def note_copies(table: Table, copies: set[int]) -> None:
    """Tell the user which columns were left out for repeating the labels."""
    if copies:
        table.notes.append(
            f"Left out as copies of labels, unless {option('keep')} asks: {_names(table, copies)}."
        )


def _is_worded(table: Table, column: int) -> bool:
    """Whether a column holds words or dates, and not numbers in any form."""
    if not table.has_words(column):
        return False
    return not (vectors.vector_width(table, column) or times.holds_durations(table, column))


def _choose_labels(
    table: Table, labels: Labels, asked: Asked, unfit: Unfit
) -> tuple[list[int], str]:
    skipped = asked.ignored | asked.text | asked.group | unfit.never_labels
    if not _may_count_tags(table, labels, skipped):
        skipped |= unfit.maybe_tags
    chosen, source = label_columns.choose_labels(table, labels, skipped)
    if table.labels and table.labels != chosen:
        table.notes.append(f"The labels are {source}, and not those of {table.label_source}.")
    chosen = [j for j in chosen if j not in asked.ignored]
    if not chosen:
        raise ValueError(f"{option('ignore')} leaves no label")
    both = asked.text & {*chosen, *asked.nominal}
    if both:
        raise ValueError(
            f"{option('text')} names {_names(table, both)}, which cannot be labels or categories "
            "as well"
        )
    both = asked.group & {*chosen, *asked.features}
    if both:
        raise ValueError(
            f"{option('groups')} names {_names(table, both)}, which cannot be a label or a "
            "feature as well"
        )
    return chosen, source


def _may_count_tags(table: Table, labels: Labels, skipped: set[int]) -> bool:
    """Tags look like free words, so a count must be able to reach one column of them, or slots."""
    count = label_columns.as_count(labels)
    if not count:
        return False
    columns = [j for j in range(len(table.names)) if j not in skipped]
    names = [table.names[j] for j in label_columns.at_the_end(columns, count)]
    return abs(count) == 1 or slots.are_numbered(names)


def _label_copies(table: Table, roles: Roles, unfit: Unfit) -> set[int]:
    """The columns that repeat a label's name, or that spell the labels out."""
    labels = roles.columns(Role.LABEL)
    free = unfit.free & set(roles.columns(Role.IDENTIFIER))
    others = (set(roles.columns(Role.FEATURE)) | free) - roles.asked.features
    copies = label_copies.repeated_columns(table, labels, others)
    for j in others - copies:
        if label_copies.lists_the_labels(table, j, labels, roles.labels.Y, roles.labels.names):
            copies.add(j)
    return copies


def _refuse_doubtful_counters(table: Table, roles: Roles, unfit: Unfit) -> None:
    for j, values in unfit.counters.items():
        if roles.of_column[j] is Role.IDENTIFIER and not counters.starts_as_a_counter(values):
            counters.refuse_if_telling(table.names[j], values, roles.labels.Y)


def _group_column(table: Table, roles: Roles, unfit: Unfit) -> int | None:
    """The identifier that repeats. One that the user ignores still relates its rows."""
    aside = set(roles.columns(Role.IDENTIFIER, Role.IGNORED))
    sure = (unfit.named | unfit.coded) & aside
    for candidates in (sure - roles.asked.ignored, sure):
        repeating = relations.repeating(table, candidates)
        if repeating:
            return relations.widest(table, repeating)

    # Failing those, names that recur, or an index that the user has set. Two people may share a
    # name, so nothing is refused for these.
    unsure = (unfit.free | unfit.index) & set(roles.columns(Role.IDENTIFIER))
    names = {j for j in unsure if _is_worded(table, j) and prose.holds_names_or_paths(table, j)}
    names |= identifiers.named_index(table) & unsure
    for j in relations.repeating(table, names):
        counts = identifiers.value_counts(table, j)
        is_varied = len(counts) > identifiers.MANY_VALUES
        has_filler = counts.max() > _LARGEST_NAMESAKES * len(table)
        if is_varied and not has_filler and not times.holds_dates(table, j):
            return j
    return None


def _note_what_is_left_out(table: Table, roles: Roles, unfit: Unfit) -> None:
    unasked = set(roles.columns(Role.IDENTIFIER))
    if unasked:
        table.notes.append(
            f"Left out as identifiers or names, unless {option('keep')} or {option('text')} asks: "
            f"{_names(table, unasked)}."
        )
    dates = (unfit.dates & set(roles.columns(Role.IGNORED))) - roles.asked.ignored
    if dates:
        table.notes.append(
            f"Left out as dates, unless {option('keep')} asks for them as numbers: "
            f"{_names(table, dates)}."
        )


def _why_none(table: Table, roles: Roles, unfit: Unfit) -> str:
    free = unfit.maybe_tags & set(roles.columns(Role.IDENTIFIER))
    if free:
        remedy = option("text", table.names[min(free)])
        return f"no word recurs in {_names(table, free)}; to learn from it anyway, give {remedy}"
    return f"all are labels, identifiers, dates or ignored, and {option('keep')} names none"


def _names(table: Table, columns: set[int]) -> str:
    return quoted([table.names[j] for j in sorted(columns)])
