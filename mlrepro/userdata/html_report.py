"""One HTML page that holds a whole evaluation, and needs no script and no network."""

import base64
import io
import warnings
from importlib.metadata import version
from itertools import islice

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from mlrepro.datasets import describe
from mlrepro.datasets.summary import what_was_read
from mlrepro.experiments.methods import METHODS
from mlrepro.metrics import LOWER_IS_BETTER
from mlrepro.userdata.outcome import HEADLINE, Evaluation
from mlrepro.userdata.plots import plot_labels, plot_methods

MOST_LABELS = 1000


def render_report(found: Evaluation) -> str:
    means = found.results.groupby("method", sort=False)[list(HEADLINE)].mean().round(3)
    best = {m: means[m].min() if m in LOWER_IS_BETTER else means[m].max() for m in HEADLINE}
    by_label = found.per_label.sort_values("rows", ascending=False, kind="stable")
    pages = Environment(
        loader=PackageLoader("mlrepro.userdata", "."), autoescape=True, undefined=StrictUndefined
    )
    with rc_context():  # the project's style must not outlast the call in the user's program
        label_plot = _data_address(plot_labels(found.data))
        method_plot = _data_address(plot_methods(found))
    return pages.get_template("report.html").render(
        found=found,
        read=what_was_read(found.data),
        statistics=describe(found.data),
        summary=found.summary(),
        is_best=means.eq(list(best.values())).to_numpy(),
        titles=[METHODS[method].title for method in means.index],
        labels=list(islice(by_label.groupby("label", sort=False), MOST_LABELS)),
        label_plot=label_plot,
        method_plot=method_plot,
        version=version("mlrepro"),
    )


def _data_address(figure: Figure) -> str:
    """The SVG keeps text as text, so the browser can use fonts that Matplotlib lacks."""
    stream = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(stream, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()
