"""The CMC and DET curves, as SVG to put inside a page."""

import io
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7a7a7a")
"""Okabe and Ito's, which colour-blind readers can tell apart."""
DET_TICKS = (0.1, 0.3, 1, 3, 10, 30, 100)
"""Percent. A rate below the first is drawn at the axis."""
_INK = "#7d8794"
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "gaitstream",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.22,
    "xtick.minor.size": 0,
    "ytick.minor.size": 0,
} | dict.fromkeys(
    ["axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color", "grid.color"], _INK
)

Point = tuple[float, float]


def cmc_chart(curves: Mapping[str, Sequence[float]]) -> str:
    """Draw the share of walks whose walker is within each rank."""
    with mpl.rc_context(_STYLE):
        figure, axes = _blank("Rank", "Walker within this rank (%)")
        for curve, colour in zip(curves.values(), cycle(COLOURS)):
            ranks = range(1, len(curve) + 1)
            axes.plot(ranks, curve, color=colour, marker="o", markersize=3.5, clip_on=False)
            axes.set_xticks(ranks)
        lowest = min(curve[0] for curve in curves.values())
        axes.set_ylim(max(0, 5 * np.floor((lowest - 1) / 5)), 100)
        return _svg(figure)


def det_chart(curves: Mapping[str, Sequence[Point]], working: Sequence[Point], aim: float) -> str:
    """Draw one error against the other. Dots mark the `working` points, and a line the `aim`."""
    with mpl.rc_context(_STYLE):
        figure, axes = _blank("Strangers' walks named (%)", "Enrolled walks not named (%)")
        for curve, point, colour in zip(curves.values(), working, cycle(COLOURS)):
            x, y = np.maximum(curve, DET_TICKS[0]).T
            axes.plot(x, y, color=colour, drawstyle="steps-post", clip_on=False)
            axes.plot(*np.maximum(point, DET_TICKS[0]), "o", color=colour, clip_on=False)
        axes.axvline(aim, color=_INK, linestyle=":", linewidth=1)
        span = (DET_TICKS[0], DET_TICKS[-1])
        axes.set(xscale="log", yscale="log", xlim=span, ylim=span)
        labels = [f"≤{DET_TICKS[0]}", *map(str, DET_TICKS[1:])]
        axes.set_xticks(DET_TICKS, labels)
        axes.set_yticks(DET_TICKS, labels)
        return _svg(figure)


def _blank(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure((3.7, 3.2), layout="constrained")
    return figure, figure.add_subplot(xlabel=across, ylabel=up)


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(text, format="svg", transparent=True, metadata=blank)
    return text.getvalue()[text.getvalue().index("<svg") :]
