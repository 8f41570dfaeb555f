"""The two arrangements that panels share: a tile for each entrant, or a row for each in a line of plots."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.markers import MarkerStyle
from matplotlib.ticker import MaxNLocator

from cellgauge.reporting.figures.page import LINE, Block, height_of, shortened, text_width, wrapped
from cellgauge.reporting.figures.style import GREY, INK, PALE, SMALL, UNLABELLED, WASH, Look
from cellgauge.reporting.figures.subject import Entrant, Subject

T = TypeVar("T")

MOST_TILES, LARGEST_TILE, TILE_GAP = 8, 1.35, 0.05
ROW, NARROWEST_PLOT, PLOT_GAP = 0.125, 0.72, 0.13


def evenly(items: Sequence[T], most: int) -> list[Sequence[T]]:
    """As few lines of at most `most` items as will do, about equally long."""
    length = math.ceil(len(items) / math.ceil(len(items) / most))
    return [items[start : start + length] for start in range(0, len(items), length)]


def font_of(entrant: Entrant) -> dict[str, Any]:
    return {"style": "italic", "color": GREY} if entrant.control else {"color": INK}


def tiles(
    block: Block,
    subject: Subject,
    table: pd.DataFrame,
    views: Sequence[str],
    *,
    scales: bool = False,
    aspect: float = 1,
) -> Iterator[tuple[Entrant, pd.DataFrame, list[Axes]]]:
    """Each entrant that has rows in `table`, with those rows and a tile for each view. The others are labelled.

    With `scales`, the tiles have room for tick labels.
    """
    bands = evenly(subject.entrants, MOST_TILES)
    beside, below = (0.17, 0.15) if scales else (0, 0)
    pitch = min(LARGEST_TILE, (block.width - LINE) / len(bands[0]))
    side = pitch - TILE_GAP - beside
    for band in bands:
        marks = (", ".join(filter(None, ("control" * entrant.control, entrant.mark))) for entrant in band)
        titles = [
            wrapped(f"{entrant.name}\n{mark}".strip(), pitch, SMALL) for entrant, mark in zip(band, marks, strict=True)
        ]
        lefts = LINE + TILE_GAP + beside + pitch * np.arange(len(band))
        block.y += 0.9 * height_of(titles) + 0.02
        for entrant, title, left in zip(band, titles, lefts, strict=True):
            block.text(left + side / 2, -0.025, title, ha="center", va="bottom", size=SMALL, **font_of(entrant))
        grid = []
        for view in views:
            block.text(0, aspect * side / 2, shortened(view), rotation=90, va="center", size=SMALL)
            grid.append([block.axes(left, side, aspect * side) for left in lefts])
            block.y += aspect * side + TILE_GAP + below
        for entrant, *column in zip(band, *grid, strict=True):
            rows = entrant.rows(table)
            for axes in column:
                if rows.empty or not scales:
                    frame(axes)
                if rows.empty:
                    vacant(axes, subject.missing(entrant))
            if not rows.empty:
                yield entrant, rows, column


def frame(axes: Axes) -> None:
    """A bare box, for a layout whose coordinates mean nothing."""
    axes.xaxis.set_visible(False)
    axes.yaxis.set_visible(False)
    axes.spines[:].set_visible(False)
    axes.patch.set(edgecolor=PALE, linewidth=0.5)


def vacant(axes: Axes, word: str) -> None:
    axes.set_facecolor(WASH)
    axes.text(0.5, 0.5, word, transform=axes.transAxes, ha="center", va="center", color=GREY)


def points(axes: Axes, cells: pd.DataFrame, column: str, looks: Mapping[Any, Look] | None, **style: Any) -> Any:
    """Cells at `x` and `y`, shuffled so that no group covers another. With no `looks`, the column is a number."""
    cells = cells.sample(frac=1, random_state=0)
    style = {"s": np.clip(1800 / len(cells), 0.5, 6), "linewidths": 0, "rasterized": True} | style
    if looks is None:
        return axes.scatter(cells["x"], cells["y"], c=cells[column].to_numpy(), **style)
    codes, names = pd.factorize(cells[column], use_na_sentinel=False)
    shown = [looks.get(name, UNLABELLED) for name in names]
    colours = to_rgba_array([look.colour for look in shown])[codes]
    dots = axes.scatter(cells["x"], cells["y"], c=colours, **style)
    markers = [MarkerStyle(look.marker) for look in shown]
    shapes = [marker.get_path().transformed(marker.get_transform()) for marker in markers]
    dots.set_paths([shapes[code] for code in codes])
    return dots


def key(block: Block, title: str, names: pd.Series, looks: Mapping[str, Look]) -> None:
    present = set(names)
    block.legend(title, [(name or "unlabelled", look) for name, look in looks.items() if name in present])


def label_margin(block: Block, titles: Sequence[str]) -> float:
    return min(block.width * 0.6, max(text_width(shortened(title)) for title in titles) + 0.08)


def row_plots(
    block: Block,
    entrants: Sequence[Entrant],
    facets: Sequence[str],
    *,
    titles: Sequence[str] | None = None,
    row: float = ROW,
) -> list[Axes]:
    """A plot for each facet, with entrant `i` at height `i` counted from the top. Controls lie on grey."""
    titles = titles or [entrant.title for entrant in entrants]
    margin, height = label_margin(block, titles), row * len(entrants)
    lines = evenly(facets, max(1, int((block.width - margin + PLOT_GAP) / (NARROWEST_PLOT + PLOT_GAP))))
    pitch = (block.width - margin + PLOT_GAP - 0.05) / len(lines[0])
    plots = []
    for line in lines:
        headers = [wrapped(facet, pitch) for facet in line]
        block.y += height_of(headers) + 0.02 if any(headers) else 0
        for place, (entrant, title) in enumerate(zip(entrants, titles, strict=True)):
            block.text(
                margin - 0.05, (place + 0.5) * row, shortened(title), ha="right", va="center", **font_of(entrant)
            )
        for place, header in enumerate(headers):
            axes = block.axes(margin + place * pitch, pitch - PLOT_GAP, height)
            axes.set(title=header, ylim=(len(entrants) - 0.5, -0.5))
            axes.yaxis.set_visible(False)
            axes.xaxis.set_major_locator(MaxNLocator(max(2, int(pitch * 2.5)), steps=[1, 2, 5, 10]))
            for control in np.flatnonzero([entrant.control for entrant in entrants]):
                axes.axhspan(control - 0.5, control + 0.5, color=WASH, linewidth=0, zorder=0)
            plots.append(axes)
        block.y += height + 0.17
    return plots


def row_note(axes: Axes, place: float, word: str) -> None:
    axes.text(0.04, place, word, transform=axes.get_yaxis_transform(), va="center", size=SMALL, color=GREY)


def draw_boxes(axes: Axes, boxes: Sequence[tuple[float, pd.Series, Look]], width: float, *, upright: bool) -> None:
    """A box for each (place, values, look): quartiles, and whiskers from the 5th to the 95th percentile.

    They are three collections, since `Axes.boxplot` makes five artists a box and a figure has hundreds.
    """
    if not boxes:
        return
    places, samples, looks = zip(*boxes, strict=True)
    low, first, median, third, high = np.array([np.percentile(values, [5, 25, 50, 75, 95]) for values in samples]).T
    near, far = np.array(places) - width / 2, np.array(places) + width / 2
    along, across = (axes.vlines, axes.hlines) if upright else (axes.hlines, axes.vlines)
    colours = [look.colour for look in looks]
    along(places, low, high, colors=colours, linewidth=0.6, zorder=1)
    corners = np.array([[first, near], [third, near], [third, far], [first, far]]).transpose(2, 0, 1)
    faces = [fill_of(look) for look in looks]
    shapes = PolyCollection(list(corners[..., ::-1] if upright else corners), fc=faces, ec=colours, lw=0.6, zorder=2)
    axes.add_collection(shapes)
    across(median, near, far, colors=INK, linewidth=0.8, zorder=3)


def fill_of(look: Look) -> Any:
    """A tint that black lines show on, or white for a hollow look."""
    return 0.7 * to_rgba_array(look.colour)[0] + 0.3 if look.filled else np.ones(4)
