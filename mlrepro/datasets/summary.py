"""Says in words what was read from a file, and what in it could spoil a comparison."""

from itertools import compress

import numpy as np
from scipy import sparse

from mlrepro.datasets.dataset import Dataset
from mlrepro.datasets.words import quoted
from mlrepro.wording import for_this_caller


def what_was_read(data: Dataset) -> list[str]:
    lines = [
        f"Rows: {len(data.Y):,}",
        f"Labels ({len(data.label_names):,}, {data.label_source}): {quoted(data.label_names, 8)}",
    ]
    if plain := data.plain_features:
        lines.append(f"Features ({len(plain):,}): {quoted(plain, 8)}")
    lines += [f"Text: {quoted([name])}, with {len(at):,} terms" for name, at in data.text.items()]
    if nominal := list(compress(data.feature_names, data.nominal)):
        lines.append(f"Features that are categories ({len(nominal):,}): {quoted(nominal, 8)}")
    if data.identifiers:
        lines.append(f"Columns left out: {quoted(list(data.identifiers), 8)}")
    return lines


def cautions(data: Dataset) -> list[str]:
    """Return the reader's notes, then a sentence for each hazard that the data has."""
    rows, per_row, per_label = len(data.Y), data.Y.sum(axis=1), data.Y.sum(axis=0)
    empty, missing = per_row == 0, np.isnan(data.X.data if sparse.issparse(data.X) else data.X)
    counts = {
        "Rows with no label, which score 0 in example F1 and have no ranking to judge": empty.sum(),
        "Missing values of features, which are filled in from the training rows": missing.sum(),
    }
    is_rare = (per_label > 0) & (per_label < min(5, rows))
    kinds = {
        "Empty labels, which no row has and which score 0 in macro F1": per_label == 0,
        "Labels that every row has": per_label == rows,
        "Labels with under five rows, too few to judge a method by": is_rare,
    }
    columns = {what: list(compress(data.label_names, mask)) for what, mask in kinds.items()}
    found = [f"{what}: {count:,}." for what, count in counts.items() if count]
    found += [f"{what}: {quoted(names)}." for what, names in columns.items() if names]
    if data.Y.shape[1] > 1 and per_row.max() <= 1:
        found.append("No row has two labels, so the data may be multi-class.")
    return [for_this_caller(note) for note in data.notes] + found
