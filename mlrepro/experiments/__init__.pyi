from .arms import benchmark_seed as benchmark_seed
from .methods import METHODS as METHODS
from .results.advice import answer as answer
from .settings import format_setting as format_setting, parse_setting as parse_setting
from .splits import folds as folds, holdouts as holdouts, standard_split as standard_split
