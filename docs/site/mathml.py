"""Formulas as MathML, made at build time, so that a page needs no script and no network."""

import shutil
from html import escape
from importlib.resources import files
from pathlib import Path

from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

# A browser stretches brackets and roots only with a maths font, which many systems lack.
FONT = "STIXTwoMath-Regular.ttf"

_converter = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def _visit(translator: HTML5Translator, node: nodes.Element) -> None:
    latex = node.astext()
    is_block = isinstance(node, nodes.math_block)
    try:
        markup = _converter.convert_with_local_state(latex, displaystyle=is_block)
    except LatexError as error:
        logging.getLogger(__name__).warning("Bad formula %r: %s", latex, error, location=node)
        markup = f"<code>{escape(latex)}</code>"
    if is_block:
        markup = f'<div class="formula">{markup}</div>'
    translator.body.append(markup)
    raise nodes.SkipNode


def _copy_font(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copyfile(str(files("ziamath") / "fonts" / FONT), Path(app.outdir, "_static", FONT))


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_visit, None), (_visit, None))
    app.connect("build-finished", _copy_font)
