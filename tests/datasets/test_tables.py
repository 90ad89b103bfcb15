"""Delimited text and workbooks."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from mlrepro.datasets import read_dataset

FRAME = pd.DataFrame(
    {
        "size": [1.5, np.nan, -2.25, 1200.5, 0.125, 7.0],
        "city": ["Köln", "São Paulo", "Köln", "Köln", "São Paulo", "Köln"],
        "café": [1, 1, 0, 0, 1, 0],
        "news": [0, 1, 0, 1, 1, 0],
    }
)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
LINES = CLEAN.splitlines()


def workbook(**sheets):
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as writer:
        for name, (frame, options) in sheets.items():
            frame.to_excel(writer, sheet_name=name, **{"index": False} | options)
    return stream.getvalue()


def with_labels(no, yes):
    return FRAME.assign(**{c: FRAME[c].map({0: no, 1: yes}) for c in ("café", "news")})


SAVED_AS = {
    "clean": CLEAN,
    **{code: CLEAN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    **{code: CLEAN.encode(code) for code in ("utf-16-le", "utf-32", "utf-32-be")},
    "utf-32-be with a mark": ("\ufeff" + CLEAN).encode("utf-32-be"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "bars": FRAME.to_csv(index=False, sep="|"),
    "spaces": FRAME.to_csv(index=False, sep=" ", na_rep="NA"),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "separator line": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "title": "Survey, spring\nRows,6\n\n" + CLEAN,
    "padded title": "Survey,,,\n,,,\n" + CLEAN,
    "group names": "Features,Features,Labels,Labels\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n \n,,,\n"),
    "totals": CLEAN + "Total,,3,3\n",
    "stray spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": LINES[0] + "\n" + ",\n".join(LINES[1:]) + ",",
    "pandas index": FRAME.to_csv(),
    "pandas index, twice": FRAME.rename_axis("Unnamed: 0").reset_index().to_csv(),
    "R row names": FRAME.to_csv(index_label=False),
    "id column": FRAME.rename_axis("sampleId").to_csv(),
    "true and false": with_labels("FALSE", "True").to_csv(index=False),
    "yes and no": with_labels("no", "Yes").to_csv(index=False),
    "signs": with_labels(-1, 1).to_csv(index=False),
    "floats": with_labels(0.0, 1.0).to_csv(index=False),
    "typography": CLEAN.replace("-2.25", "−2.25").replace("1.5", "１.５"),
    "xlsx": workbook(data=(FRAME, {})),
    "xlsx booleans": workbook(data=(with_labels(False, True), {"index": True})),
    "xlsx offset, after notes": workbook(
        notes=(pd.DataFrame({"About": ["a survey"]}), {}),
        data=(FRAME, {"startrow": 2, "startcol": 1}),
    ),
}


@pytest.mark.parametrize("labels", [-2, ["NEWS", "Café"]])
@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_reads_the_same(write, way, labels):
    data = read_dataset(write("toy.csv", SAVED_AS[way]), labels)
    assert (data.feature_names, data.label_names) == (["size", "city"], ["café", "news"])
    np.testing.assert_array_equal(data.X, np.c_[FRAME["size"], FRAME["city"] != "Köln"])
    np.testing.assert_array_equal(data.Y, FRAME[["café", "news"]])
    assert data.categories == {1: ["Köln", "São Paulo"]}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["长度", "体育", "新闻"]),
        ("gbk", ["温度平均值", "标签一", "标签二"]),
        ("big5", ["長度", "體育", "新聞"]),
        ("cp932", ["ながさ", "スポーツ", "ニュース"]),
        ("cp949", ["길이", "스포츠", "뉴스"]),
        ("cp1251", ["длина", "спорт", "новости"]),
        ("cp1252", ["Größe", "été", "ação"]),
    ],
)
def test_a_legacy_encoding_is_guessed_aloud(write, encoding, names):
    data = read_dataset(
        write("toy.csv", f"{','.join(names)}\n2.5,0,1\n3,1,1\n".encode(encoding)), -2
    )
    assert data.feature_names + data.label_names == names
    assert "encoding=" in data.notes[0]


@pytest.mark.parametrize("labels", [2, "2", "t_a,t_b", "t_*", ("t_b", "t_a")])
def test_a_count_passes_over_identifiers_as_names_do(write, labels):
    rows = "".join(f"00{i},name {i},{i % 2},1,{i / 4}\n" for i in range(8))
    data = read_dataset(write("toy.csv", "id,who,t_a,t_b,x\n" + rows), labels)
    assert (data.feature_names, data.label_names) == (["x"], ["t_a", "t_b"])
    assert data.identifiers["id"][:2] == ["000", "001"]
    assert "'id', 'who'" in data.notes[0]


def test_a_label_that_was_perhaps_forgotten_is_pointed_out(write):
    path = write("toy.csv", "x,a,b,c\n2.5,0,1,1\n3.5,1,0,1\n")
    for labels, forgotten in ((["a", "c"], "'b'"), (-2, "'a'")):
        assert read_dataset(path, labels).notes[0].endswith(f"features: {forgotten}.")


def test_a_header_can_be_named_or_denied(write):
    path = write("toy.csv", "2019,tags\n7,a;b\n8,b\n")
    assert [len(read_dataset(path, -1, header=line).Y) for line in (1, 0)] == [2, 3]


def test_a_word_count_called_id_is_a_feature(write):
    data = read_dataset(write("toy.csv", "id,no,a\n0,1,1\n1,0,0\n0,0,1\n"), ["a"])
    assert data.feature_names == ["id", "no"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0.5,1,0\n2.5,1,1\n", ["column2", "column3"]),
        ("0,1,2\n0.5,1,0\n2.5,1,1\n", ["1", "2"]),
        ("400,a,b\n0.5,1,0\n2.5,1,1\n", ["a", "b"]),
        ("# x a b\n5e-1  1 0\n2.5 1   1\n", ["a", "b"]),
        ("x,a,a\n0.5,1,0\n2.5,1,1\n", ["a", "a (2)"]),
    ],
)
def test_odd_headers_lose_no_row(write, text, names):
    data = read_dataset(write("toy.txt", text), -2)
    assert (data.X.tolist(), data.Y.tolist()) == ([[0.5], [2.5]], [[1, 0], [1, 1]])
    assert data.label_names == names


@pytest.mark.parametrize(
    "cells",
    [
        ("b;big cat", "", "B"),
        ("b | big cat", "", "b"),
        ('"big cat, b,"', '""', "b"),
        ("\"['b', 'big cat']\"", "[]", "['b']"),
    ],
)
def test_a_column_of_tags(write, cells):
    data = read_dataset(write("toy.csv", "x,tags\n1,{}\n2,{}\n3,{}\n".format(*cells)), "tags")
    assert (data.label_names, data.Y.tolist()) == (["b", "big cat"], [[1, 1], [0, 0], [1, 0]])


def test_numbered_tags_are_not_decimal_commas(write):
    data = read_dataset(write("toy.tsv", "x\ttags\n1.125\t1,2\n2.250\t2\n"), -1)
    assert (data.X.tolist(), data.Y.tolist()) == ([[1.125], [2.25]], [[1, 1], [0, 1]])


@pytest.mark.parametrize(
    ("text", "cause", "option", "first_value"),
    [
        ("x;t\n1,234;a|b\n2,500;b\n", "line 2.*1234 or 1.234.*decimal=", {"decimal": ","}, 1.234),
        ("x,t\n7,a b\n8,b\n", "multi-class.*tag_separator=", {"tag_separator": " "}, 7),
        ('x,t\n7,"a, c;b"\n8,b\n', "tag_separator=", {"tag_separator": ";"}, 7),
        ("x,t\n1.5,a;b\n2.5,b\nabc,b\n", "line 4 has 'abc'.*nominal=", {"nominal": "x"}, 0),
        ("z,x,t\n1.5,7,a;b\n2.5,8,b\nabc,9,b\n", "line 4.*ignore=", {"ignore": "z"}, 7),
        ("x:t\n7:a;b\n8:b\n", "separator=", {"separator": ":"}, 7),
    ],
)
def test_an_ambiguous_file_is_refused_until_an_option_settles_it(
    write, text, cause, option, first_value
):
    path = write("toy.csv", text)
    with pytest.raises(ValueError, match=cause):
        read_dataset(path, "t")
    data = read_dataset(path, "t", **option)
    assert (data.X[0, 0], data.Y[0].tolist()) == (first_value, [1, 1])


def test_units_are_dropped_and_codes_stay_categories(write):
    data = read_dataset(write("toy.csv", "cost,doors,code,a\n$1.5,2,1_2,1\n$20,5+,1_3,0\n"), -1)
    assert data.X[:, 0].tolist() == [1.5, 20]
    assert data.categories == {1: ["2", "5+"], 2: ["1_2", "1_3"]}


def test_two_sheets_with_tables_need_a_choice(write):
    path = write("toy.xlsx", workbook(train=(FRAME, {}), test=(FRAME[:3], {})))
    with pytest.raises(ValueError, match=r"'train', 'test'.*sheet="):
        read_dataset(path, -2)
    assert len(read_dataset(path, -2, sheet="Test").Y) == 3


def test_a_workbook_with_xml_entities_is_refused(write):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(SAVED_AS["xlsx"])) as old, zipfile.ZipFile(stream, "w") as new:
        for name in old.namelist():
            doctype = b'<!DOCTYPE worksheet [<!ENTITY e "1">]><worksheet '
            content = old.read(name).replace(b"<worksheet ", doctype).replace(b">1<", b">&e;<")
            new.writestr(name, content)
    with pytest.raises(ValueError, match="damaged"):
        read_dataset(write("toy.xlsx", stream.getvalue()), -2)


FAULTS = [
    (CLEAN, None, "does not say which columns are labels.*labels=-2"),
    (CLEAN, ["café", "new"], "no column 'new'; the nearest is 'news'"),
    (CLEAN, 4, "no label or no feature"),
    (CLEAN, 2, "label 'size' is '1.5' in line 2"),
    (CLEAN, "city", "multi-class"),
    (CLEAN + "1,Köln,1", -2, "line 8 is ragged or cut off"),
    (CLEAN + "1,5,Köln,1,0", -2, "line 8 is ragged"),
    (CLEAN + "1,Köln,1,", -2, "label 'news' is missing in line 8"),
    (CLEAN + "1,Köln,3,0", -2, "label 'café' is '3' in line 8.*count"),
    (CLEAN + "1,Köln,-1,0", -2, "mix 0 with -1"),
    ('x,t\n1,"a;b\n2,b\n3,a\n', "t", "line 2 opens a quote"),
    ('x\tt\n1\t"a;b\n2\tb\n3\ta"\n', "t", "line 2 opens a quote that runs on"),
    ("x,t\n1.5 kg,a;b\n2.5 lb,b\n", "t", "line 2 has '1.5 kg'"),
    ("2019,tags\n7,a;b\n8,b\n", -1, "line 1 could be names or data; give header=1"),
    ("x,t\n1,a;b\n2,NA\n", "t", "missing in line 3"),
    (LINES[0], -2, "no rows"),
    (" \n", -2, "empty"),
    (SAVED_AS["xlsx"][:-100], -2, "cut off"),
    (b"\xd0\xcf\x11\xe0" + bytes(100), -2, "save it as xlsx"),
    (bytes(range(256)) * 4, -2, "not readable text"),
]


@pytest.mark.parametrize(("content", "labels", "cause"), FAULTS, ids=[f[2] for f in FAULTS])
def test_a_fault_is_named_with_its_place(write, content, labels, cause):
    with pytest.raises(ValueError, match=f"^Cannot read toy.csv: .*{cause}"):
        read_dataset(write("toy.csv", content), labels)


def column(*cells):
    return "x;a\n" + "".join(f"{cell};{k % 2}\n" for k, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (("40kg", "52 kg", "61KG", "0", ""), [40, 52, 61, 0, np.nan]),
        (("-$3.10", "$-2", "($1,200.50)", "+$4"), [-3.1, -2, -1200.5, 4]),
        (("−3,5°C", "12°C"), [-3.5, 12]),
        (("80km/h", "50km/h"), [80, 50]),
        (("R$ 1.200,50", "-R$ 3,00"), [1200.5, -3]),
        (("USD 5", "7 USD"), [5, 7]),
        ([f"{k}pt" for k in range(30)], range(30)),
        (("0.125", "1.200"), [0.125, 1.2]),
    ],
)
def test_numbers_as_people_type_them(write, cells, values):
    data = read_dataset(write("toy.csv", column(*cells)), -1)
    np.testing.assert_array_equal(data.X[:, 0], values)
    assert not data.nominal.any()


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (("40kg", "90lb"), "not every number there has that unit"),
        (("500g", "2"), "not every number there has that unit"),
        (("40kg", "heavy", "52kg"), "line 3 has 'heavy'"),
        (("1.200", "850"), "1.2 or 1200.*decimal="),
    ],
)
def test_numbers_that_could_mean_two_things_are_refused(write, cells, cause):
    with pytest.raises(ValueError, match=cause):
        read_dataset(write("toy.csv", column(*cells)), -1)


@pytest.mark.parametrize(
    "cells", [("12A", "14F"), ("1st", "2nd"), ("2", "2a"), ("4G", "5G"), ("1y", "3m"), ("F", "N")]
)
def test_codes_are_neither_measures_nor_answers(write, cells):
    assert read_dataset(write("toy.csv", column(*cells)), -1).categories == {0: list(cells)}


def test_other_columns_show_what_a_point_means(write):
    data = read_dataset(write("toy.csv", "x;y;a\n1.200;2,5;1\n850;3;0\n"), -1)
    assert data.X.tolist() == [[1200, 2.5], [850, 3]]


def test_pounds_from_a_british_spreadsheet(write):
    data = read_dataset(write("toy.csv", column("£4.20", "-£3.10").encode("cp1252")), -1)
    assert data.X[:, 0].tolist() == [4.2, -3.1]


def test_one_accent_far_down_a_file_decides_its_encoding(write):
    text = column(*["Lyon"] * 20_000, "Besançon")
    assert read_dataset(write("toy.csv", text.encode("cp1252")), -1).categories[0][0] == "Besançon"


def test_an_encoding_that_cannot_be_guessed_can_be_named(write):
    path = write("toy.csv", "длина,спорт\n2.5,1\n3,0\n".encode("utf-16-le"))
    with pytest.raises(ValueError, match="encoding="):
        read_dataset(path, -1)
    assert read_dataset(path, -1, encoding="utf-16-le").feature_names == ["длина"]
