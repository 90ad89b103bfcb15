"""Further header lines, empty new rows, and JSON and Parquet as other programs write them."""

import csv
import io
import json
import random

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mlrepro import cli
from mlrepro.datasets import is_local, limits, read_dataset, read_like

NAMES = ["Q1", "Q2", "Q3"]
TAGS = ["Books", "Films", "Games"]
QUESTIONS = ["How do you rate us?", "How many visits?", "What do you borrow? Books, Films, Games"]
KEYS = [f'{{"ImportId":"QID{number}"}}' for number in (1, 2, 3)]
UNITS = ["kg", "km/h", ""]
WATCHED_POOLS = []  # a pool must outlive all that was allocated from it


def answers(count=40, words=False):
    rng = random.Random(0)
    rows = []
    for _ in range(count):
        if words:
            cells = [rng.choice(["Good", "Very bad"]), rng.choice(["Often", "Now and then"])]
        else:
            cells = [rng.randint(1, 5), rng.randint(0, 6)]
        rows.append([*cells, ",".join(rng.sample(TAGS, rng.randint(1, 3)))])
    return rows


@pytest.fixture(params=["csv", "xlsx"])
def save(request, write):
    def save(rows, name="survey"):
        if request.param == "csv":
            text = io.StringIO()
            csv.writer(text).writerows(rows)
            return write(f"{name}.csv", text.getvalue())
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        path = write(f"{name}.xlsx", b"")
        book.save(path)
        return path

    return save


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([QUESTIONS], False),
        ([QUESTIONS], True),
        ([QUESTIONS, KEYS], False),
        ([QUESTIONS, KEYS], True),
        ([["Rating", "Visits", "Loans"], KEYS], True),
        ([KEYS], False),
        ([UNITS], False),
        ([["(1-5)", "[per week]", "-"]], False),
        ([["t", "N", ""]], False),
        ([["10^9/L", "1/min", ""]], False),
        ([QUESTIONS, UNITS, KEYS], False),
        ([["Please rate the library", "Visits in a week", "Tick all you borrow"]], False),
        ([["q_rating", "q_visits", "q_loans"]], False),
        ([["Response", "Response", "Open-Ended Response"]], False),
    ],
)
def test_further_headers_are_left_out_of_every_file(save, lines, words):
    rows = answers(words=words)
    plain = read_dataset(save([NAMES, *rows], "plain"), "Q3")
    train = read_dataset(save([NAMES, *lines, *rows]), "Q3")
    np.testing.assert_array_equal(train.X, plain.X)
    np.testing.assert_array_equal(train.Y, plain.Y)
    assert sum("further header" in note for note in train.notes) == len(lines)
    for count in (1, 3, 40):
        for head in (lines, []):
            second = [NAMES, *head, *rows[:count]]
            test = read_like(train, save(second, "test"), labelled=True)
            np.testing.assert_array_equal(test.X, plain.X[:count])
            new = read_like(train, save([row[:2] for row in second], "new"), labelled=False)
            np.testing.assert_array_equal(new.X, plain.X[:count])


@pytest.mark.parametrize(("labels", "options"), [("Q3", {}), (-1, {}), ("Q3", {"header": 2})])
def test_further_headers_are_found_below_a_title(save, labels, options):
    path = save([["Survey"], NAMES, QUESTIONS, KEYS, *answers()])
    data = read_dataset(path, labels, **options)
    assert (len(data.Y), data.label_names) == (40, TAGS)


@pytest.mark.parametrize(
    ("first", "words"),
    [
        (["", "", "Maps"], False),
        (["n/a", "?", "Maps"], False),
        (["", 3, "What is this?"], False),
        (["unknown", "refused", "Books"], False),
        (["Why do you ask?", "Often", "Maps"], True),
        (["So so", "Rarely", "Films,Maps"], True),
    ],
)
def test_an_odd_first_row_is_kept(save, first, words):
    path = save([NAMES, first, *answers(words=words)])
    assert len(read_dataset(path, "Q3", nominal=["Q1", "Q2"]).Y) == 41


def test_a_message_that_is_a_question_is_kept(save):
    rows = [[f"my parcel number {k} is late again", row[2]] for k, row in enumerate(answers())]
    train = read_dataset(save([["text", "t"], ["Where is my parcel?", "Maps"], *rows]), "t")
    new = save([["text"], ["Where is it?"], ["late"]], "new")
    assert (len(train.Y), len(read_like(train, new, labelled=False).Y)) == (41, 2)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (["Rating", "Visits", "Loans"], False),
        (["Rating", "Visits", "Loans"], True),
        (["prefer not to say", "I do not know", "Maps"], False),
    ],
)
def test_a_line_in_doubt_is_refused_with_a_remedy_that_works(save, capsys, line, words):
    path = save([NAMES, line, *answers(words=words)])
    with pytest.raises(ValueError, match=r"line 2 .*further header.*delete that line.*header=1"):
        read_dataset(path, "Q3")
    assert len(read_dataset(path, "Q3", header=1, nominal=["Q1", "Q2"]).Y) == 41
    command = ["datasets", str(path), "--labels", "Q3", "--nominal", "Q1", "Q2"]
    assert cli.main(command) == 1
    assert "--header 1" in capsys.readouterr().err
    assert cli.main([*command, "--header", "1"]) == 0


