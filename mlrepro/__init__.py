"""Two multi-label classifiers, ML-BTC and CFDL, with their rivals, metrics and data sets."""

from mlrepro.datasets import Dataset, load_dataset, read_dataset
from mlrepro.metrics import score_all, score_ranking
from mlrepro.models import CFDL, LIFT, LLSFDL, MLBTC, MLSF, MLkNN, Thresholded
from mlrepro.report.audit import audit_row
from mlrepro.userdata import evaluate, predict

__all__ = [
    "CFDL",
    "LIFT",
    "LLSFDL",
    "MLBTC",
    "MLSF",
    "Dataset",
    "MLkNN",
    "Thresholded",
    "audit_row",
    "evaluate",
    "load_dataset",
    "predict",
    "read_dataset",
    "score_all",
    "score_ranking",
]
