"""The one in-memory form of a multi-label data set."""

from dataclasses import dataclass, field

import numpy as np

from mlrepro.arrays import Matrix


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features ``X`` (n×d, float64, NaN where missing) and labels ``Y`` (n×q, 0/1).

    ``X`` has one column per attribute, and is sparse if the file was. ``nominal`` marks the
    columns that hold categories. Categories named by numbers keep their value; for the others,
    code ``i`` of column ``j`` stands for ``categories[j][i]``.

    ``identifiers`` holds the columns that name rows rather than describe them, ``label_source``
    says how the labels were told from the features, and ``notes`` lists what else the reader did.
    If the labels came from one column of tags, ``tags`` is its name and the separator in it.
    """

    name: str
    X: Matrix
    Y: np.ndarray
    feature_names: list[str]
    label_names: list[str]
    nominal: np.ndarray
    categories: dict[int, list[str]] = field(default_factory=dict)
    identifiers: dict[str, list[str]] = field(default_factory=dict)
    label_source: str = "as given"
    notes: list[str] = field(default_factory=list)
    tags: tuple[str, str] | None = None

    def __repr__(self) -> str:
        (rows, features), labels = self.X.shape, self.Y.shape[1]
        return f"Dataset({self.name!r}: {rows} rows, {features} features, {labels} labels)"
