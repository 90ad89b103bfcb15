"""The estimators. They read no files and draw no plots."""

from mlrepro import _moved
from mlrepro.models.answers import label_scores
from mlrepro.models.baselines import SVM, Forest, Prior, Ridge
from mlrepro.models.blend import Blend
from mlrepro.models.cfdl import CFDL
from mlrepro.models.cfdl_support import supported_weights
from mlrepro.models.lift import LIFT
from mlrepro.models.llsfdl import LLSFDL
from mlrepro.models.mlbtc import MLBTC
from mlrepro.models.mlknn import MLkNN
from mlrepro.models.mlsf import MLSF
from mlrepro.models.penalties import L1
from mlrepro.models.scaling import Scaler
from mlrepro.models.thresholds import Thresholded
from mlrepro.models.transformations import Transformation
from mlrepro.models.weighting import FeatureWeighting

_moved.register_old_places()