def test_a_first_row_with_one_number_and_no_header_is_no_title(write):
    assert len(read_dataset(write("a.csv", "1.5,,\n2,3,a;b\n4,5,b\n6,7,b\n"), -1, header=0).Y) == 4


NEW_ROWS = [[np.nan, np.nan], [1, 2], [np.nan, np.nan], [3, 4]]


@pytest.mark.parametrize("header", [True, False])
def test_an_empty_new_row_is_a_row_and_an_empty_training_row_is_not(save, header):
    names = [NAMES] if header else []
    train = read_dataset(save([*names, *answers(20), ["", "", ""], *answers(20)]), -1)
    assert len(train.Y) == 40
    rows = [["Q1", "Q2"], ["", ""]] if header else []
    new = read_like(train, save([*rows, [1, 2], ["", ""], [3, 4]], "new"), labelled=False)
    np.testing.assert_array_equal(new.X, NEW_ROWS if header else NEW_ROWS[1:])


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("Q1,Q2\n,\n1,2\n\n,\n3,4\n\n", 4),
        ("Q1\tQ2\n\t\n1\t2\n\t\n", 3),
        ("Q1,Q2\n,\n", 1),
        ("| Q1 | Q2 |\n|---|---|\n| | |\n| 1 | 2 |\n", 2),
        ('{}\n{"Q1": 1, "Q2": 2}\n{}\n', 3),
        ('[{},\n{"Q1": 1, "Q2": 2}]', 2),
    ],
)
def test_empty_new_rows_in_any_text(write, content, rows):
    train = read_dataset(pd.DataFrame(answers(), columns=NAMES), "Q3")
    new = read_like(train, write("new.txt", content), labelled=False)
    np.testing.assert_array_equal(new.X, NEW_ROWS[:rows])


@pytest.mark.parametrize("name", ["a.json", "a.txt"])
@pytest.mark.parametrize(
    "layout",
    ["[{}]", "[\n{}\n]", '{{"data": [\n{}\n]}}', '{{"n": 40, "rows": [{}], "next": null}}\n'],
)
def test_json_may_open_an_array_on_its_first_line(write, name, layout):
    objects = [json.dumps(dict(zip(NAMES, row, strict=True))) for row in answers()]
    data = read_dataset(write(name, layout.format(",\n".join(objects))), "Q3")
    assert (data.X.tolist(), data.label_names) == ([row[:2] for row in answers()], TAGS)


def test_indented_objects_in_a_row_are_refused_for_that(write):
    with pytest.raises(ValueError, match="more follows in line 4; put the rows in one array"):
        read_dataset(write("a.json", '{\n"x": 1\n}\n{\n"x": 2\n}'), "x")


@pytest.mark.parametrize("kind", ["list", "large list", "fixed list", "objects"])
def test_parquet_with_arrow_lists_keeps_its_index(write, kind):
    pa = pytest.importorskip("pyarrow")
    tags = [["a", "b"], ["b", "c"], ["a", "c"]]
    types = {
        "list": pa.list_(pa.string()),
        "large list": pa.large_list(pa.large_string()),
        "fixed list": pa.list_(pa.string(), 2),
        "objects": pa.list_(pa.struct({"name": pa.string()})),
    }
    if kind == "objects":
        tags = [[{"name": first}, {"name": second}] for first, second in tags]
    column = pd.array(tags, dtype=pd.ArrowDtype(types[kind]))
    frame = pd.DataFrame({"x": [0.5, 2.5, 1.0], "t": column}, index=[7, 3, 90])
    data = read_dataset(write("a.parquet", frame.to_parquet()), "t")
    assert (data.feature_names, data.Y.tolist()) == (["x"], [[1, 1, 0], [0, 1, 1], [1, 0, 1]])


@pytest.mark.parametrize("stores_schema", [True, False])
@pytest.mark.parametrize("kind", ["text", "large text", "list", "object", "prefixes", "numbers"])
def test_parquet_is_measured_before_it_is_decoded(tmp_path, monkeypatch, kind, stores_schema):
    pa = pytest.importorskip("pyarrow")
    from pyarrow import parquet

    text = "w" * 20_000
    columns = {
        "text": lambda: pa.array([text] * 1000),
        "large text": lambda: pa.array([text] * 1000, pa.large_string()),
        "list": lambda: pa.array([[text] * 500] * 2),
        "object": lambda: pa.array([{"n": 1, "text": text}] * 1000),
        "prefixes": lambda: pa.array([f"{text}{k}" for k in range(1000)]),
        "numbers": lambda: pa.array([np.zeros(10**6)] * 2),
    }
    options = {"store_schema": stores_schema}
    if kind == "prefixes":
        options |= {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    parquet.write_table(pa.table({"s": columns[kind]()}), tmp_path / "a.parquet", **options)

    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    usual_pool = pa.default_memory_pool()
    WATCHED_POOLS.append(pa.proxy_memory_pool(usual_pool))
    pa.set_memory_pool(WATCHED_POOLS[-1])
    try:
        with pytest.raises(ValueError, match="more than the limit of 1,048,576 bytes"):
            read_dataset(tmp_path / "a.parquet", "s")
    finally:
        pa.set_memory_pool(usual_pool)
    assert WATCHED_POOLS[-1].max_memory() < limits.MAX_BYTES


@pytest.mark.parametrize("name", ["nonsense", "", "yeast-misread", "enron-train"])
def test_a_name_that_is_no_benchmark_is_not_local(name):
    assert is_local(name) is False
