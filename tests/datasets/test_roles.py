"""No index, counter, identifier or copy of a label is learnt from, and no true feature is lost."""

import numpy as np
import pandas as pd
import pytest

from mlrepro.datasets import Dataset, read_dataset, read_like
from mlrepro.datasets.dataset import with_groups, with_test_half

ROWS = 200
LABELS = ["a", "b", "c"]
RANDOM = np.random.default_rng(0)
NOISE = pd.DataFrame(RANDOM.normal(size=(ROWS, 2)), columns=["u", "v"])
FRAME = NOISE.join(pd.DataFrame(RANDOM.integers(2, size=(ROWS, 3)), columns=LABELS))
SORTED = FRAME.sort_values(LABELS, ignore_index=True)
TICKETS = np.sort(RANDOM.choice(10**6, ROWS, replace=False))
PRICES = RANDOM.integers(500, 20_000, ROWS)
PATIENTS = RANDOM.permutation(np.repeat(np.arange(50), 4))
VISITS = NOISE.join(FRAME.loc[PATIENTS, LABELS].reset_index(drop=True))


def assert_same_groups(groups, values):
    np.testing.assert_array_equal(pd.factorize(groups)[0], pd.factorize(np.asarray(values))[0])


INDEXES = {
    "named": pd.Index(TICKETS, name="ticket"),
    "fractions": pd.Index(np.arange(ROWS) / 2),
    "words": pd.Index(["early"] * 100 + ["late"] * 100, name="batch"),
    "dates": pd.date_range("2020", periods=ROWS),
    "levels": pd.MultiIndex.from_arrays([SORTED["a"].to_numpy(), np.arange(ROWS) / 2]),
    "labels": pd.MultiIndex.from_frame(SORTED[LABELS]),
}


@pytest.mark.parametrize("labels", [LABELS, -3])
@pytest.mark.parametrize("index", INDEXES)
def test_an_index_is_no_feature(index, labels):
    data = read_dataset(SORTED.set_axis(INDEXES[index]), labels)
    assert (data.feature_names, data.groups) == (["u", "v"], None)


@pytest.mark.parametrize("index", ["fractions", "dates", "levels", "labels"])
def test_a_saved_index_is_no_feature(write, index):
    path = write("a.csv", SORTED.set_axis(INDEXES[index]).to_csv())
    assert read_dataset(path, LABELS).feature_names == ["u", "v"]
    assert read_dataset(pd.read_csv(path), LABELS).feature_names == ["u", "v"]


def test_numbered_names_after_a_saved_index_are_features(write):
    path = write("a.csv", FRAME.rename(columns={"u": "column1", "v": "column2"}).to_csv())
    assert read_dataset(path, LABELS).feature_names == ["column1", "column2"]


DOUBTFUL = {
    "sorted by price": NOISE.assign(x=PRICES, a=PRICES > 15_000, b=PRICES < 5000, c=FRAME["c"])
    .astype(dict.fromkeys(LABELS, int))
    .sort_values("x"),
    "tickets": SORTED.assign(x=TICKETS),
    "descending": SORTED.assign(x=TICKETS[::-1]),
    "years": SORTED.assign(x=np.arange(1800, 2000)),
    "shuffled steps": SORTED.assign(x=10 * np.arange(ROWS)).sample(frac=1, random_state=0),
}


def from_arrays(frame, labels, **options):
    return Dataset.from_arrays(frame.drop(columns=labels), frame[labels], **options)


@pytest.mark.parametrize("read", [read_dataset, from_arrays])
@pytest.mark.parametrize("name", DOUBTFUL)
def test_only_the_user_can_tell_a_counter_from_a_sorted_measurement(read, name):
    frame = DOUBTFUL[name]
    with pytest.raises(ValueError, match=r"keep='x'.*ignore='x'"):
        read(frame, LABELS)
    assert "x" in read(frame, LABELS, keep="x").to_frame()
    assert "x" not in read(frame, LABELS, ignore="x").to_frame()


@pytest.mark.parametrize("read", [read_dataset, from_arrays])
def test_nobody_is_asked_where_the_answer_is_plain_or_does_not_matter(read):
    counted = SORTED.assign(x=np.arange(1, ROWS + 1)).sample(frac=0.8, random_state=0)
    assert "x" not in read(counted, LABELS).to_frame()
    assert "x" in read(FRAME.assign(x=np.sort(PRICES)), LABELS).to_frame()
    assert "x" in read(DOUBTFUL["sorted by price"].sort_index(), LABELS).to_frame()


def tags(frame):
    return frame[LABELS].apply(lambda row: ";".join(row.index[row == 1]), axis=1)


