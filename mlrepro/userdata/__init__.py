"""Your own data: compare the methods on it, or label new rows."""

from mlrepro.userdata.evaluation import evaluate
from mlrepro.userdata.outcome import Evaluation
from mlrepro.userdata.prediction import predict

__all__ = ["Evaluation", "evaluate", "predict"]
