"""Further headers in DataFrames and second tables, ignored options, and groups beside test rows."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from mlrepro import cli, evaluate, fit, predict
from mlrepro.datasets import read_dataset, read_like

ROWS = 60
RANDOM = np.random.default_rng(0)
LABELS = ["a", "b"]
FEATURES = pd.DataFrame(RANDOM.normal(size=(ROWS, 2)).round(3), columns=["u", "v"])
FRAME = FEATURES.join((FEATURES > -0.5).astype(int).set_axis(LABELS, axis=1))
SURVEY = FEATURES.assign(tags=RANDOM.choice(["Books", "Films", "Books;Films"], ROWS))
VISITS = FRAME.assign(patient=[f"secret{row % 15}" for row in range(ROWS)])
QUESTIONS = "How tall are you?,How far do you walk?,What do you borrow?"
QUICK = {"rule": "own", "verbose": False}


def with_line(frame, line):
    names, rows = frame.to_csv(index=False).split("\n", 1)
    return f"{names}\n{line}\n{rows}"


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize("line", [QUESTIONS, "cm,km,", "cm,-,-", "-,-,-", "---,–,"])
def test_a_further_header_is_no_row_of_a_file_or_a_frame(write, line, as_frame):
    path = write("survey.csv", with_line(SURVEY, line))
    source = pd.read_csv(path) if as_frame else path
    data = read_dataset(source, "tags")
    np.testing.assert_array_equal(data.X, FEATURES)
    assert data.label_names == ["Books", "Films"]
    np.testing.assert_array_equal(read_like(data, source, labelled=False).X, FEATURES)


def test_predictions_keep_the_index_of_the_rows_below_the_questions(write):
    frame = pd.read_csv(write("survey.csv", with_line(SURVEY, QUESTIONS)))
    table = predict(frame, frame, "tags", method="ridge", **QUICK)
    assert table.index.equals(frame.index[1:])
    found = evaluate(frame, "tags", methods="ridge", splits=2, **QUICK)
    assert sorted(found.predictions("ridge").index) == list(frame.index[1:])


def test_a_first_row_in_doubt_is_refused_with_remedies_that_work(write):
    frame = pd.read_csv(write("survey.csv", with_line(SURVEY, "Height,Distance,Loans")))
    with pytest.raises(ValueError, match=r"row 1 .*frame.iloc\[1:\].*move it to the end"):
        read_dataset(frame, "tags")
    assert len(read_dataset(frame.iloc[1:], "tags").Y) == ROWS
    assert len(read_dataset(frame.iloc[::-1], "tags", nominal=["u", "v"]).Y) == ROWS + 1


def test_a_question_above_free_text_is_known_from_training(write):
    frame = SURVEY[["u", "tags"]].assign(why=[f"my parcel {k} is late" for k in range(ROWS)])
    train = read_dataset(
        write("a.csv", with_line(frame, "How old are you?,What is it?,Why do you write?")),
        "tags",
        ignore="u",
    )
    for first, rows in [("Why do you write?", 1), ("Where is my parcel?", 2)]:
        new = write("new.csv", f"why\n{first}\nit is late\n")
        assert len(read_like(train, new, labelled=False).Y) == rows


def test_no_new_row_is_left_out_on_a_guess(write):
    train = read_dataset(SURVEY, "tags")
    dashes = write("dashes.csv", with_line(FEATURES, "-,-"))
    assert len(read_like(train, dashes, labelled=False).Y) == ROWS + 1
    with pytest.raises(ValueError, match=r"line 2 .*further header"):
        read_like(train, write("new.csv", with_line(SURVEY, QUESTIONS)), labelled=False)


@pytest.fixture
def sources(tmp_path):
    paths = {kind: tmp_path / f"table.{kind}" for kind in ("csv", "xlsx", "json", "mat")}
    FRAME.to_csv(paths["csv"], index=False)
    FRAME.to_excel(paths["xlsx"], index=False, sheet_name="rows")
    FRAME.to_json(paths["json"], orient="records")
    savemat(paths["mat"], {"data": FEATURES.to_numpy(), "target": FRAME[LABELS].to_numpy()})
    return {**paths, "frame": FRAME}


@pytest.mark.parametrize(
    ("name", "value", "usable"),
    [
        ("sheet", "rows", {"xlsx"}),
        ("variables", ["data", "target"], {"mat"}),
        ("separator", ",", {"csv"}),
        ("encoding", "utf-8", {"csv", "json"}),
        ("header", 1, {"csv", "xlsx"}),
        ("decimal", ".", {"csv", "xlsx", "json", "frame"}),
        ("tag_separator", ";", set()),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(sources, name, value, usable):
    for kind, source in sources.items():
        if kind in usable:
            assert len(read_dataset(source, -2, **{name: value}).Y) == ROWS
        else:
            with pytest.raises(ValueError, match=f"{name}= is for .* ignored"):
                read_dataset(source, -2, **{name: value})


@pytest.mark.parametrize(("first", "second"), [("csv", "xlsx"), ("xlsx", "csv")])
def test_an_option_needs_only_one_table_that_can_use_it(sources, first, second):
    first = sources[first]
    second = sources[second]
    calls = [
        lambda **options: predict(first, second, method="ridge", **options),
        lambda **options: evaluate(first, test=second, methods="ridge", **options),
        lambda **options: evaluate([first, second], methods="ridge", splits=2, **options),
    ]
    for call in calls:
        call(labels=LABELS, sheet="rows", separator=",", ignore="u", **QUICK)
        with pytest.raises(ValueError, match="variables= is for MATLAB"):
            call(labels=LABELS, variables=["x", "y"], **QUICK)


def test_read_like_takes_the_options_of_the_training_table_again(sources):
    options = {"sheet": "rows", "ignore": "u"}
    train = read_dataset(sources["xlsx"], LABELS, **options)
    assert read_like(train, FRAME, labelled=False, **options).X.shape == (ROWS, 1)
    with pytest.raises(ValueError, match="nominal= is for reading the training table"):
        read_like(train, FRAME, labelled=False, nominal="v")


def test_a_set_that_is_read_may_have_a_test_file_with_options(sources):
    train = read_dataset(FRAME[:40], LABELS)
    found = evaluate(train, test=sources["xlsx"], sheet="rows", methods="ridge", **QUICK)
    assert len(found.predictions("ridge")) == ROWS


@pytest.mark.parametrize("options", [{"ignore": "u"}, {"text": "v"}, {"sheet": "rows"}])
def test_a_fitted_model_takes_only_options_for_the_new_rows(sources, options):
    model = fit(sources["xlsx"], LABELS, method="ridge", ignore="u", sheet="rows", **QUICK)
    assert len(model.predict(sources["xlsx"], sheet="rows", verbose=False)) == ROWS
    with pytest.raises(ValueError, match="would be ignored"):
        predict(model, FRAME, **options)


def test_the_command_line_names_the_ignored_flag(sources, capsys):
    assert cli.main(["datasets", str(sources["csv"]), "--labels", "-2", "--sheet", "a"]) == 1
    assert "--sheet is for workbooks" in capsys.readouterr().err


def notes_beside_test(train, test, **options):
    return " ".join(evaluate(train, test=test, methods="ridge", **QUICK, **options).notes)


def test_test_rows_of_a_training_group_are_counted():
    train = VISITS[:40]
    test = VISITS[40:]
    counted = "20 of 20 test rows"
    assert counted in notes_beside_test(train, test, labels=LABELS, groups="patient")
    ungrouped = read_dataset(train, LABELS, groups="none")
    assert counted in notes_beside_test(ungrouped, test, groups="patient")
    assert counted not in notes_beside_test(read_dataset(train, LABELS), test, groups="none")


@pytest.mark.parametrize("groups", ["patient", VISITS["patient"][:40]])
def test_test_rows_of_unknown_groups_are_noted(groups):
    assert "not known" in notes_beside_test(VISITS[:40], FRAME[40:], labels=LABELS, groups=groups)


def test_values_for_the_rows_of_one_set_do_not_group_another():
    with pytest.raises(ValueError, match="With several sets"):
        evaluate([FRAME, FRAME[::-1]], LABELS, groups=np.arange(ROWS) // 4, methods="ridge")


@pytest.mark.parametrize("frame", [VISITS, VISITS.set_index("patient")])
def test_a_saved_model_holds_no_row_and_no_identifier(frame):
    model = fit(frame, LABELS, method="ridge", **QUICK)
    assert b"secret" not in pickle.dumps(model)
    arrays = [value for value in vars(model.layout).values() if isinstance(value, np.ndarray)]
    assert all(len(array) < ROWS for array in arrays)


@pytest.mark.parametrize("values", [["low", "high"], [3, 7], ["no", "yes"]])
def test_a_pipeline_can_select_a_categorical_by_its_dtype(values):
    frame = FRAME.assign(level=pd.Categorical(np.take(values, FRAME["a"])))
    picker = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include="category"))
    )
    model = fit(
        frame, LABELS, keep="level", method=make_pipeline(picker, LogisticRegression()), **QUICK
    )
    assert model.predict(frame, verbose=False)["a"].tolist() == FRAME["a"].tolist()
