"""Names of fitted attributes in docstrings, which reStructuredText would take for links."""

import re

from sphinx.application import Sphinx

_CODE_OR_FITTED_NAME = re.compile(r"(``.*?``|`.*?`)|(?<=[^\W_])_(?!\w)")


def _escape_underscores(
    app: Sphinx, kind: str, name: str, documented: object, options: object, lines: list[str]
) -> None:
    lines[:] = [_CODE_OR_FITTED_NAME.sub(lambda match: match[1] or r"\_", line) for line in lines]


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", _escape_underscores, priority=900)  # after napoleon
