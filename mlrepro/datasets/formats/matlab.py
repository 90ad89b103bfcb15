"""MATLAB files, up to v7 through SciPy and v7.3 through h5py."""

import io
import math
import re
import struct
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from mlrepro.arrays import Matrix, stacked
from mlrepro.datasets import limits
from mlrepro.datasets.formats.table import Table, join_labels
from mlrepro.datasets.words import quoted

Loader = Callable[[str], Matrix]
_COMPRESSED = 15


def read_matlab(content: bytes, variables: str | Sequence[str] | None) -> Table:
    from scipy.io.matlab import MatReadError

    try:
        held, load = (_open_hdf5 if b"\x89HDF" in content[:516] else _open_classic)(content)
        names = _choose(held, variables)
        matrices = [load(name) for name in names]
    except (MatReadError, OSError, LookupError, RuntimeError, TypeError, zlib.error) as error:
        raise ValueError("it is cut off, damaged or not a MATLAB file") from error
    if len(matrices) == 1:  # rows that are yet to be labelled
        return join_labels(matrices[0], np.empty((matrices[0].shape[0], 0)))

    notes: list[str] = []
    parts = [
        _orient(names[k : k + 2], matrices[k], matrices[k + 1], notes)
        for k in range(0, len(names), 2)
    ]
    if len({(X.shape[1], Y.shape[1]) for X, Y in parts}) > 1:
        raise ValueError(f"the variables {quoted(names)} differ in their features or labels")
    features, labels = zip(*parts, strict=True)
    limits.check_shape(sum(X.shape[0] for X in features), features[0].shape[1], labels[0].shape[1])
    table = join_labels(stacked(features), stacked(labels))
    table.label_source, table.notes = f"MATLAB's {quoted(names[1::2])}", notes
    if len(parts) > 1:
        table.notes.append(f"The rows of {quoted(names[::2])} were joined, in that order.")
    if len(parts) == 2:
        table.test_rows = np.arange(features[0].shape[0], len(table))
    return table


def _choose(held: list[str], variables: str | Sequence[str] | None) -> list[str]:
    """Return the names of the features and labels of each part of the data, in turn."""
    if variables:
        names = re.findall(
            r"[^\s,]+", variables if isinstance(variables, str) else " ".join(variables)
        )
        if absent := [name for name in names if name not in held]:
            raise ValueError(f"it has no variable {quoted(absent)}, only {quoted(held, 10)}")
    else:
        known = {name.lower().removesuffix("s"): name for name in held}
        parts = [""] if "data" in known else ["train_", "test_"]
        usual = [
            part + role for part in parts if part + "data" in known for role in ("data", "target")
        ]
        names = [known[name] for name in usual if name in known]
        if len(usual) > 2 and names != [known.get(name) for name in usual]:
            names = []
    if not names or (len(names) > 1 and len(names) % 2):
        raise ValueError(
            f"it holds the variables {quoted(held, 10)}; name the features and the labels, "
            "in pairs, with --variables"
        )
    return names


def _orient(names: list[str], X: Matrix, Y: Matrix, notes: list[str]) -> tuple[Matrix, Matrix]:
    """Rows run along the side that both share. The field's habit, n×d with q×n, is tried first."""
    fits = [(A, B) for A in (X, X.T) for B in (Y.T, Y) if A.shape[0] == B.shape[0]]
    if not fits:
        raise ValueError(
            f"{quoted(names)} have shapes {X.shape} and {Y.shape}, so their rows differ"
        )
    if len(fits) > 1:
        notes.append(
            f"The shapes of {quoted(names)} fit more than one way; a row of the first was taken "
            f"as an example, and so was a {'row' if fits[0][1] is Y else 'column'} of the second."
        )
    return fits[0]


def _open_classic(content: bytes) -> tuple[list[str], Loader]:
    from scipy.io import loadmat, whosmat

    _check_inflated_size(content)
    try:
        held = {name: (shape, kind) for name, shape, kind in whosmat(io.BytesIO(content))}
    except ValueError as error:
        raise OSError from error

    def load(name: str) -> Matrix:
        shape, kind = held[name]
        # SciPy calls a logical matrix "logical", even if it is sparse. Loaded, its cells are bytes.
        _check_declared(name, shape, "sparse" if kind == "logical" else kind)
        matrix = loadmat(io.BytesIO(content), variable_names=[name], spmatrix=False)[name]
        _check_declared(name, shape, "sparse" if sparse.issparse(matrix) else kind)
        return _checked(name, matrix)

    return list(held), load


def _check_inflated_size(content: bytes) -> None:
    """After a header of 128 bytes come the variables; a compressed one starts with its size."""
    tag, start, total = struct.Struct(">2I" if content[126:128] == b"MI" else "<2I"), 128, 0
    while content.startswith(b"MATLAB") and start + tag.size <= len(content):
        kind, size = tag.unpack_from(content, start)
        start += tag.size
        if kind == _COMPRESSED:
            head = zlib.decompressobj().decompress(content[start : start + 1000], tag.size)
            total += tag.unpack(head.ljust(tag.size, b"\0"))[1]
            limits.check_bytes(total)
        start += size


def _open_hdf5(content: bytes) -> tuple[list[str], Loader]:
    try:
        import h5py
    except ImportError:
        raise ValueError("MATLAB's v7.3 format needs h5py; install it, or save with -v7") from None
    file = h5py.File(io.BytesIO(content))

    def member(group: Any, name: str) -> Any:
        """HDF5 can point into other files. MATLAB never does, so such a pointer is not followed."""
        if isinstance(group.get(name, getlink=True), h5py.HardLink):
            node = group[name]
            if isinstance(node, h5py.Group) or not (node.external or node.is_virtual):
                return node
        raise KeyError(name)

    def load(name: str) -> Matrix:
        node = member(file, name)
        if "MATLAB_sparse" not in node.attrs:
            kind = np.bytes_(node.attrs.get("MATLAB_class", b"double")).decode()
            _check_declared(name, getattr(node, "shape", ()), kind)
            limits.check_bytes(node.nbytes)
            return _checked(name, node[()].T)  # MATLAB stores columns first
        parts = {key: member(node, key) for key in ("data", "ir", "jc") if key in node}
        shape = int(node.attrs["MATLAB_sparse"]), parts["jc"].size - 1
        _check_declared(name, shape, "sparse")
        limits.check_bytes(sum(part.nbytes for part in parts.values()))
        data, ir, jc = (np.asarray(parts.get(key, [])) for key in ("data", "ir", "jc"))
        return _checked(name, sparse.csc_array((data, ir.astype(int), jc.astype(int)), shape))

    return [name for name in file if not name.startswith("#")], load


def _check_declared(name: str, shape: tuple[int, ...], kind: str) -> None:
    if len(shape) != 2 or not re.fullmatch(r"double|single|logical|sparse|u?int\d+", kind):
        raise ValueError(f"the variable {name!r} is not a two-dimensional matrix of numbers")
    limits.check_shape(rows=max(shape), features=min(shape))
    if kind != "sparse":
        limits.check_dense(*shape, f"the variable {name!r}")


def _checked(name: str, matrix: Any) -> Matrix:
    if matrix.dtype.kind not in "biuf" or not math.prod(matrix.shape):
        raise ValueError(f"the variable {name!r} holds no real numbers")
    if sparse.issparse(matrix) and matrix.format == "csc":
        matrix.check_format(full_check=True)  # SciPy's compiled code trusts the indices
    return matrix
