"""Reading speed and growth, as ratios measured in one run: `python -m benchmarks.reading`."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import arff
import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.timing import peak_megabytes, report, seconds
from mlrepro.datasets import Dataset, DatasetUnavailable, load_dataset, read_dataset


def write_arff(data: Dataset, copies: int, path: Path) -> None:
    """Lay the set out as Mulan's own file is: sparse rows of 0/1 attributes, labels last."""
    rows = sparse.hstack([data.X, sparse.csr_array(data.Y)], format="lil").rows
    body = "".join("{" + ",".join(f"{j} 1" for j in row) + "}\n" for row in rows)
    header = "".join(f"@attribute {n} {{0,1}}\n" for n in data.feature_names + data.label_names)
    path.write_text(f"@relation '-C -{data.Y.shape[1]}'\n{header}@data\n{body * copies}")


def compare_frame_with_arrays() -> None:
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(20_000, 100))).add_prefix("x")
    Y = pd.DataFrame(random.integers(2, size=(20_000, 10))).add_prefix("y")
    as_frame = seconds(partial(read_dataset, X.join(Y), -10), 5)
    as_arrays = seconds(partial(Dataset.from_arrays, X, Y), 5)
    report("A DataFrame of numbers, read_dataset / from_arrays", as_frame, as_arrays)


def main() -> None:
    compare_frame_with_arrays()
    bibtex = load_dataset("bibtex")
    with tempfile.TemporaryDirectory() as folder:
        once = Path(folder) / "once.arff"
        tenfold = Path(folder) / "tenfold.arff"
        write_arff(bibtex, 1, once)
        write_arff(bibtex, 10, tenfold)
        read_once = partial(read_dataset, once)
        read_tenfold = partial(read_dataset, tenfold)

        ours = seconds(read_once, 5)
        theirs = seconds(lambda: arff.loads(once.read_text(), True, arff.LOD), 5)
        report("Reading bibtex, liac-arff's sparse mode / ours", theirs, ours)
        report("Time, ten times bibtex / bibtex", seconds(read_tenfold, 2), ours)
        peaks = peak_megabytes(read_tenfold), peak_megabytes(read_once)
        report("Memory, ten times bibtex / bibtex", *peaks, unit="MB")


if __name__ == "__main__":
    try:
        main()
    except DatasetUnavailable as error:
        sys.exit(str(error))
