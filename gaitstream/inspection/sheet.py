"""The contact sheet: a few whole frames, then a row for each track."""

import textwrap
import warnings
from pathlib import Path
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure, SubFigure

from gaitstream.gait.period import MIN_OVERLAP_S, WINDOW_S, difference_by_lag, legs_of
from gaitstream.gait.walk import MAX_WALK_CYCLES, SIZE, Cycle
from gaitstream.inspection.record import Record, Trail
from gaitstream.recognition.description import describe
from gaitstream.recognition.golden_ratio import CUTS, clothing_edge, clothing_type, subset_parts
from gaitstream.vision.frame import Plane, Series
from gaitstream.vision.silhouette import normalise, trajectory_of

T = TypeVar("T")

WIDTH_IN = 16
ROW_IN = 3.1
LINE_IN = 0.22
DPI = 90
VIEWS = 4
POSES = 14
"""Silhouettes shown of each track."""
GOLD, RED, GREEN, BLUE = "#e0b030", "#ff3c50", "#3cb45a", "#2060b0"
KEY = (
    "Green box: in use. Orange box: dropped, with the reason. On a GEI, gold lines are the "
    "golden-ratio parts, red is the clothing edge, numbers mark free parts, and blue is hidden."
)


def draw_sheet(record: Record, title: str, notes: list[str], path: Path) -> None:
    """Write a PNG, with `notes` at its foot."""
    first = [] if record.first_view is None else [record.first_view]
    views, trails = _evenly(record.views.items, VIEWS) or first, record.trails
    lines = [line for note in [KEY, "", *notes] for line in textwrap.wrap(note, 190) or [""]]
    view_in = min(WIDTH_IN / VIEWS * views[0].shape[0] / views[0].shape[1], 5) if views else 0
    heights = [view_in + 0.5, *[ROW_IN] * len(trails), LINE_IN * (len(lines) + 1)]
    figure = Figure((WIDTH_IN, sum(heights)), DPI)
    grid = figure.add_gridspec(len(heights), height_ratios=heights)
    top, *rows, foot = (figure.add_subfigure(grid[index]) for index in range(len(heights)))
    _heading(top, title, 13)
    for index, view in enumerate(views):
        place = (index / VIEWS + 0.003, 0, 1 / VIEWS - 0.006, view_in / heights[0])
        _picture(top.add_axes(place), view[..., ::-1])
    for row, trail in zip(rows, trails, strict=True):
        _draw_trail(row, trail)
    foot.text(0.005, 0.95, "\n".join(lines), va="top", parse_math=False, linespacing=1.4)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A file's name may be in any script.
        figure.savefig(path, format="png")


def _draw_trail(row: SubFigure, trail: Trail) -> None:
    cycles = trail.sighting.walk.cycles if trail.sighting else ()
    result = f"walks {trail.sighting.walk.direction}" if trail.sighting else "no walk"
    drops = ", ".join(f"{count} {drop}" for drop, count in trail.drops.most_common(4))
    span = f"{trail.first_s:.1f} to {trail.last_s:.1f} s"
    _heading(row, f"Track {trail.number}, {span}: {result}. Frames dropped: {drops or 'none'}.", 11)
    outlines = list(trail.outlines)
    silhouettes = np.concatenate(
        [normalise([each], trajectory_of([each]), SIZE) for each in outlines]
    )
    time_s = np.array([outline.time_s for outline in outlines])
    poses = list(cycles[-1].silhouettes.view(np.uint8) * 255 if cycles else silhouettes)
    _picture(row.add_axes((0.005, 0.55, 0.56, 0.3), anchor="W"), np.hstack(_evenly(poses, POSES)))
    _draw_spread(row.add_axes((0.04, 0.15, 0.3, 0.35)), silhouettes, time_s, cycles)
    _draw_repeat(row.add_axes((0.385, 0.15, 0.18, 0.35)), silhouettes, time_s, cycles)
    shins_hidden = trail.sighting is not None and describe(trail.sighting.walk).shins_hidden
    width = 0.42 / MAX_WALK_CYCLES
    for index, cycle in enumerate(cycles):
        axes = row.add_axes((0.578 + index * width, 0.15, width - 0.004, 0.62))
        _draw_gei(axes, cycle, shins_hidden)


def _draw_spread(axes: Axes, silhouettes: Plane, time_s: Series, cycles: tuple[Cycle, ...]) -> None:
    columns = silhouettes[:, 3 * SIZE // 4 :].max(axis=1) > 0
    spread = (SIZE - columns.argmax(axis=1) - columns[:, ::-1].argmax(axis=1)) / SIZE
    axes.plot(time_s, spread, ".-", color=BLUE, linewidth=1, markersize=3)
    for cycle in cycles:
        axes.axvspan(cycle.start_s, cycle.start_s + cycle.period_s, alpha=0.2, color=GREEN)
    axes.set_ylim(bottom=0)
    _label_axes(axes, "seconds; green marks each cycle", "feet apart")


def _draw_repeat(axes: Axes, silhouettes: Plane, time_s: Series, cycles: tuple[Cycle, ...]) -> None:
    end_s = cycles[-1].start_s + cycles[-1].period_s + MIN_OVERLAP_S if cycles else time_s[-1]
    recent = (time_s > end_s - WINDOW_S) & (time_s <= end_s)
    if recent.sum() > 1:
        lags, curve = difference_by_lag(legs_of(silhouettes[recent]), time_s[recent])
        axes.plot(lags, curve, color=BLUE, linewidth=1)
    if cycles:
        axes.axvline(cycles[-1].period_s, color=GREEN)
    axes.set_yticks([])
    _label_axes(axes, "seconds apart; a dip is a repeat", "legs differ")


def _draw_gei(axes: Axes, cycle: Cycle, shins_hidden: bool) -> None:
    gei = cycle.gei
    axes.imshow(gei, "gray", vmin=0, vmax=1, extent=(0, 1, 1, 0))
    axes.hlines(CUTS[1:-1], 0, 1, GOLD, linewidth=0.7)
    edge = 0.0 if shins_hidden else clothing_edge(gei)
    if edge:
        axes.hlines(edge, 0, 1, RED, linewidth=1.8)
    if cycle.hidden is not None:
        axes.imshow(cycle.hidden[..., None] * to_rgba(BLUE, 0.6), extent=(0, 1, 1, 0))
    clothing = clothing_type(edge)
    for part in subset_parts(clothing):
        axes.text(0.03, sum(CUTS[part - 1 : part + 1]) / 2, str(part), c=GOLD, size=7, va="center")
    axes.set_title(f"{cycle.period_s:.2f} s, clothing type {clothing.value}", size=9)
    axes.set_axis_off()


def _heading(part: SubFigure, text: str, size: int) -> None:
    part.text(0.005, 0.96, text, va="top", size=size, weight="bold", parse_math=False)


def _picture(axes: Axes, image: Plane) -> None:
    axes.imshow(image, "gray", vmin=0, vmax=255)
    axes.set_axis_off()


def _label_axes(axes: Axes, across: str, up: str) -> None:
    axes.set_xlabel(across, size=8, labelpad=1)
    axes.set_ylabel(up, size=8)
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)


def _evenly(items: list[T], count: int) -> list[T]:
    """Return up to `count` items, from the middles of equal stretches."""
    count = min(count, len(items))
    return [items[(2 * index + 1) * len(items) // (2 * count)] for index in range(count)]
