"""scikit-learn's own checks. Each exception is listed with its reason, by the kind of estimator."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

from mlrepro.experiments.methods import METHODS
from mlrepro.models import MLkNN, Scaler, Thresholded
from mlrepro.models.base import MultiLabelClassifier

CLASSES = "it passes the classes 1 and 2, or words, which we refuse to misread as labels"
SHAPE = "for one label it wants a vector and two columns of scores; we always give n×q"
EVERY_CLASSIFIER = {
    "check_estimators_dtypes": CLASSES,
    "check_classifier_data_not_an_array": CLASSES,
    "check_classifiers_classes": CLASSES,
    "check_fit2d_1feature": CLASSES,
    "check_classifiers_one_label": SHAPE,
    "check_classifiers_train": SHAPE,
    "check_estimator_sparse_array": SHAPE,
    "check_estimator_sparse_matrix": SHAPE,
}
CERTAIN = {
    "check_classifiers_multilabel_output_format_predict_proba": "a leaf may give exactly 0 or 1"
}
OWN_CUT = {
    "check_classifier_multioutput": "it assumes a fixed cut, and one flat `classes_` for all labels"
}
BOTH_SCORES = {"check_decision_proba_consistency": SHAPE}

ESTIMATORS = {
    name: method.estimator
    for name, method in METHODS.items()
    if isinstance(method.estimator, MultiLabelClassifier)
} | {
    "mlbtc-blog": METHODS["mlbtc-blog"].pipeline(size_fraction=0.7)["model"],
    "forest": METHODS["forest"].pipeline(n_estimators=5)["model"],
    "thresholded": Thresholded(MLkNN()),
}
pytestmark = pytest.mark.filterwarnings("ignore")


def failed_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    return {result["check_name"] for result in results if result["status"] == "failed"}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_classifier_passes_all_but_the_listed_checks(name):
    estimator = ESTIMATORS[name]
    excused = dict(EVERY_CLASSIFIER)
    if hasattr(estimator, "predict_proba"):
        excused |= CERTAIN
    if hasattr(estimator, "decision_function") or isinstance(estimator, Thresholded):
        excused |= OWN_CUT
    if hasattr(estimator, "predict_proba") and hasattr(estimator, "decision_function"):
        excused |= BOTH_SCORES
    assert set(EVERY_CLASSIFIER) <= failed_checks(estimator) <= set(excused)


class Renamed(Scaler):
    """The checks give a class called Scaler the parameter of one that scikit-learn once had."""


def test_the_scaler_passes_every_check():
    assert failed_checks(Renamed()) == set()
