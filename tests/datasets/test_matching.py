import numpy as np
import pandas as pd
import pytest

from mlrepro.datasets import read_dataset, read_like
from mlrepro.datasets.columns.categories import UNSEEN

TRAIN = "size,colour,member,tags\n1.5,red,yes,a;b\n2,blue,no,b\n3,7,no,\n"


@pytest.fixture
def train(write):
    return read_dataset(write("train.csv", TRAIN), "tags")


def test_columns_and_categories_are_matched_by_name(write, train):
    text = "Member;note;COLOUR;id;size\n1;x;Red;007;4,5\n0;x;green;008;\n1;x;7;009;1\n"
    new = read_like(train, write("new.csv", text), labelled=False)
    np.testing.assert_array_equal(new.X, [[4.5, 2, 1], [np.nan, UNSEEN, 0], [1, 0, 1]])
    assert new.identifiers == {"note": ["x"] * 3, "id": ["007", "008", "009"]}
    assert "'green'" in new.notes[0]
    assert "'note'" in new.notes[1]


def test_a_single_row_whose_category_looks_like_a_number(write, train):
    new = read_like(train, write("new.csv", "size,colour,member\n1,7,yes\n"), labelled=False)
    assert new.X.tolist() == [[1, 0, 1]]


def test_test_rows_get_the_training_labels(write, train):
    text = "size,colour,member,tags\n1,red,no,B\n2,red,no,c;a\n"
    test = read_like(train, write("test.csv", text), labelled=True)
    assert test.Y.tolist() == [[0, 1, 0], [1, 0, 1]]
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


def one_column(write, known, new):
    rows = "".join(f"{cell}\t{k % 2}\n" for k, cell in enumerate(known))
    train = read_dataset(write("train.tsv", "x\ta\n" + rows), -1)
    return read_like(train, write("new.tsv", f"x\n{new}\n"), labelled=False).X.item()


@pytest.mark.parametrize(
    ("known", "new", "value"),
    [
        (("1.500,5", "2"), "2.250", 2250),
        (("1.500,5", "2"), "2,250", 2.25),
        (("1,500.5", "2"), "2,250", 2250),
        (("1,5", "2"), "2.5", 2.5),
        (("1,5 kg", "2 kg"), "2.250kg", 2250),
        (("40kg", "52kg"), "61", 61),
        (("A", "F", "N"), "f", 1),
        (("F", "M"), "no", UNSEEN),
        (("F", "N"), "n", 1),
        (("no", "yes"), "TRUE", 1),
        (("1,200", "a", "b", "c", "d"), "1,200", 0),
        (("NA", "DE"), "NA", 1),
    ],
)
def test_one_new_cell_is_read_as_training_wrote_it(write, known, new, value):
    np.testing.assert_equal(one_column(write, known, new), value)


@pytest.mark.parametrize(
    ("known", "new"),
    [(("40kg", "52kg"), "90lb"), (("5%", "7%"), "0.05"), (("0.05", "0.07"), "5%")],
)
def test_another_unit_is_refused(write, known, new):
    with pytest.raises(ValueError, match=f"line 2 has '{new}'.*the training data has"):
        one_column(write, known, new)


def test_a_new_file_that_shows_the_other_decimal_mark_is_refused_where_it_matters(write):
    train = read_dataset(write("train.csv", "x;y;a\n1,5;2,5;1\n2;3;0\n"), -1)
    with pytest.raises(ValueError, match="decimal="):
        read_like(train, write("new.csv", "x,y\n2.250,0.5\n"), labelled=False)


def test_a_stored_number_needs_no_decimal_mark(write, tmp_path):
    train = read_dataset(write("train.csv", "x;a\n1,5;1\n2;0\n"), -1)
    pd.DataFrame({"x": [2.251]}).to_excel(tmp_path / "new.xlsx", index=False)
    for path in (tmp_path / "new.xlsx", write("new.jsonl", '{"x": 2.251}')):
        assert read_like(train, path, labelled=False).X.item() == 2.251


def test_one_row_needs_no_evidence_of_its_header(write):
    train = read_dataset(write("train.csv", "2019,city,t\n1,a,x;y\n2,b,y\n"), "t", header=1)
    new = read_like(train, write("new.csv", "2019,city\n7,b\n"), labelled=False)
    assert new.X.tolist() == [[7, 1]]


@pytest.mark.parametrize(
    ("encoding", "word", "options"),
    [("cp1250", "Gdańsk", {}), ("cp874", "กีฬา", {"encoding": "cp874"})],
)
def test_a_new_row_has_the_training_files_encoding_unless_it_is_unicode(
    write, encoding, word, options
):
    others = "Łódź:2:0\nKraków:3:1\nżółty:4:0\n" if encoding == "cp1250" else ""
    content = f"city:size:a\n{word}:1:1\n{others}".encode(encoding)
    train = read_dataset(write("train.csv", content), -1, separator=":", **options)
    for code in (encoding, "utf-8", "utf-16"):
        path = write("new.csv", f"city:size\n{word}:1\n".encode(code))
        np.testing.assert_array_equal(read_like(train, path, labelled=False).X, train.X[:1])


def test_a_stray_comma_in_each_of_a_few_rows_is_no_row_name(write):
    train = read_dataset(write("train.csv", "p;q;a\n1,5;2;1\n2,25;3;0\n"), -1)
    with pytest.raises(ValueError, match="ragged"):
        read_like(train, write("new.csv", "p,q\n2,5,1\n3,5,1\n"), labelled=False)
