"""A column of tags, however its lists were written."""

import json

import numpy as np
import pandas as pd
import pytest

from mlrepro.datasets import limits, read_dataset, read_like

TAGS = [["rock, hard", "pop"], ["pop"], [], ["children's", 'the "best"', "é (live)"]]
PLAIN = [["drama", "big cat"], ["drama"], [], ["c++", "war"]]


@pytest.fixture
def save(write):
    def save(cells, name="toy.csv"):
        return write(name, pd.DataFrame({"x": np.arange(len(cells)) / 2, "t": cells}).to_csv())

    return save


def tags_of(data):
    return [
        {name for name, has in zip(data.label_names, row, strict=True) if has} for row in data.Y
    ]


EXACT = {
    "json": json.dumps,
    "list": repr,
    "tuple": lambda tags: repr(tuple(tags)),
    "set": lambda tags: repr(set(tags)),
    "frozenset": lambda tags: repr(frozenset(tags)),
    "json objects": lambda tags: json.dumps([{"id": None, "name": tag} for tag in tags]),
    "indented json": lambda tags: json.dumps([{"name": tag} for tag in tags], indent=2),
    "python objects": lambda tags: repr([{"id": 3, "Name": tag} for tag in tags]),
    "numpy printed": lambda tags: np.array2string(np.array(tags), max_line_width=20),
    "numpy repr": lambda tags: repr(np.array(tags)),
    "numpy objects": lambda tags: repr(np.array(tags, dtype=object)),
    "numpy scalars": lambda tags: repr(list(np.array(tags))),
    "bytes": lambda tags: repr([tag.encode() for tag in tags]),
    "r": lambda tags: f"c({json.dumps(tags)[1:-1]})" if tags else "character(0)",
    "r list": lambda tags: f"list({json.dumps(tags)[1:-1]})",
    "escaped angles": lambda tags: "".join(f"&lt;{tag}&gt;" for tag in tags),
    "angles": lambda tags: "".join(f"<{tag}>" for tag in tags),
}
TYPED = {
    "unquoted list": lambda tags: f"[{', '.join(tags)}]",
    "postgres": lambda tags: "{" + ",".join(f'"{t}"' if " " in t else t for t in tags) + "}",
    "parentheses": lambda tags: f"({'; '.join(tags)})",
    "quotes": lambda tags: ", ".join(map(repr, tags)),
    "bars around": lambda tags: f"|{'|'.join(tags)}|",
}


@pytest.mark.parametrize("way", [*EXACT, *TYPED])
def test_every_way_of_writing_a_list_reads_the_same(save, way):
    rows = TAGS if way in EXACT else PLAIN
    cells = [(EXACT | TYPED)[way](tags) for tags in rows]
    train = read_dataset(save(cells), "t")
    assert tags_of(train) == list(map(set, rows))
    assert tags_of(read_like(train, save(cells[1:2], "one.csv"), labelled=True)) == [set(rows[1])]


