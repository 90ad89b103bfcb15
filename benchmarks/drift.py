"""How much of the verification's bounds another machine's rows use up.

Give it the output folder of `mlrepro run` or `mlrepro reproduce` from that machine.
"""

import sys
from pathlib import Path

import pandas as pd

from mlrepro.metrics import SET_METRICS
from mlrepro.reproduction import store
from mlrepro.reproduction.studies import STUDIES
from mlrepro.reproduction.tolerances import EXACT, steering
from mlrepro.reproduction.verify import changes, compare, leanings

if __name__ == "__main__":
    groups = []
    for folder in map(Path, sys.argv[1:]):
        for study in STUDIES:
            results, stored = store.load_whole(study, folder), store.load_results(study)
            print(*(f"{problem}\n" for problem in compare(results, stored).problems), end="")
            found = changes(results, stored)
            for method in {change.job.method for change in found}:
                rows = [change for change in found if change.job.method == method]
                far = [c for c in rows if (kind := steering(c.job, c.old)) and c.beyond(kind.usual)]
                near, splits = [c for c in rows if c not in far], {c.job[::2] for c in rows}
                gaps = pd.DataFrame({key: c.gap(key) for key in SET_METRICS} for c in rows)
                groups.append(
                    {
                        "method": method,
                        "rows": len(rows),
                        "drifted": sum(bool(change.beyond(EXACT)) for change in rows),
                        "far": len(far),
                        "largest change": gaps.abs().max(axis=None),
                        "lean × √splits": leanings(near).abs().max() * len(splits) ** 0.5,
                    }
                )
    by_method = pd.DataFrame(groups).groupby("method")
    print(by_method.sum().iloc[:, :3].join(by_method.max().iloc[:, 3:]).round(4).to_string())
