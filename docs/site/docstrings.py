"""Names of fitted attributes in docstrings, which reStructuredText would take for links."""

import re
from typing import Any

from sphinx.application import Sphinx

_CODE_OR_FITTED_NAME = re.compile(r"(``.*?``|`.*?`)|(?<=[^\W_])_(?!\w)")


def _escape_underscores(*event: Any) -> None:
    lines = event[-1]
    lines[:] = [_CODE_OR_FITTED_NAME.sub(lambda match: match[1] or r"\_", line) for line in lines]


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", _escape_underscores, priority=900)  # after napoleon
