"""Tables in other containers read as their CSV does, and other layouts are never misread."""

import gzip
import io
import json
import re
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from mlrepro import evaluate, predict
from mlrepro.datasets import limits, read_dataset, read_like
from mlrepro.datasets.formats import decoding

TAGS = [["bill", "login"], ["login"], ["bill", "post"], ["bill"], [], ["post"]] * 4
FRAME = pd.DataFrame(
    {
        "id": [f"{k:03}" for k in range(24)],
        "size": [None, *np.linspace(1.125, 9, 23).round(3)],
        "city": ["Köln", "Lyon", "Köln"] * 8,
        "text": [f"about my {' and '.join(tags)} for the time {k}" for k, tags in enumerate(TAGS)],
        "tags": TAGS,
    }
)
CSV = FRAME.to_csv(index=False)


def tags_of(data):
    return [
        [name for name, has in zip(data.label_names, row, strict=True) if has] for row in data.Y
    ]


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def parquet(frame, **options):
    pytest.importorskip("pyarrow")
    return frame.to_parquet(**options)


def markdown():
    rows = [FRAME.columns, ["---"] * 5, *FRAME.astype(object).fillna("").to_numpy()]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


RECORDS = FRAME.to_json(orient="records")
FORMS = {
    "frame": lambda: FRAME,
    "frame with an index": lambda: FRAME.set_index("id"),
    "frame of other types": lambda: FRAME.convert_dtypes().astype({"city": "category"}),
    "frame of arrays": lambda: FRAME.assign(tags=[np.array(tags) for tags in TAGS]),
    "frame of sets": lambda: FRAME.assign(tags=list(map(set, TAGS))).set_axis(range(48, 0, -2)),
    "a.json": lambda: RECORDS,
    "indented.txt": lambda: "\ufeff" + FRAME.to_json(orient="records", indent=2),
    "wrapped.json": lambda: f'{{"version": 2, "data": {RECORDS}}}',
    "table.json": lambda: FRAME.to_json(orient="table", index=False),
    "a.parquet": lambda: parquet(FRAME),
    "indexed.pq": lambda: parquet(FRAME.set_index("id"), compression="gzip"),
    "a.zip": lambda: zipped({"a.csv": CSV}),
    "mac.csv.zip": lambda: zipped({"d/": "", "d/a.csv": CSV, "__MACOSX/d/._a.csv": "x"}),
    "json.zip": lambda: zipped({"a.json.gz": gzip.compress(RECORDS.encode())}),
    "a.md": markdown,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_csv_does(write, form):
    source = FORMS[form]()
    source = source if isinstance(source, pd.DataFrame) else write(form, source)
    data, csv = read_dataset(source, "tags"), read_dataset(write("a.csv", CSV), "tags")
    assert (tags_of(data), data.feature_names) == (TAGS, csv.feature_names)
    assert data.identifiers == csv.identifiers
    np.testing.assert_array_equal(data.X.toarray(), csv.X.toarray())
    np.testing.assert_array_equal(
        read_like(csv, source, labelled=True).X.toarray(), csv.X.toarray()
    )


def test_a_frame_goes_wherever_a_file_does(write):
    options = {"labels": "tags", "ignore": "city", "verbose": False}
    path, new = write("a.csv", CSV), write("new.csv", FRAME[:5].to_csv(index=False))
    found = evaluate([FRAME, path, FRAME[::-1]], methods="br", splits=2, **options).table()
    assert list(found.index) == ["table", "a", "table (2)"]
    assert found.loc["table"].equals(found.loc["a"])
    tested = (
        evaluate(a, test=b, methods="br", **options) for a, b in [(FRAME, FRAME[:5]), (path, new)]
    )
    np.testing.assert_array_equal(*(found.table() for found in tested))
    pd.testing.assert_frame_equal(
        predict(FRAME, FRAME[:5], method="br", **options),
        predict(path, new, method="br", **options),
    )


def test_one_new_row_may_be_a_single_json_object(write):
    train = read_dataset(FRAME, "tags")
    new = write("new.json", json.dumps(json.loads(RECORDS)[1], indent=1))
    assert (train.X[[1]] != read_like(train, new, labelled=False).X).nnz == 0


LABELS = ["bill", "login", "post"]


@pytest.mark.parametrize(
    "cell",
    [
        lambda tags: json.dumps({"choices": tags}) if len(tags) != 1 else tags[0],
        lambda tags: json.dumps({name: float(name in tags) for name in LABELS}),
        lambda tags: str({name: name in tags for name in LABELS}),
        lambda tags: dict.fromkeys(tags, 1),
        lambda tags: ";".join(f"{name}-{int(name in tags)}" for name in LABELS),
        lambda tags: ", ".join(f"{name}: {name in tags}" for name in LABELS),
        lambda tags: [f"{name}={int(name in tags)}" for name in LABELS[::-1]],
    ],
)
def test_a_cell_that_lists_every_label_gives_only_the_true_ones(cell):
    frame = FRAME.assign(tags=list(map(cell, TAGS)))
    assert tags_of(train := read_dataset(frame, "tags")) == TAGS
    assert tags_of(read_like(train, frame[2:3], labelled=True)) == TAGS[2:3]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (['{"a": 0.9, "b": 0.2}', '{"a": 0.1, "b": 0.7}'], "a 0 or a 1"),
        (["a-0;b-1", "a-2;b-0"], "'a-2;b-0'.*0 or 1"),
        (["a:1;b:0", "a:0;c:1"], "may be values"),
        (["a:0.9;b:0.4", "a:0.6"], "may be values"),
    ],
)
def test_tags_with_other_values_are_refused(cells, cause):
    with pytest.raises(ValueError, match=cause):
        read_dataset(pd.DataFrame({"x": [1, 2], "tags": cells}), "tags")


