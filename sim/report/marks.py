"""Measurements with their intervals, and the marks for those that are not plain numbers."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from sim.report import rows, style
from sim.report.pens import MARKS, Pens, Row

MOST_MARKERS, MOST_VERTICES = 40, 2000


def floored(ax: Axes, values: pd.Series) -> np.ndarray:
    """Put what a log axis cannot show far below it, so that a line to it leaves the panel."""
    bottom = ax.get_ylim()[0]
    return np.where(values <= 0, bottom * 1e-12, values) if ax.get_yscale() == "log" else values.to_numpy()


def _spaced(ax: Axes, x: np.ndarray) -> np.ndarray:
    """Which points get a marker: all of a short line, and evenly spaced ones of a long line."""
    if len(x) <= 1.5 * MOST_MARKERS:
        return np.ones(len(x), bool)
    places = (ax.transScale + ax.transLimits).transform(np.column_stack([x, np.ones(len(x))]))[:, 0]
    return np.diff(np.floor(places * MOST_MARKERS), prepend=-np.inf) > 0


def at_edge(ax: Axes, x: np.ndarray, colour: str, meaning: str, pens: Pens) -> None:
    """Mark the points that have no place on the y axis."""
    if not len(x):
        return
    marker, height = {"infinite": (r"$\infty$", 1.0), "no value": ("x", 1.0), "not above zero": ("1", 0.0)}[
        meaning
    ]
    pen: dict[str, Any] = {"marker": marker, "ls": ""} | (
        {"mew": 0, "ms": 2.2 * rcParams["lines.markersize"]} if meaning == "infinite" else {}
    )
    x = x[_spaced(ax, x)]
    # Each estimator's marks get a row of their own.
    taken = sum(
        line.get_gid() in ("infinite", "no value") and line.get_color() != colour for line in ax.lines
    )
    y = np.full(len(x), height * (0.98 - 0.045 * min(taken, 4)))
    ax.plot(x, y, color=colour, transform=ax.get_xaxis_transform(), clip_on=False, gid=meaning, **pen)
    pens.explain(MARKS, meaning.capitalize(), Line2D([], [], color=style.GREY, **pen))


def measurements(
    ax: Axes, line: pd.DataFrame, pen: Row, pens: Pens, unit: float, *, join: bool, outlined: bool
) -> None:
    x, y, low, high = (line[name].to_numpy() for name in ("@x", "@y", "@low", "@high"))
    colour = pen["color"]
    floor = 0 if ax.get_yscale() == "log" else -np.inf
    placed = np.isfinite(y) & (y > floor)
    # A finite measurement with no place on the axis, such as 0 or 1/0, is shown by one end of its interval.
    end = np.where(y <= floor, high, np.where(np.isposinf(y), low, np.nan))
    limit = np.isfinite(end) & (end > floor) & np.isfinite(line["value"].to_numpy())
    failed = line["failed"].to_numpy() > 0
    doubtful = rows.doubtful(line).to_numpy() & placed
    reach = 2 * np.abs(ax.get_ylim()).max()
    low, high = np.maximum(floored(ax, line["@low"]), -reach), np.minimum(high, reach)
    marked = _spaced(ax, x)
    dense = not marked.all()
    if join or dense:
        ax.plot(x, np.where(placed, y, np.nan), color=colour, lw=0.6 * unit, alpha=0.45, zorder=2)
    if dense:
        ax.fill_between(
            x, low, high, where=placed, color=colour, alpha=0.25, lw=0, rasterized=len(x) > MOST_VERTICES
        )
    else:
        ax.vlines(
            x[placed], low[placed], high[placed], color=colour, lw=0.8 * unit, zorder=2.5, gid="interval"
        )

    def mark(chosen: np.ndarray, heights: np.ndarray, meaning: str, **look: Any) -> None:
        if chosen.any():
            ax.plot(x[chosen], heights[chosen], ls="", zorder=3, gid=meaning or "measured", **(pen | look))
            if meaning:
                key: Row = {"marker": "o", "color": style.GREY} | look
                pens.explain(MARKS, meaning.capitalize(), Line2D([], [], ls="", **key))

    mark(placed & marked & ~doubtful, y, "", mec="white", mew=0.45 * unit * outlined)
    mark(doubtful & marked, y, "interval not trusted", mfc="white")
    mark(limit & marked & (y <= floor), end, "upper limit (95%)", marker="v", mfc="white")
    mark(limit & marked & (y > floor), end, "lower limit (95%)", marker=r"$\uparrow$", ms=8 * unit, mew=0)
    cross = {"marker": "x", "color": style.ALARM, "ms": 7 * unit, "mew": unit}
    mark(failed & (placed | limit), np.where(limit, end, y), "some replicates failed", **cross)
    at_edge(ax, x[np.isposinf(y) & ~limit], colour, "infinite", pens)
    at_edge(ax, x[np.isnan(y)], colour, "no value", pens)
    at_edge(ax, x[(y <= floor) & ~limit], colour, "not above zero", pens)
