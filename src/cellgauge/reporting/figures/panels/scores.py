"""Panels of scores, with a row for each entrant."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from cellgauge.reporting.figures.grids import fill_of, row_note, row_plots
from cellgauge.reporting.figures.page import LINE, Block, shortened
from cellgauge.reporting.figures.style import GREY, INK, SMALL
from cellgauge.reporting.figures.subject import Entrant, Subject
from cellgauge.reporting.figures.words import PROTOCOLS, metric_title, number

BAR = 0.72
NUMBER_INCHES = 0.33


def scores(block: Block, subject: Subject, *, metrics: Sequence[str] | None = None) -> None:
    """A bar for the mean over seeds, and a dot for each seed."""
    if not (metrics := subject.scored(metrics)):
        return block.notice(subject.all_missing())
    for axes, metric in zip(row_plots(block, subject.entrants, [*map(metric_title, metrics)]), metrics, strict=True):
        seeds = _bars(axes, subject, subject.entrants, metric)
        _fit(block, axes, seeds)


def protocols(block: Block, subject: Subject, *, metric: str) -> None:
    """One score under each protocol, against its value under the papers'."""
    if not subject.scored([metric]):
        return block.notice(subject.all_missing())
    modes = [mode for mode in PROTOCOLS if mode in subject.entry["protocols"]]
    by_mode = {mode: [subject.entrant(method, mode) for method in subject.methods] for mode in modes}
    subject.entrants = list(dict.fromkeys(entrant for entrants in by_mode.values() for entrant in entrants))
    rows = by_mode[modes[0]]
    titles = [row.name + " (control)" * row.control + " †" * row.takes_labels for row in rows]
    plots = row_plots(block, rows, [PROTOCOLS[mode] for mode in modes], titles=titles, row=0.14)
    with_all = [subject.overall(subject.entrant(method, "all"), metric).mean() for method in subject.methods]
    seeds = []
    for axes, mode in zip(plots, modes, strict=True):
        outlines = None if mode in ("all", "random") else with_all
        seeds += _bars(axes, subject, by_mode[mode], metric, solid=True, outlines=outlines)
    plots[0].title.set_fontweight("bold" if modes[0] == "all" else "normal")
    for axes in plots:
        _fit(block, axes, [*seeds, 1])
    note = f"Bars: {metric_title(metric)}, mean of the seeds (dots). Outlines: with all labels given. † takes labels."
    block.text(block.width, 0, note, ha="right", color=GREY, size=SMALL)
    block.y += LINE


def score_table(block: Block, subject: Subject, *, metric: str) -> None:
    """The mean of one score in each group, such as a cell line, written on a shaded cell."""
    by_entrant = [subject.values(entrant, metric).groupby("group")["value"].mean() for entrant in subject.entrants]
    means = pd.DataFrame(by_entrant).drop(columns=subject.entry["group"], errors="ignore")
    if not subject.scored([metric]) or means.empty:
        return block.notice(subject.all_missing())
    headers = [shortened(group).replace("-", "\n", 1) for group in means.columns]
    block.y += LINE * (1 + any("\n" in header for header in headers))
    (axes,) = row_plots(block, subject.entrants, [""])
    block.y -= 0.15
    low, high = np.nanmin(means), np.nanmax(means)
    edges = (np.arange(count + 1) - 0.5 for count in means.shape[::-1])
    # The dark end of the scale is left unused, so that the numbers stay readable.
    axes.pcolormesh(*edges, means, cmap="Blues", vmin=low, vmax=high + 0.7 * (high - low), ec="white", lw=0.5)
    axes.set_xticks(range(len(headers)), headers)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    for place, (entrant, values) in enumerate(zip(subject.entrants, means.to_numpy(), strict=True)):
        if np.isnan(values).all():
            row_note(axes, place, subject.missing(entrant, metric))
            continue
        for column, value in enumerate(values):
            axes.text(column, place, "–" if np.isnan(value) else number(value), ha="center", va="center", size=SMALL)


def _bars(
    axes: Axes,
    subject: Subject,
    entrants: Sequence[Entrant],
    metric: str,
    *,
    solid: bool = False,
    outlines: Sequence[float] | None = None,
) -> list[float]:
    dots: list[tuple[float, int]] = []
    for place, entrant in enumerate(entrants):
        seeds = subject.overall(entrant, metric)
        if seeds.empty:
            row_note(axes, place, subject.missing(entrant, metric))
            continue
        look, end = entrant.look._replace(filled=solid or entrant.look.filled), max(seeds.max(), 0)
        _bar(axes, place, seeds.mean(), facecolor=fill_of(look), edgecolor=look.colour, linewidth=0.6)
        if outlines and entrant.takes_labels and np.isfinite(outlines[place]):
            _bar(axes, place, outlines[place], fill=False, edgecolor=look.colour, linestyle=(0, (2, 1.5)))
            end = max(end, outlines[place])
        axes.annotate(number(seeds.mean()), (end, place), (2.5, 0), textcoords="offset points", va="center", size=SMALL)
        dots += [(value, place) for value in seeds]
    axes.plot(*np.reshape(dots, (-1, 2)).T, "o", color=INK, markersize=1.6, markeredgewidth=0, clip_on=False)
    return [value for value, _ in dots]


def _bar(axes: Axes, place: int, length: float, **style: Any) -> None:
    axes.add_artist(Rectangle((0, place - BAR / 2), length, BAR, **style))


def _fit(block: Block, axes: Axes, values: Sequence[float]) -> None:
    """Bars start at zero, and leave room for their numbers."""
    low, high = min([0, *values]), max([0, *values])
    high = high if high > low else 1
    inches = block.page.places[axes][2]
    axes.set_xlim(low, high)
    ticks = [tick for tick in axes.get_xticks() if low <= tick <= high * 1.1]
    axes.set_xticks(ticks, [f"{tick:g}".replace("-", "−") for tick in ticks])
    axes.set_xlim(low, low + (high - low) * inches / (inches - NUMBER_INCHES))
