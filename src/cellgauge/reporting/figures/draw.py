"""Draw one configured figure from the stored tables."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, product
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from matplotlib import style

from cellgauge.reporting.figures.caption import caption, sample_size
from cellgauge.reporting.figures.page import Block, Page
from cellgauge.reporting.figures.panels import boxes, cells, curves, genes, scores, trajectory
from cellgauge.reporting.figures.style import RC
from cellgauge.reporting.figures.subject import Subject
from cellgauge.reporting.results import Results

KINDS: dict[str, Callable[..., None]] = {
    "layout": cells.layout,
    "composition": cells.composition,
    "genes_on_layout": cells.genes_on_layout,
    "removed_type": cells.removed_type,
    "scores": scores.scores,
    "protocols": scores.protocols,
    "score_table": scores.score_table,
    "boxes": boxes.boxes,
    "curves": curves.curves,
    "time": curves.time,
    "losses": curves.losses,
    "markers": genes.markers,
    "pseudobulk": genes.pseudobulk,
    "upset": genes.upset,
    "overlaps": genes.overlaps,
    "pseudotime": trajectory.pseudotime,
    "genes_by_hour": trajectory.genes_by_hour,
}
WHOLE_SWEEP_KINDS = ("curves", "time")
SHARED_KEYS = ("kind", "experiments", "title", "caption", "methods", "labels", "names", "width")


def draw_figure(
    figure: Mapping[str, Any], results: Results, *, png: Path | str, pdf: Path | str, txt: Path | str
) -> None:
    with style.context(["default", RC]):
        page, text = compose(figure, results)
        page.save(png, pdf)
    Path(txt).write_text(text, encoding="utf-8")


def compose(figure: Mapping[str, Any], results: Results) -> tuple[Page, str]:
    """The page with a panel for each experiment that the results hold, and its caption."""
    page, panels = Page(), {}
    letters = chain(ascii_uppercase, map("".join, product(ascii_uppercase, repeat=2)))
    for panel in figure["panels"]:
        for experiments in _experiments(panel, results):
            letter, block = next(letters), page.block(panel.get("width", 1))
            subject = panels[letter] = Subject(results, experiments, panel)
            separator = "\n" if "width" in panel else "; "
            block.heading(letter, panel["title"], separator.join([subject.dataset["title"], sample_size(subject)]))
            _draw_panel(block, subject)
    named = dict.fromkeys(name for panel in figure["panels"] for name in panel["experiments"])
    return page, caption(figure, panels, [name for name in named if not results.experiments(name)])


def _experiments(panel: Mapping[str, Any], results: Results) -> Iterator[list[str]]:
    for stands_for in panel["experiments"]:
        together = defaultdict(list)
        for name in results.experiments(stands_for):
            group = results.provenance["experiments"][name]["group"]
            whole = group and panel["kind"] in WHOLE_SWEEP_KINDS
            together[name.removesuffix(f"-{group}") if whole else name].append(name)
        yield from together.values()


def _draw_panel(block: Block, subject: Subject) -> None:
    if not subject.shapes:
        block.notice(f"Not run: {subject.entry['reason']}")
    elif not subject.entrants:
        block.notice(f"The experiment has none of these methods: {', '.join(subject.panel['methods'])}.")
    else:
        options = {key: value for key, value in subject.panel.items() if key not in SHARED_KEYS}
        KINDS[subject.panel["kind"]](block, subject, **options)
