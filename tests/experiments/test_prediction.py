import csv

import numpy as np
import pandas as pd
import pytest

from mlrepro import predict, read_dataset
from mlrepro.datasets import read_like


def test_new_rows_are_labelled_and_can_be_joined_back(survey, save, tmp_path):
    new = survey[60:][["colour", "noise", "id", "size"]].rename(columns=str.upper)
    predict(
        save(survey[:60]),
        save(new, "new.csv"),
        -2,
        method="forest",
        rule=0.5,
        out=tmp_path / "out.csv",
    )
    table = pd.read_csv(tmp_path / "out.csv", dtype={"ID": str}, keep_default_na=False)
    assert list(table) == ["ID", "row", "predicted", "large", "leafy", "score:large", "score:leafy"]
    truth = survey.set_index("id").loc[table["ID"], ["large", "leafy"]].to_numpy()
    assert (table[["large", "leafy"]] == truth).to_numpy().mean() > 0.9
    assert np.array_equal(table["large"], table["score:large"] >= 0.5)
    assert np.array_equal(table["leafy"], table["predicted"].str.contains("leafy"))


def test_labels_in_the_new_file_have_no_effect(survey, save):
    train = save(survey)
    wrong = save(survey.assign(large="?", leafy=1 - survey["leafy"]), "new.csv")
    pd.testing.assert_frame_equal(
        predict(train, train, -2, method="br"), predict(train, wrong, -2, method="br")
    )


def test_data_that_is_already_read_must_match(survey, save):
    train = read_dataset(save(survey), -2)
    new = read_like(train, save(survey[:1], "new.csv"), labelled=False)
    assert len(predict(train, new, method="prior")) == 1
    with pytest.raises(ValueError, match="other columns"):
        predict(train, read_dataset(save(survey), -2, ignore="size"))


def test_no_cell_is_a_formula_and_no_column_is_lost(survey, save, tmp_path):
    table = survey.rename(columns={"large": "=SUM(A1)", "leafy": "row"})
    table.loc[:3, "id"] = ["@cmd", "-5", "a;=1+1", "编号"]
    path = save(table)
    predict(path, path, -2, method="br", out=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["id", "row_", "predicted", "'=SUM(A1)", "row", "score:=SUM(A1)", "score:row"]
    assert [row[0] for row in rows[:4]] == ["'@cmd", "-5", "a;'=1+1", "编号"]
    assert {row[2] for row in rows} == {"", "row", "'=SUM(A1)", "'=SUM(A1); row"}


def test_no_file_is_overwritten_unasked_and_an_input_never(survey, save):
    train, other = save(survey), save(survey, "other.csv")
    before = train.read_bytes()
    with pytest.raises(FileExistsError, match="overwrite="):
        predict(train, train, -2, out=other)
    with pytest.raises(FileExistsError, match="is an input"):
        predict(train, other, -2, out=train, overwrite=True)
    assert train.read_bytes() == other.read_bytes() == before


def test_the_default_is_the_blend(survey, save):
    train = save(survey)
    pd.testing.assert_frame_equal(
        predict(train, train, -2), predict(train, train, -2, method="blend")
    )


def test_the_blends_cut_follows_the_metric(survey, save):
    train = save(survey)
    usual, eager = (
        predict(train, train, -2, method="blend", metric=metric)["large"].sum()
        for metric in (None, "example_recall")
    )
    assert eager > usual
