"""Line plots: a score along a sweep, running time against cells, and training losses."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from cellgauge.reporting.figures.grids import evenly
from cellgauge.reporting.figures.page import LINE, Block, height_of, line_style, wrapped
from cellgauge.reporting.figures.style import GREY, Look
from cellgauge.reporting.figures.subject import Entrant, Subject
from cellgauge.reporting.figures.words import metric_title

TICK_ROOM = 0.42
# The tables keep two decimals of a second, and a log scale has no zero.
SHORTEST_TIME = 0.01


def curves(block: Block, subject: Subject, *, axis: str, metrics: Sequence[str] | None = None) -> None:
    """Each score against its group: the value of a sweep, or a share of the cells."""
    if not (metrics := subject.scored(metrics)):
        return block.notice(subject.all_missing())
    drawn: set[Entrant] = set()
    for axes, metric in zip(_plots(block, [*map(metric_title, metrics)], axis, 1.5), metrics, strict=True):
        series = {}
        for entrant in subject.entrants:
            rows = subject.values(entrant, metric)
            series[entrant] = rows["value"].groupby(pd.to_numeric(rows["group"], errors="coerce"))
            if not series[entrant].ngroups:
                subject.missing(entrant, metric)
        drawn |= _lines(axes, series)
    _legend(block, subject, drawn, metrics[0])


def time(block: Block, subject: Subject) -> None:
    """Seconds against cells, on log scales."""
    cells = {name: entry["shape"][0] for name, entry in subject.experiments.items() if entry["status"] == "ok"}
    finished = subject.runs[subject.runs["status"] == "ok"]
    runs = {entrant: entrant.rows(finished) for entrant in subject.entrants}
    series = {
        entrant: own["seconds"].clip(lower=SHORTEST_TIME).groupby(own["experiment"].map(cells))
        for entrant, own in runs.items()
    }
    if all(own.empty for own in runs.values()):
        return block.notice(subject.all_missing())
    facts = [run for run in subject.results.provenance["runs"] if run["experiment"] in cells]
    machines = dict.fromkeys(
        f"{run['hardware']}, {run['threads']} thread{'s' * (run['threads'] > 1)}"
        for run in facts
        if run["method"] in subject.methods
    )
    subject.remarks.append(f"Wall time on {'; '.join(machines)}.")
    (axes,) = _plots(block, [f"Seconds on {'; '.join(machines)}"], "Cells", 1.7)
    axes.set(xscale="log", yscale="log")
    drawn = _lines(axes, series)
    axes.set_xticks(list(cells.values()), [f"{count:,}" for count in cells.values()])
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:,g}")
    for scale in (axes.xaxis, axes.yaxis):
        scale.set_minor_locator(NullLocator())
    _legend(block, subject, drawn, "seconds")


def losses(block: Block, subject: Subject) -> None:
    """Each recorded loss against the training step. Methods differ in their losses, so each has its own plots."""
    table = subject.detail("losses")
    for method in subject.methods:
        runs = [entrant for entrant in subject.entrants if entrant.method == method]
        entries, plots = [], {}
        if names := [] if table.empty else list(table["loss"][table["method"] == method].unique()):
            plots = dict(
                zip(names, _plots(block, [name.replace("_", " ") for name in names], "Step", 0.9), strict=True)
            )
        for place, entrant in enumerate(runs):
            # Dashes are lost in a noisy curve, so a method's runs are told apart by shade.
            shade = 1 - 0.8 * place / max(1, len(runs) - 1)
            look, rows = Look(to_hex(shade * to_rgba_array(entrant.look.colour)[0, :3]), "", "-"), entrant.rows(table)
            if rows.empty:
                entries.append(_absent(entrant, subject.missing(entrant)))
                continue
            for name, curve in rows.groupby("loss"):
                plots[name].plot(curve["step"], curve["value"], **line_style(look), linewidth=0.6)
            entries.append((entrant.title, look))
        block.legend("", entries)
        block.y += LINE / 2


def _absent(entrant: Entrant, word: str) -> tuple[str, Look]:
    return f"{entrant.title}: {word}", Look(GREY, "x")


def _plots(block: Block, titles: Sequence[str], axis: str, height: float) -> list[Axes]:
    lines = evenly(titles, max(1, int(block.width / 1.6)))
    pitch = block.width / len(lines[0])
    plots = []
    for line in lines:
        headers = [wrapped(title, pitch - TICK_ROOM) for title in line]
        block.y += height_of(headers) + 0.02
        for place, header in enumerate(headers):
            axes = block.axes(place * pitch + TICK_ROOM, pitch - TICK_ROOM - 0.08, height)
            axes.set(title=header, xlabel=axis)
            axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            plots.append(axes)
        block.y += height + 2 * LINE + 0.07
    return plots


def _lines(axes: Axes, series: Mapping[Entrant, Any]) -> set[Entrant]:
    """The mean at each place, and the range of the seeds. Gives the entrants that had anything to draw."""
    summaries = {entrant: groups.agg(["mean", "min", "max"]) for entrant, groups in series.items() if groups.ngroups}
    places = sorted({place for summary in summaries.values() for place in summary.index})
    for entrant, summary in summaries.items():
        # A place with no result breaks the line.
        axes.plot(places, summary["mean"].reindex(places), **line_style(entrant.look))
        axes.vlines(summary.index, summary["min"], summary["max"], color=entrant.look.colour, linewidth=0.6)
    axes.set_xticks(places, [f"{place:g}" for place in places])
    return set(summaries)


def _legend(block: Block, subject: Subject, drawn: set[Entrant], metric: str) -> None:
    entries = []
    for entrant in subject.entrants:
        lost = entrant.rows(subject.runs)["status"].ne("ok").sum()
        if entrant in drawn:
            entries.append((entrant.title + f" ({lost} missing)" * bool(lost), entrant.look))
        else:
            entries.append(_absent(entrant, subject.missing(entrant, metric)))
    block.legend("", entries)
