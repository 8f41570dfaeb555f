"""Panels of a time course: pseudotime and genes against the true hour, and the principal graph."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex

from cellgauge.reporting.figures.grids import draw_boxes, points, tiles
from cellgauge.reporting.figures.page import Block
from cellgauge.reporting.figures.style import INK, SMALL, Look
from cellgauge.reporting.figures.subject import Subject
from cellgauge.reporting.figures.words import number


def pseudotime(block: Block, subject: Subject) -> None:
    """Pseudotime by hour, and the cells' UMAP with the graph that it was measured along."""
    table, graphs = subject.detail("pseudotime"), subject.detail("principal_graph")
    looks = _hour_looks(table)
    for entrant, cells, (times, graph) in tiles(block, subject, table, ["Pseudotime", "Graph"]):
        _by_hour(times, cells, "pseudotime", looks)
        times.margins(y=0.05)
        times.set_ylim(top=times.get_ylim()[1] * 1.18)
        if len(r := subject.overall(entrant, "pseudotime_pearson")):
            times.text(0.04, 0.96, f"r = {number(r.mean())}", transform=times.transAxes, va="top", size=SMALL)
        points(graph, cells, "hour", looks)
        segments = entrant.rows(graphs)[["x0", "y0", "x1", "y1"]].to_numpy().reshape(-1, 2, 2)
        graph.add_collection(LineCollection(list(segments), colors=INK, linewidths=0.6))
    _legend(block, looks)


def genes_by_hour(block: Block, subject: Subject) -> None:
    """Each stored gene by hour. A gene has one scale for all entrants."""
    times, table = subject.detail("pseudotime"), subject.detail("expression")
    if times.empty or table.empty:
        return block.notice(subject.all_missing())
    table = table.merge(times[["cell", "hour"]].drop_duplicates("cell"))
    genes, looks = list(table["gene"].unique()), _hour_looks(times)
    rows: list[list[Axes]] = []
    for _, cells, column in tiles(block, subject, table, genes, aspect=0.6):
        for axes, gene in zip(column, genes, strict=True):
            _by_hour(axes, cells[cells["gene"] == gene], "value", looks)
        rows.append(column)
    for same_gene in zip(*rows, strict=True):
        top = max(axes.get_ylim()[1] for axes in same_gene)
        for axes in same_gene:
            axes.set_ylim(-0.04 * top, top)
        same_gene[0].text(0.03, 0.97, f"0 to {top:.1f}", transform=same_gene[0].transAxes, va="top", size=SMALL - 1)
    _legend(block, looks)


def _hour_looks(table: pd.DataFrame) -> dict[float, Look]:
    hours = [] if table.empty else sorted(table["hour"].dropna().unique())
    colours = colormaps["viridis"](np.linspace(0, 0.92, len(hours)))
    return {hour: Look(to_hex(colour)) for hour, colour in zip(hours, colours, strict=True)}


def _by_hour(axes: Axes, cells: pd.DataFrame, column: str, looks: Mapping[float, Look]) -> None:
    groups = cells.dropna(subset=column).groupby("hour")[column]
    draw_boxes(axes, [(list(looks).index(hour), values, looks[hour]) for hour, values in groups], 0.7, upright=True)


def _legend(block: Block, looks: Mapping[float, Look]) -> None:
    if looks:
        block.legend("Hour (boxes from left to right)", [(f"{hour:g}", look) for hour, look in looks.items()])