@pytest.mark.parametrize("cells", [["class-0;class-1", "class-1"], ["vue-2;web-3", "vue-3"]])
def test_tags_that_only_end_in_a_number_stay(cells):
    data = read_dataset(pd.DataFrame({"x": [1, 2], "tags": cells}), "tags")
    assert tags_of(data) == [cell.split(";") for cell in cells]


def remedy(source, labels=None, **options):
    """The DataFrame that a refusal advises."""
    with pytest.raises(ValueError, match="DataFrame") as refusal:
        read_dataset(source, labels, **options)
    return str(refusal.value), re.search(r"DataFrame (\S.*\))", str(refusal.value))


@pytest.mark.parametrize("options", [{}, {"tag_separator": ";"}])
@pytest.mark.parametrize("columns", [["id", "size", "tags"], ["text", "tags"]])
def test_one_row_for_each_tag_is_refused_with_a_remedy_that_works(columns, options):
    frame = FRAME[columns].explode("tags").dropna(subset="tags").reset_index(drop=True)
    message, code = remedy(frame, "tags", **options)
    assert "one row for each item and tag" in message
    mended = read_dataset(eval(code[1], {"frame": frame}), "tags")
    assert sorted(tags_of(mended)) == sorted(filter(None, TAGS))


@pytest.mark.parametrize("line", ["{tags} {text}\n", "{text}\t{tags}\n"])
def test_fasttext_is_refused_with_a_remedy_that_works(write, line):
    tags = [" ".join(f"__label__{tag}" for tag in row) for row in TAGS]
    path = write(
        "a.txt",
        "".join(line.format(tags=a, text=b) for a, b in zip(tags, FRAME["text"], strict=True)),
    )
    message, code = remedy(path)
    assert "fastText" in message
    lines = pd.Series(path.read_text().splitlines(keepends=True))
    assert tags_of(read_dataset(eval(code[1], {"pandas": pd, "lines": lines}), "tags")) == TAGS


