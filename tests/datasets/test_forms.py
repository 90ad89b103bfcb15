"""Columns of tags as forms export them, and the table of dialects."""

import random
import re
import shlex

import pandas as pd
import pytest

from mlrepro import cli
from mlrepro.datasets import read_dataset, read_like
from mlrepro.datasets.columns.tags import dialects
from mlrepro.datasets.columns.tags.dialects import DIALECTS, Dialect


def ticked(choices, rows=60, seed=0):
    rng = random.Random(seed)
    return [
        [choice for choice in choices if rng.random() < 0.5] or choices[:1] for _ in range(rows)
    ]


def tags_of(data):
    return [
        {name for name, has in zip(data.label_names, row, strict=True) if has} for row in data.Y
    ]


@pytest.fixture
def save(write):
    def save(cells, name="form.csv"):
        sizes = [row * 37 % 101 / 4 for row in range(len(cells))]
        return write(name, pd.DataFrame({"size": sizes, "t": cells}).to_csv(index=False))

    return save


@pytest.mark.parametrize(
    ("choices", "separator"),
    [
        (["Walking", "Bus, tram, or metro", "Car"], ", "),
        (["walking", "bus, tram, or metro", "car"], ", "),
        (["Bus", "Bus, tram, or metro", "Car"], ", "),
        (["Toys", "Arts, Crafts & Sewing", "Books"], ", "),
        (["Never", "Yes, at home", "Yes, at work", "No, but I plan to"], ", "),
        (["Toys", "Books, new", "Films, new"], ", "),
        (["Boston", "Washington, DC", "Austin"], ","),
        (["Nothing", "Over $1,000", "Gifts"], ", "),
        (["Dog", "Small pets (rabbit, hamster)", "Cat"], ", "),
        (["Dog", "Small pets (rabbit, hamster)", "Cat"], ";"),
        (["Dog", "Pets [rodents (rat, mouse); birds]", "Cat"], "|"),
        (["Dog", "Pets (rodents (rat, mouse), birds)", "Fish {cod, eel}"], ","),
        (["狗", "小动物（兔子，仓鼠）", "猫"], "，"),
        (["invoice", "login", "late delivery"], "\n"),
        (["invoice", "login", "delivery, late"], "\n"),
        (["invoice", "[WIP]", 'a "b"; c'], "\r\n"),
        (["invoice", "login", "late delivery"], ",\n"),
    ],
)
def test_each_choice_is_one_label_in_training_and_in_test_rows(save, choices, separator):
    rows = ticked(choices)
    train = read_dataset(save([separator.join(row) for row in rows]), "t")
    assert tags_of(train) == list(map(set, rows))
    for row in (choices, choices[1:2]):
        test = read_like(train, save([separator.join(row)], "test.csv"), labelled=True)
        assert (tags_of(test), test.label_names) == ([set(row)], train.label_names)


@pytest.mark.parametrize(
    "cells",
    [
        ["Python, pandas", "Python", "Java, Python"] * 9,
        ["Android, iOS", "Android", "Linux"] * 9,
        ["Python, numpy", "Python, pandas", "Python, numpy, pandas", "Java"] * 9,
        ["rare, rarer", "a, b", "b, a", "a"],
        ["salt,pepper", "oil", "oil,salt,pepper"] * 9,
        ["3, 7", "1, 3, 7", "1"] * 9,
    ],
)
def test_tags_that_merely_go_together_stay_apart(save, cells):
    expected = [set(re.split(", ?", cell)) for cell in cells]
    assert tags_of(read_dataset(save(cells), "t")) == expected


def test_a_joined_choice_is_noted_and_a_named_comma_splits_it(save):
    path = save([", ".join(row) for row in ticked(["Car", "Bus, tram, or metro"])])
    assert "'Bus, tram, or metro'; tag_separator=','" in read_dataset(path, "t").notes[0]
    split = read_dataset(path, "t", tag_separator=",")
    assert split.label_names == ["Bus", "Car", "or metro", "tram"]
    assert "'Bus, tram, or metro'" in split.notes[0]


