"""Each column's kind is learnt once, and converts every new cell without regard to the others."""

import datetime
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlrepro.arrays import dense
from mlrepro.datasets import Dataset, read_dataset, read_like
from mlrepro.datasets.dataset import NEW_CATEGORY
from mlrepro.datasets.formats import frames
from mlrepro.datasets.schema import Kind, Role

ROWS = 60
LABELS = ["a", "b"]
RANDOM = np.random.default_rng(0)
LEVEL = RANDOM.integers(4, size=ROWS)
SECONDS = RANDOM.integers(60, 9000, size=ROWS)
VECTORS = RANDOM.normal(size=(ROWS, 3)).round(4)
DAY = pd.Timestamp("2020-01-01")
DAY_NUMBER = 18_262
DAYS = DAY + pd.to_timedelta(7 * LEVEL, "D")
BASE = pd.DataFrame(
    {
        "u": RANDOM.normal(size=ROWS).round(4),
        "a": RANDOM.integers(2, size=ROWS),
        "b": RANDOM.integers(2, size=ROWS),
    }
)


def table(column):
    return pd.concat([pd.DataFrame({"c": column}), BASE], axis=1)


def words(*choices):
    return np.array(choices, dtype=object)[LEVEL % len(choices)]


KINDS = {
    "whole numbers": (LEVEL, Kind.NUMBER, LEVEL),
    "nullable": (pd.array(LEVEL, dtype="Int64"), Kind.NUMBER, LEVEL),
    "numbers as objects": (pd.Series(LEVEL / 8, dtype=object), Kind.NUMBER, LEVEL / 8),
    "units": ([f"{k + 1}kg" for k in LEVEL], Kind.NUMBER, LEVEL + 1),
    "booleans": (LEVEL == 0, Kind.BOOLEAN, LEVEL == 0),
    "yes and no": (words("no", "yes"), Kind.FLAG, LEVEL % 2),
    "numbers and a word": (words("2", "3", "4", "more"), Kind.CATEGORY, LEVEL),
    "genotypes": (words("AA", "Aa", "aa"), Kind.CATEGORY, LEVEL % 3),
    "two genes": (words("AABBCC", "AaBbCc", "aabbcc"), Kind.CATEGORY, LEVEL % 3),
    "intervals": (words("(0, 5]", "(5, 9]"), Kind.CATEGORY, LEVEL % 2),
    "debts": (words("(1)", "(2)"), Kind.NUMBER, -1 - LEVEL % 2),
    "durations": (pd.to_timedelta(SECONDS, "s"), Kind.DURATION, SECONDS),
    "minutes": ([f"{s // 60}:{s % 60:02}" for s in SECONDS], Kind.DURATION, SECONDS),
    "dates": (DAYS, Kind.DATE, DAY_NUMBER + 7 * LEVEL),
    "date objects": (DAYS.date, Kind.DATE, DAY_NUMBER + 7 * LEVEL),
    "zones": (DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo"), Kind.DATE, DAY_NUMBER + 7 * LEVEL),
    "day first": (DAYS.strftime("%d/%m/%Y"), Kind.DATE, DAY_NUMBER + 7 * LEVEL),
    "month first": (DAYS.strftime("%m/%d/%y"), Kind.DATE, DAY_NUMBER + 7 * LEVEL),
    "named months": (DAYS.strftime("%d %b %Y"), Kind.DATE, DAY_NUMBER + 7 * LEVEL),
    "arrays": (list(VECTORS), Kind.VECTOR, VECTORS),
    "lists": (VECTORS.tolist(), Kind.VECTOR, VECTORS),
}


@pytest.fixture(params=["frame", "csv"])
def saved(request, write):
    """A frame as itself, or as a file."""

    def saved(frame):
        if request.param == "frame":
            return frame
        return write("table.csv", frame.to_csv(index=False))

    return saved


def read(source, kind):
    return read_dataset(source, LABELS, keep="c" if kind is Kind.DATE else None)


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_gives_its_values(saved, name):
    column, kind, values = KINDS[name]
    data = read(saved(table(column)), kind)
    assert data.schema["c"].kind is kind
    np.testing.assert_allclose(data.X, np.c_[values, BASE["u"]])


@pytest.mark.parametrize("name", KINDS)
def test_a_new_row_is_the_same_alone_and_beside_an_empty_one(saved, name):
    column, kind, _ = KINDS[name]
    frame = table(column)
    train = read(frame, kind)
    for row in range(4):
        alone = frame.loc[[row], ["c", "u"]]
        beside = alone.reindex([-1, row, -2]).reset_index(drop=True)
        first = read_like(train, saved(alone), labelled=False)
        second = read_like(train, saved(beside), labelled=False)
        np.testing.assert_allclose(first.X, train.X[[row]])
        np.testing.assert_array_equal(second.X[[1]], first.X)
        assert np.isnan(second.X[[0, 2]]).all()


@pytest.mark.parametrize(
    ("known", "new", "code"),
    [
        (LEVEL == 0, [1, None], 1),
        (LEVEL == 0, ["yes", 0.0], 1),
        (words("2", "3", "4", "more"), [3, None], 1),
        (words("01", "02", "other", "some", "none"), [2, 1], 1),
        (words("AA", "Aa", "aa"), ["aA", "AA"], 0.5),
        (words("blue", "red", "Red"), ["RED", "blue"], 1),
        (pd.Categorical(DAYS), [DAY, DAY + pd.Timedelta(hours=9)], 0),
    ],
)
def test_a_category_is_found_however_pandas_spelt_it(saved, known, new, code):
    train = read_dataset(table(known), LABELS)
    rows = read_like(train, saved(pd.DataFrame({"c": new, "u": 0.0})), labelled=False)
    assert rows.X[0, 0] == code


@pytest.mark.parametrize("others", ["1", "2,5", "2.5", "1.200,5", "1,200.5", ""])
@pytest.mark.parametrize("cell", ["1.250", "1,250"])
@pytest.mark.parametrize("known", ["1,5", "1.5", "2"])
@pytest.mark.parametrize("separator", ["\t", ";"])
def test_other_rows_may_cast_doubt_on_a_number_but_never_change_it(
    write, separator, known, cell, others
):
    def file(*lines):
        return write("a.txt", "\n".join(lines).replace(" ", separator))

    train = read_dataset(file("x y a", f"{known} 1 0", "3 2 1"), "a")
    mark = known[1:2] or cell[1]
    try:
        new = read_like(train, file("x y", f"{cell} 1", f"{others} 1"), labelled=False)
    except ValueError as error:
        assert "decimal=" in str(error)
    else:
        assert new.X[0, 0] == (1.25 if mark in cell else 1250)


def test_the_numbers_of_a_frame_are_never_spelt(monkeypatch):
    monkeypatch.setattr(frames, "_spell_column", None)
    frame = table(list(VECTORS)).assign(n=LEVEL, flag=LEVEL == 1, took=KINDS["durations"][0])
    train = read_dataset(frame, LABELS)
    np.testing.assert_array_equal(read_like(train, frame, labelled=True).X, train.X)


def test_a_categorical_of_numbers_holds_categories():
    data = read_dataset(table(pd.Categorical(LEVEL)), LABELS)
    assert data.nominal.tolist() == [True, False]


@pytest.mark.parametrize("name", [name for name in KINDS if KINDS[name][1] is Kind.DATE])
def test_dates_stay_out_unless_they_are_asked_for(saved, name):
    data = read_dataset(saved(table(KINDS[name][0])), LABELS)
    assert data.feature_names == ["u"]
    assert data.schema["c"].role is Role.IGNORED
    assert "dates" in data.notes[0]


@pytest.mark.parametrize(
    ("column", "options", "cause"),
    [
        (words("01/02/2020", "03/04/2020"), {"keep": "c"}, "could be two"),
        ([*VECTORS[1:].tolist(), [0.5]], {}, "row 60.*a list of 3 numbers"),
        ([f"{k:03}Y" for k in range(59)] + ["011M"], {}, "'011M'.*nominal='c'"),
        ([f"{k % 30} years" for k in range(59)] + ["9 months"], {}, "'9 months'"),
        ([f"{k % 30}{'YMD'[k % 3]}" for k in range(60)], {}, "that unit"),
        (["1:30"] * 59 + ["long"], {}, "'long'.*durations"),
    ],
)
def test_a_cell_that_does_not_fit_its_kind_is_shown(column, options, cause):
    with pytest.raises(ValueError, match=cause):
        read_dataset(table(column), LABELS, **options)


def test_empty_rows_are_no_data_where_labels_are_needed(saved):
    padded = table(LEVEL).reindex(range(ROWS + 2))
    train = read_dataset(saved(padded), LABELS)
    assert len(train.Y) == ROWS
    assert len(read_like(train, saved(padded), labelled=True).Y) == ROWS
    assert len(read_like(train, saved(padded), labelled=False).Y) == ROWS + 2


SLOTS = [["jazz", "pop", "rock"], ["pop", None, None], ["rock", "folk", None], [None] * 3] * 3


@pytest.mark.parametrize("labels", [-3, ["tag1", "tag2", "tag3"], "tag*"])
def test_tags_may_be_spread_over_columns(saved, labels):
    frame = pd.DataFrame(SLOTS, columns=["tag1", "tag2", "tag3"])
    frame.insert(0, "u", BASE["u"])
    train = read_dataset(saved(frame), labels)
    assert train.label_names == ["folk", "jazz", "pop", "rock"]
    assert train.Y[:4].tolist() == [[0, 1, 1, 1], [0, 0, 1, 0], [1, 0, 0, 1], [0, 0, 0, 0]]
    np.testing.assert_array_equal(
        read_like(train, saved(frame[1:2]), labelled=True).Y, train.Y[1:2]
    )


@pytest.mark.parametrize("values", [["low", "high"], [0, 1, 2, 3], ["yes", "no", "maybe"]])
def test_answers_in_numbered_columns_are_not_tags(values):
    answers = np.random.default_rng(0).choice(values, size=(ROWS, 3))
    frame = pd.DataFrame(answers, columns=["q1", "q2", "q3"]).assign(u=BASE["u"])
    with pytest.raises(ValueError, match="not a count or multi-class"):
        read_dataset(frame, "q*")


MIXED = table(words("blue", "red")).assign(
    id=[f"row-{k}" for k in range(ROWS)],
    mass=[f"{k},5 kg" for k in LEVEL],
    member=LEVEL == 2,
    text=[f"a note on level {k} in row {row}" for row, k in enumerate(LEVEL)],
)


def test_a_set_of_an_earlier_release_reads_new_rows_as_a_new_one_does(saved):
    train = read_dataset(MIXED, LABELS)
    earlier = pickle.loads(pickle.dumps(train))
    for name in ("schema", "groups", "group_column"):
        del vars(earlier)[name]
    new = read_like(earlier, saved(MIXED[::-1]), labelled=True)
    np.testing.assert_array_equal(dense(new.X), dense(train.X)[::-1])
    np.testing.assert_array_equal(new.Y, train.Y[::-1])
    assert not new.notes


def test_dates_that_an_earlier_release_took_as_categories_still_are():
    train = read_dataset(table(DAYS.astype(str) + " 00:00:00"), LABELS, nominal="c")
    new = read_like(replace(train, schema=None), table(DAYS), labelled=False)
    np.testing.assert_array_equal(new.X[:, 0], LEVEL)


def test_durations_that_an_earlier_release_took_as_days_still_are():
    train = read_dataset(table([f"{k} days" for k in LEVEL]), LABELS)
    new = read_like(replace(train, schema=None), table(pd.to_timedelta(LEVEL, "D")), labelled=False)
    np.testing.assert_array_equal(new.X[:, 0], LEVEL)


def test_the_schema_holds_no_rows():
    sizes = [len(pickle.dumps(read_dataset(MIXED[:n], LABELS).schema)) for n in (30, 60)]
    assert sizes[0] == sizes[1]


def test_the_frame_has_every_feature_under_its_own_name():
    frame = MIXED.assign(e=list(VECTORS), when=datetime.date(2020, 1, 1))
    train = read_dataset(frame, LABELS)
    found = train.to_frame(also=["id"])
    assert list(found) == ["c", "u", "mass", "member", "e", "text", "id"]
    for name in ("c", "u", "member", "text", "id"):
        assert found[name].tolist() == frame[name].tolist()
    np.testing.assert_array_equal(np.stack(found["e"]), VECTORS)

    new = read_like(train, frame[:3].assign(c=["red", "green", None]), labelled=False).to_frame()
    assert new["c"].fillna("?").tolist() == ["red", NEW_CATEGORY, "?"]


def test_the_frame_of_arrays_has_no_counter():
    data = Dataset.from_arrays(np.c_[np.arange(ROWS), BASE["u"]], BASE[LABELS])
    assert list(data.to_frame()) == ["x1"]


def test_an_unknown_keyword_is_named_with_the_nearest():
    with pytest.raises(TypeError, match=r"'group'\. Did you mean 'groups'"):
        read_dataset(MIXED, LABELS, group="id")
    with pytest.raises(TypeError, match="read_like has no keyword 'decimals'"):
        read_like(read_dataset(MIXED, LABELS), MIXED, labelled=False, decimals=",")
