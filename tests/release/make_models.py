"""Run under an earlier release: saves its models, with what they predict, into a folder.

The arguments are that folder and the release's version.
"""

import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import mlrepro
from mlrepro.experiments.methods import METHODS
from mlrepro.models import label_scores

folder = Path(sys.argv[1])
version = tuple(map(int, sys.argv[2].split(".")))
rng = np.random.default_rng(0)
X = rng.normal(size=(90, 5))
Y = (X[:, :3] + rng.normal(size=(90, 3)) / 2 > 0).astype(int)
saved = {"source": mlrepro.__file__, "estimators": {}, "models": {}}


def save_estimator(name, estimator, features=X):
    estimator.fit(features[:60], Y[:60])
    answers = (estimator.predict(features), label_scores(estimator, features))
    saved["estimators"][name] = (estimator, features, *answers)


def save_model(name, method, text="note"):
    model = mlrepro.fit(path, "tags", method=method, text=text, verbose=False)
    saved["models"][name] = (model, mlrepro.predict(model, path, verbose=False))


def sentences(words):
    return [" ".join(rng.choice(words, 4)) for _ in X]


for name, method in METHODS.items():
    save_estimator(name, method.pipeline())
save_estimator("thresholded", mlrepro.Thresholded(mlrepro.MLkNN()))
save_estimator("bare cfdl", mlrepro.CFDL())
save_estimator("mlp leaf", mlrepro.MLBTC(entropy_fraction=0.9, random_state=0))

if version >= (0, 2):
    save_estimator("sparse blend", mlrepro.Blend(), features=X * (X > 1.3))
    table = pd.DataFrame({"id": [f"r{row}" for row in range(90)]})
    table["size"] = [f"{size}kg" for size in X[:, 0].round(2)]
    table["colour"] = rng.choice(["red", "green", "blue"], 90)
    table["note"] = sentences(["big", "old", "wet", "dry"])
    table["title"] = sentences(["cat", "dog", "hen", "owl"])
    table["tags"] = [";".join(np.compress(row, ["a", "b", "c"])) for row in Y]
    path = folder / "made-up.csv"
    table.to_csv(path, index=False)
    for name in ("blend", "cfdl", "mlbtc", "br"):
        save_model(name, name)
    save_model("neighbours", KNeighborsClassifier())

if version >= (0, 3):  # the first to hand raw text to a pipeline
    texts = ["note", "title"]
    save_model("vectoriser", make_pipeline(TfidfVectorizer(), LogisticRegression()), texts)
    columns = ColumnTransformer([(name, TfidfVectorizer(), name) for name in texts])
    save_model("text columns", make_pipeline(columns, mlrepro.CFDL(lambda3=1)), texts)

joblib.dump(saved, folder / "saved.joblib")
