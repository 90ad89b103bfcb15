import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def survey():
    """A made-up table with an identifier, gaps and categories, whose two labels can be learnt."""
    random = np.random.default_rng(0)
    size, colour = random.normal(size=90), random.choice(["red", "green", "blue"], 90)
    return pd.DataFrame(
        {
            "id": [f"{row:04}" for row in range(90)],
            "size": size,
            "noise": np.where(random.random(90) < 0.1, np.nan, random.normal(size=90)),
            "colour": colour,
            "large": (size > 0).astype(int),
            "leafy": (colour == "green").astype(int),
        }
    )


@pytest.fixture
def save(tmp_path):
    def save(frame, name="survey.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save