@pytest.mark.parametrize(
    ("frame", "labels"),
    [
        (pd.concat([FRAME[LABELS], FRAME], axis=1), LABELS),
        (pd.concat([FRAME[LABELS], FRAME], axis=1), -3),
        (pd.concat([FRAME[LABELS], FRAME], axis=1)[:8], LABELS),
        (FRAME.assign(target=FRAME["a"]), LABELS),
        (FRAME.assign(is_b=FRAME["b"] == 1), LABELS),
        (FRAME.assign(answer=FRAME["b"].map({0: "no", 1: "yes"})), LABELS),
        (FRAME.assign(tags=tags(FRAME)), LABELS),
        (FRAME.assign(tags=tags(FRAME)), "tags"),
        (NOISE.assign(tags=tags(FRAME), raw=tags(FRAME).str.split(";")), "tags"),
    ],
)
def test_a_copy_of_a_label_is_left_out(frame, labels):
    data = read_dataset(frame, labels)
    assert data.feature_names == ["u", "v"]
    assert any("copies of labels" in note for note in data.notes)


@pytest.mark.parametrize(
    "column",
    [
        1 - FRAME["a"],
        FRAME["a"] + 1,
        FRAME["a"].mask(FRAME["u"] > 1),
        FRAME["a"].map({0: "well", 1: "ill"}),
        FRAME["a"].map({0: None, 1: 7.5}),
        FRAME[LABELS] @ [1, 2, 4],
    ],
)
def test_only_the_user_can_tell_a_recoded_label_from_a_perfect_feature(column):
    frame = FRAME.assign(x=column)
    with pytest.raises(ValueError, match=r"ignore='x'.*keep='x'"):
        read_dataset(frame, LABELS)
    assert "x" in read_dataset(frame, LABELS, keep="x").feature_names
    assert "x" not in read_dataset(frame, LABELS, ignore="x").feature_names


def test_a_match_that_could_be_an_accident_is_a_feature():
    assert "x" in read_dataset(FRAME.assign(x=FRAME["a"])[:8], LABELS).feature_names


def test_arrays_that_hold_every_label_are_refused():
    with pytest.raises(ValueError, match="match the labels"):
        Dataset.from_arrays(FRAME, FRAME[LABELS])
    assert Dataset.from_arrays(FRAME, FRAME[LABELS], ignore=LABELS).counters == (2, 3, 4)


FIRST_NAMES = np.array([f"{first}{last}" for first in "ABCDEFGHIJ" for last in "aeiou"])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient_id", PATIENTS),
        ("PatientID", PATIENTS % 8),
        ("patient", PATIENTS + 0.0),
        ("Subject no.", PATIENTS),
        ("id", PATIENTS),
        ("scan_id", pd.Categorical(PATIENTS)),
        ("user", FIRST_NAMES[PATIENTS]),
        ("name", FIRST_NAMES[PATIENTS]),
        ("scan", [f"P-{k}-left" for k in PATIENTS]),
        ("who", [f"P{k:03}" for k in PATIENTS]),
        ("from", [f"{name}@example.org" for name in FIRST_NAMES[PATIENTS]]),
        ("file", [f"{k * 7 % 150}/image.png" for k in range(ROWS)]),
    ],
)
def test_an_identifier_that_repeats_relates_its_rows(write, name, values):
    frame = FRAME.assign(**{name: values})
    for source in (frame, frame.set_index(name), write("a.csv", frame.to_csv(index=False))):
        data = read_dataset(source, LABELS)
        assert (data.feature_names, data.group_column) == (["u", "v"], name)
        assert_same_groups(data.groups, values)
        assert "related" in data.notes[0]
    assert read_dataset(frame, LABELS, groups="none").groups is None
    kept = read_dataset(frame, LABELS, nominal=name)
    assert (kept.feature_names, kept.groups) == (["u", "v", name], None)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", PATIENTS + 20),
        ("category_id", PATIENTS % 6),
        ("subject", np.array(["art", "maths", "music", "physics", "history"])[PATIENTS % 5]),
        ("customer", np.array(["new", "loyal", "lost"])[PATIENTS % 3]),
        ("quarter", [f"Q{k % 4}" for k in PATIENTS]),
        ("diagnosis", [f"{'EIJK'[k % 4]}{k}" for k in PATIENTS]),
        ("user", PATIENTS * (PATIENTS < 9)),
        ("lipid", PATIENTS),
    ],
)
def test_a_category_or_a_measurement_that_repeats_is_a_feature(name, values):
    data = read_dataset(FRAME.assign(**{name: values}), LABELS)
    assert (data.feature_names, data.groups) == (["u", "v", name], None)


@pytest.mark.parametrize("values", [PATIENTS, FIRST_NAMES[PATIENTS]])
def test_a_column_that_only_acts_as_an_identifier_is_asked_about(values):
    frame = VISITS.assign(x=values)
    with pytest.raises(ValueError, match=r"groups='x'.*nominal='x'.*keep='x'"):
        read_dataset(frame, LABELS)
    assert_same_groups(read_dataset(frame, LABELS, groups="x").groups, values)
    assert "x" in read_dataset(frame, LABELS, keep="x").feature_names


