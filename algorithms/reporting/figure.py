"""Our figures. It imports Matplotlib, which is slow, so it is imported only to draw."""

import matplotlib
import matplotlib.pyplot as plt
from matplotlib import ticker
from matplotlib.axis import Axis
from matplotlib.figure import Figure

# At Matplotlib's 100 dots an inch, a notebook that is 848 pixels wide shows this unscaled.
WIDTH_INCHES = 7.2
# Publishers refuse Matplotlib's default, Type 3.
_TRUE_TYPE = {"pdf.fonttype": 42, "ps.fonttype": 42}


class PaperFigure(Figure):
    def savefig(self, *given: object, **named: object) -> None:
        with matplotlib.rc_context(_TRUE_TYPE):
            super().savefig(*given, **named)


def new_figure(height_inches: float) -> Figure:
    return plt.figure(
        None, (WIDTH_INCHES, height_inches), layout="constrained", FigureClass=PaperFigure
    )


def label_sparsely(axis: Axis) -> None:
    """Over a short range, the labels of a logarithmic axis's minor ticks would run together."""
    least, most = axis.get_view_interval()
    axis.set_minor_formatter(ticker.NullFormatter())
    if most < 30 * least:
        axis.set_major_locator(
            ticker.LogLocator(subs=(1, 3)) if most > 9 * least else ticker.MaxNLocator(3)
        )
        axis.set_major_formatter("{x:.3g}")
