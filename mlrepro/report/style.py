"""One look for every figure, in colours that colour-blind readers can tell apart."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#999999"
INK = "#222222"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, GREY)
MARKERS = "os^Dv<>P"

STYLE: dict = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10.5,
    "font.size": 10,
    "grid.color": "#E6E6E6",
    "axes.axisbelow": True,
    "legend.frameon": False,
    "lines.markersize": 5,
}
# For names in Chinese, Japanese or Korean, which Matplotlib's own font lacks.
_CJK_FONTS = {"Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "Arial Unicode MS"}


class PaperFigure(Figure):
    """A figure that shows itself in a notebook, and saves with fonts that publishers accept."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with mpl.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):  # TrueType, not Type 3
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        return as_png(self)


@contextmanager
def styled() -> Iterator[None]:
    """Decorates the package's own figures, and leaves the caller's settings as they were.

    Within it, a name such as "$5 or $10" stays text.
    """
    fonts = ["sans-serif", *sorted(_CJK_FONTS.intersection(get_font_names()))]
    plain_text: dict = {"text.parse_math": False, "text.usetex": False, "font.family": fonts}
    with mpl.rc_context(STYLE | plain_text):
        yield


def use_style() -> None:
    """Give all later figures the project's look."""
    mpl.rcParams.update(STYLE)


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (8.5, 3.2), **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes: one, or a flat array of several. It calls `use_style`."""
    use_style()
    figure = PaperFigure(figsize=size, layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    if isinstance(axes, np.ndarray):
        return figure, axes.ravel()
    return figure, axes


def legend_above(figure: Figure, columns: int = 5) -> None:
    """One legend for the whole figure, from its first panel."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=columns)


def as_png(figure: Figure) -> bytes:
    """The figure's pixels, with no metadata that would differ between runs."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110, metadata={"Software": None})
    return png.getvalue()
