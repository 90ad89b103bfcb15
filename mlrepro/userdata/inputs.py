"""The first step of both commands: read the files, and say how they were understood."""

from pathlib import Path
from typing import Any, TypeAlias

from mlrepro.datasets import Dataset, read_dataset, read_like
from mlrepro.datasets.labels import Labels
from mlrepro.datasets.summary import cautions, what_was_read

Source: TypeAlias = str | Path | Dataset


def read_training(source: Source, labels: Labels, options: dict[str, Any]) -> Dataset:
    if not isinstance(source, Dataset):
        return read_dataset(source, labels, **options)
    if labels is not None or options:
        raise ValueError("A Dataset is already read, so it takes no labels or reading options.")
    return source


def read_second(train: Dataset, source: Source, labelled: bool, options: dict[str, Any]) -> Dataset:
    if not isinstance(source, Dataset):
        return read_like(train, source, labelled=labelled, **options)
    same = (source.feature_names, source.categories) == (train.feature_names, train.categories)
    if not same or (labelled and source.label_names != train.label_names):
        raise ValueError(f"{source.name} has other columns than {train.name}; use read_like.")
    return source


def introduce(train: Dataset, second: Dataset | None, verbose: bool) -> list[str]:
    """Return the notes on both files; if ``verbose``, print them below what was read."""
    notes = cautions(train)
    if second is not None:
        notes += [f"In {second.name!r}: {note}" for note in second.notes]
    if verbose:
        print(*what_was_read(train), *(f"Note: {note}" for note in notes), sep="\n", flush=True)
    return notes
