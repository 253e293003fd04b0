"""Panels of measurements, with their intervals, over theory curves."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from sim.report import ranges, rows, scales, slopes, style, theory
from sim.report.chart import Chart, Panel
from sim.report.pens import MARKS, REGION, Pens, Row

MOST_MARKERS, MOST_VERTICES = 40, 2000


def draw(chart: Chart, axes: Sequence[Axes], unit: float) -> Pens:
    """`unit` is the width of a plain line, in points."""
    pens = Pens(chart)
    falls = chart.layout.selection.table != "thresholds" or rows.risk_falls(chart.results)
    curves = [
        panel.curves
        if chart.plot.curves
        else theory.choose(panel.curves, panel.points, pens.groups, falls=falls)
        for panel in chart.panels
    ]
    log_x = ranges.log_x(chart, pens.groups)
    for ax, panel, own, (log_y, limits) in zip(
        axes, chart.panels, curves, ranges.y_axes(chart, curves, pens.groups, log_x=log_x), strict=True
    ):
        _frame(ax, chart, panel, log_x, log_y, limits)
        _shade(ax, panel.curves, pens, falls)
        for row, line in _lines(own, [*pens.groups, "kind", "estimator", "curve"]):
            _curve(ax, line, row, pens, unit, steps=bool(chart.categories))
        lines = list(_lines(panel.points, [*pens.groups, "estimator"]))
        ends = []
        for index, (row, line) in enumerate(lines):
            if chart.categories and chart.layout.x != "estimator":
                line = line.assign(**{"@x": line["@x"] + 0.6 * ((index + 0.5) / len(lines) - 0.5)})
            pen = pens.point(row)
            traced = ((own["kind"] == "exact") & (own["estimator"] == row["estimator"])).any()
            # Later markers are smaller, so that estimators that agree do not hide each other.
            size = unit * (4.8 - 1.6 * index / (len(lines) - 1) if pens.several and len(lines) > 1 else 4)
            _measurements(ax, line, pen | {"ms": size}, pens, unit, join=not (traced or chart.categories))
            ends.append((line, pen["color"]))
        slopes.annotate(ax, chart, ends)
    return pens


def _lines(frame: pd.DataFrame, keys: list[str]) -> Iterator[tuple[Row, pd.DataFrame]]:
    for values, line in frame.groupby(keys, dropna=False, sort=False):
        yield dict(zip(keys, values, strict=True)), line.sort_values("@x", kind="stable")


def _frame(
    ax: Axes, chart: Chart, panel: Panel, log_x: bool, log_y: bool, limits: tuple[float, float]
) -> None:
    ax.set(xscale="log" if log_x else "linear", yscale="log" if log_y else "linear")
    ax.set_ylim(*limits)
    scales.set_ticks(ax.yaxis, limits, log=log_y)
    if chart.categories:
        step = -(-len(chart.categories) // 20)
        slanted: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
        crowded = sum(map(len, chart.categories[::step])) > 36
        ax.set_xticks(
            range(0, len(chart.categories), step), chart.categories[::step], **(slanted if crowded else {})
        )
        ax.set_xlim(-0.5, len(chart.categories) - 0.5)
        return
    x = scales.finite(panel.leading["@x"], log=log_x)
    if len(x):
        ax.set_xlim(*scales.padded(x.min(), x.max(), log=log_x, margin=0.04))
        scales.set_ticks(ax.xaxis, ax.get_xlim(), log=log_x, whole=bool((x == x.round()).all()))


def _floor(ax: Axes, values: pd.Series) -> np.ndarray:
    """Put what a log axis cannot show far below it, so that a line to it leaves the panel."""
    bottom = ax.get_ylim()[0]
    return np.where(values <= 0, bottom * 1e-12, values) if ax.get_yscale() == "log" else values.to_numpy()


def _shade(ax: Axes, curves: pd.DataFrame, pens: Pens, falls: bool) -> None:
    """Shade what the best lower bound rules out; with several series, what is ruled out for all of them."""
    bounds = curves[(curves["kind"] == "lower") & (curves["estimator"] == "")]
    if bounds.empty:
        return
    best = theory.envelope(bounds, pens.groups, largest=falls)
    side = best["@side"].iloc[0] if len(best) else -1
    forward, back = ax.transScale.transform, ax.transScale.inverted().transform
    edges = [
        forward(np.column_stack([line["@x"], _floor(ax, line["@y"])]))
        for _, line in _lines(best[np.isfinite(best["@y"])], [*pens.groups, "kind"])
    ]
    if not edges:
        return
    x = np.unique(np.concatenate([edge[:, 0] for edge in edges]))
    heights = [np.interp(x, edge[:, 0], edge[:, 1], left=np.nan, right=np.nan) for edge in edges]
    x, y = back(np.column_stack([x, np.min(heights, axis=0) if side < 0 else np.max(heights, axis=0)])).T
    bottom, top = ax.get_ylim()
    if pens.categorical:
        x, y = np.column_stack([x - 0.5, x + 0.5]).ravel(), y.repeat(2)
    if np.isfinite(y).sum() < 2 or not (y > bottom if side < 0 else y < top).any():
        return
    base = top if side > 0 else bottom if ax.get_yscale() == "log" or np.nanmin(y) < 0 else max(bottom, 0)
    ax.fill_between(x, base, y, color=style.SHADE, lw=0, zorder=0, rasterized=len(x) > MOST_VERTICES)
    label = "ruled out in the worst case" if pens.measured else "ruled out"
    pens.explain(REGION, label, Patch(color=style.SHADE, lw=0))


def _curve(ax: Axes, line: pd.DataFrame, row: Row, pens: Pens, unit: float, *, steps: bool) -> None:
    x, y = line["@x"].to_numpy(), _floor(ax, line["@y"])
    bottom, top = ax.get_ylim()
    visible = (y >= bottom) & (y <= top)
    infinite = np.isposinf(y) & (row["kind"] == "exact")
    if not (visible.any() or infinite.any() or ((y < bottom).any() and (y[np.isfinite(y)] > top).any())):
        return
    pen = pens.curve(row, unit)
    if steps:
        x = np.column_stack([x - 0.5, x + 0.5, x + np.nan]).ravel()
        y, infinite = y.repeat(3), infinite.repeat(3)
    alone = np.isfinite(y).sum() == 1
    ax.plot(
        x, y, **pen, marker="_" if alone else "", ms=12 * unit, mew=pen["lw"], zorder=1.5, gid=row["curve"]
    )
    _at_edge(ax, x[infinite], pen["color"], "infinite", pens)


def _spaced(ax: Axes, x: np.ndarray) -> np.ndarray:
    """Which points get a marker: all of a short line, and evenly spaced ones of a long line."""
    if len(x) <= MOST_MARKERS:
        return np.ones(len(x), bool)
    places = (ax.transScale + ax.transLimits).transform(np.column_stack([x, np.ones(len(x))]))[:, 0]
    return np.diff(np.floor(places * MOST_MARKERS), prepend=-np.inf) > 0


def _at_edge(ax: Axes, x: np.ndarray, colour: str, meaning: str, pens: Pens) -> None:
    """Mark the points that have no place on the y axis."""
    if not len(x):
        return
    marker, height = {"infinite": (r"$\infty$", 1.0), "no value": ("x", 1.0), "not above zero": ("1", 0.0)}[
        meaning
    ]
    pen: dict[str, Any] = {"marker": marker, "ls": ""} | (
        {"mew": 0, "ms": 9} if meaning == "infinite" else {}
    )
    x = x[_spaced(ax, x)]
    # Each estimator's marks get a row of their own.
    taken = sum(
        line.get_gid() in ("infinite", "no value") and line.get_color() != colour for line in ax.lines
    )
    y = np.full(len(x), height * (0.98 - 0.045 * min(taken, 4)))
    ax.plot(x, y, color=colour, transform=ax.get_xaxis_transform(), clip_on=False, gid=meaning, **pen)
    pens.explain(MARKS, meaning, Line2D([], [], color=style.GREY, **pen))


def _measurements(ax: Axes, line: pd.DataFrame, pen: Row, pens: Pens, unit: float, *, join: bool) -> None:
    x, y, low, high = (line[name].to_numpy() for name in ("@x", "@y", "@low", "@high"))
    colour = pen["color"]
    hidden = (y <= 0) & (ax.get_yscale() == "log")
    limit = hidden & (high > 0) & np.isfinite(high)
    placed = np.isfinite(y) & ~hidden
    failed = line["failed"].to_numpy() > 0
    doubtful = rows.doubtful(line).to_numpy() & placed
    low, high = _floor(ax, line["@low"]), np.minimum(high, 2 * abs(ax.get_ylim()[1]))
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
                pens.explain(MARKS, meaning, Line2D([], [], ls="", **key))

    mark(placed & marked & ~doubtful, y, "", mec="white", mew=0.35 * unit)
    mark(doubtful & marked, y, "interval not trusted", mfc="white")
    mark(limit & marked, high, "upper limit (95%)", marker="v", mfc="white")
    mark(failed & placed, y, "some replicates failed", marker="x", color=style.ALARM, ms=7 * unit, mew=unit)
    _at_edge(ax, x[np.isposinf(y)], colour, "infinite", pens)
    _at_edge(ax, x[np.isnan(y)], colour, "no value", pens)
    _at_edge(ax, x[(hidden & ~limit) | np.isneginf(y)], colour, "not above zero", pens)
