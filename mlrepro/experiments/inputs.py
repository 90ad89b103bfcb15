"""From names, paths and `Dataset`s to data, with a word on how each was understood."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from mlrepro.datasets import (
    Dataset,
    catalogue,
    duplicate_groups,
    load_dataset,
    read_dataset,
    read_like,
)
from mlrepro.datasets.benchmarks import is_benchmark
from mlrepro.datasets.dataset import with_test_half
from mlrepro.datasets.labels import Labels
from mlrepro.datasets.summary import cautions, what_was_read

Source: TypeAlias = str | Path | Dataset


@dataclass(frozen=True)
class Input:
    """Data and where it came from: a benchmark's name, a path with its `options`, or neither."""

    data: Dataset
    read: list[str]
    notes: list[str]
    source: str = ""
    is_benchmark: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    test_in_words: str = ""

    def introduce(self, verbose: bool, among_others: bool = False) -> list[str]:
        """Return the notes; if `verbose`, print them below what was read."""
        notes = [f"In {self.data.name!r}: {note}" if among_others else note for note in self.notes]
        if verbose:
            heading = [f"{self.data.name}:"] if among_others else []
            read = [repr(self.data)] if self.is_benchmark else heading + self.read
            print(*read, *(f"Note: {note}" for note in notes), sep="\n", flush=True)
        return notes


def read_inputs(
    sources: Sequence[Source], labels: Labels, options: dict[str, Any]
) -> dict[str, Input]:
    """Each source by its name. `labels` and `options` apply to those that are files."""
    if not sources:
        raise ValueError("Name at least one data set.")
    for source in sources:
        if not isinstance(source, str | Path | Dataset):
            raise ValueError(
                f"Data is a benchmark's name, a path or a Dataset; not {type(source).__name__}. "
                "Dataset.from_arrays(X, Y) makes one from arrays or DataFrames."
            )
    options = {
        key: value for key, value in {"labels": labels, **options}.items() if value is not None
    }
    if options and not any(map(_is_file, sources)):
        raise ValueError(
            "A Dataset or a benchmark is already read, so it takes no labels or reading options; "
            f"got {', '.join(options)}."
        )
    inputs: dict[str, Input] = {}
    for source in dict.fromkeys(sources):
        given = _read(source, options)
        name, count = given.data.name, 1
        while name in inputs:
            name = f"{given.data.name} ({(count := count + 1)})"
        if count > 1:
            note = f"Another set has the same name, so {source} is called {name!r}."
            given = replace(given, data=replace(given.data, name=name), notes=[note, *given.notes])
        inputs[name] = given
    return inputs


def _is_file(source: Source) -> bool:
    if isinstance(source, str):
        return Path(source).expanduser().is_file() or not is_benchmark(source)
    return isinstance(source, Path)


def _read(source: Source, options: dict[str, Any]) -> Input:
    if isinstance(source, Dataset):
        return Input(source, what_was_read(source), cautions(source))
    if not _is_file(source):
        data = load_dataset(str(source))
        return Input(data, what_was_read(data), [], data.name, is_benchmark=True)
    if not Path(source).expanduser().exists():
        known = ", ".join(catalogue().index)
        raise MissingInput(f"{str(source)!r} is neither a file nor one of the benchmarks: {known}.")
    data = read_dataset(source, **options)
    return Input(data, what_was_read(data), cautions(data), str(source), options=options)


class MissingInput(FileNotFoundError, ValueError):
    """A misspelt path and a misspelt name look alike, so either kind of handler catches this."""


def read_second(train: Dataset, source: Source, labelled: bool, options: dict[str, Any]) -> Dataset:
    if isinstance(source, str | PathLike):
        return read_like(train, source, labelled=labelled, **options)
    if not isinstance(source, Dataset):
        raise ValueError(f"New rows are a path or a Dataset; not {type(source).__name__}.")
    same = (source.feature_names, source.categories) == (train.feature_names, train.categories)
    if not same or (labelled and source.label_names != train.label_names):
        raise ValueError(f"{source.name} has other columns than {train.name}; use read_like.")
    return source


def with_test(given: Input, source: Source, options: dict[str, Any]) -> Input:
    """The input with `source` as the test half of its standard split."""
    train, test = given.data, read_second(given.data, source, True, options)
    data, cut = with_test_half(train, test), len(train.Y)
    groups = duplicate_groups(data.X)
    if train.test_rows is not None and np.array_equal(groups[:cut], groups[cut:]):
        note = "The test file is the training file, so its own two halves are the split."
        return replace(given, notes=[*given.notes, note])
    notes = given.notes + [f"In {test.name!r}: {note}" for note in test.notes]
    if twins := np.isin(groups[cut:], groups[:cut]).sum():
        notes.append(f"Test rows that duplicate the features of a training row: {twins:,}.")
    if twins == len(test.Y):
        notes.append("Every test row is a training row, so the scores say nothing of new rows.")
    in_words = f"one test on the {len(test.Y):,} rows of {test.name!r}"
    return replace(given, data=data, notes=notes, test_in_words=in_words)
