"""From whatever a user gives as data, to data sets that have names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from mlrepro.copies import duplicate_groups
from mlrepro.datasets import Dataset, catalogue, load_dataset, read_like
from mlrepro.datasets.benchmarks import is_benchmark
from mlrepro.datasets.columns.groups import codes_of_cells
from mlrepro.datasets.dataset import with_groups, with_test_half
from mlrepro.datasets.options import FOR_TRAINING, refuse_ignored
from mlrepro.datasets.reading import read_training
from mlrepro.datasets.related import related_rows
from mlrepro.datasets.summary import cautions, what_was_read
from mlrepro.text import counted, listed, option

Source: TypeAlias = str | Path | pd.DataFrame | Dataset
#: The keywords of `read_dataset`, with `labels` among them.
Reading: TypeAlias = Mapping[str, Any]

_TEST_GROUPS_UNKNOWN = (
    "No column gives the groups of both tables, so it is not known whether a test row belongs to "
    "a group of the training rows."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Input:
    """A data set, and where it came from.

    Attributes
    ----------
    data : Dataset
        As it is split: with the rows of any test file, and with all related rows in `groups`.
    as_read : Dataset
        As the user gave it.
    source : str
        A benchmark's name or a path; empty for a DataFrame or a Dataset.
    reading : dict
        The options with which it was read.
    test : Dataset, optional
        The test rows, if they came by themselves.
    index : Index, optional
        That of the DataFrame which held the test rows.
    """

    data: Dataset
    as_read: Dataset
    source: str = ""
    is_benchmark: bool = False
    reading: Reading = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    test: Dataset | None = None
    index: pd.Index | None = None

    @classmethod
    def benchmark(cls, name: str, data: Dataset) -> Self:
        return cls(data=data, as_read=data, source=name, is_benchmark=True)

    def noting(self, notes: Iterable[str]) -> Self:
        return replace(self, notes=[*self.notes, *notes])

    def introduce(self, verbose: bool, among_others: bool = False) -> list[str]:
        """Return the notes; if `verbose`, print them below what was read."""
        notes = self.notes
        if among_others:
            notes = [f"In {self.data.name!r}: {note}" for note in notes]
        if not verbose:
            return notes
        if self.is_benchmark:
            print(repr(self.data))
        else:
            if among_others:
                print(f"{self.data.name}:")
            print(*what_was_read(self.as_read), sep="\n")
        print_notes(notes)
        return notes


class MissingInput(FileNotFoundError, ValueError):
    """A misspelt path and a misspelt name look alike, so either kind of handler catches this."""


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", flush=True)


def read_inputs(
    sources: Sequence[Source], reading: Reading, *, second: Source | None = None
) -> dict[str, Input]:
    """Each source by its name. The `reading` options apply to files and DataFrames.

    An option that none of them can use is refused. If a `second` table is still to be read, that
    is left to `read_second`.
    """
    reading = {key: value for key, value in reading.items() if value is not None}
    reads_second = isinstance(second, str | PathLike | pd.DataFrame)
    _check_sources(sources, reading, reads_second)
    distinct = {str(s) if isinstance(s, str | Path) else id(s): s for s in sources}
    inputs: dict[str, Input] = {}
    for source in distinct.values():
        given = _read(source, reading)
        if given.data.name in inputs:
            given = _with_free_name(given, taken=inputs)
        inputs[given.data.name] = given
    if not reads_second:
        used = {"labels", "groups"}
        for given in inputs.values():
            if given.reading:
                used |= given.data.options_used
        refuse_ignored(reading, used)
    return inputs


def _check_sources(sources: Sequence[Source], reading: Reading, reads_second: bool) -> None:
    if not sources:
        raise ValueError("Name at least one data set.")
    for source in sources:
        if not isinstance(source, Source):
            raise ValueError(
                "Data is a benchmark's name, a path, a DataFrame or a Dataset; not "
                f"{type(source).__name__}. Dataset.from_arrays(X, Y) makes one from arrays."
            )
    if len(sources) > 1 and not isinstance(reading.get("groups"), str | None):
        raise ValueError(
            f"With several sets, {option('groups')} takes the name of a column. To give a value "
            "for each row, read each set with read_dataset(…, groups=values)."
        )
    names = [name for name in reading if name != "groups"]
    if reads_second:
        names = [name for name in names if name in FOR_TRAINING]
    unused = [option(name) for name in names]
    if unused and not any(map(_needs_reading, sources)):
        raise ValueError(
            "A Dataset or a benchmark is already read, so it takes no labels or reading options. "
            f"Leave out {listed(unused)} here."
        )


def _needs_reading(source: Source) -> bool:
    if isinstance(source, str):
        return Path(source).expanduser().is_file() or not is_benchmark(source)
    return not isinstance(source, Dataset)


def _read(source: Source, reading: Reading) -> Input:
    if isinstance(source, Dataset):
        data = _grouped(source, reading)
        return Input(data=data, as_read=data, notes=cautions(data))
    if not _needs_reading(source):
        data = load_dataset(str(source))
        return Input.benchmark(data.name, _grouped(data, reading))
    path = "" if isinstance(source, pd.DataFrame) else str(source)
    if path and not Path(path).expanduser().exists():
        known = ", ".join(catalogue().index)
        raise MissingInput(f"{path!r} is neither a file nor one of the benchmarks: {known}.")
    data = read_training(source, **reading)
    return Input(
        data=data,
        as_read=data,
        source=path,
        reading=reading,
        notes=cautions(data),
        index=index_of(source, data),
    )


def index_of(source: Source, data: Dataset) -> pd.Index | None:
    """The index of the rows that `data` took from `source`, if that is a DataFrame."""
    if not isinstance(source, pd.DataFrame):
        return None
    if len(data.Y) == len(source):
        return source.index
    return source.index[data.frame_rows]


def names_groups(groups: object) -> bool:
    """Whether this value of the option `groups` relates any rows."""
    return groups is not None and not (isinstance(groups, str) and groups == "none")


def _grouped(data: Dataset, reading: Reading) -> Dataset:
    """A set that is already read, with the `groups` that the user names."""
    if "groups" not in reading:
        return data
    groups = reading["groups"]
    if not names_groups(groups):
        return replace(data, groups=None, group_column=None)
    if not isinstance(groups, str):
        return with_groups(data, groups)
    if groups not in data.identifiers:
        raise ValueError(
            f"{data.name!r} is already read, and has no identifier {groups!r}. Give "
            f"{option('groups')} a value for each row, or name the column when you read it."
        )
    return replace(data, groups=codes_of_cells(data.identifiers[groups]), group_column=groups)


def _with_free_name(given: Input, taken: Mapping[str, Input]) -> Input:
    number = 2
    while f"{given.data.name} ({number})" in taken:
        number += 1
    name = f"{given.data.name} ({number})"
    note = f"Another set has this name, so {given.source or 'this one'} is called {name!r}."
    data = replace(given.data, name=name)
    return replace(given, data=data, as_read=data, notes=[note, *given.notes])


def with_related_rows(given: Input) -> tuple[Input, list[str]]:
    """Decide, once for every later split, which rows are related. Also say what was decided."""
    related = related_rows(given.data)
    return replace(given, data=replace(given.data, groups=related.groups)), related.notes


def read_second(train: Dataset, source: Source, *, labelled: bool, reading: Reading) -> Dataset:
    """Test rows or new rows, with the columns of `train`."""
    if isinstance(source, str | PathLike | pd.DataFrame):
        options = {key: value for key, value in reading.items() if key not in ("labels", "groups")}
        return read_like(train, source, labelled=labelled, **options)
    if not isinstance(source, Dataset):
        raise ValueError(
            f"New rows are a path, a DataFrame or a Dataset; not {type(source).__name__}."
        )
    same_features = source.feature_names == train.feature_names
    same_labels = source.label_names[: len(train.label_names)] == train.label_names
    if not same_features or source.categories != train.categories or (labelled and not same_labels):
        raise ValueError(f"{source.name} has other columns than {train.name}; use read_like.")
    refuse_ignored(reading, {"labels", "groups", *train.options_used})
    return source


def with_test(given: Input, source: Source, reading: Reading) -> tuple[Input, str]:
    """The input with `source` as the test half of its standard split; and that split in words."""
    train = given.data
    test = read_second(train, source, labelled=True, reading=reading)
    both = with_test_half(train, test)
    rows = duplicate_groups(both.X)
    is_same_file = np.array_equal(rows[: len(train.Y)], rows[len(train.Y) :])
    if is_same_file and train.test_rows is not None:
        note = "The test file is the training file, so its own two halves are the split."
        return given.noting([note]), ""
    given = given.noting(f"In {test.name!r}: {note}" for note in test.notes)
    if train.groups is not None and train.group_column not in both.identifiers:
        given = given.noting([_TEST_GROUPS_UNKNOWN])
    given = replace(given, data=both, test=test, index=index_of(source, test))
    return given, f"one test on the {counted(len(test.Y), 'row')} of {test.name!r}"
