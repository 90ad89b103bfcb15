"""Two multi-label classifiers, ML-BTC and CFDL, with their rivals, metrics and data sets."""

from importlib.metadata import version

from mlrepro import compat
from mlrepro.datasets import Dataset, load_dataset, read_dataset
from mlrepro.experiments.evaluation import evaluate
from mlrepro.experiments.methods import Method
from mlrepro.experiments.model import fit
from mlrepro.experiments.prediction import predict
from mlrepro.metrics import score_all, score_ranking
from mlrepro.models import CFDL, LIFT, LLSFDL, MLBTC, MLSF, Blend, MLkNN, Thresholded
from mlrepro.reproduction.audit import audit_row

__all__ = [
    "CFDL",
    "LIFT",
    "LLSFDL",
    "MLBTC",
    "MLSF",
    "Blend",
    "Dataset",
    "MLkNN",
    "Method",
    "Thresholded",
    "audit_row",
    "evaluate",
    "fit",
    "load_dataset",
    "predict",
    "read_dataset",
    "score_all",
    "score_ranking",
]
__version__ = version("mlrepro")

compat.install()
