"""Says in words what was read from a file, and what in it could spoil a comparison."""

from itertools import compress

import numpy as np
from scipy import sparse

from mlrepro.datasets.dataset import Dataset
from mlrepro.datasets.words import quoted
from mlrepro.text import counted

_NAMES_SHOWN = 8
_FEWEST_TO_JUDGE = 5  # rows that have a label


def what_was_read(data: Dataset) -> list[str]:
    """A line each on the rows, the labels, the features and the columns that were left out."""
    labels = quoted(data.label_names, _NAMES_SHOWN)
    lines = [
        f"Rows: {len(data.Y):,}",
        f"Labels ({len(data.label_names):,}, {data.label_source}): {labels}",
    ]
    plain = data.plain_features
    if plain:
        lines.append(f"Features ({len(plain):,}): {quoted(plain, _NAMES_SHOWN)}")
    for name, span in data.text.items():
        lines.append(f"Text: {quoted([name])}, with {counted(len(span), 'token')}")
    nominal = list(compress(data.feature_names, data.nominal))
    if nominal:
        shown = quoted(nominal, _NAMES_SHOWN)
        lines.append(f"Features that are categories ({len(nominal):,}): {shown}")
    if data.identifiers:
        lines.append(f"Columns left out: {quoted(list(data.identifiers), _NAMES_SHOWN)}")
    return lines


def cautions(data: Dataset) -> list[str]:
    """The reader's notes, then a sentence for each hazard that the data has."""
    found = list(data.notes)
    rows = len(data.Y)
    per_row = data.Y.sum(axis=1)
    per_label = data.Y.sum(axis=0)

    empty = np.count_nonzero(per_row == 0)
    if empty:
        what = "Rows with no label, which score 0 in example F1 and have no ranking to judge"
        found.append(f"{what}: {empty:,}.")
    missing = np.isnan(data.X.data if sparse.issparse(data.X) else data.X).sum()
    if missing:
        what = "Missing values of features, which are filled in from the training rows"
        found.append(f"{what}: {missing:,}.")

    is_rare = (per_label > 0) & (per_label < min(_FEWEST_TO_JUDGE, rows))
    hazards = {
        "Empty labels, which no row has and which score 0 in macro F1": per_label == 0,
        "Labels that every row has": per_label == rows,
        "Labels with under five rows, too few to judge a method by": is_rare,
    }
    for what, applies in hazards.items():
        names = list(compress(data.label_names, applies))
        if names:
            found.append(f"{what}: {quoted(names)}.")
    if data.Y.shape[1] > 1 and per_row.max() <= 1:
        found.append("No row has two labels, so the data may be multi-class.")
    return found
