"""How much of the verification's bounds another machine's rows use up.

Give it the output folder of `mlrepro run` or `mlrepro reproduce` from that machine.
"""

import sys
from pathlib import Path

import pandas as pd

from mlrepro.experiments.methods.traits import Steering
from mlrepro.metrics import SET_METRICS
from mlrepro.reproduction import store
from mlrepro.reproduction.changes import Change, changes
from mlrepro.reproduction.studies import STUDIES
from mlrepro.reproduction.tolerances import EXACT
from mlrepro.reproduction.verify import compare, leanings


def drift_of(rows: list[Change]) -> dict[str, float]:
    """How far one method's rows of one study have moved."""
    steered = [change for change in rows if change.steering is not Steering.NEVER]
    near = [change for change in steered if not change.beyond(change.usual)]
    splits = {(change.job.dataset, change.job.split) for change in rows}
    gaps = [abs(change.gap(key)) for change in rows for key in SET_METRICS]
    return {
        "rows": len(rows),
        "drifted": sum(bool(change.beyond(EXACT)) for change in rows),
        "far": len(steered) - len(near),
        "largest change": max(gaps),
        "lean × √splits": leanings(near).abs().max() * len(splits) ** 0.5,
    }


if __name__ == "__main__":
    lines = []
    for folder in map(Path, sys.argv[1:]):
        for study in STUDIES.values():
            results = store.load_whole(study.name, folder)
            stored = store.load_results(study.name)
            for problem in compare(results, stored, study.methods).problems:
                print(problem)
            found = changes(results, stored, study.methods)
            for method in {change.job.method for change in found}:
                rows = [change for change in found if change.job.method == method]
                lines.append({"method": method, **drift_of(rows)})
    by_method = pd.DataFrame(lines).groupby("method")
    totals = by_method[["rows", "drifted", "far"]].sum()
    print(totals.join(by_method[["largest change", "lean × √splits"]].max()).round(4).to_string())
