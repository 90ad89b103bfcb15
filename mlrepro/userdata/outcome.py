"""What a comparison on the user's data found."""

from dataclasses import dataclass

import pandas as pd

from mlrepro.datasets import Dataset
from mlrepro.experiments.methods import METHODS

HEADLINE = {
    "hamming_loss": "Hamming loss",
    "subset_accuracy": "Subset accuracy",
    "example_f1": "Example F1",
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
    "average_precision": "Average precision",
}


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """``results`` has a row for each method and split, with the columns of the stored results.

    ``per_label`` has a row for each method and label, from the counts of all test rows together.
    """

    data: Dataset
    protocol: str
    results: pd.DataFrame
    per_label: pd.DataFrame
    notes: list[str]

    def summary(self) -> pd.DataFrame:
        """The main metrics as text: the mean over splits ± the standard deviation."""

        def spread(scores: pd.Series) -> str:
            return f"{scores.mean():.3f}" + (f" ± {scores.std():.3f}" if len(scores) > 1 else "")

        table = self.results.groupby("method", sort=False)[list(HEADLINE)].agg(spread)
        return table.rename(index=lambda m: METHODS[m].title, columns=HEADLINE).rename_axis(None)

    def __repr__(self) -> str:
        return f"{self.protocol}\n{self.summary().to_string()}"
