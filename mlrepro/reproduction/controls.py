"""Analyses of the control runs: other seeds, no tree, and Yelp without its duplicates."""

import pandas as pd

from mlrepro.metrics import SET_METRICS, Counts
from mlrepro.reproduction.published import BLOG_COLUMNS
from mlrepro.reproduction.store import load_counts, load_results
from mlrepro.reproduction.studies import MLBTC_SETS

#: Each variant's method, and the method and setting that is its leaf with no tree above it.
WITHOUT_THE_TREE = {
    "paper": ("mlbtc", ("mlknn", "")),
    "blog": ("mlbtc-blog", ("mlbtc-blog", "entropy_fraction=2")),
}


def _with_controls() -> pd.DataFrame:
    return pd.concat([load_results("mlbtc"), load_results("mlbtc-controls")])


def means_by_seed(method: str) -> pd.DataFrame:
    """The five-fold means of the small sets under each of ten seeds, in the blog's columns."""
    table = _with_controls().query("method == @method")
    repeated = table.loc[table["setting"].str.startswith("seed"), "dataset"]
    groups = table[table["dataset"].isin(repeated)].groupby(["dataset", "setting"], sort=False)
    means = groups[list(BLOG_COLUMNS.values())].mean()
    return means.set_axis(list(BLOG_COLUMNS), axis=1)


def tree_gains() -> pd.DataFrame:
    """For each variant, set and label: its frequency, and the F1 that the tree adds to one leaf."""
    counts = load_counts("mlbtc") | load_counts("mlbtc-controls") | load_counts("mlbtc-claims")
    folds: dict[tuple[str, str, str], list[Counts]] = {}
    for job, part in counts.items():
        folds.setdefault((job.dataset, job.method, job.setting), []).append(part)
    tables = []
    for variant, (tree, leaf) in WITHOUT_THE_TREE.items():
        for dataset in (name for name in MLBTC_SETS if (name, *leaf) in folds):
            whole, alone = (Counts.joined(folds[dataset, *kind]) for kind in ((tree, ""), leaf))
            frequency = (whole.labels.tp + whole.labels.fn) / whole.by_row.shape[1]
            columns = {"frequency": frequency, "gain": whole.labels.f1() - alone.labels.f1()}
            tables.append(pd.DataFrame({"variant": variant, "dataset": dataset, **columns}))
    return pd.concat(tables, ignore_index=True)


def duplicates_effect(method: str) -> pd.DataFrame:
    """Yelp's scores under plain folds, and under folds that keep equal rows together."""
    table = _with_controls().query("dataset == 'yelp' and method == @method")
    means = table.groupby("setting")[list(SET_METRICS)].mean()
    means = means.rename(index={"": "plain folds", "duplicates=together": "duplicates together"}).T
    return means.assign(difference=means["plain folds"] - means["duplicates together"])
