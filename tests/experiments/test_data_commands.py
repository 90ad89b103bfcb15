from pathlib import Path

import pandas as pd
import pytest

from mlrepro.cli import main


@pytest.fixture(autouse=True)
def empty_machine(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLREPRO_DATA", raising=False)
    monkeypatch.setenv("MLREPRO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MLREPRO_OFFLINE", "1")


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        ("datasets", 0, "delicious"),
        ("datasets yeast", 0, "Elisseeff"),
        ("datasets flags", 0, "mlrepro datasets flags --fetch"),
        ("datasets flags --fetch", 1, "flags is not available"),
        ("datasets --fetch", 1, "arts is not available"),
        ("datasets yeast --sheet x", 1, "--sheet would be ignored"),
        ("datasets nothing", 1, "neither a file nor one of"),
        (
            "datasets survey.csv --labels large leafy --ignore noise",
            0,
            "Features (2): 'size', 'colour'",
        ),
        ("evaluate survey.csv", 1, "which would be --labels -2"),
        ("evaluate absent.csv --labels 2", 1, "absent.csv"),
        ("predict survey.csv survey.csv --labels -2 --out a.xlsx", 1, "must end in .csv"),
    ],
)
def test_what_a_command_says(survey, save, capsys, command, status, said):
    save(survey)
    assert main(command.split()) == status
    assert said in capsys.readouterr()[status]


def test_evaluate_then_predict(survey, save, tmp_path):
    save(survey)
    command = (
        "evaluate survey.csv --labels -2 --method br --method mlknn --protocol holdout --splits 2"
    )
    assert main(command.split()) == 0
    assert pd.read_csv("evaluation/results.csv")["test_rows"].tolist() == [18] * 6
    assert main(command.split()) == 1
    assert main(["predict", "survey.csv", "survey.csv", "--labels", "large,leafy"]) == 0
    assert len(pd.read_csv("predictions.csv")) == len(survey)


def test_a_failed_fit_is_named_and_the_same_command_tries_it_again(survey, save, capsys):
    save(survey), save(survey[:60], "small.csv")
    command = "evaluate survey.csv small.csv --labels -2 --method own_methods:Fussy --method br"
    for resumed in (False, True):
        assert main(command.split()) == 1
        said = capsys.readouterr().out
        assert "Fussy failed on survey, in 5 of its splits: RuntimeError: too many rows" in said
        assert ("saved by an earlier run" in said) == resumed
    assert len(pd.read_csv("evaluation/results.csv")) == 25
    assert "\\toprule" in Path("evaluation/table.tex").read_text()
