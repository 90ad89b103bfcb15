"""HTML pages that hold their own figures, and need no script and no network."""

import base64
import io
import warnings
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure


def render(template: str, **values: object) -> str:
    """Fill a template of this folder. All text is escaped."""
    pages = Environment(
        loader=PackageLoader("mlrepro.report", "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template(template).render(version=version("mlrepro"), **values)


def data_address(figure: Figure) -> str:
    """The figure as an SVG inside an address, for the `src` of an image.

    It keeps text as text, so the browser can use fonts that Matplotlib lacks.
    """
    stream = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(stream, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()
