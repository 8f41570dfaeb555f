"""Panels about genes: markers, likeness to bulk, and differential expression."""

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm, to_hex

from cellgauge.reporting.figures.grids import ROW, fill_of, font_of, label_margin, row_note, row_plots, tiles
from cellgauge.reporting.figures.page import LINE, Block, shortened, text_width
from cellgauge.reporting.figures.style import BATCH_COLOURS, GREY, INK, SCALE, SMALL, WASH, Look
from cellgauge.reporting.figures.subject import Subject
from cellgauge.reporting.figures.words import number

BINS = 45
MOST_INTERSECTIONS = 26
IN_BULK, NOT_IN_BULK = Look(BATCH_COLOURS[0], "s"), Look(BATCH_COLOURS[1], "s")


def markers(block: Block, subject: Subject) -> None:
    """A dot plot of each entrant's own top genes. Those that the first entrant lacks for that type are in bold."""
    tops, levels = subject.detail("markers"), subject.detail("marker_expression")
    first, dots = None, None
    for entrant in subject.entrants:
        block.text(0, 0, entrant.title, weight="bold", **font_of(entrant))
        block.y += LINE + 0.03
        top = entrant.rows(tops)
        if top.empty:
            block.notice(subject.missing(entrant))
            block.y += LINE
            continue
        types, pairs = list(top["celltype"].unique()), list(zip(top["celltype"], top["gene"], strict=True))
        first = first or set(pairs)
        grid = top[["gene"]].assign(x=range(len(top))).merge(entrant.rows(levels))
        margin = label_margin(block, types)
        axes = block.axes(margin, block.width - margin, ROW * len(types))
        largest = (72 * min(ROW, (block.width - margin) / len(top)) * 0.9) ** 2
        heights, sizes = grid["celltype"].map(types.index), largest * grid["share_expressing"]
        dots = axes.scatter(grid["x"], heights, sizes, grid["mean"], cmap=SCALE.reversed(), lw=0, rasterized=True)
        dots.set_clim(min(0, levels["mean"].min()), levels["mean"].max())
        for place, (_, own) in enumerate(top.assign(x=range(len(top))).groupby("celltype", sort=False)):
            axes.axvspan(own["x"].min() - 0.5, own["x"].max() + 0.5, color=WASH, lw=0, zorder=0, visible=place % 2 == 0)
        axes.set(xlim=(-0.5, len(top) - 0.5), ylim=(len(types) - 0.5, -0.5))
        axes.set_yticks(range(len(types)), map(shortened, types))
        axes.set_xticks(range(len(top)), map(shortened, top["gene"]), rotation=90)
        for label, pair in zip(axes.get_xticklabels(), pairs, strict=True):
            label.set_fontweight("normal" if pair in first else "bold")
        block.y += ROW * len(types) + 1.1 * max(text_width(shortened(gene)) for gene in top["gene"]) + 0.1
    if dots:
        block.text(block.width, 0.03, "Dot area: share of cells above zero, from 0 to 1", ha="right")
        block.colour_bar("Mean log expression", dots)


def pseudobulk(block: Block, subject: Subject, *, prefer: str = "") -> None:
    """Each gene's mean over one line's cells against its level in bulk, shaded by the number of genes."""
    table = subject.detail("bulk_genes")
    line, shades = prefer, None
    if not table.empty:
        line = prefer if (table["celltype"] == prefer).any() else table["celltype"].min()
        table = table[table["celltype"] == line]
    for _, genes, (axes,) in tiles(block, subject, table, [f"Bulk, {line}"], scales=True):
        top = max(table["bulk"].max(), table["pseudobulk"].max(), 1)
        counts = np.histogram2d(genes["bulk"], genes["pseudobulk"], BINS, [[0, top]] * 2)[0]
        norm = LogNorm(1, max(10, len(genes) / 10))
        shades = axes.imshow(counts, origin="lower", extent=(0, top, 0, top), norm=norm, interpolation="none")
        with np.errstate(invalid="ignore", divide="ignore"):
            r = genes["bulk"].corr(genes["pseudobulk"])
        axes.set_ylim(0, 1.15 * top)
        axes.text(0.04, 0.99, f"r = {number(r)}", transform=axes.transAxes, va="top", size=SMALL)
        axes.locator_params(nbins=3, integer=True)
    if shades:
        block.text(block.width / 2, -0.05, "Mean log expression of the line's cells", ha="center", size=SMALL)
        block.y += LINE - 0.05
        subject.remarks.append(f"Line {line}; lighter is more genes.")


