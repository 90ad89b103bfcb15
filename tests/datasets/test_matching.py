import numpy as np
import pytest

from mlrepro.datasets import read_dataset, read_like

TRAIN = "size,colour,member,tags\n1.5,red,yes,a;b\n2,blue,no,b\n3,7,no,\n"


@pytest.fixture
def train(write):
    return read_dataset(write("train.csv", TRAIN), "tags")


def test_columns_and_categories_are_matched_by_name(write, train):
    text = "Member;note;COLOUR;id;size\n1;x;Red;007;4,5\n0;x;green;008;\n1;x;7;009;1\n"
    new = read_like(train, write("new.csv", text), labelled=False)
    np.testing.assert_array_equal(new.X, [[4.5, 2, 1], [np.nan, np.nan, 0], [1, 0, 1]])
    assert new.identifiers == {"note": ["x"] * 3, "id": ["007", "008", "009"]}
    assert "'green'" in new.notes[0]
    assert "'note'" in new.notes[1]


def test_a_single_row_whose_category_looks_like_a_number(write, train):
    new = read_like(train, write("new.csv", "size,colour,member\n1,7,yes\n"), labelled=False)
    assert new.X.tolist() == [[1, 0, 1]]


def test_test_rows_get_the_training_labels(write, train):
    text = "size,colour,member,tags\n1,red,no,B\n2,red,no,c;a\n"
    test = read_like(train, write("test.csv", text), labelled=True)
    assert test.Y.tolist() == [[0, 1], [1, 0]]
    assert any("'c'" in note for note in test.notes)


def test_libsvm_files_need_not_end_at_the_same_index(write):
    train = read_dataset(write("train.txt", "0,2 1:1 3:3\n1 2:2\n"))
    test = read_like(train, write("test.txt", "1 2:5\n"), labelled=True)
    assert (test.X.toarray().tolist(), test.Y.tolist()) == ([[0, 5, 0]], [[0, 1, 0]])
    wider = read_like(train, write("new.txt", "1:4 4:9\n"), labelled=False)
    assert wider.X.toarray().tolist() == [[4, 0, 0]]
    assert "'x4'" in wider.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("size,member\n1,yes\n", "lacks columns of the training data: 'colour'"),
        ("size,colour,member\n1,red,no\nbig,red,no\n", "line 3 has 'big' in column 'size'"),
    ],
)
def test_a_file_that_does_not_match_is_refused(write, train, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_like(train, write("new.csv", text), labelled=False)
