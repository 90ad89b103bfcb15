import gzip
import io
import struct
import subprocess
import sys
import zipfile
import zlib
from contextlib import suppress

import numpy as np
import pytest
from scipy.io import savemat

from mlrepro.datasets import limits, read_dataset

# Each file claims at least 1 GB; the cap allows 300 MB beyond what the imports take.
CAPPED = """
import contextlib, resource, sys
import openpyxl, scipy.io
with contextlib.suppress(ImportError):
    import h5py
from mlrepro.datasets import read_dataset
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 300 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        print(read_dataset(path))
    except ValueError as error:
        print(error)
"""


def oversized_files():
    yield "rows.txt", "999999999999 3 2\n0 0:1\n"
    yield "features.txt", "1 999999999999 2\n0 0:1\n"
    yield "labels.txt", "1 3 999999999999\n0 0:1\n"
    yield "cells.txt", "9000000 3 90000\n0 0:1\n"
    yield "feature-index.txt", "0,1 999999999999:1\n"
    yield "label-index.txt", "0,999999999999 1:1\n"
    yield "zeros.csv.gz", gzip.compress(bytes(2**24)) * (limits.MAX_BYTES // 2**24 + 1)

    with suppress(ImportError):  # h5py has no wheel for Python 3.15
        import h5py

        stream = io.BytesIO()
        with h5py.File(stream, "w") as file:
            for name in ("data", "target"):
                file.create_dataset(name, (10**6, 10**6), "f8", chunks=(10, 10))
        yield "hdf5.mat", stream.getvalue()

    stream = io.BytesIO()
    savemat(stream, {"data": np.ones((3, 7)), "target": np.ones((2, 3))})
    yield (
        "classic.mat",
        stream.getvalue().replace(struct.pack("2i", 3, 7), struct.pack("2i", 10**6, 10**6)),
    )

    packed = zlib.compress(struct.pack("2I", 14, 2**31))
    yield "packed.mat", stream.getvalue()[:128] + struct.pack("2I", 15, len(packed)) + packed

    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("sheet.xml", "x")
        archive.infolist()[0].file_size = limits.MAX_BYTES + 1
    yield "workbook.xlsx", stream.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_oversized_files_are_refused_under_a_memory_cap(write):
    paths = [write(name, content) for name, content in oversized_files()]
    run = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for path, message in zip(paths, run.stdout.splitlines(), strict=True):
        assert path.name in message
        assert "more than the limit of" in message


def test_a_wide_sparse_file_stays_sparse(write):
    data = read_dataset(write("wide.txt", "0,1 1:1 100000:2\n" * 3000))
    assert (data.X.shape, data.X.nnz) == ((3000, 100_000), 6000)