def test_a_measurement_that_decides_the_labels_is_not_asked_about():
    frame = NOISE.assign(age=PATIENTS, a=PATIENTS > 30, b=PATIENTS < 9)
    assert "age" in read_dataset(frame, ["a", "b"]).feature_names


def test_of_two_identifiers_the_wider_relates_the_rows_unless_they_cross():
    nested = FRAME.assign(visit_id=PATIENTS, patient_id=PATIENTS // 2)
    assert read_dataset(nested, LABELS).group_column == "patient_id"
    crossed = FRAME.assign(user_id=PATIENTS, film_id=np.arange(ROWS) % 40)
    with pytest.raises(ValueError, match="groups='user_id'"):
        read_dataset(crossed, LABELS)
    assert read_dataset(crossed, LABELS, groups="film_id").feature_names == ["u", "v"]


def test_an_identifier_that_is_ignored_still_relates_its_rows():
    data = read_dataset(FRAME.assign(patient_id=PATIENTS), LABELS, ignore="patient_id")
    assert_same_groups(data.groups, PATIENTS)


def test_an_identifier_among_arrays_relates_its_rows():
    data = from_arrays(FRAME.assign(patient_id=PATIENTS), LABELS)
    assert data.counters == (2,)
    assert_same_groups(data.groups, PATIENTS)


def test_a_missing_value_relates_a_row_to_no_other():
    values = ["p", None, "p", None, "q"]
    for options in ({"groups": "x"}, {"groups": values, "ignore": "x"}):
        data = read_dataset(FRAME[:5].assign(x=values), LABELS, **options)
        assert data.groups.tolist() == [0, 1, 0, 2, 3]


def test_values_for_the_rows_are_aligned_or_refused():
    shuffled = FRAME.sample(frac=1, random_state=0)
    values = pd.Series(PATIENTS)
    assert_same_groups(read_dataset(shuffled, LABELS, groups=values).groups, values[shuffled.index])
    data = read_dataset(FRAME, LABELS)
    with pytest.raises(ValueError, match="3 values for 200 rows"):
        with_groups(data, [1, 2, 3])
    with pytest.raises(ValueError, match="index"):
        with_groups(data, values.set_axis(TICKETS))


def test_values_skip_the_empty_rows_of_a_frame():
    frame = FRAME.reindex([0, -1, 1, 2])
    assert read_dataset(frame, LABELS, groups=[7, 7, 8, 7]).groups.tolist() == [0, 1, 0]


def test_groups_span_both_halves_where_both_have_the_column():
    frame = FRAME.assign(patient_id=PATIENTS)
    train = read_dataset(frame[:150], LABELS)
    test = read_like(train, frame[150:].rename(columns={"patient_id": "Patient_ID"}), labelled=True)
    assert_same_groups(with_test_half(train, test).groups, PATIENTS)
    assert_same_groups(np.r_[train.groups, test.groups], PATIENTS)

    bare = read_like(train, FRAME[150:], labelled=True)
    assert bare.groups is None
    assert_same_groups(with_test_half(train, bare).groups, [*PATIENTS[:150], *range(100, 150)])


@pytest.mark.parametrize("name", ["household", "Family", "case", "animal"])
def test_a_size_or_a_kind_is_a_feature_and_many_such_numbers_are_groups(name):
    assert name in read_dataset(FRAME.assign(**{name: PATIENTS % 8}), LABELS).feature_names
    assert read_dataset(FRAME.assign(**{name: PATIENTS}), LABELS).group_column == name
    coded = [f"M{number % 8}" for number in PATIENTS]
    assert read_dataset(FRAME.assign(**{name: coded}), LABELS).group_column == name


def test_a_named_index_that_repeats_relates_its_rows():
    frame = VISITS.assign(stay=PATIENTS * 7, day=np.arange(ROWS) % 4)
    assert_same_groups(read_dataset(frame.set_index("stay"), LABELS).groups, PATIENTS)
    assert_same_groups(read_dataset(frame.set_index(["stay", "day"]), LABELS).groups, PATIENTS)
    assert read_dataset(FRAME.set_axis(np.arange(ROWS) % 100), LABELS).groups is None


def test_long_numbers_that_act_as_identifiers_are_asked_about_under_any_name():
    numbers = np.random.default_rng(1).integers(10**6, 10**7, 50)[PATIENTS]
    with pytest.raises(ValueError, match="groups='eid'"):
        read_dataset(VISITS.assign(eid=numbers), LABELS)
    assert "eid" in read_dataset(FRAME.assign(eid=numbers), LABELS).feature_names


def test_a_copy_that_is_left_out_is_not_called_a_feature():
    notes = read_dataset(FRAME.assign(target=FRAME["a"]), LABELS).notes
    assert not any("but features" in note for note in notes)
