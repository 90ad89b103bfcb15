"""Seeded property tests: what another library writes, we read back; damage never crashes."""

import io
import tempfile
from pathlib import Path

import arff
import numpy as np
import pandas as pd
from hypothesis import given, settings, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from mlrepro.arrays import dense
from mlrepro.datasets import read_dataset

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


@st.composite
def matrices(draw):
    rows, features, labels = (
        draw(st.integers(2, 6)),
        draw(st.integers(1, 4)),
        draw(st.integers(2, 4)),
    )
    X = draw(arrays(float, (rows, features), elements=st.floats(-1e9, 1e9) | st.just(0.0)))
    Y = draw(arrays(int, (rows, labels), elements=st.integers(0, 1)))
    X[0], Y[0] = 0.5, 1  # LIBSVM cannot tell of a column that is all zeros
    return X, Y


def read(content, labels=None):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "toy"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dataset(path, labels)


def as_arff(X, Y, words, is_sparse):
    attributes = [(f"x{j}", "NUMERIC") for j in range(X.shape[1])] + [("word", words)]
    attributes += [(f"y{j}", ["0", "1"]) for j in range(Y.shape[1])]
    rows = [
        [*x, words[i % len(words)], *y]
        for i, (x, y) in enumerate(zip(X.tolist(), Y.tolist(), strict=True))
    ]
    if is_sparse:
        rows = [{j: v for j, v in enumerate(row) if v not in (0, words[0])} for row in rows]
    return arff.dumps({"relation": f"toy -C -{Y.shape[1]}", "attributes": attributes, "data": rows})


def as_libsvm(X, Y, zero_based):
    stream = io.BytesIO()
    dump_svmlight_file(X, sparse.csr_array(Y), stream, zero_based=zero_based, multilabel=True)
    return stream.getvalue()


def as_table(X, Y, **options):
    frames = pd.DataFrame(X).add_prefix("x"), pd.DataFrame(Y).add_prefix("y")
    return pd.concat(frames, axis=1).to_csv(**options)


@seeded
@given(
    matrices(),
    st.lists(
        st.text("ab ,%'\"\\é", max_size=4).map("w{}w".format), min_size=1, max_size=3, unique=True
    ),
    st.booleans(),
)
def test_arff(matrices, words, is_sparse):
    X, Y = matrices
    data = read(as_arff(X, Y, words, is_sparse))
    assert np.array_equal(dense(data.X), np.c_[X, np.arange(len(X)) % len(words)])
    assert np.array_equal(data.Y, Y)
    assert data.categories == {X.shape[1]: words}


@seeded
@given(matrices(), st.booleans())
def test_libsvm(matrices, zero_based):
    X, Y = matrices
    data = read(as_libsvm(X, Y, zero_based))
    written = X.any(axis=1) | Y.any(axis=1)  # a row with nothing in it is a blank line
    np.testing.assert_allclose(data.X.toarray(), X[written], rtol=1e-15)
    assert np.array_equal(data.Y, Y[written])


@seeded
@given(matrices(), st.sampled_from(",;\t|"), st.sampled_from(".,"), st.booleans())
def test_tables(matrices, separator, decimal, index):
    X, Y = matrices
    data = read(as_table(X, Y, sep=separator, decimal=decimal, index=index), -Y.shape[1])
    assert np.array_equal(data.X, X)
    assert np.array_equal(data.Y, Y)


@settings(seeded, max_examples=200)
@given(
    matrices(),
    st.integers(0, 3),
    st.floats(0, 1),
    st.integers(0, 400),
    st.text("{}\"',:;\n -09?%@\0é", max_size=3),
)
def test_a_damaged_file_is_read_or_refused_in_one_sentence(matrices, form, where, lost, inserted):
    X, Y = matrices
    text = (
        as_arff(X, Y, ["a b"], False),
        as_arff(X, Y, ["a b"], True),
        as_libsvm(X, Y, True).decode(),
        as_table(X, Y),
    )[form]
    cut = int(where * len(text))
    try:
        data = read(text[:cut] + inserted + text[cut + lost :], -2)
    except ValueError as error:
        assert str(error).startswith("Cannot read toy: ")
        assert "\n" not in str(error)
    else:
        assert data.X.shape[0] == len(data.Y) > 0
        assert set(data.Y.flat) <= {0, 1}
