"""What the estimators' docstrings need before they read well as pages."""

import re

from sphinx.application import Sphinx

_CODE_OR_FITTED_NAME = re.compile(r"(``.*?``|`.*?`)|(?<=[^\W_])_(?!\w)")
_ROUTING_METHOD = re.compile(r"set_\w+_request")


def _escape_underscores(
    app: Sphinx, kind: str, name: str, documented: object, options: object, lines: list[str]
) -> None:
    """reStructuredText would take the name of a fitted attribute for a link."""
    lines[:] = [_CODE_OR_FITTED_NAME.sub(lambda match: match[1] or r"\_", line) for line in lines]


def _skip_routing(app: Sphinx, kind: str, name: str, *details: object) -> bool | None:
    """scikit-learn adds these methods, with links into its own manual. None leaves the choice."""
    return True if _ROUTING_METHOD.fullmatch(name) else None


def setup(app: Sphinx) -> None:
    app.connect("autodoc-skip-member", _skip_routing)
    app.connect("autodoc-process-docstring", _escape_underscores, priority=900)  # after napoleon
