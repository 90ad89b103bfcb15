"""scikit-learn's voting and stacking, which take one label at a time."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from mlrepro import Dataset, evaluate
from mlrepro.models.answers import fitted_to_labels, gives_margins, label_scores

X = np.random.default_rng(0).normal(size=(80, 4))
#: Two ordinary labels, two constant ones, and one that a single row has.
Y = np.column_stack([X[:, :2] > 0, np.zeros(80), np.ones(80), np.arange(80) == 3]).astype(int)
MEMBERS = [("linear", LogisticRegression()), ("bayes", GaussianNB())]
ENSEMBLES = {
    "hard": VotingClassifier(MEMBERS),
    "weighted": VotingClassifier([("none", "drop"), *MEMBERS], weights=[5, 1, 2]),
    "soft": VotingClassifier(MEMBERS, voting="soft"),
    "scaled": make_pipeline(StandardScaler(), VotingClassifier(MEMBERS)),
    "stack": StackingClassifier(MEMBERS, cv=2),
    "margins": StackingClassifier(MEMBERS, LinearSVC(), cv=2),
}
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the variance of one row


@pytest.mark.parametrize("name", ENSEMBLES)
def test_each_label_gets_the_ensembles_own_prediction(name):
    model = fitted_to_labels(clone(ENSEMBLES[name]), X, Y)
    predicted = model.predict(X)
    alone = clone(ENSEMBLES[name]).fit(X, Y[:, 1])
    np.testing.assert_array_equal(predicted[:, 1], alone.predict(X))
    np.testing.assert_array_equal(predicted[:, 2:4], Y[:, 2:4])
    cut = 0 if gives_margins(model) else 0.5
    np.testing.assert_array_equal(label_scores(model, X) > cut, predicted)


def test_they_can_be_evaluated():
    methods = {name: ENSEMBLES[name] for name in ("hard", "soft", "stack")}
    found = evaluate(Dataset.from_arrays(X, Y), methods=methods, splits=2, verbose=False)
    assert found.failures.empty
    assert (found.table("micro_f1").iloc[0][list(methods)] > 0.9).all()
