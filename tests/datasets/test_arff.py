import bz2
import gzip

import numpy as np
import pytest
from scipy import sparse

from mlrepro.datasets import read_dataset, read_like

CLEAN = """@relation 'toy: -C -2'
@attribute size numeric
@attribute 'côté' {red,'dark, 5% blue'}
@attribute a {0,1}
@attribute b {0,1}
@data
1.5,red,1,0
?,'dark, 5% blue',1,1
-2,red,0,0
"""
X, Y = [[1.5, 0], [np.nan, 1], [-2, 0]], [[1, 0], [1, 1], [0, 0]]
HEADER = CLEAN[: CLEAN.index("1.5")]


def xml(*names):
    return "<labels>" + "".join(f'<label name="{name}"/>' for name in names) + "</labels>"


SAVED_AS = {
    "clean": CLEAN,
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "capitals": CLEAN.replace("@attribute", "@ATTRIBUTE").replace("@data", "@Data"),
    "value in capitals": CLEAN.replace("1.5,red", "1.5,RED"),
    "comments": "% it's a toy\n" + CLEAN.replace("\n", " % isn't it\n\n"),
    "tabs": HEADER + "1.5\tred\t1\t0\n?\t'dark, 5% blue'\t1\t1\n-2 red 0 0",
    "padding": HEADER + " 1.5 , red ,1,0,\n?, 'dark, 5% blue' ,1,1,\n-2,'red',0.0,0,",
    "double quotes": CLEAN.replace("'", '"'),
    "weights": HEADER + CLEAN.removeprefix(HEADER).replace("\n", ",{2.5}\n"),
    "weights after a space": HEADER + CLEAN.removeprefix(HEADER).replace("\n", " { 1e-3 }\n"),
    "attribute weights": CLEAN.replace("numeric", "numeric {2}").replace("{0,1}", "{0,1} {0.5}"),
    "tabs among commas": HEADER + "1.5\tred,1\t0\n?,\t'dark, 5% blue'\t1,1\n-2 red,0,0,",
    "tabs in a declaration": CLEAN.replace("{red,", "{red\t"),
    "lower-case option": CLEAN.replace("-C", "-c"),
    "sparse": HEADER + "{0 1.5, 2 1}\n{0 ?,1 'dark, 5% blue',3 1,2 1}, {1}\n-2,red,0,0",
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_reads_the_same(write, way):
    data = read_dataset(write("toy.txt", SAVED_AS[way]))
    np.testing.assert_array_equal(data.X.toarray() if way == "sparse" else data.X, X)
    assert data.Y.tolist() == Y
    assert (data.feature_names, data.label_names) == (["size", "côté"], ["a", "b"])
    assert (data.nominal.tolist(), data.categories) == (
        [False, True],
        {1: ["red", "dark, 5% blue"]},
    )


def test_a_sparse_row_leaves_out_the_first_category_whatever_its_code(write):
    text = (
        "@relation '-C 1'\n@attribute a {-1,1}\n@attribute n {3,0,7}\n@attribute w {YES,NO}\n"
        "@data\n{}\n{0 1,1 0,2 NO}"
    )
    data = read_dataset(write("toy.arff", text))
    assert sparse.issparse(data.X)
    assert (data.X.toarray().tolist(), data.Y.tolist()) == ([[3, 1], [0, 0]], [[0], [1]])


@pytest.mark.parametrize("name", ["toy.arff", "toy-train.arff", "toy_sparse.test.arff.gz"])
def test_the_xml_beside_a_file_wins_over_a_stale_count(write, name):
    write("toy.xml", xml("b", "a"))
    data = read_dataset(write(name, CLEAN.replace("-C -2", "-C 2")))
    assert (data.label_names, data.Y.tolist()) == (["a", "b"], Y)
    assert "not those of -C 2" in data.notes[0]


def test_the_users_choice_wins_over_the_xml_beside(write):
    write("toy.xml", xml("a", "b"))
    path = write("toy.arff", CLEAN)
    assert read_dataset(path, str(write("other.xml", xml("a")))).label_names == ["a"]
    assert read_dataset(path, -1).label_names == ["b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (xml("a", "c"), "names the label 'c', but no column"),
        (xml("a", "b")[:-5], "cut off or not XML"),
        ("<notes/>", "has no <label"),
        ('<!DOCTYPE labels [<!ENTITY e "a">]>' + xml("&e;"), "entities"),
    ],
)
def test_a_bad_xml_file_is_refused(write, content, cause):
    with pytest.raises(ValueError, match=cause):
        read_dataset(write("toy.arff", CLEAN), write("labels.xml", content))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace(": -C -2", ""), "does not say which columns are labels.*labels=-2"),
        (CLEAN.replace(": -C -2", "-weka.filters.Discretize -c 2"), "does not say"),
        (CLEAN + "1,red,1", "line 10 has 3 values for 4 attributes"),
        (CLEAN + "{0 1, 2", "line 10 has no closing brace"),
        (CLEAN + "{4 1}", "line 10 has an index outside 0 to 3"),
        (CLEAN + "{2 1, 2 1}", "line 10 .* each index once"),
        (CLEAN + "1,green,1,0", "line 10 has 'green' in column 'côté'"),
        (CLEAN + "big,red,1,0", "line 10 has 'big' in column 'size'"),
        (CLEAN + "1,red,?,0", "label 'a' is missing in line 10"),
        (CLEAN + "inf,red,1,0", "line 10 is infinite in column 'size'"),
        (CLEAN.replace("numeric", "relational"), "line 2 has the type 'relational'"),
        (CLEAN[: CLEAN.index("@data")], "cut off"),
        (HEADER, "no rows"),
        (gzip.compress(CLEAN.encode())[:-20], "cut off"),
        (bz2.compress(CLEAN.encode())[:-20], "cut off"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and value[0] != "@" else "",
)
def test_a_fault_is_named_with_its_place(write, content, cause):
    with pytest.raises(ValueError, match=f"^Cannot read toy.arff: .*{cause}"):
        read_dataset(write("toy.arff", content))


@pytest.mark.parametrize("values", [["1", "01", "1.0"], ["nan", "inf", "2"], ["'?'", "''", "b"]])
def test_each_declared_value_is_a_category_of_its_own(write, values):
    def save(name, declared):
        header = f"@relation '-C 1'\n@attribute a {{0,1}}\n@attribute x {{{','.join(declared)}}}"
        return write(name, header + "\n@data\n" + "".join(f"1,{v}\n" for v in [*values, "?"]))

    train = read_dataset(save("train.arff", values))
    np.testing.assert_array_equal(train.X[:, 0], [0, 1, 2, np.nan])
    new = read_like(train, save("new.arff", values[::-1]), labelled=False)
    np.testing.assert_array_equal(new.X, train.X)
