"""Other people's figures, and which of our metrics each of their columns is."""

import pandas as pd

from mlrepro.resources import DATA

#: The blog defines its columns, so this reading of them is certain.
BLOG_COLUMNS = {
    "HL": "hamming_loss",
    "SA": "subset_accuracy",
    "MacF1": "macro_f1",
    "MicF1": "micro_f1",
    "FM": "example_f1",
    "Acc": "hamming_accuracy",
    "GM": "macro_gmean",
}
#: Our best guess at the paper's columns; notebook 21 gives the evidence. Its SA stays unknown.
PAPER_COLUMNS = BLOG_COLUMNS | {
    "FM": "f_of_means",
    "Acc": "jaccard_accuracy",
    "GM": "example_gmean",
}
COLUMNS = {"paper": PAPER_COLUMNS, "blog": BLOG_COLUMNS}

#: The method of ours that follows each source.
VARIANT_OF = {"paper": "mlbtc", "blog": "mlbtc-blog"}


def published_mlbtc() -> pd.DataFrame:
    """The figures of Law and Ghosh (2022) and of the blog, indexed by data set and source."""
    return pd.read_csv(DATA / "published" / "mlbtc.csv", index_col=["dataset", "source"])


def published_by(source: str) -> pd.DataFrame:
    """The table of "paper" or of "blog", indexed by data set."""
    return published_mlbtc().xs(source, level="source")


def best_of_28() -> pd.DataFrame:
    """The best of 28 methods in each cell (Bogatinovski et al. 2022), under another protocol."""
    return pd.read_csv(DATA / "published" / "best-of-28.csv", index_col="dataset")
