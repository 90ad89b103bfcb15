"""`fit` with the blend on 50,000 made-up short texts: a load test, and no benchmark set."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import resident_megabytes
from mlrepro import fit

WORDS, TAGS = 60_000, 50


def made_up_texts(rows: int) -> pd.DataFrame:
    """Fourteen words that follow Zipf's law, and three for each tag from that tag's own hundred."""
    rng = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(rng.choice(letters, rng.integers(3, 10))) for _ in range(WORDS)])
    own = rng.integers(WORDS, size=(TAGS, 100))
    table = []
    for _ in range(rows):
        tags = np.unique(rng.integers(TAGS, size=2))
        chosen = [*rng.zipf(1.2, 14) % WORDS, *own[tags][:, rng.integers(100, size=3)].ravel()]
        table.append((" ".join(words[chosen]), ";".join(f"tag{tag}" for tag in tags)))
    return pd.DataFrame(table, columns=["text", "tags"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        made_up_texts(50_000).to_csv(path := Path(folder, "texts.csv"), index=False)
        start = time.perf_counter()
        model = fit(path, "tags", method="blend", verbose=False)
    print(f"{model}: {time.perf_counter() - start:.0f} s, {resident_megabytes('VmHWM'):.0f} MB")
