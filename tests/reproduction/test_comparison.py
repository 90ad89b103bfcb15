import pandas as pd
import pytest

from mlrepro.report.display import show_table
from mlrepro.reproduction.studies.mlbtc import verdicts


@pytest.mark.parametrize(
    ("ours", "deviation", "metric", "expected"),
    [
        (0.52, 0.0, "micro_f1", "reproduced"),
        (0.53, 0.0, "micro_f1", "better"),
        (0.53, 0.0, "hamming_loss", "worse"),
        (0.44, 0.05, "micro_f1", "reproduced"),
        (0.43, 0.05, "micro_f1", "worse"),
    ],
)
def test_the_verdict_rule(ours, deviation, metric, expected):
    assert verdicts.verdict(ours, 0.5, deviation, metric) == expected


def test_every_published_cell_has_a_verdict():
    assert verdicts.cells().groupby("source").size().to_dict() == {"paper": 56, "blog": 70}


def test_the_blog_variant_is_near_the_blog_on_all_eight_rows():
    gaps = verdicts.cells().query("source == 'blog' and reason == ''").set_index("dataset")["gap"]
    assert gaps.index.nunique() == 8
    assert gaps.drop("flags").abs().max() < 0.04
    assert gaps["flags"].abs().max() < 0.05  # 194 rows: the seed alone moves a cell by more


def test_a_shown_table_keeps_text_as_text(monkeypatch):
    shown = []
    monkeypatch.setattr("mlrepro.report.display.display", lambda data, raw: shown.append(data))
    show_table(pd.DataFrame({"<i>": ["<script>"]}, index=["<u>"]))
    assert not any(tag in shown[0]["text/html"] for tag in ("<i>", "<script>", "<u>"))
