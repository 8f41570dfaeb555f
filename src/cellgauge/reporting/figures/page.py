"""A page of fixed width that grows downwards. Everything is placed in inches, so no layout solver has to run."""

import textwrap
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D
from PIL import Image

from cellgauge.reporting.figures.style import GREY, LARGE, NORMAL, PALE, SMALL, WASH, Look

WIDTH, MARGIN, GAP, LINE = 7.2, 0.08, 0.14, 0.115
PRINTED_HEIGHT = 10.0
DPI = 200
EXACT_COLOURS, BLENDED_COLOURS = 48, 112
LONGEST_NAME = 56


def text_width(text: str) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(size=NORMAL), ismath=False)[0] / 72


def shortened(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def wrapped(text: str, width: float, size: float = NORMAL) -> str:
    characters = max(4, int(width * 72 / (0.56 * size)))
    return "\n".join(textwrap.fill(line, characters) for line in text.split("\n"))


def height_of(texts: Iterable[str]) -> float:
    return LINE * max((text.count("\n") + 1 for text in texts), default=0)


def line_style(look: Look) -> dict[str, Any]:
    face = look.colour if look.filled else "white"
    return {"color": look.colour, "marker": look.marker, "linestyle": look.line, "markerfacecolor": face}


def _with_palette(image: Image.Image) -> Image.Image:
    """The commonest colours are kept exactly, since quantising alone tints the page and its greys."""
    blended = image.quantize(BLENDED_COLOURS, Image.Quantize.FASTOCTREE)
    indices, pixels = np.array(blended), np.asarray(image.convert("RGBX")).view(np.uint32)[..., 0]
    colours, counts = np.unique(pixels, return_counts=True)
    exact = colours[np.argsort(-counts, kind="stable")[:EXACT_COLOURS]]
    for place, colour in enumerate(exact):
        indices[pixels == colour] = BLENDED_COLOURS + place
    palette = np.resize(np.array(blended.getpalette(), dtype=np.uint8), (BLENDED_COLOURS, 3))
    result = Image.fromarray(indices)
    result.putpalette(np.vstack([palette, exact.view(np.uint8).reshape(-1, 4)[:, :3]]).tobytes())
    return result


class Page:
    def __init__(self) -> None:
        self.figure = Figure(dpi=DPI)
        self.from_top = Affine2D().scale(1, -1)
        self.inches = self.from_top + self.figure.dpi_scale_trans
        self.places: dict[Axes, tuple[float, float, float, float]] = {}
        self._blocks: list[Block] = []

    def block(self, share: float) -> "Block":
        """Room for a panel with this share of the width: beside the last one if it fits, and otherwise below."""
        width = share * (WIDTH - 2 * MARGIN + GAP) - GAP
        left, top = MARGIN, self._bottom() + GAP
        if self._blocks and (last := self._blocks[-1]).left + last.width + GAP + width < WIDTH:
            left, top = last.left + last.width + GAP, last.top
        self._blocks.append(Block(self, left, top, width))
        return self._blocks[-1]

    def save(self, png: Path | str, pdf: Path | str) -> None:
        """One PNG, and a PDF that breaks between panels where they would overrun a printed page."""
        self._show(0, self._bottom() + MARGIN)
        pixels, size = FigureCanvasAgg(self.figure).print_to_buffer()
        _with_palette(Image.frombytes("RGBA", size, pixels).convert("RGB")).save(png, "png", dpi=(DPI, DPI))
        # Hard-edged points have few colours, which makes the PDF's embedded images several times smaller.
        for collection in (each for axes in self.places for each in axes.collections if each.get_rasterized()):
            collection.set_antialiased(False)
        with PdfPages(pdf, metadata={"CreationDate": None}) as pages:
            for top, bottom in self._sheets():
                self._show(top, bottom)
                pages.savefig(self.figure, dpi=DPI)

    def _sheets(self) -> list[tuple[float, float]]:
        sheets: list[tuple[float, float]] = []
        for top, row in groupby(self._blocks, key=lambda block: block.top):
            bottom = max(block.y for block in row) + MARGIN
            fits = sheets and bottom - sheets[-1][0] <= PRINTED_HEIGHT
            sheets.append((sheets.pop()[0] if fits else top - MARGIN, bottom))
        return sheets

    def _show(self, top: float, bottom: float) -> None:
        height = bottom - top
        self.figure.set_size_inches(WIDTH, height)
        self.from_top.clear().scale(1, -1).translate(0, bottom)
        for axes, (left, start, across, down) in self.places.items():
            axes.set_position((left / WIDTH, (bottom - start - down) / height, across / WIDTH, down / height))
            axes.set_visible(top <= start < bottom)
        for text in self.figure.texts:
            text.set_visible(top <= text.get_position()[1] < bottom)

    def _bottom(self) -> float:
        return max((block.y for block in self._blocks), default=MARGIN - GAP)


class Block:
    """One panel's strip of the page. `x` counts from its left edge; `y` is how far down the page it has got."""

    def __init__(self, page: Page, left: float, top: float, width: float) -> None:
        self.page, self.left, self.top, self.width = page, left, top, width
        self.y = top

    def axes(self, x: float, width: float, height: float) -> Axes:
        axes = self.page.figure.add_axes((0, 0, 1, 1))
        self.page.places[axes] = (self.left + x, self.y, width, height)
        return axes

    def text(self, x: float, down: float, text: str, **style: Any) -> None:
        style.setdefault("va", "top")
        self.page.figure.text(self.left + x, self.y + down, text, transform=self.page.inches, **style)

    def heading(self, letter: str, title: str, data: str) -> None:
        self.text(0, 0, letter, size=LARGE + 1, weight="bold")
        title, data = wrapped(title, self.width - 0.2, LARGE + 0.5), wrapped(data, self.width - 0.2)
        self.text(0.2, 0.005, title, size=LARGE - 0.5, weight="bold")
        self.y += 1.2 * height_of([title])
        self.text(0.2, 0, data, color=GREY)
        self.y += height_of([data]) + 0.05

    def notice(self, text: str) -> None:
        """A labelled empty panel."""
        text = wrapped(textwrap.shorten(text, 400), self.width - 0.2)
        height = height_of([text]) + 0.2
        box = Rectangle((self.left, self.y), self.width, height, facecolor=WASH, edgecolor=PALE, linestyle="--")
        box.set_transform(self.page.inches)
        self.page.figure.add_artist(box)
        self.text(self.width / 2, height / 2, text, ha="center", va="center")
        self.y += height

    def legend(self, title: str, entries: Iterable[tuple[str, Look]]) -> None:
        """Entries flow like words, so that the legend's height is known and any label is shown as it is."""
        self.y += 0.03
        self.text(0, LINE / 2, title, va="center", weight="bold")
        x = indent = 1.15 * text_width(title) + 0.1
        for label, look in entries:
            name, key = shortened(label), 0.1 if look.line == "none" else 0.28
            needed = key + text_width(name) + 0.15
            if x > indent and x + needed > self.width + 0.1:
                x, self.y = indent, self.y + LINE
            across = [self.left + x + key * part for part in (0, 0.45, 0.9)]
            mark = Line2D(across, [self.y + LINE / 2] * 3, markevery=[1], markersize=4, **line_style(look))
            mark.set_transform(self.page.inches)
            self.page.figure.add_artist(mark)
            self.text(x + key + 0.02, LINE / 2, name, va="center")
            x += needed
        self.y += LINE

    def colour_bar(self, title: str, colours: ScalarMappable) -> None:
        self.y += 0.05
        self.text(0, 0.035, title, va="center", weight="bold")
        axes = self.axes(1.15 * text_width(title) + 0.15, 1.1, 0.07)
        self.page.figure.colorbar(colours, cax=axes, orientation="horizontal", ticks=MaxNLocator(4))
        axes.tick_params(labelsize=SMALL)
        self.y += 0.2
