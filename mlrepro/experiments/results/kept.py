"""What an evaluation keeps of its test rows, so that new questions need no new fit."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from mlrepro.experiments.inputs import Input
from mlrepro.experiments.labelled_rows import as_words, labelled_rows
from mlrepro.runner.jobs import Job, Result

#: Scores are kept for at most this many cells: test rows × labels, added up over all the fits.
MOST_KEPT_CELLS = 20_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Truth:
    """A set's labels, and how its user knows each row.

    Attributes
    ----------
    Y, label_names
        Of every row, training rows included.
    groups : array, optional
        A code for each row, which related rows share.
    first_named : int
        The number of rows before the first one that the two fields below describe. It is 0, unless
        the test rows came from a file of their own.
    names : dict
        The cells of the identifiers and the texts, by column.
    index : Index, optional
        That of the user's DataFrame.
    """

    Y: np.ndarray
    label_names: list[str]
    groups: np.ndarray | None = None
    first_named: int = 0
    names: Mapping[str, list[str]] = field(default_factory=dict)
    index: pd.Index | None = None

    @classmethod
    def of(cls, given: Input, with_names: bool) -> Self:
        Y = given.data.Y.astype(bool)
        groups = given.data.groups
        if not with_names:
            return cls(Y=Y, label_names=given.data.label_names, groups=groups)
        tested = given.test or given.as_read
        names = dict(tested.identifiers)
        if tested.texts is not None:
            names.update(zip(tested.text, tested.texts.T.tolist(), strict=True))
        has_index = given.index is not None and len(given.index) == len(tested.Y)
        return cls(
            Y=Y,
            label_names=given.data.label_names,
            groups=groups,
            first_named=len(Y) - len(tested.Y),
            names=names,
            index=given.index if has_index else None,
        )

    def table(
        self, rows: np.ndarray, splits: np.ndarray, labels: np.ndarray, scores: np.ndarray | None
    ) -> pd.DataFrame:
        """Predictions for these rows, laid out as `predict` lays them out, beside the truth."""
        places = rows - self.first_named
        true = self.Y[rows].astype(np.int64)
        leading: list[tuple[str, object]] = [
            (name, [cells[place] for place in places]) for name, cells in self.names.items()
        ]
        leading += [("row", places + 1), ("split", splits)]
        leading.append(("true", as_words(true, self.label_names)))
        table = labelled_rows(leading, self.label_names, labels, scores, true)
        return table if self.index is None else table.set_axis(self.index[places])


@dataclass(frozen=True, eq=False)
class Kept:
    """Each loaded set's `truth`, and each job's `arrays`.

    A job has its "scores" if it has any, and its labels under each rule by the rule's name. The
    prior also has the label set that it guessed for each metric, as "guess:micro_f1" and so on.
    """

    truth: dict[str, Truth] = field(default_factory=dict)
    arrays: dict[Job, dict[str, np.ndarray]] = field(default_factory=dict)

    @classmethod
    def of(cls, results: Mapping[Job, Result], inputs: Mapping[str, Input]) -> Self:
        arrays = {job: result.arrays for job, result in results.items() if result.arrays}
        with_names = any("own" in its for its in arrays.values())
        return cls({name: Truth.of(given, with_names) for name, given in inputs.items()}, arrays)

    def to_bytes(self) -> bytes:
        """An archive of NumPy's. It holds no pickle, so that reading it runs no code."""
        arrays: dict[str, Any] = {}
        sets = {}
        for number, (name, truth) in enumerate(self.truth.items()):
            arrays[f"set {number}/Y"] = truth.Y
            if truth.groups is not None:
                arrays[f"set {number}/groups"] = truth.groups
            level_names = [] if truth.index is None else list(truth.index.names)
            sets[name] = {
                "label_names": truth.label_names,
                "first_named": truth.first_named,
                "names": truth.names,
                "index": level_names,
            }
            for level in range(len(level_names)):
                arrays[f"set {number}/index {level}"] = _plain_level(truth.index, level)
        for number, its in enumerate(self.arrays.values()):
            arrays |= {f"job {number}/{name}": array for name, array in its.items()}
        contents = json.dumps({"sets": sets, "jobs": list(self.arrays)}, default=str)
        archive = io.BytesIO()
        np.savez_compressed(archive, contents=np.array(contents.encode()), **arrays)
        return archive.getvalue()

    @classmethod
    def read(cls, path: Path) -> Self:
        folders: dict[str, dict[str, np.ndarray]] = {}
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            contents = json.loads(archive["contents"].item())
            for key in archive:
                folder, _, name = key.partition("/")
                folders.setdefault(folder, {})[name] = archive[key]
        truth = {}
        for number, (name, about) in enumerate(contents["sets"].items()):
            its = folders[f"set {number}"]
            level_names = about.pop("index")
            levels = [its[f"index {level}"] for level in range(len(level_names))]
            truth[name] = Truth(
                Y=its["Y"], groups=its.get("groups"), index=_index_of(levels, level_names), **about
            )
        arrays = {Job(*job): folders[f"job {n}"] for n, job in enumerate(contents["jobs"])}
        return cls(truth, arrays)


def _plain_level(index: pd.Index, level: int) -> np.ndarray:
    """Numbers and dates as they are, and anything else as text."""
    values = index.get_level_values(level).to_numpy()
    return values.astype(str) if values.dtype == object else values


def _index_of(levels: list[np.ndarray], names: list[str | None]) -> pd.Index | None:
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(levels, names=names)
    return pd.Index(levels[0], name=names[0]) if levels else None
