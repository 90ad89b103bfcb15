"""From a file of texts and tags to predictions, and the fitted model that is kept."""

from itertools import product

import joblib
import numpy as np
import pandas as pd
import pytest

from mlrepro import evaluate, fit, predict, read_dataset
from mlrepro.cli import main
from mlrepro.datasets.columns.text import tokens
from mlrepro.experiments.encoding import encoded_names, make_encoder

WORDS = {
    "English": (["goal", "oven", "flute"], ["the", "today,", "was", "we", "new", "very"], " "),
    "Chinese": (["足球", "烤箱", "长笛"], ["今天", "我们", "非常", "看到", "，", "新的"], ""),
    "Thai": (["ฟุตบอล", "เตาอบ", "ขลุ่ย"], ["วันนี้", "เรา", "มาก", "ใหม่", "เห็น", "ดี"], ""),
    "Hindi": (["किताब", "रसोई", "बाँसुरी"], ["आज", "हम", "बहुत", "नया", "देखा", "था"], " "),
}
LABELS = np.array(["sport", "food", "music"])


def posts(language="English", rows=120):
    (telling, filler, gap), rng = WORDS[language], np.random.default_rng(0)
    chosen = [sorted(set(rng.integers(3, size=2))) for _ in range(rows)]
    words = [[*np.array(telling)[topics], *rng.choice(filler, 5)] for topics in chosen]
    return pd.DataFrame(
        {
            "post": [gap.join(rng.permutation(row)) for row in words],
            "tags": ["; ".join(sorted(LABELS[topics])) for topics in chosen],
        }
    )


def test_terms():
    assert tokens("Dancing C++, 東京都!") == [
        *("dancing", "danci…", "c++"),
        *("東", "京", "都", "東京", "京都"),
    ]
    assert tokens("हम देखा") == ["हम", "देखा"]


@pytest.mark.parametrize("language", WORDS)
def test_one_command_takes_texts_and_tags_to_predictions(save, tmp_path, language):
    table, out = posts(language), tmp_path / "out.csv"
    files = save(table[:100]), save(table[100:][["post"]], "new.csv")
    assert (
        main(["predict", *map(str, (*files, "--out", out)), "--labels=tags", "--method=blend"]) == 0
    )
    found = pd.read_csv(out)
    assert found["post"].tolist() == table["post"][100:].tolist()
    assert np.mean(found["predicted"] == table["tags"][100:].to_numpy()) >= 0.9


@pytest.mark.parametrize("other", [np.arange(120) % 7 + 2000, "", 1])
def test_a_text_is_learnt_from_beside_any_other_column_and_names_are_not(save, other):
    authors = [f"Given{k % 50} Family{k % 47}" for k in range(120)]
    path = save(posts().assign(other=other, author=authors, file=[f"a{k}.txt" for k in range(120)]))
    found = evaluate(path, "tags", methods="cfdl", splits=2, verbose=False)
    assert (found.data.plain_features, list(found.data.text)) == (["other"], ["post"])
    assert found.table().loc[found.data.name, "cfdl"] > 0.9


def test_repeated_sentences_are_text_and_names_are_not(save):
    assert list(read_dataset(save(pd.concat([posts()[:9]] * 9)), "tags").text) == ["post"]
    with pytest.raises(ValueError, match=r"no word recurs in 'post'.*text="):
        read_dataset(save(posts().assign(post=[f"img_{k}.jpg" for k in range(120)])), "tags")


def test_a_count_of_labels_passes_over_the_text(save):
    table = posts()
    data = read_dataset(save(table[["post"]].join(table["tags"].str.get_dummies("; "))), 3)
    assert (list(data.text), data.label_names) == (["post"], sorted(LABELS))


