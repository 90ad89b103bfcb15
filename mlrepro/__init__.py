"""Two multi-label classifiers, ML-BTC and CFDL, with their rivals, metrics and data sets."""

from importlib.metadata import version

import lazy_loader

from mlrepro import resources as resources  # first, as it notes which source is being loaded

# The names are in __init__.pyi. Each loads on first use, so that `mlrepro --help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = version("mlrepro")
