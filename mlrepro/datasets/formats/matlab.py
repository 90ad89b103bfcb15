"""MATLAB files, up to v7 through SciPy and v7.3 through h5py."""

import io
import math
import re
import struct
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix, stacked
from mlrepro.datasets import limits
from mlrepro.datasets.formats.table import Table, join_labels
from mlrepro.datasets.words import quoted
from mlrepro.text import option

if TYPE_CHECKING:
    import h5py

_HDF5_MARK = b"\x89HDF"
_HDF5_START = 512  # MATLAB puts its own header before it
_CLASSIC_HEADER_BYTES = 128
_COMPRESSED = 15  # the type of a compressed variable
_BYTES_TO_INFLATE = 1000  # enough to reach the size at a variable's start
_NUMERIC_CLASS = re.compile(r"double|single|logical|sparse|u?int\d+")
_MOST_SHOWN = 10


def read_matlab(content: bytes, variables: str | Sequence[str] | None) -> Table:
    """`variables` names the features and the labels of each part of the data, in turn."""
    names, matrices = _load(content, variables)
    if len(matrices) == 1:  # rows that are yet to be labelled
        X = matrices[0]
        return join_labels(X, np.empty((X.shape[0], 0)))

    notes: list[str] = []
    features = []
    labels = []
    for k in range(0, len(names), 2):
        X, Y = _orient(names[k : k + 2], matrices[k], matrices[k + 1], notes)
        features.append(X)
        labels.append(Y)
    widths = {(X.shape[1], Y.shape[1]) for X, Y in zip(features, labels, strict=True)}
    if len(widths) > 1:
        raise ValueError(f"the variables {quoted(names)} differ in their features or labels")
    d, q = widths.pop()
    limits.check_shape(rows=sum(X.shape[0] for X in features), features=d, labels=q)

    table = join_labels(stacked(features), stacked(labels))
    table.label_source = f"MATLAB's {quoted(names[1::2])}"
    table.notes = notes
    if len(features) > 1:
        table.notes.append(f"The rows of {quoted(names[::2])} were joined, in that order.")
    if len(features) == 2:
        table.test_rows = np.arange(features[0].shape[0], len(table))
    return table


def _load(content: bytes, variables: str | Sequence[str] | None) -> tuple[list[str], list[Matrix]]:
    from scipy.io.matlab import MatReadError

    is_hdf5 = _HDF5_MARK in content[: _HDF5_START + len(_HDF5_MARK)]
    try:
        file = _Hdf5File(content) if is_hdf5 else _ClassicFile(content)
        names = _choose(file.names, variables)
        return names, [file.load(name) for name in names]
    except (MatReadError, OSError, LookupError, RuntimeError, TypeError, zlib.error) as error:
        raise ValueError("it is cut off, damaged or not a MATLAB file") from error


def _choose(held: list[str], variables: str | Sequence[str] | None) -> list[str]:
    shown = quoted(held, most=_MOST_SHOWN)
    if variables:
        if not isinstance(variables, str):
            variables = " ".join(variables)
        names = variables.replace(",", " ").split()
        absent = [name for name in names if name not in held]
        if absent:
            raise ValueError(f"it has no variable {quoted(absent)}, only {shown}")
    else:
        names = _usual_names(held)
    are_unpaired = len(names) > 1 and len(names) % 2 == 1
    if not names or are_unpaired:
        raise ValueError(
            f"it holds the variables {shown}; {option('variables')} must name the features and "
            "the labels, in pairs"
        )
    return names


def _usual_names(held: list[str]) -> list[str]:
    """The field calls them data and target, or the same after train_ and test_."""
    spelling = {name.lower().removesuffix("s"): name for name in held}
    prefixes = [""] if "data" in spelling else ["train_", "test_"]
    wanted = []
    for prefix in prefixes:
        if f"{prefix}data" in spelling:
            wanted += [f"{prefix}data", f"{prefix}target"]
    names = [spelling[name] for name in wanted if name in spelling]
    has_two_parts = len(wanted) > 2
    if has_two_parts and len(names) < len(wanted):
        return []
    return names


def _orient(names: list[str], X: Matrix, Y: Matrix, notes: list[str]) -> tuple[Matrix, Matrix]:
    """Rows run along the side that both share. The field's habit, n×d with q×n, is tried first."""
    ways = [(X, Y.T), (X, Y), (X.T, Y.T), (X.T, Y)]
    fits = [(A, B) for A, B in ways if A.shape[0] == B.shape[0]]
    if not fits:
        raise ValueError(
            f"{quoted(names)} have shapes {X.shape} and {Y.shape}, so their rows differ"
        )
    features, labels = fits[0]
    if len(fits) > 1:
        side = "row" if labels is Y else "column"
        notes.append(
            f"The shapes of {quoted(names)} fit more than one way; a row of the first was taken "
            f"as an example, and so was a {side} of the second."
        )
    return features, labels


