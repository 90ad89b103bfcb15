"""Made-up data for teaching. None of it is a benchmark."""

from typing import NamedTuple

import numpy as np
import pandas as pd


def holiday_photos() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Sixteen imaginary photos: two features, and which of four things each shows."""
    photos = {
        "sea sand": [(0.5, 8.5), (1.0, 7.0), (1.5, 9.2), (2.0, 7.8), (0.6, 6.2), (2.6, 9.0)],
        "sea": [(0.8, 3.0)],
        "forest": [(5.0, 6.0), (6.0, 5.0)],
        "forest snow": [(6.0, 3.2)],
        "snow": [(8.0, 2.6), (9.0, 1.0), (7.6, 0.8), (9.4, 2.8), (8.5, 1.8), (6.6, 0.5)],
    }
    X = pd.DataFrame(np.vstack(list(photos.values())), columns=["altitude", "warmth"])
    tags = pd.Series([name for name, points in photos.items() for _ in points])
    return X, tags.str.get_dummies(" ")[["sea", "sand", "forest", "snow"]]


class Planted(NamedTuple):
    """Data with known structure: the weights behind each label, and which labels are linked."""

    X: pd.DataFrame
    Y: pd.DataFrame
    weights: pd.DataFrame
    links: pd.DataFrame


def planted(n_rows: int = 2000, seed: int = 0) -> Planted:
    """Six labels, each driven by two of 16 features. A–B and C–D also share an unseen cause."""
    rng, labels = np.random.default_rng(seed), list("ABCDEF")
    X = pd.DataFrame(rng.normal(size=(n_rows, 16))).add_prefix("x")
    weights = pd.DataFrame(np.kron(np.eye(8, 6), [[0.6], [-0.6]]), X.columns, labels)
    cause = np.array([0, 0, 1, 1, 2, 3])
    Y = (X @ weights + rng.normal(size=(n_rows, 4))[:, cause] > 0).astype(int)
    links = (cause[:, None] == cause) - np.eye(6)
    return Planted(X, Y, weights, pd.DataFrame(links, labels, labels))
