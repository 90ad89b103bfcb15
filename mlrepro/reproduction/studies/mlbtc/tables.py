"""Tables from the stored rows of the ML-BTC studies."""

import pandas as pd

from mlrepro.experiments.methods import METHODS
from mlrepro.experiments.settings import parse_setting
from mlrepro.metrics import Counts
from mlrepro.reproduction.store import load_counts, load_results
from mlrepro.reproduction.studies.mlbtc.studies import MLBTC_SETS

#: For each variant, the method and setting of its tree, and those of its leaf with no tree.
TREE_AND_LEAF = {
    "paper": (("mlbtc", ""), ("mlknn", "")),
    "blog": (("mlbtc-blog", ""), ("mlbtc-blog", "entropy_fraction=2")),
}
#: The paper variant's `imbalance_ratio=None` stands for 10.
DEFAULTS = METHODS["mlbtc"].estimator.get_params() | {"imbalance_ratio": 10, "scaling": "min-max"}


def tree_gains() -> pd.DataFrame:
    """For each variant, set and label: its frequency, and the F1 that the tree adds to one leaf."""
    counts = load_counts("mlbtc") | load_counts("mlbtc-controls") | load_counts("mlbtc-claims")
    folds: dict[tuple[str, str, str], list[Counts]] = {}
    for job, of_fold in counts.items():
        folds.setdefault((job.dataset, job.method, job.setting), []).append(of_fold)

    tables = []
    for variant, (tree, leaf) in TREE_AND_LEAF.items():
        for dataset in MLBTC_SETS:
            if (dataset, *leaf) not in folds:
                continue
            whole = Counts.joined(folds[dataset, *tree])
            alone = Counts.joined(folds[dataset, *leaf])
            columns = {
                "variant": variant,
                "dataset": dataset,
                "frequency": (whole.labels.tp + whole.labels.fn) / whole.by_row.shape[1],
                "gain": whole.labels.f1() - alone.labels.f1(),
            }
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def varying(*names: str) -> pd.DataFrame:
    """The rows in which nothing but `names` differs from the defaults, with a column for each."""

    def varies_no_other(setting: dict[str, object]) -> bool:
        return all(name in names or DEFAULTS.get(name) == setting[name] for name in setting)

    table = load_results("mlbtc-parameters")
    settings = [parse_setting(text) for text in table["setting"]]
    for name in names:
        table[name] = [setting.get(name, DEFAULTS[name]) for setting in settings]
    table = table[[varies_no_other(setting) for setting in settings]]
    return table.drop_duplicates(["dataset", "split", *names])
