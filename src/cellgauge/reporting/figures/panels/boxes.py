"""Box plots of a detail table, with a row for each entrant."""

from collections.abc import Mapping
from typing import Any

from cellgauge.reporting.figures.grids import ROW, draw_boxes, key, row_note, row_plots
from cellgauge.reporting.figures.page import Block, shortened
from cellgauge.reporting.figures.subject import Subject


def boxes(
    block: Block,
    subject: Subject,
    *,
    table: str,
    value: str,
    by: str,
    where: Mapping[str, Any] | None = None,
    prefer: str | None = None,
    split_types: bool = False,
) -> None:
    """A plot for each value of the column `by`, or for one alone: `prefer` if the data has it, else the first."""
    rows = subject.detail(table, **where or {})
    if rows.empty:
        return block.notice(subject.all_missing())
    facets = list(rows[by].unique()) if split_types else sorted(rows[by].unique())
    if prefer:
        facets = [prefer if prefer in facets else facets[0]]
    rows = rows.dropna(subset=value)
    types = sorted(rows["celltype"].unique()) if split_types else []
    looks = subject.looks("celltype") if split_types else {}
    titles = [shortened(str(facet)) or "unlabelled" for facet in facets]
    plots = row_plots(block, subject.entrants, titles, row=ROW * max(1, 0.7 * len(types)))
    width = 0.7 / max(1, len(types))
    for axes, facet in zip(plots, facets, strict=True):
        shown, drawn = rows[rows[by] == facet], []
        for place, entrant in enumerate(subject.entrants):
            own = entrant.rows(shown)
            if own.empty:
                row_note(axes, place, subject.missing(entrant))
            elif split_types:
                for name, cells in own.groupby("celltype"):
                    drawn.append((place - 0.35 + width * (types.index(name) + 0.5), cells[value], looks[name]))
            else:
                drawn.append((place, own[value], entrant.look))
        draw_boxes(axes, drawn, width * 0.9, upright=False)
    if split_types:
        key(block, "Cell type", rows["celltype"], looks)
    else:
        low, high = min(axes.get_xlim()[0] for axes in plots), max(axes.get_xlim()[1] for axes in plots)
        for axes in plots:
            axes.set_xlim(low, high)
