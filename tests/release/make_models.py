"""Run under an earlier release: saves its models, with what they predict, into a folder."""

import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

import mlrepro
from mlrepro.experiments.methods import METHODS
from mlrepro.models import label_scores

folder, rng = Path(sys.argv[1]), np.random.default_rng(0)
X = rng.normal(size=(90, 5))
Y = (X[:, :3] + rng.normal(size=(90, 3)) / 2 > 0).astype(int)
saved = {"source": mlrepro.__file__, "X": X, "Y": Y, "estimators": {}, "models": {}}

estimators = {name: method.pipeline() for name, method in METHODS.items()}
estimators["thresholded"] = mlrepro.Thresholded(mlrepro.MLkNN())
for name, estimator in estimators.items():
    estimator.fit(X[:60], Y[:60])
    saved["estimators"][name] = estimator, estimator.predict(X), label_scores(estimator, X)

if hasattr(mlrepro, "fit"):
    table = pd.DataFrame({"id": [f"r{row}" for row in range(90)], "size": X[:, 0].round(2)})
    table["size"] = table["size"].astype(str) + "kg"
    table["colour"] = rng.choice(["red", "green", "blue"], 90)
    table["note"] = [" ".join(rng.choice(["big", "old", "wet", "dry"], 4)) for _ in X]
    table["tags"] = [";".join(np.compress(row, ["a", "b", "c"])) for row in Y]
    table.to_csv(path := folder / "made-up.csv", index=False)
    for method in ("blend", "cfdl", "mlbtc", "br", KNeighborsClassifier()):
        model = mlrepro.fit(path, "tags", method=method, text="note", verbose=False)
        saved["models"][str(method)] = model, mlrepro.predict(model, path, verbose=False)
joblib.dump(saved, folder / "saved.joblib")