def test_terms_and_weights_come_from_the_training_rows_alone(save):
    whole = posts()
    whole.loc[100:, "post"] += " zebra goal"
    prepared = []
    for table in (whole, whole[:100]):
        data = read_dataset(save(table), "tags")
        encoder = make_encoder(data).fit(data.X[:100])
        prepared.append((encoded_names(encoder, data), encoder.transform(data.X[:100]).toarray()))
    assert prepared[0][0] == prepared[1][0]
    np.testing.assert_array_equal(prepared[0][1], prepared[1][1])


def test_a_single_column_of_new_texts_keeps_every_row(save, tmp_path):
    model = fit(save(posts()), "tags", method="blend")
    (new := tmp_path / "new.csv").write_text("post\nwe saw a goal, today\n\nan oven; 2\n\n")
    table = predict(model, new)
    assert table["post"].tolist() == ["we saw a goal, today", "", "an oven; 2"]
    assert (table["sport"][0], table["food"][2]) == (1, 1)
    new.write_text('post\n"a goal\nan oven\na 12" flute\n')
    with pytest.raises(ValueError, match="line 2 opens a quote"):
        predict(model, new)


def test_a_saved_model_predicts_what_its_training_file_does(survey, save, tmp_path):
    train, new = save(survey), save(survey[:7].iloc[:, ::-1], "new.csv")
    joblib.dump(fit(train, -2, method="cfdl"), tmp_path / "model")
    expected = predict(train, new, -2, method="cfdl")
    train.unlink()
    model = joblib.load(tmp_path / "model")
    pd.testing.assert_frame_equal(predict(model, new), expected)
    with pytest.raises(ValueError, match="fitted already, so method= would be ignored"):
        predict(model, new, method="br")


def test_weights_carry_the_users_names(survey, save):
    model = fit(save(survey), -2, method="cfdl")
    strongest = {label: next(iter(of)) for label, of in model.specific_features().items()}
    assert strongest == {"large": "size", "leafy": "colour = green"}
    assert list(model.dependent_labels()) == ["large", "leafy"]
    with pytest.raises(ValueError, match='method="cfdl"'):
        fit(save(survey), -2).specific_features()


def test_the_report_shows_them_also_when_resumed_or_renamed(save, tmp_path):
    for name, resumed in (("post", 0), ("post", 4), ("<i>", 0)):
        path = save(posts().rename(columns={"post": name}))
        found = evaluate(path, "tags", methods="cfdl", splits=2, out=tmp_path / "r", overwrite=True)
        page = (tmp_path / "r" / "report.html").read_text(encoding="utf-8")
        assert found.resumed == resumed
        assert f"<bdi>{name.replace('<i>', '&lt;i&gt;')}: oven</bdi>" in page


def test_nearly_no_predicted_label_is_a_warning(save, tmp_path, capsys):
    tags = [f"t{k % 7};t{k % 5 + 7}" for k in range(120)]
    path = save(posts().assign(tags=tags, weak=np.arange(120) % 3))
    with pytest.warns(UserWarning, match="no label to 120 of 120 rows.*tuned"):
        predict(path, path, "tags", method="br", rule="own")
    out = f"--out={tmp_path / 'out.csv'}"
    main(["predict", str(path), str(path), "--labels=tags", "--method=br", "--rule=own", out])
    assert "Warning: br gave no label" in capsys.readouterr().err
    assert any("br gave no label" in note for note in evaluate(path, "tags", methods="br").notes)


@pytest.mark.parametrize("method", ["ridge", "br", "cfdl", "mlknn"])
def test_boilerplate_in_every_text_costs_nothing(method):
    table = posts(rows=200)
    table["post"] += [f" ref{letters}" for letters in map("".join, product("abcdef", repeat=3))][
        :200
    ]
    framed = table.assign(post="Dear team, " + table["post"] + ". Kind regards, sent from my phone")
    options = {"methods": method, "splits": 2, "rule": "own", "verbose": False}
    plain, wordy = (evaluate(t, "tags", **options).table().iloc[0, 0] for t in (table, framed))
    assert wordy > plain - 0.03 > 0.7
