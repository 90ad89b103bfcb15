"""How ML-BTC measures a node and divides its rows. Only the labels take part."""

import numpy as np
from scipy.special import entr

from mlrepro.models.parts.matrices import squared_distance_blocks


def multilabel_entropy(Y: np.ndarray) -> float:
    """H = −Σⱼ [pⱼ log₂ pⱼ + (1 − pⱼ) log₂(1 − pⱼ)], in bits."""
    p = np.mean(Y, axis=0)
    return float((entr(p) + entr(1 - p)).sum() / np.log(2))


def first_of_each_label_set(Y: np.ndarray) -> np.ndarray:
    """The row at which each distinct label set first occurs, in row order."""
    packed = np.ascontiguousarray(np.packbits(Y, axis=1))
    return np.sort(np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1])


def farthest_pair(Y: np.ndarray) -> tuple[int, int]:
    """The first two rows, in row order, whose Hamming distance is greatest."""
    first = first_of_each_label_set(Y)
    # Two sets differ in at most the sum of their sizes, which rules out the small ones at once.
    sizes = Y[first].sum(axis=1)
    reached = np.not_equal(Y[first], Y[first[sizes.argmax()]]).sum(axis=1).max()
    first = first[sizes + sizes.max() >= reached]
    # Between 0/1 vectors the squared distance is the Hamming distance, exact in single precision.
    label_sets = Y[first].astype(np.float32)
    greatest, pair = 0.0, (0, 0)
    for rows, distances in squared_distance_blocks(label_sets, label_sets):
        i, j = np.unravel_index(distances.argmax(), distances.shape)
        if distances[i, j] > greatest:
            greatest, pair = distances[i, j], (int(first[rows][i]), int(first[j]))
    return pair


def nearer_pole(Y: np.ndarray, poles: tuple[int, int]) -> np.ndarray:
    """For each row, 0 or 1: which of two rows is nearer in Hamming distance. Ties go to 0."""
    to_first, to_second = (np.not_equal(Y, Y[pole]).sum(axis=1) for pole in poles)
    return (to_second < to_first).astype(int)


def split_rows(Y: np.ndarray, rule: str, rng: np.random.Generator) -> np.ndarray:
    """Send each row to side 0 or 1. The random rules serve as ablations."""
    if rule == "random-rows":
        return rng.permutation(len(Y)) % 2
    if rule == "random-pair":
        first, second = rng.choice(first_of_each_label_set(Y), size=2, replace=False)
        return nearer_pole(Y, (first, second))
    return nearer_pole(Y, farthest_pair(Y))