@pytest.mark.parametrize(("written", "label"), [('"Salt, Pepper"', "Salt, Pepper"), ("S P", "S P")])
def test_a_doubtful_choice_can_be_quoted_or_lose_its_commas(save, written, label):
    cells = [", ".join(row) for row in ticked(["Oil", "Salt, Pepper", "Rice"])]
    with pytest.raises(ValueError, match=r"'Salt', 'Pepper' never occur apart.*double quotes"):
        read_dataset(save(cells), "t")
    mended = save([cell.replace("Salt, Pepper", written) for cell in cells])
    assert read_dataset(mended, "t").label_names == ["Oil", "Rice", label]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["Oil, Salt, Pepper", "Salt, Pepper", "Oil"] * 5, ["Oil", "Pepper", "Salt"]),
        (["Yes, often", "Yes, rarely", "No"] * 5, ["No", "often", "rarely", "Yes"]),
        (["Yes, often\nNo", "Yes, rarely", "No"], ["No", "Yes, often", "Yes, rarely"]),
        (["a, b;c", "c"], ["a, b", "c"]),
        (["a b", "b"], ["a", "b"]),
        ([":);a", "a"], [":)", "a"]),
        (["a:1;b:0", "a:0;c:1"], ["a:0", "a:1", "b:0", "c:1"]),
    ],
)
def test_the_separator_that_a_refusal_advises_works(save, capsys, cells, labels):
    path = save(cells)
    with pytest.raises(ValueError, match="tag_separator=") as refusal:
        read_dataset(path, "t")
    advised = re.search(r"tag_separator='(.+?)'", str(refusal.value))[1]
    assert read_dataset(path, "t", tag_separator=advised).label_names == labels

    command = ["datasets", str(path), "--labels", "t"]
    assert cli.main(command) == 1
    flag = re.search(r"--tag-separator ('.'|\w+|,)", capsys.readouterr().err)[0]
    assert shlex.split(flag)[1] == advised
    assert cli.main([*command, *shlex.split(flag)]) == 0


@pytest.mark.parametrize(
    ("written", "named"),
    [("\n", "\\n"), ("\n", "\n"), ("\r\n", "\\r\\n"), ("\t", "\\t"), ("\t", "tab"), ("\\n", "\\n")],
)
def test_a_separator_can_be_named_as_a_shell_passes_it(save, written, named):
    rows = ticked(["invoice", "login", "delivery, late"])
    train = read_dataset(save([written.join(row) for row in rows]), "t", tag_separator=named)
    assert tags_of(train) == list(map(set, rows))
    test = read_like(train, save([f"login{written}invoice"], "test.csv"), labelled=True)
    assert tags_of(test) == [{"login", "invoice"}]


@pytest.mark.parametrize("named", [",", "n", "/n"])
def test_no_label_holds_a_line_break(save, named):
    with pytest.raises(ValueError, match=r"line break.*tag_separator='newline'"):
        read_dataset(save(["bill\npost", "post"]), "t", tag_separator=named)


@pytest.mark.parametrize("cell", ["a, b", "a\nb"])
def test_test_rows_with_another_separator_are_refused(save, cell):
    train = read_dataset(save(["a;b", "b"]), "t")
    with pytest.raises(ValueError, match="the training data"):
        read_like(train, save([cell, "b"], "test.csv"), labelled=True)


def test_a_choice_called_none_is_read_in_test_rows_too(save):
    train = read_dataset(save(["a;b", "None", "b"]), "t")
    test = read_like(train, save(["None", "b"], "test.csv"), labelled=True)
    assert tags_of(test) == [{"None"}, {"b"}]


@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.name)
def test_each_dialect_reads_its_example(save, dialect):
    assert dialect.regex.fullmatch(dialect.example)
    data = read_dataset(save([dialect.example, "['other']"]), "t")
    assert tags_of(data) == [set(dialect.tags), {"other"}]


def test_one_entry_adds_a_dialect(save, monkeypatch):
    path = save(["@rock @pop", "@pop", ""])
    with pytest.raises(ValueError, match="multi-class"):
        read_dataset(path, "t")
    mentions = Dialect(
        name="mentions",
        pattern=r"(@\w+\s*)+",
        read=re.compile(r"@(\w+)").findall,
        example="@rock @pop",
    )
    monkeypatch.setattr(dialects, "DIALECTS", [*DIALECTS, mentions])
    train = read_dataset(path, "t")
    assert tags_of(train) == [{"rock", "pop"}, {"pop"}, set()]
    assert tags_of(read_like(train, save(["@rock"], "test.csv"), labelled=True)) == [{"rock"}]
