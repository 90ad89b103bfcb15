"""The identities and bounds that metrics of the same predictions must obey.

A rule is a formula, which is both checked and shown. Its names are metric keys, or facts of the
data set: the number of `labels`, their `density`, and the `empty_share` of rows with no label. It
must be monotone in each, as the audit looks only at the ends of their ranges.

All but the two that tie micro F1 to the density hold for a mean over splits too, because they are
linear or concave. Those two hold only if the splits score roughly alike.
"""

from collections.abc import Mapping

RULES = (
    "hamming_accuracy ≤ 1 − hamming_loss",
    "hamming_accuracy ≥ 1 − hamming_loss",
    "subset_accuracy ≤ 1 − hamming_loss",
    "jaccard_accuracy ≤ 1 − hamming_loss",
    "hamming_loss ≥ (1 − subset_accuracy) / labels",
    "example_f1 ≥ 1 − labels × hamming_loss − empty_share",
    "jaccard_accuracy ≥ 1 − labels × hamming_loss − empty_share",
    "subset_accuracy ≤ jaccard_accuracy + empty_share",
    "subset_accuracy ≤ example_f1 + empty_share",
    "subset_accuracy ≤ f_of_means + empty_share",
    "jaccard_accuracy ≤ example_f1",
    "jaccard_accuracy ≤ f_of_means",
    "jaccard_accuracy ≤ example_precision",
    "jaccard_accuracy ≤ example_recall",
    "example_f1 ≤ harmonic_mean(jaccard_accuracy, 1)",
    "example_f1 ≤ f_of_means",
    "example_f1 ≤ harmonic_mean(example_precision, example_recall)",
    "f_of_means ≤ harmonic_mean(example_precision, example_recall)",
    "example_gmean ≤ root(example_recall)",
    # The Hamming loss and micro F1 fix all four pooled counts, and none may be negative.
    "micro_f1 ≤ f1_at(hits=density, wrong=hamming_loss)",
    "micro_f1 ≥ f1_at(hits=density − hamming_loss, wrong=hamming_loss) × (density > 0)",
    "micro_f1 ≤ f1_at(hits=1 − hamming_loss, wrong=hamming_loss)",
    # Metrics of scores. Rows with no label may count as perfect, as wrong, or not at all.
    "coverage ≤ labels − 1",
    "coverage ≥ density × labels − 1",
    "coverage ≤ density × labels / max(1 − empty_share, 1e-9) − 1 + empty_share"
    " + ranking_loss × labels × labels / 4",
    "ranking_loss ≥ (one_error − empty_share) / max(labels − 1, 1)",
    "average_precision ≤ 1 − (one_error − empty_share) / labels",
    "average_precision ≥ 1 − empty_share − ranking_loss × (labels − 1) / 2",
    "average_precision ≥ density / 2",
)
_FUNCTIONS = {
    "max": max,
    "root": lambda x: max(x, 0) ** 0.5,
    "harmonic_mean": lambda a, b: 2 * a * b / (a + b) if a > 0 and b > 0 else 0.0,
    "f1_at": lambda hits, wrong: 1 - wrong / (2 * max(hits, 0) + wrong) if wrong > 0 else 1.0,
}


class Rule:
    """One of `RULES`, with the names that it `needs`."""

    def __init__(self, text: str) -> None:
        less, more = text.split("≤") if "≤" in text else reversed(text.split("≥"))
        source = f"({less}) - ({more})".replace("−", "-").replace("×", "*")
        self.text, self._code = text, compile(source, text, "eval")
        self.needs = [name for name in self._code.co_names if name not in _FUNCTIONS]

    def excess(self, values: Mapping[str, float]) -> float:
        """By how much these values break it."""
        return eval(self._code, dict(_FUNCTIONS), values)