class _ClassicFile:
    """The formats up to v7."""

    def __init__(self, content: bytes) -> None:
        from scipy.io import whosmat

        _check_inflated_size(content)
        try:
            variables = whosmat(io.BytesIO(content))
        except ValueError as error:
            raise OSError from error  # damage, which must not pass for one of our refusals
        self.content = content
        self.declared = {name: (shape, kind) for name, shape, kind in variables}
        self.names = list(self.declared)

    def load(self, name: str) -> Matrix:
        from scipy.io import loadmat

        shape, kind = self.declared[name]
        # SciPy calls a logical matrix "logical", even if it is sparse. Loaded, its cells are bytes.
        _check_declared(name, shape, "sparse" if kind == "logical" else kind)
        matrix = loadmat(io.BytesIO(self.content), variable_names=[name], spmatrix=False)[name]
        if not sparse.issparse(matrix):
            _check_declared(name, shape, kind)
        return _checked(name, matrix)


def _check_inflated_size(content: bytes) -> None:
    """Each variable has a tag of its type and size. A compressed one has another inside."""
    if not content.startswith(b"MATLAB"):
        return  # v4 has neither a header nor compression
    is_big_endian = content[:_CLASSIC_HEADER_BYTES].endswith(b"MI")
    tag = struct.Struct(">2I" if is_big_endian else "<2I")
    start = _CLASSIC_HEADER_BYTES
    total = 0
    while start + tag.size <= len(content):
        kind, size = tag.unpack_from(content, start)
        start += tag.size
        if kind == _COMPRESSED:
            packed = content[start : start + _BYTES_TO_INFLATE]
            inner_tag = zlib.decompressobj().decompress(packed, tag.size)
            _, inflated_size = tag.unpack(inner_tag.ljust(tag.size, b"\0"))
            total += inflated_size
            limits.check_bytes(total)
        start += size


class _Hdf5File:
    """The format v7.3."""

    def __init__(self, content: bytes) -> None:
        try:
            import h5py
        except ImportError as error:
            raise ValueError(
                "MATLAB's v7.3 format needs h5py; install it, or save with -v7"
            ) from error
        self.file = h5py.File(io.BytesIO(content))
        self.names = [name for name in self.file if not name.startswith("#")]

    def load(self, name: str) -> Matrix:
        node = _member(self.file, name)
        if "MATLAB_sparse" in node.attrs:
            return _checked(name, _sparse_matrix(name, node))
        kind = np.bytes_(node.attrs.get("MATLAB_class", b"double")).decode()
        _check_declared(name, getattr(node, "shape", ()), kind)  # a struct has no shape
        limits.check_bytes(node.nbytes)
        return _checked(name, node[()].T)  # MATLAB stores columns first


def _member(group: "h5py.Group", name: str) -> "h5py.Group | h5py.Dataset":
    """HDF5 can point into other files. MATLAB never does, so such a pointer is not followed."""
    import h5py

    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise KeyError(name)
    node = group[name]
    if not isinstance(node, h5py.Group) and (node.external or node.is_virtual):
        raise KeyError(name)
    return node


def _sparse_matrix(name: str, group: "h5py.Group") -> sparse.csc_array:
    """`ir` has the row of each value, and `jc` the start of each column. Zeros need only `jc`."""
    parts = {key: _member(group, key) for key in ("data", "ir", "jc") if key in group}
    shape = (int(group.attrs["MATLAB_sparse"]), parts["jc"].size - 1)
    _check_declared(name, shape, "sparse")
    limits.check_bytes(sum(part.nbytes for part in parts.values()))
    values = np.asarray(parts.get("data", []))
    rows = np.asarray(parts.get("ir", [])).astype(int)
    starts = np.asarray(parts["jc"]).astype(int)
    return sparse.csc_array((values, rows, starts), shape=shape)


def _check_declared(name: str, shape: tuple[int, ...], kind: str) -> None:
    if len(shape) != 2 or not _NUMERIC_CLASS.fullmatch(kind):
        raise ValueError(f"the variable {name!r} is not a two-dimensional matrix of numbers")
    limits.check_shape(rows=max(shape), features=min(shape))
    if kind != "sparse":
        limits.check_dense(shape[0], shape[1], f"the variable {name!r}")


def _checked(name: str, matrix: np.ndarray | sparse.csc_array) -> Matrix:
    if matrix.dtype.kind not in "biuf" or not math.prod(matrix.shape):
        raise ValueError(f"the variable {name!r} holds no real numbers")
    if isinstance(matrix, sparse.csc_array | sparse.csc_matrix):
        matrix.check_format(full_check=True)  # SciPy's compiled code trusts the indices
    return matrix
