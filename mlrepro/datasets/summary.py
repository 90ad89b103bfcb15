"""Says in words what was read from a file, and what in it could spoil a comparison."""

import numpy as np
from scipy import sparse

from mlrepro.datasets.dataset import Dataset
from mlrepro.datasets.words import listed
from mlrepro.wording import for_this_caller


def what_was_read(data: Dataset) -> list[str]:
    lines = [
        f"Rows: {len(data.Y):,}",
        f"Labels ({len(data.label_names):,}, {data.label_source}): {listed(data.label_names, 8)}",
    ]
    if plain := data.plain_features:
        lines.append(f"Features ({len(plain):,}): {listed(plain, 8)}")
    lines += [f"Text: {listed([name])}, with {len(at):,} terms" for name, at in data.text.items()]
    if nominal := _where(data.nominal, data.feature_names):
        lines.append(f"Features that are categories ({len(nominal):,}): {listed(nominal, 8)}")
    if data.identifiers:
        lines.append(f"Columns left out: {listed(list(data.identifiers), 8)}")
    return lines


def cautions(data: Dataset) -> list[str]:
    """Return the reader's notes, then a sentence for each hazard that the data has."""
    rows, per_row, per_label = len(data.Y), data.Y.sum(axis=1), data.Y.sum(axis=0)
    counts = {
        "Rows with no label, which score 0 in example F1 and have no ranking to judge": (
            per_row == 0
        ).sum(),
        "Missing values of features, which are filled in from the training rows": np.isnan(
            data.X.data if sparse.issparse(data.X) else data.X
        ).sum(),
    }
    columns = {
        "Empty labels, which no row has and which score 0 in macro F1": _where(
            per_label == 0, data.label_names
        ),
        "Labels that every row has": _where(per_label == rows, data.label_names),
        "Labels with under five rows, too few to judge a method by": _where(
            (per_label > 0) & (per_label < min(5, rows)), data.label_names
        ),
    }
    found = [f"{what}: {count:,}." for what, count in counts.items() if count]
    found += [f"{what}: {listed(names)}." for what, names in columns.items() if names]
    if data.Y.shape[1] > 1 and per_row.max() <= 1:
        found.append("No row has two labels, so the data may be multi-class.")
    return [for_this_caller(note) for note in data.notes] + found


def _where(mask: np.ndarray, names: list[str]) -> list[str]:
    return [names[j] for j in np.flatnonzero(mask)]
