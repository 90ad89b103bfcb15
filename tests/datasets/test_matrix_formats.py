"""MATLAB, LIBSVM and Extreme Classification files."""

import gzip
import io
import sys

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from mlrepro.arrays import dense
from mlrepro.datasets import read_dataset

X = np.array([[0.5, 0, 2], [0, 0, 0], [1, -3, 0], [0, 4, 0], [0, 0, 1]])
Y = np.array([[1, 1], [0, 1], [0, 0], [1, 0], [1, 1]])
LIBSVM = "0,1 1:0.5 3:2\n1\n 1:1 2:-3\n0 2:4\n0,1 3:1\n"
EXTREME = "5 3 2\n0,1 0:0.5 2:2\n1 \n 0:1 1:-3\n0 1:4\n0,1 2:1\n"


def classic(**variables):
    stream = io.BytesIO()
    savemat(stream, variables)
    return stream.getvalue()


def hdf5(**variables):
    h5py = pytest.importorskip("h5py", reason="it has no wheel for this Python")
    stream = io.BytesIO()
    with h5py.File(stream, "w", userblock_size=512) as file:
        for name, value in variables.items():
            if sparse.issparse(value):
                group = file.create_group(name)
                group.attrs["MATLAB_sparse"] = value.shape[0]
                group.update(data=value.data, ir=value.indices, jc=value.indptr)
            else:
                file[name] = value.T if isinstance(value, np.ndarray) else value
    return stream.getvalue()


LAYOUTS = {
    "labels by rows": {"data": X, "target": Y.T},
    "rows by labels, signed": {"Data": X, "targets": 2 * Y - 1},
    "features by rows": {"data": X.T, "target": Y.T.astype(np.uint8)},
    "sparse": {"data": sparse.csc_array(X), "target": sparse.csc_array(Y.T * 1.0)},
    "halves": {
        "train_data": X[:4],
        "train_target": Y[:4].T,
        "test_data": X[4:],
        "test_target": Y[4:].T,
    },
}


@pytest.mark.parametrize("save", [classic, hdf5])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_matlab_layout_reads_the_same(write, save, layout):
    data = read_dataset(write("toy.mat.gz", gzip.compress(save(**LAYOUTS[layout]))))
    assert np.array_equal(dense(data.X), X)
    assert np.array_equal(data.Y, Y)
    assert sparse.issparse(data.X) == (layout == "sparse")


def test_a_cut_or_linked_hdf5_file_is_refused(write):
    cut = hdf5(data=X, target=Y)[:-300]
    linked = hdf5(data=X, target=sys.modules["h5py"].ExternalLink("absent.h5", "y"))
    for content in (cut, linked):
        with pytest.raises(ValueError, match="cut off, damaged"):
            read_dataset(write("toy.mat", content))


def test_without_h5py_only_the_newest_matlab_format_is_refused(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    assert np.array_equal(read_dataset(write("old.mat", classic(data=X, target=Y))).Y, Y)
    with pytest.raises(ValueError, match=r"new\.mat.*needs h5py"):
        read_dataset(write("new.mat", b"MATLAB 7.3 MAT-file".ljust(512) + b"\x89HDF\r\n"))


def test_other_variables_must_be_named(write):
    path = write("toy.mat", classic(a=X, b=Y))
    with pytest.raises(ValueError, match=r"'a', 'b'.*variables="):
        read_dataset(path)
    assert np.array_equal(read_dataset(path, variables=["a", "b"]).Y, Y)


def test_square_labels_follow_the_fields_habit_and_say_so(write):
    data = read_dataset(write("toy.mat", classic(data=X[:2], target=Y[:2].T)))
    assert np.array_equal(data.Y, Y[:2])
    assert "more than one way" in data.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        LIBSVM,
        EXTREME,
        "# a comment\n" + LIBSVM.replace("\n", " # another\r\n\r\n"),
        LIBSVM.replace(" ", "\t").replace(",", ", "),
        LIBSVM.replace("1:0.5 3:2", "3:2 1:5e-1"),
        "1,2 1:0.5 3:2\n2\n1:1 2:-3\n1 2:4\n1,2 3:1",
    ],
)
def test_every_libsvm_spelling_reads_the_same(write, text):
    data = read_dataset(write("toy.txt", text))
    assert np.array_equal(data.X.toarray(), X)
    assert np.array_equal(data.Y, Y)


def test_a_blank_line_is_a_row_if_the_declared_count_needs_it(write):
    data = read_dataset(write("toy.txt", "3 1 2\n0,1 0:1\n \n1 0:2\n"))
    assert data.X.toarray().tolist() == [[1], [0], [2]]


FAULTS = [
    ("toy.mat", classic(data=X, target=Y[:4]), "their rows differ"),
    ("toy.mat", classic(data=X, target=3 * Y), "label 'y1' is '3' in row 1"),
    (
        "toy.mat",
        classic(data=X, target=np.array([[1, "a"]], object)),
        "not a two-dimensional matrix",
    ),
    ("toy.mat", classic(data=X), "does not say which columns are labels"),
    ("toy.mat", classic(data=X, target=Y)[:-30], "cut off"),
    ("toy.mat", b"not a matrix" * 20, "not a MATLAB file"),
    ("toy.txt", LIBSVM + "0 1:", "line 6 is cut off"),
    ("toy.txt", LIBSVM + "0 1:1 1:2", "line 6 .*each index once"),
    ("toy.txt", LIBSVM + "0.5 1:1", "line 6 .*whole numbers"),
    ("toy.txt", "0 1:1\n1 2:1\n2 1:3\n" * 10, "multi-class"),
    ("toy.txt", EXTREME.removesuffix("0,1 2:1\n"), "declares 5 rows but it has 4"),
    ("toy.txt", EXTREME.replace("2:1", "9:1"), "feature 9 but its first line declares 3"),
    ("toy.pkl", b"anything", "files are not read"),
]


@pytest.mark.parametrize(("name", "content", "cause"), FAULTS, ids=[f[2] for f in FAULTS])
def test_a_fault_is_named(write, name, content, cause):
    with pytest.raises(ValueError, match=cause):
        read_dataset(write(name, content))