def saved_by(save):
    save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "labels", "cause"),
    [
        ("a.csv", CSV, "labels.csv", "join the two"),
        ("a.csv", CSV, FRAME[["tags"]], "join the two"),
        ("a.npy", saved_by(lambda to: np.save(to, np.eye(3))), None, "from_arrays"),
        ("a.npz", saved_by(lambda to: np.savez(to, X=np.eye(3))), None, "from_arrays"),
        (
            "b.npz",
            saved_by(lambda to: sparse.save_npz(to, sparse.eye_array(3))),
            None,
            "from_arrays",
        ),
        ("a.zip", zipped({"a.csv": CSV, "b.csv": CSV}), "tags", "several files, 'a.csv', 'b.csv'"),
        ("cut.zip", zipped({"a.csv": CSV})[:99], "tags", "cut off"),
        ("cut.json", RECORDS[:99], "tags", "cut off"),
        ("columns.json", FRAME.to_json(), "tags", "DataFrame"),
        ("a.feather", b"ARROW1\0\0", "tags", "DataFrame"),
        ("a.bin", bytes(range(1, 9)) * 99, "tags", "DataFrame"),
        (
            "a.arff",
            "@relation '-C 1'\n@attribute y {0,1}\n@attribute x real\n@data\n1,2\n0,3,{2}",
            None,
            "line 6 has another weight",
        ),
        ("wide.csv", "x," * (limits.MAX_FEATURES + 1) + 'y\n"', -1, "2,000,002 features are more"),
        (
            "a.csv",
            "is this a name or is it data,rare\nother text,a;b\nmore text,b\n",
            -1,
            "header=1 or 0",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_a_refusal_names_its_true_cause(write, name, content, labels, cause):
    with pytest.raises(ValueError, match=cause):
        read_dataset(write(name, content), labels)


def test_without_its_library_parquet_names_the_extra(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ValueError, match=r"extra, \[parquet\]"):
        read_dataset(write("a.parquet", b"PAR1 PAR1"), "tags")


def test_without_a_detector_only_unicode_is_read_unless_the_encoding_is_named(write, monkeypatch):
    monkeypatch.setattr(decoding, "detect", None)
    with pytest.raises(ValueError, match="encoding="):
        read_dataset(legacy := write("a.csv", CSV.encode("cp1252")), "tags")
    for path, options in [
        (legacy, {"encoding": "cp1252"}),
        (write("b.csv", CSV.encode("utf-16")), {}),
    ]:
        assert read_dataset(path, "tags", **options).categories == {1: ["Köln", "Lyon"]}


def test_a_sparse_logical_matrix_is_not_taken_for_a_dense_one(tmp_path):
    X = sparse.eye_array(6000, 47_236, dtype=bool, format="csc")
    savemat(tmp_path / "a.mat", {"data": X, "target": X[:, :3].T})
    data = read_dataset(tmp_path / "a.mat")
    assert (data.X.shape, data.X.nnz, data.Y.shape) == (X.shape, 6000, (6000, 3))


@pytest.mark.parametrize(("last", "rows"), [("Total,9,1", 4), ("Total,,", 4), ("Total,7,2.5", 3)])
def test_a_last_row_is_dropped_only_if_it_holds_sums(write, last, rows):
    table = "title,a,b\nOne,1,0.5\nTwo,2,1\nThree,4,1\n"
    train = read_dataset(pd.read_csv(io.StringIO(table)).assign(y=[0, 1, 1]), "y", ignore="title")
    assert len(read_like(train, write("new.csv", table + last), labelled=False).Y) == rows


@pytest.mark.parametrize("separator", [",", "\t"])
def test_texts_with_no_header_keep_their_first_row(write, separator):
    frame = FRAME[["text"]].assign(tags=[";".join(tags) or "other" for tags in TAGS])
    data = read_dataset(write("a.txt", frame.to_csv(index=False, header=False, sep=separator)), -1)
    assert len(data.Y) == len(frame)
    new = read_like(data, write("new.txt", "my bill, and my post\nmy login\n"), labelled=False)
    assert new.identifiers == {"column1": ["my bill, and my post", "my login"]}


@pytest.mark.parametrize("labels", ["tags", -1])
@pytest.mark.parametrize("first", ["n", "y", "T", "no"])
def test_a_name_that_could_mean_yes_or_no_is_a_name_above_numbers(write, first, labels):
    names = [first, "c", "txt", "tags"]
    data = read_dataset(write("a.csv", FRAME.iloc[:, 1:].to_csv(index=False, header=names)), labels)
    assert (data.plain_features, tags_of(data)) == (names[:2], TAGS)


@pytest.mark.parametrize("missing", ["", "NA", "?"])
@pytest.mark.parametrize("rows", [8, 24])
def test_a_missing_title_leaves_the_titles_identifiers(missing, rows):
    titles = [missing, *(f"Song{letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVW")]
    data = read_dataset(FRAME[["size", "tags"]].assign(title=titles)[:rows], "tags")
    assert (data.feature_names, list(data.identifiers)) == (["size"], ["title"])