@pytest.mark.parametrize(
    "way",
    [
        repr,
        lambda row: repr(tuple(row)),
        lambda row: str(np.array(row)),
        lambda row: str(np.array(row, float)),
        lambda row: str(np.array(row, bool)),
        lambda row: repr(np.array(row, np.int8)),
        lambda row: repr(list(np.array(row))),
        lambda row: json.dumps([bool(flag) for flag in row]),
        lambda row: str([2 * flag - 1 for flag in row]),
        lambda row: "{" + ",".join("ft"[flag] for flag in row) + "}",
        lambda row: ";".join(map(str, row)),
    ],
)
@pytest.mark.parametrize("width", [2, 11])
def test_lists_of_0_and_1_are_numbered_labels(save, way, width):
    rows = np.eye(width, dtype=int).tolist()
    train = read_dataset(save([way(row) for row in rows]), "t")
    assert (train.Y.tolist(), train.label_names[-1]) == (rows, f"y{width}")
    assert read_like(train, save([way(rows[0])], "one.csv"), labelled=True).Y.tolist() == rows[:1]


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["[0, 1]", "[1]", "[]"], ["0", "1"]),
        (["[250.00, 401.9]", "[401.9]"], ["250.00", "401.9"]),
        (["[ 3 12]", "[3]"], ["12", "3"]),
        (["[WIP]; bug", "[WIP]"], ["[WIP]", "bug"]),
        (["{'90s,pop}", "{pop}"], ["'90s", "pop"]),
        (["1.1;1.2", "1.2;1.3"], ["1.1", "1.2", "1.3"]),
        (["(a);(b)", "'90s"], ["'90s", "(a)", "(b)"]),
        (['"a, b", c', "c"], ["a, b", "c"]),
        (["['a', 'b']", "c"], ["a", "b", "c"]),
        (["['children's', 'b']", "['b']"], ["b", "children's"]),
    ],
)
def test_tags_that_resemble_something_else(save, cells, names):
    assert read_dataset(save(cells), "t").label_names == names


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("['a', 'b'", "unbalanced"),
        ("('a', 'b", "unbalanced"),
        ("rock (hard, soft", "unbalanced"),
        ("[a, b], [c]", "a list where a tag should be"),
        ("'a, b', c", "unbalanced"),
        ('"a, b', "unbalanced"),
        ("<a><b", "unbalanced"),
        ('[{"id": 3, "name": "a"}, {"id": 4', "unbalanced"),
        ('[{"id": 3}]', "an object with a name"),
        ("[['a', 'b']]", "must be a tag"),
        ("['a', None]", "must be a tag"),
        ("{a,NULL}", "must be a tag"),
        ("['a', nan]", "must be a tag"),
        ("['a' 'b' ... 'z']", "shortened"),
        ("[0 1 ... 0]", "shortened"),
        ("[print('a'), 'b']", "neither JSON nor Python"),
        ("[" * 21 + "]" * 21, "limit of 20 brackets"),
        ("a," * limits.MAX_TAG_CELL, "limit of 100,000 characters"),
    ],
    ids=lambda value: value[:25],
)
def test_a_broken_cell_is_shown_with_its_column(save, cell, cause):
    with pytest.raises(ValueError, match=f"line 3 has .* in column 't'.*{cause}") as refusal:
        read_dataset(save(["a,b", cell]), "t")
    assert cell[:3] in str(refusal.value).replace("\\", "")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["[1, 0, 0]", "[0, 1]"], "a 0 or 1 for each of 3"),
        (["[1, 0, 0]", "[1, nan, 0]"], "a 0 or 1 for each of 3"),
        (["[0.2, 0.8]", "[0.9, 0.1]"], "counts or scores"),
        (["[2, 0, 0]", "[0, 1, 1]"], "counts or scores"),
    ],
)
def test_lists_of_numbers_that_are_no_labels(save, cells, cause):
    with pytest.raises(ValueError, match=cause):
        read_dataset(save(cells), "t")


def test_a_named_separator_allows_a_lone_bracket(save):
    data = read_dataset(save([":);:(", '12" single;7" single']), "t", tag_separator=";")
    assert data.label_names == ['12" single', '7" single', ":(", ":)"]
    with pytest.raises(ValueError, match="unbalanced"):
        read_dataset(save(["sad :(; glad :)"]), "t", tag_separator=";")


def test_test_rows_cannot_switch_to_lists_of_0_and_1(save):
    train = read_dataset(save(["[0, 2]", "[1]"]), "t")
    with pytest.raises(ValueError, match="the training data has tags"):
        read_like(train, save(["[1, 0, 1]"], "test.csv"), labelled=True)


@pytest.mark.parametrize("tick", ["x", "X", "✓"])
def test_ticks_and_blanks(write, tick):
    path = write("toy.csv", "size,seen,a,b,c\n2,x,x,,\n3,,,x,\n4,x,x,x,\n".replace("x", tick))
    data = read_dataset(path, -3)
    assert data.Y.tolist() == [[1, 0, 0], [0, 1, 0], [1, 1, 0]]
    assert data.X[:, 1].tolist() == [1, 0, 1]
    assert read_like(data, write("new.csv", "size,seen\n1,\n"), labelled=False).X.tolist() == [
        [1, 0]
    ]


def test_none_among_lists_is_no_tag(tmp_path):
    (path := tmp_path / "a.csv").write_text("x,tags\n1,\"['a', 'b']\"\n2,None\n3,['a']\n")
    with pytest.raises(ValueError, match=r"'None' in column 'tags'.*write \[\]"):
        read_dataset(path, "tags")


@pytest.mark.parametrize("header", ["", "message,tags\n"])
def test_a_first_row_of_text_and_tags_is_not_lost(tmp_path, header):
    rows = "it never came,late;refund\nit came broken,refund\nit never left,late;lost\n"
    (path := tmp_path / "a.csv").write_text(header + rows)
    assert len(read_dataset(path, -1).Y) == 3
    assert len(read_dataset(path, -1, header=int(bool(header))).Y) == 3
