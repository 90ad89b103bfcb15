"""Our ML-BTC figures beside the paper's and the blog's, with a verdict for each cell."""

import numpy as np
import pandas as pd

from mlrepro.experiments.splits import N_FOLDS
from mlrepro.metrics import LOWER_IS_BETTER
from mlrepro.reproduction.published import COLUMNS, VARIANT_OF, published_by
from mlrepro.reproduction.store import load_results
from mlrepro.reproduction.studies import MISREAD, MLBTC_SETS
from mlrepro.reproduction.tables import dataset_statistics

VERDICTS = ("reproduced", "better", "worse", "not comparable")
REPRODUCED, BETTER, WORSE, NOT_COMPARABLE = VERDICTS
LEAST_MARGIN = 0.05

NOT_EXACT_MATCH = "the paper's SA cannot be subset accuracy, and what it is stays unknown"
GUESSED_DEFINITION = "we guessed the paper's definition from its figures, so a match is circular"
WRONG_COLUMNS = "the blog very probably took other columns as the labels"
SAME_AS_HL = "the blog's Acc is 1 − HL, so it would count HL twice"
FITTED = "we chose these columns to fit the blog's figures"
NOTHING = "predicting nothing"


def verdict(ours: float, published: float, deviation: float, metric: str) -> str:
    """Reproduced within two standard errors of the difference, or 5% of the published value.

    Both figures are means of five folds. The published spread is unknown, so ours stands for it.
    """
    margin = max(2 * deviation * np.sqrt(2 / N_FOLDS), LEAST_MARGIN * published)
    if abs(ours - published) <= margin:
        return REPRODUCED
    return BETTER if (ours < published) == (metric in LOWER_IS_BETTER) else WORSE


def _obstacle(source: str, dataset: str, column: str) -> str:
    if source == "blog":
        return WRONG_COLUMNS if dataset in MISREAD else ""
    if column == "SA":
        return NOT_EXACT_MATCH
    return GUESSED_DEFINITION if column in ("FM", "Acc", "GM") else ""


def cells(results: pd.DataFrame | None = None) -> pd.DataFrame:
    """One row for each published cell: our mean and deviation, the verdict and its reason.

    Each source is met by the variant that follows it. The blog's enron and yelp rows appear twice:
    against the true labels, and against the misread ones.
    """
    results = load_results("mlbtc") if results is None else results
    true_name = {misread: name for name, misread in MISREAD.items()}
    rows = []
    for source, method in VARIANT_OF.items():
        table = published_by(source)
        for dataset, folds in results[results["method"] == method].groupby("dataset", sort=False):
            for column, metric in COLUMNS[source].items():
                published = table.loc[true_name.get(dataset, dataset), column]
                ours, deviation = folds[metric].mean(), folds[metric].std()
                reason = _obstacle(source, dataset, column)
                judged = NOT_COMPARABLE if reason else verdict(ours, published, deviation, metric)
                rows.append((source, dataset, column, published, ours, deviation, judged, reason))
    names = ["source", "dataset", "column", "published", "ours", "deviation", "verdict", "reason"]
    return pd.DataFrame(rows, columns=names).eval("gap = ours - published")


def counted(table: pd.DataFrame) -> pd.DataFrame:
    """`cells`, with no verdict on those whose match would be no evidence."""
    is_judged = table["reason"] == ""
    reason = table["reason"].mask(is_judged & (table["column"] == "Acc"), SAME_AS_HL)
    reason = reason.mask(table["dataset"].isin(MISREAD.values()), FITTED)
    return table.assign(reason=reason, verdict=table["verdict"].mask(reason != "", NOT_COMPARABLE))


def grid(table: pd.DataFrame, source: str, value: str) -> pd.DataFrame:
    """One column of `cells`, laid out as the published tables are."""
    rows = table[table["source"] == source]
    wide = rows.pivot(index="dataset", columns="column", values=value)
    return wide.loc[rows["dataset"].unique(), list(COLUMNS[source])].rename_axis(
        index=None, columns=None
    )


def side_by_side(table: pd.DataFrame, spread: bool = False) -> pd.DataFrame:
    """The published rows and ours, set by set. With `spread`, ours show their deviation."""
    rows, density = {}, dataset_statistics()["density"]
    for name in MLBTC_SETS:
        for source, dataset in [("paper", name), ("blog", name), ("blog", MISREAD.get(name))]:
            found = table[(table["source"] == source) & (table["dataset"] == dataset)]
            if found.empty:
                continue
            found = found.set_index("column")
            ours = found["ours"].map("{:.3f}".format)
            if spread:
                ours += found["deviation"].map(" ± {:.3f}".format)
            rows[name, source] = found["published"].map("{:.3f}".format)
            rows[name, f"ours, {source} variant" if dataset == name else "ours, misread"] = ours
        if any(dataset == name for dataset, _ in rows):
            rows[name, NOTHING] = pd.Series({"HL": f"{density[name]:.3f}"})
    return pd.DataFrame(rows).T[list(COLUMNS["blog"])].fillna("–").rename_axis(columns=None)
