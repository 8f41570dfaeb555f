"""Colours, markers and type sizes. The hues are Paul Tol's and Okabe and Ito's, made for colour-blind readers."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from matplotlib import colormaps

INK, GREY, PALE, WASH = "#222222", "#777777", "#CCCCCC", "#F2F2F2"
SMALL, NORMAL, LARGE = 6.0, 6.5, 8.0

RC: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": NORMAL,
    "text.parse_math": False,
    "text.color": INK,
    "pdf.fonttype": 42,
    "axes.linewidth": 0.5,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": NORMAL,
    "axes.titley": 1.0,
    "axes.titlepad": 3,
    "axes.labelpad": 2,
    "axes.formatter.useoffset": False,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.2,
    "lines.markeredgewidth": 0.6,
    "patch.linewidth": 0.5,
    "hatch.linewidth": 0.5,
    **{
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in {"labelsize": SMALL, "major.size": 2, "major.width": 0.5, "major.pad": 1.5}.items()
    },
}


class Look(NamedTuple):
    colour: str
    marker: str = "o"
    line: str = "none"
    filled: bool = True


TYPE_COLOURS = (
    *("#332288", "#DDCC77", "#88CCEE", "#CC6677", "#117733", "#AA4499", "#44AA99", "#882255", "#999933"),
    *("#000000", "#EE7733", "#0077BB", "#FFAABB", "#663300", "#44DD66", "#AA99FF", "#CC1100", "#555555"),
)
BATCH_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#000000", "#56B4E9", "#D55E00")
MARKERS = "o^sDvPX"
SAFE_HUES = 9
UNLABELLED = Look(PALE)
# In steps, since a palette PNG would band a smooth scale unevenly.
SCALE = colormaps["viridis"].resampled(8)

METHODS = {
    "imaae": ("IMAAE", Look("#D55E00")),
    "scgen": ("scGen", Look("#332288", "s")),
    "mnn": ("MNN", Look("#DDCC77", "^")),
    "imap": ("iMAP", Look("#117733", "D")),
    "scalex": ("SCALEX", Look("#AA4499", "v")),
    "harmony": ("Harmony", Look("#0077BB", "P")),
    "combat": ("ComBat", Look("#999933", "X")),
    "scanorama": ("Scanorama", Look("#882255", "<")),
    "scvi": ("scVI", Look("#88CCEE", ">")),
    "scanvi": ("scANVI", Look("#44AA99", "p")),
    "scmultigan": ("scMultiGAN", Look("#D55E00")),
    "enhance": ("ENHANCE", Look("#0077BB", "s")),
    "autoimpute": ("AutoImpute", Look("#DDCC77", "^")),
    "deepimpute": ("DeepImpute", Look("#117733", "D")),
    "scimpute": ("scImpute", Look("#AA4499", "v")),
    "scigans": ("scIGANs", Look("#332288", "P")),
    "magic": ("MAGIC", Look("#88CCEE", "X")),
    "imaae-robust": ("IMAAE robust (ours)", Look("#EE3377", "h")),
    "scmultigan-calibrated": ("scMultiGAN calibrated (ours)", Look("#EE3377", "h")),
}
CONTROL_MARKERS = {"raw": "o", "uncorrected": "o", "full": "*", "gene-mean": "s", "label-fill": "^", "diffusion": "D"}


def method_title(method: str) -> str:
    family, variant = _family(method)
    return f"{METHODS[family][0]} {variant}".strip() if family in METHODS else method


def method_look(method: str, *, control: bool) -> Look:
    """The name alone decides, so a method looks the same in every preset. A variant keeps its method's colour."""
    family, variant = _family(method)
    draw = zlib.crc32(method.encode())
    if control:
        return Look(GREY, CONTROL_MARKERS.get(method, "v"))
    if family in METHODS:
        return METHODS[family][1]._replace(marker="*") if variant else METHODS[family][1]
    return Look(TYPE_COLOURS[draw % SAFE_HUES], "hdH8"[draw % 4])


def _family(method: str) -> tuple[str, str]:
    family, _, variant = (method, "", "") if method in METHODS else method.partition("-")
    return family, variant


def category_looks(names: Iterable[str], colours: Sequence[str]) -> dict[str, Look]:
    """A look for each name, in alphabetical order. Past the hues that all readers tell apart, the marker changes."""
    shapes_after = min(SAFE_HUES, len(colours))
    return {
        name: Look(colours[place % len(colours)], MARKERS[place // shapes_after % len(MARKERS)])
        for place, name in enumerate(sorted(set(names) - {""}))
    } | {"": UNLABELLED}
