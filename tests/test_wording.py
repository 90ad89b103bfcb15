import re
import traceback
from dataclasses import fields
from inspect import signature
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import BaseEstimator

import mlrepro
from mlrepro import evaluate, fit, load_dataset, predict, read_dataset
from mlrepro.cli import main
from mlrepro.datasets.options import ReadOptions
from mlrepro.wording import for_this_caller, tidy_numbers

TABLE = pd.DataFrame({"x": range(2, 14), "a": [0, 1] * 6, "b": [1, 1, 0] * 4}).eval("x = x ** 1.5")


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        ("1 neighbours, 11 folds, 0.1 rows, 1 sets", "1 neighbour, 11 folds, 0.1 rows, 1 set"),
        ("by -0.000, (-0.00) or -0.", "by 0.000, (0.00) or 0."),
        ("-0.001, -0.5, 1e-05, 2-0", "-0.001, -0.5, 1e-05, 2-0"),
    ],
)
def test_numbers_read_as_a_person_would_write_them(text, tidy):
    assert tidy_numbers(text) == tidy


def test_a_flag_becomes_a_keyword_unless_it_is_quoted():
    text = "it's '--x'; give --tag-separator, --labels -14 or --overwrite, or run `a --fetch`"
    said = "it's '--x'; give tag_separator=, labels=-14 or overwrite=True, or run `a --fetch`"
    assert for_this_caller(text) == said


@pytest.mark.parametrize(
    "call",
    [
        lambda: read_dataset(TABLE),
        lambda: read_dataset(TABLE, -2, decimal=";"),
        lambda: evaluate(TABLE, -2, splits=50),
        lambda: evaluate(TABLE, -2, test=TABLE, splits=2),
        lambda: fit(TABLE, 7),
        lambda: predict(TABLE, TABLE, -2, out="labels.txt"),
        lambda: predict(TABLE, TABLE, -2, out=Path(__file__).parent),
    ],
)
def test_in_python_an_error_names_keywords_and_has_a_short_traceback(call):
    with pytest.raises((ValueError, OSError), match=r"\w=") as caught:
        call()
    assert "--" not in str(caught.value)
    assert len(traceback.extract_tb(caught.value.__traceback__)) <= 3
    assert len(caught.value._render_traceback_()) == 1


def test_in_a_shell_it_names_flags(tmp_path, capsys):
    TABLE.to_csv(tmp_path / "rows.csv", index=False)
    assert main(["datasets", str(tmp_path / "rows.csv")]) == 1
    assert "--labels -2" in capsys.readouterr().err


class Broken(BaseEstimator):
    def fit(self, X, Y):
        raise ValueError("my --own slip")

    def predict(self, X):
        return X


def test_an_error_in_ones_own_method_keeps_its_traceback():
    with pytest.raises(ValueError, match="my --own slip") as caught:
        fit(load_dataset("yeast"), method=Broken(), verbose=False)
    assert traceback.extract_tb(caught.value.__traceback__)[-1].filename == __file__


def test_every_flag_in_a_message_has_its_keyword():
    known = {*signature(evaluate).parameters, *signature(predict).parameters, "fetch"}
    known |= {option.name for option in fields(ReadOptions)}
    for folder in ("datasets", "experiments"):
        for path in (Path(mlrepro.__file__).parent / folder).rglob("*.py"):
            flags = re.findall(r"(?<![\w-])--([a-z][a-z-]*)", path.read_text(encoding="utf-8"))
            assert {flag.replace("-", "_") for flag in flags} <= known, path.name
