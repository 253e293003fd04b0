"""Legends stand outside the panels, so that they cover no data."""

import math
from collections.abc import Iterator

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

Entry = tuple[Artist, str]


def beside(ax: Axes, sections: list[list[Entry]]) -> None:
    if sections:
        handles, texts = zip(*(entry for section in sections for entry in section), strict=True)
        ax.legend(handles, texts, loc="upper left", bbox_to_anchor=(1.12, 1), frameon=False)


def below(figure: Figure, sections: list[list[Entry]], title: str) -> float:
    """Put the legend under the panels, in as few rows as fit, and return its height in inches."""
    if not sections and not title:
        return 0.0
    for entries, columns in _arrangements(sections or [[(Line2D([], [], ls=""), "")]]):
        handles, texts = zip(*entries, strict=True)
        legend = figure.legend(handles, texts, loc="outside lower center", ncols=columns, title=title or None)
        box = legend.get_window_extent()
        if box.width <= 0.98 * figure.bbox.width or columns == 1:
            break
        legend.remove()
    return box.height / figure.dpi


def _arrangements(sections: list[list[Entry]]) -> Iterator[tuple[list[Entry], int]]:
    """Entries and a number of columns, best first. A new column for each section is worth one more row."""
    plain = [entry for section in sections for entry in section]
    blank: Entry = (Line2D([], [], ls=""), "")
    for depth in range(math.ceil(len(plain) / 6), len(plain) + 1):
        if depth == 1:
            yield plain, len(plain)
        for rows in (depth, depth + 1):
            padded = [entry for section in sections for entry in section + [blank] * (-len(section) % rows)]
            if rows <= max(map(len, sections)):
                yield padded, len(padded) // rows
        yield plain, math.ceil(len(plain) / depth)
