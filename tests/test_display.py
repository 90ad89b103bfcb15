"""A notebook's sentences are shown as they were written."""

import pandas as pd
import pytest

from mlrepro.report import Settings, display

WAYS_TO_SHOW = {
    "say": display.say,
    "claim": lambda text: display.claim(True, text),
    "record": lambda text: display.record(pd.DataFrame({"split": [0]}), text),
    "Settings.claim": lambda text: Settings({}).claim(True, text),
}


@pytest.mark.parametrize("way", WAYS_TO_SHOW)
@pytest.mark.parametrize(
    "text",
    [
        "Notebook 1 sets the scene",
        "Step 1 splits the rows, and Figure 1 labels them.",
        "In Python, `-0.0 == 0.0`.",
    ],
)
def test_text_is_shown_as_it_is_given(way, text, monkeypatch):
    shown = []
    monkeypatch.setattr(display, "display", lambda output, raw: shown.append(output))
    WAYS_TO_SHOW[way](text)
    (output,) = shown
    assert output["text/markdown"] == text
    assert output["text/plain"] == text
