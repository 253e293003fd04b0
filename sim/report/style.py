"""Sizes, fonts, colours and markers."""

import io
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

# Okabe and Ito's colours for colour-blind readers, without the yellow, then Paul Tol's wine and olive.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#999933")
MARKERS = ("o", "s", "D", "^", "P", "p", "h", "<", ">")
DASHES: tuple[Any, ...] = (
    (0, (5, 2)),
    (0, (4, 1.5, 1, 1.5)),
    (0, (2, 1.5)),
    (0, (10, 2.5)),
    (0, (5, 1.5, 1, 1.5, 1, 1.5)),
)
DOTS = (0, (1, 1.6))
INK, GREY, SHADE, ALARM = "#1a1a1a", "#666666", "#e8e8e8", "#b00020"


@dataclass(frozen=True)
class Preset:
    """Lengths are in inches and the font size in points. With no width, the panels set it."""

    width: float | None
    height: float | None
    font: float
    columns: int
    dpi: int = 300
    serif: bool = True


PRESETS = {
    "paper": Preset(None, None, 9, 3, dpi=200),
    "column": Preset(3.25, None, 8, 1),
    "wide": Preset(6.75, None, 9, 3),
    "slide": Preset(40 / 3, 7.5, 20, 3, dpi=144, serif=False),
}


def context(preset: Preset) -> AbstractContextManager[None]:
    """Matplotlib's settings while a figure is built or drawn, whatever the user's own are."""
    unit = preset.font / 9
    settings: dict[str, Any] = {
        "font.family": ["STIXGeneral", "DejaVu Sans"] if preset.serif else ["DejaVu Sans"],
        "mathtext.fontset": "stix" if preset.serif else "dejavusans",
        "font.size": preset.font,
        "axes.titlesize": "medium",
        "axes.titlepad": 4 * unit,
        "axes.linewidth": 0.6 * unit,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.use_mathtext": True,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-4, 5),
        "lines.linewidth": 1.0 * unit,
        "lines.markersize": 4.0 * unit,
        "lines.markeredgewidth": 0.7 * unit,
        "figure.constrained_layout.h_pad": 0.05 * unit,
        "figure.constrained_layout.w_pad": 0.05 * unit,
        "legend.borderaxespad": 0.2,
        "legend.frameon": False,
        "legend.handlelength": 2.2,
        "legend.handletextpad": 0.5,
        "legend.columnspacing": 1.2,
        "legend.labelspacing": 0.3,
        "savefig.dpi": preset.dpi,
        "pdf.fonttype": 42,
        "ps.fonttype": 42,
        "svg.hashsalt": "minimax-sim",
    }
    for tick in ("xtick", "ytick"):
        for rank, length, width in (("major", 3, 0.6), ("minor", 1.6, 0.4)):
            settings |= {f"{tick}.{rank}.size": length * unit, f"{tick}.{rank}.width": width * unit}
    return matplotlib.style.context(["default", settings])


class StyledFigure(Figure):
    """A figure that keeps its fonts when it is saved or shown later, outside `context`."""

    preset = PRESETS["paper"]

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with context(self.preset):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=130)
        return image.getvalue()


def upright(label: str) -> str:
    """Blackboard letters stand upright in print, but lean in these fonts unless told not to."""
    return re.sub(r"\\mathbb\{\w\}", r"\\mathrm{\g<0>}", label)


def ramp(place: int, count: int) -> str:
    """Colours for ordered values, from dark to light, so that the order survives in greyscale."""
    return to_hex(matplotlib.colormaps["viridis"](0.05 + 0.72 * place / max(count - 1, 1)))


def shade(colour: str, place: int, count: int) -> str:
    """Darker to lighter versions of one colour."""
    amount = -0.45 + 0.95 * place / (count - 1) if count > 1 else 0.0
    own = np.array(to_rgb(colour))
    red, green, blue = own + (1 - own) * amount if amount > 0 else own * (1 + amount)
    return to_hex((red, green, blue))