def upset(block: Block, subject: Subject) -> None:
    """The largest intersections of the genes called in bulk and by each entrant."""
    table, entrants = subject.detail("de_genes"), subject.entrants
    if table.empty:
        return block.notice(subject.all_missing())
    genes = pd.Index(table["gene"].unique())
    own = [entrant.rows(table) for entrant in entrants]
    called = [table["gene"][table["bulk_direction"] != "none"], *(r["gene"][r["direction"] != "none"] for r in own)]
    members = np.array([genes.isin(names) for names in called]).T
    patterns, sizes = np.unique(members, axis=0, return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[:MOST_INTERSECTIONS]
    subject.remarks.append(f"The {len(largest)} largest of {len(sizes):,} intersections.")
    patterns, sizes = patterns[largest], sizes[largest]

    titles = ["Bulk", *(entrant.title for entrant in entrants)]
    margin, totals = label_margin(block, titles), 0.45
    bars = block.axes(margin, block.width - margin - totals, 0.75)
    colours = np.where(patterns[:, 0], IN_BULK.colour, NOT_IN_BULK.colour)
    bars.bar_label(bars.bar(range(len(sizes)), sizes, color=colours), size=SMALL - 1, padding=1)
    bars.set(xlim=(-0.6, len(sizes) - 0.4), ylim=(0, 1.15 * sizes.max()))
    bars.set_axis_off()
    block.text(margin - 0.05, 0.7, "Genes in just these sets", ha="right", va="bottom")
    block.text(block.width, 0.75, "All called", ha="right", va="bottom", size=SMALL)
    block.y += 0.78
    grid = block.axes(margin, block.width - margin - totals, ROW * len(titles))
    grid.set(xlim=bars.get_xlim(), ylim=(len(titles) - 0.5, -0.5))
    grid.set_axis_off()
    for place, (title, entrant) in enumerate(zip(titles, [None, *entrants], strict=True)):
        font, down = font_of(entrant) if entrant else {"weight": "bold"}, (place + 0.5) * ROW
        block.text(margin - 0.05, down, shortened(title), ha="right", va="center", **font)
        if entrant and own[place - 1].empty:
            block.text(block.width, down, subject.missing(entrant), ha="right", va="center", size=SMALL, color=GREY)
            continue
        block.text(block.width, down, f"{members[:, place].sum():,}", ha="right", va="center", size=SMALL)
        grid.scatter(range(len(sizes)), [place] * len(sizes), 14, np.where(patterns[:, place], INK, "#E4E4E4"), lw=0)
    last = len(titles) - 1 - patterns[:, ::-1].argmax(axis=1)
    grid.vlines(range(len(sizes)), patterns.argmax(axis=1), last, color=INK, linewidth=0.5)
    block.y += ROW * len(titles)
    block.legend("Genes", [("called in bulk", IN_BULK), ("not called in bulk", NOT_IN_BULK)])


def overlaps(block: Block, subject: Subject) -> None:
    """The genes called in each direction: how many bulk shares, and what share of the calls that is."""
    table = subject.detail("de_genes")
    for axes, direction in zip(row_plots(block, subject.entrants, ["Up", "Down"]), ("up", "down"), strict=True):
        most = 1
        for place, entrant in enumerate(subject.entrants):
            genes = entrant.rows(table)
            if genes.empty:
                row_note(axes, place, subject.missing(entrant))
                continue
            called, standard = genes["direction"] == direction, genes["bulk_direction"] == direction
            shared, most = (called & standard).sum(), max(most, called.sum(), standard.sum())
            colours = [fill_of(NOT_IN_BULK), IN_BULK.colour]
            axes.barh(place, [called.sum(), shared], 0.72, color=colours)
            axes.vlines(standard.sum(), place - 0.5, place + 0.5, color=INK, linewidth=0.6)
            text = f"{shared:,} shared, precision {number(shared / called.sum())}" if called.any() else "none called"
            axes.text(1, place, text, transform=axes.get_yaxis_transform(), ha="right", va="center", size=SMALL)
        axes.set_xlim(0, 2.15 * most)
        axes.set_xticks([tick for tick in axes.get_xticks() if tick <= 1.15 * most])
    others = NOT_IN_BULK._replace(colour=to_hex(fill_of(NOT_IN_BULK)))
    block.legend("Genes", [("shared with bulk", IN_BULK), ("other calls", others), ("number in bulk", Look(INK, "|"))])
