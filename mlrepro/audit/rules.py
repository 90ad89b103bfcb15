"""The identities and bounds that metrics of the same predictions must obey.

Each rule gives the amount by which it is broken. Its arguments are metric keys, or facts of the
data set: `q` labels, the label `density`, and the share of rows that are `empty` of labels. A rule
must be monotone in each, as the audit looks only at the ends of their ranges.

All but the two that tie micro F1 to the density hold for a mean over splits too, because they are
linear or concave. Those two hold only if the splits score roughly alike.
"""

from collections.abc import Callable


def _harmonic(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a > 0 and b > 0 else 0.0


def _micro_f1(hits: float, hamming_loss: float) -> float:
    """Micro F1, if `hits` is the share of the cells that are true positives."""
    return 1.0 if hamming_loss <= 0 else 2 * max(hits, 0) / (2 * max(hits, 0) + hamming_loss)


EMPTY = "share of rows with no label"

RULES: list[tuple[str, Callable[..., float]]] = [
    (
        "hamming_accuracy = 1 − hamming_loss",
        lambda hamming_accuracy, hamming_loss: hamming_accuracy + hamming_loss - 1,
    ),
    (
        "hamming_accuracy = 1 − hamming_loss",
        lambda hamming_accuracy, hamming_loss: 1 - hamming_accuracy - hamming_loss,
    ),
    (
        "subset_accuracy ≤ 1 − hamming_loss",
        lambda subset_accuracy, hamming_loss: subset_accuracy + hamming_loss - 1,
    ),
    (
        "jaccard_accuracy ≤ 1 − hamming_loss",
        lambda jaccard_accuracy, hamming_loss: jaccard_accuracy + hamming_loss - 1,
    ),
    (
        "subset_accuracy ≥ 1 − labels × hamming_loss",
        lambda subset_accuracy, hamming_loss, q: (1 - subset_accuracy) / q - hamming_loss,
    ),
    (
        f"example_f1 ≥ 1 − labels × hamming_loss − {EMPTY}",
        lambda example_f1, hamming_loss, q, empty: 1 - q * hamming_loss - empty - example_f1,
    ),
    (
        f"jaccard_accuracy ≥ 1 − labels × hamming_loss − {EMPTY}",
        lambda jaccard_accuracy, hamming_loss, q, empty: (
            1 - q * hamming_loss - empty - jaccard_accuracy
        ),
    ),
    (
        f"subset_accuracy ≤ jaccard_accuracy + {EMPTY}",
        lambda subset_accuracy, jaccard_accuracy, empty: subset_accuracy - jaccard_accuracy - empty,
    ),
    (
        f"subset_accuracy ≤ example_f1 + {EMPTY}",
        lambda subset_accuracy, example_f1, empty: subset_accuracy - example_f1 - empty,
    ),
    (
        f"subset_accuracy ≤ f_of_means + {EMPTY}",
        lambda subset_accuracy, f_of_means, empty: subset_accuracy - f_of_means - empty,
    ),
    (
        "jaccard_accuracy ≤ example_f1",
        lambda jaccard_accuracy, example_f1: jaccard_accuracy - example_f1,
    ),
    (
        "jaccard_accuracy ≤ f_of_means",
        lambda jaccard_accuracy, f_of_means: jaccard_accuracy - f_of_means,
    ),
    (
        "jaccard_accuracy ≤ example_precision",
        lambda jaccard_accuracy, example_precision: jaccard_accuracy - example_precision,
    ),
    (
        "jaccard_accuracy ≤ example_recall",
        lambda jaccard_accuracy, example_recall: jaccard_accuracy - example_recall,
    ),
    (
        "example_f1 ≤ 2J / (1 + J), with J = jaccard_accuracy",
        lambda example_f1, jaccard_accuracy: example_f1 - _harmonic(jaccard_accuracy, 1),
    ),
    ("example_f1 ≤ f_of_means", lambda example_f1, f_of_means: example_f1 - f_of_means),
    (
        "example_f1 ≤ the harmonic mean of example_precision and example_recall",
        lambda example_f1, example_precision, example_recall: (
            example_f1 - _harmonic(example_precision, example_recall)
        ),
    ),
    (
        "f_of_means ≤ the harmonic mean of example_precision and example_recall",
        lambda f_of_means, example_precision, example_recall: (
            f_of_means - _harmonic(example_precision, example_recall)
        ),
    ),
    (
        "example_gmean ≤ √example_recall",
        lambda example_gmean, example_recall: example_gmean - max(example_recall, 0) ** 0.5,
    ),
    # The Hamming loss and micro F1 fix all four pooled counts, and none may be negative.
    (
        "micro_f1 ≤ 2 density / (2 density + hamming_loss)",
        lambda micro_f1, hamming_loss, density: micro_f1 - _micro_f1(density, hamming_loss),
    ),
    (
        "micro_f1 ≥ 2 (density − hamming_loss) / (2 density − hamming_loss)",
        lambda micro_f1, hamming_loss, density: (
            (density > 0) * _micro_f1(density - hamming_loss, hamming_loss) - micro_f1
        ),
    ),
    (
        "micro_f1 ≤ 2 (1 − hamming_loss) / (2 − hamming_loss)",
        lambda micro_f1, hamming_loss: micro_f1 - _micro_f1(1 - hamming_loss, hamming_loss),
    ),
    # Metrics of scores. Rows with no label may count as perfect, as wrong, or not at all.
    ("coverage ≤ labels − 1", lambda coverage, q: coverage - (q - 1)),
    ("coverage ≥ cardinality − 1", lambda coverage, density, q: density * q - 1 - coverage),
    (
        "coverage ≤ cardinality − 1 + ranking_loss × labels² / 4",
        lambda coverage, ranking_loss, density, q, empty: (
            coverage - (density * q / max(1 - empty, 1e-9) - 1 + empty + ranking_loss * q**2 / 4)
        ),
    ),
    (
        "ranking_loss ≥ one_error / (labels − 1)",
        lambda ranking_loss, one_error, q, empty: (
            (one_error - empty) / max(q - 1, 1) - ranking_loss
        ),
    ),
    (
        "average_precision ≤ 1 − one_error / labels",
        lambda average_precision, one_error, q, empty: (
            average_precision - 1 + (one_error - empty) / q
        ),
    ),
    (
        "average_precision ≥ 1 − ranking_loss × (labels − 1) / 2",
        lambda average_precision, ranking_loss, q, empty: (
            1 - empty - ranking_loss * (q - 1) / 2 - average_precision
        ),
    ),
    (
        "average_precision ≥ density / 2",
        lambda average_precision, density: density / 2 - average_precision,
    ),
]
