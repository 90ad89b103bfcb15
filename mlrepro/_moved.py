"""The old places of classes that saved models name. A pickle finds a class by its module."""

import sys
from importlib import import_module

#: Old module → the module that took its place.
MODULES = {
    "mlrepro.models.mlp": "mlrepro.models.parts.mlp",
    "mlrepro.models.neighbours": "mlrepro.models.parts.neighbours",
    "mlrepro.models.svm": "mlrepro.models.parts.svm",
}
#: (Old module, class) → the class's module now, where the old one still exists.
CLASSES = {
    ("mlrepro.models.baselines", "Transformation"): "mlrepro.models.transformations",
}


def register_old_places() -> None:
    """Make the old names resolve. `mlrepro.models` calls this, as unpickling imports it first."""
    for old, new in MODULES.items():
        sys.modules[old] = import_module(new)
    for (old, name), new in CLASSES.items():
        setattr(import_module(old), name, getattr(import_module(new), name))
