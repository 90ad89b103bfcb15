"""Reading speed and growth, as ratios measured in one run: `python -m benchmarks.reading`."""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import arff
from scipy import sparse

from mlrepro.datasets import Dataset, DatasetUnavailable, load_dataset, read_dataset


def seconds(job: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def peak_megabytes(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def write_arff(data: Dataset, copies: int, path: Path) -> None:
    """Lay the set out as Mulan's own file is: sparse rows of 0/1 attributes, labels last."""
    rows = sparse.hstack([data.X, sparse.csr_array(data.Y)], format="lil").rows
    body = "".join("{" + ",".join(f"{j} 1" for j in row) + "}\n" for row in rows)
    header = "".join(f"@attribute {n} {{0,1}}\n" for n in data.feature_names + data.label_names)
    path.write_text(f"@relation '-C -{data.Y.shape[1]}'\n{header}@data\n{body * copies}")


def main() -> None:
    bibtex = load_dataset("bibtex")
    with tempfile.TemporaryDirectory() as folder:
        once, tenfold = Path(folder) / "once.arff", Path(folder) / "tenfold.arff"
        write_arff(bibtex, 1, once)
        write_arff(bibtex, 10, tenfold)
        read_once, read_tenfold = partial(read_dataset, once), partial(read_dataset, tenfold)

        ours = seconds(read_once, 5)
        theirs = seconds(lambda: arff.loads(once.read_text(), True, arff.LOD), 5)
        print(f"bibtex: {ours:.2f} s; liac-arff's sparse mode {theirs:.2f} s; {theirs / ours:.1f}×")
        print(f"ten times the rows: {seconds(read_tenfold, 2) / ours:.1f}× the time")
        peak = peak_megabytes(read_once)
        print(f"ten times the rows: {peak_megabytes(read_tenfold) / peak:.1f}× the {peak:.0f} MB")


if __name__ == "__main__":
    try:
        main()
    except DatasetUnavailable as error:
        sys.exit(str(error))
