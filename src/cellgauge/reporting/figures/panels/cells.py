"""Panels with a point for each cell."""

from collections.abc import Sequence

import numpy as np

from cellgauge.reporting.figures.grids import frame, key, label_margin, points, tiles, vacant
from cellgauge.reporting.figures.page import LINE, Block, shortened
from cellgauge.reporting.figures.style import BATCH_COLOURS, PALE, SCALE, SMALL, Look
from cellgauge.reporting.figures.subject import Subject
from cellgauge.reporting.figures.words import COLOURINGS, LAYOUTS, number

LARGEST_Z = 2
TILE = 1.15


def layout(
    block: Block, subject: Subject, *, layout: str = "umap", colours: Sequence[str] = ("batch", "celltype")
) -> None:
    """Each entrant's layout, once for each colouring."""
    if layout not in subject.entry["layouts"]:
        return block.notice(f"The experiment has no layout of the kind {layout}.")
    table = subject.detail("layout", kind=layout)
    looks = {name: subject.looks(name, table.get(name, ())) for name in colours}
    views = [f"{LAYOUTS[layout]}, {COLOURINGS[name].lower()}" for name in colours]
    for _, cells, column in tiles(block, subject, table, views):
        for axes, name in zip(column, colours, strict=True):
            points(axes, cells, name, looks[name])
    if not table.empty:
        for name in colours:
            key(block, COLOURINGS[name], table[name], looks[name])
        if (drawn := table["cell"].nunique()) < subject.shapes[0][0]:
            subject.remarks.append(f"A random {drawn:,} of the cells are shown.")


def composition(block: Block, subject: Subject) -> None:
    """The cells of each batch by type, and the first entrant's UMAP by batch and by type."""
    counts, entrant = subject.detail("composition"), subject.entrants[0]
    cells = entrant.rows(subject.detail("layout", kind="umap"))
    looks = {column: subject.looks(column, cells.get(column, ())) for column in COLOURINGS}
    block.y += LINE
    if not counts.empty:
        table = counts.pivot_table("cells", "batch", "celltype", aggfunc="sum", fill_value=0)
        margin, places = label_margin(block, list(table.index)), np.arange(len(table))
        bars = block.axes(margin, block.width - margin - 2 * TILE - 0.25, TILE - 0.14)
        for celltype, start in (table.cumsum(axis=1) - table).items():
            look = looks["celltype"][celltype]
            hatch = None if look.marker == "o" else "//////"
            bars.barh(places, table[celltype], left=start, color=look.colour, edgecolor="white", lw=0.2, hatch=hatch)
        bars.set_yticks(places, map(shortened, table.index))
        bars.set(title="Cells", ylim=(len(table) - 0.5, -0.5))
    for place, (column, title) in enumerate(COLOURINGS.items()):
        axes = block.axes(block.width - (2 - place) * (TILE + 0.05) + 0.05, TILE, TILE)
        axes.set_title(f"UMAP by {title.lower()}")
        frame(axes)
        if cells.empty:
            vacant(axes, subject.missing(entrant))
        else:
            points(axes, cells, column, looks[column])
    block.y += TILE + 0.02
    if not counts.empty:
        for column, title in COLOURINGS.items():
            key(block, title, counts[column], looks[column])


def genes_on_layout(block: Block, subject: Subject, *, genes: Sequence[str]) -> None:
    """Each entrant's UMAP by type, and by the Z-score of each gene."""
    places, levels = subject.detail("layout", kind="umap"), subject.detail("expression", gene=list(genes))
    stored = [] if levels.empty else [gene for gene in genes if gene in set(levels["gene"])]
    if lacking := [gene for gene in genes if gene not in stored]:
        subject.remarks.append(f"No expression is stored for {', '.join(lacking)}.")
    looks, colours = subject.looks("celltype"), None
    for entrant, cells, (by_type, *by_gene) in tiles(block, subject, places, ["Cell type", *stored]):
        points(by_type, cells, "celltype", looks)
        own = entrant.rows(levels)
        for axes, gene in zip(by_gene, stored, strict=True):
            shown = cells.merge(own[own["gene"] == gene].drop_duplicates("cell")[["cell", "value"]])
            if shown.empty:
                vacant(axes, subject.missing(entrant))
                continue
            shown["z"] = (shown["value"] - shown["value"].mean()) / (shown["value"].std(ddof=0) or 1)
            colours = points(axes, shown, "z", None, cmap=SCALE, vmin=-LARGEST_Z, vmax=LARGEST_Z)
    if not places.empty:
        key(block, "Cell type", places["celltype"], looks)
    if colours:
        block.colour_bar("Z-score", colours)


def removed_type(block: Block, subject: Subject) -> None:
    """A type's corrected cells, beside the real cells of that type that were taken from the other batch."""
    table = subject.detail("removed_type")
    looks = {"corrected": Look(BATCH_COLOURS[1]), "removed": Look(BATCH_COLOURS[0], "^"), "other": Look(PALE)}
    for entrant, cells, (axes,) in tiles(block, subject, table, ["t-SNE"]):
        own = cells["celltype"].isin(cells["celltype"][cells["source"] == "removed"])
        points(axes, cells.assign(source=cells["source"].where(own, "other")), "source", looks)
        if len(distances := subject.overall(entrant, "removed_type_distance")):
            text = f"distance {number(distances.mean())}"
            axes.text(0.5, -0.03, text, transform=axes.transAxes, ha="center", va="top", size=SMALL)
    if not table.empty:
        block.y += LINE
        celltype = table["celltype"][table["source"] == "removed"].iloc[0]
        names = f"{celltype}, corrected", f"{celltype}, real and never shown", "other types"
        block.legend("Cells", zip(names, looks.values(), strict=True))
