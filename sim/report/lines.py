"""Panels of measurements, with their intervals, over theory curves."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from sim.report import marks, ranges, scales, slopes, style, theory
from sim.report.chart import Chart, Panel, within
from sim.report.pens import REGION, Pens, Row


def draw(chart: Chart, axes: Sequence[Axes], unit: float) -> Pens:
    """`unit` is the width of a plain line, in points."""
    pens = Pens(chart)
    chosen = pd.concat([panel.curves for panel in chart.panels], ignore_index=True)
    if not chart.plot.curves:
        points = pd.concat([panel.points for panel in chart.panels])
        chosen = theory.choose(chosen, points, pens.groups)
    curves = [chosen[chosen["@panel"] == index] for index in range(len(chart.panels))]
    log_x = ranges.log_x(chart, pens.groups)
    across = ranges.x_limits(chart, log_x)
    down = ranges.y_axes(chart, curves, pens.groups, log_x=log_x)
    for ax, panel, own, x_limits, (log_y, y_limits) in zip(
        axes, chart.panels, curves, across, down, strict=True
    ):
        ax.set(xscale="log" if log_x else "linear", yscale="log" if log_y else "linear")
        ax.set(xlim=x_limits, ylim=y_limits)
        scales.set_ticks(ax.xaxis, x_limits, log=log_x, whole=bool((panel.leading["@x"] % 1 == 0).all()))
        scales.set_ticks(ax.yaxis, y_limits, log=log_y)
        if chart.categories:
            _name_categories(ax, chart.categories)
        _shade(ax, panel, pens)
        for row, line in _curve_lines(own, pens.groups):
            _curve(ax, line, row, pens, unit, steps=bool(chart.categories))
        lines = list(_lines(panel.points, [*pens.groups, "estimator"]))
        # Where estimators agree, later markers are smaller, so that none hides another.
        nested = pens.several and not chart.categories and _coincide(ax, [line for _, line in lines])
        ends = []
        for index, (row, line) in enumerate(lines):
            if chart.categories and chart.layout.x != "estimator":
                line = line.assign(**{"@x": line["@x"] + 0.6 * ((index + 0.5) / len(lines) - 0.5)})
            pen = pens.point(row)
            traced = ((own["kind"] == "exact") & (own["estimator"] == row["estimator"])).any()
            size = unit * (7.4 - 3.8 * index / (len(lines) - 1) if nested else 4.3)
            marks.measurements(
                ax,
                line,
                pen | {"ms": size},
                pens,
                unit,
                join=not (traced or chart.categories),
                outlined=nested,
            )
            ends.append((line, pen["color"]))
        slopes.annotate(ax, chart, ends)
    return pens


def _lines(frame: pd.DataFrame, keys: list[str]) -> Iterator[tuple[Row, pd.DataFrame]]:
    for values, line in frame.groupby(keys, dropna=False, sort=False):
        yield dict(zip(keys, values, strict=True)), line.sort_values("@x", kind="stable")


def _curve_lines(curves: pd.DataFrame, groups: list[str]) -> Iterator[tuple[Row, pd.DataFrame]]:
    """A curve that is the same in every series is drawn once, and in no series' colour."""
    for row, curve in _lines(curves, ["kind", "estimator", "curve", "loss"]):
        lines = list(_lines(curve, groups)) if groups else [({}, curve)]
        places = [line[["@x", "@y"]].to_numpy(float) for _, line in lines]
        alike = (each.shape == places[0].shape and np.allclose(each, places[0], atol=0) for each in places)
        if len(lines) > 1 and all(alike):
            lines = [(dict.fromkeys(groups, np.nan), lines[0][1])]
        yield from ((row | setting, line) for setting, line in lines)


def _coincide(ax: Axes, lines: list[pd.DataFrame]) -> bool:
    """Whether two of the lines lie on each other at nearly all their points."""
    places = [
        (ax.transScale + ax.transLimits).transform(line[["@x", "@y"]].to_numpy(float)) for line in lines
    ]
    return any(
        len(one) == len(other) and np.isclose(one, other, rtol=0, atol=0.015).all(axis=1).mean() > 0.8
        for one, other in itertools.combinations(places, 2)
    )


def _name_categories(ax: Axes, names: list[str]) -> None:
    step = -(-len(names) // 20)
    slanted: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    crowded = sum(map(len, names[::step])) > 36
    ax.set_xticks(range(0, len(names), step), names[::step], **(slanted if crowded else {}))
    ax.set_xlim(-0.5, len(names) - 0.5)


def _shade(ax: Axes, panel: Panel, pens: Pens) -> None:
    """Shade what the best lower bound rules out; with several series, what is ruled out for all of them."""
    bounds = panel.curves[(panel.curves["kind"] == "lower") & (panel.curves["estimator"] == "")]
    if bounds["@side"].nunique() != 1 or not (side := bounds["@side"].iloc[0]):
        return
    across, up = ax.xaxis.get_transform(), ax.yaxis.get_transform()
    edges = []
    for row, line in _lines(panel.leading, [*pens.groups, "loss"]):
        setting = {name: value for name, value in row.items() if pd.notna(value) and value != ""}
        best = theory.envelope(within(bounds, setting), []).set_index("@x")["@y"]
        # Where a series has no bound, nothing is ruled out for all of them.
        best = best.where(np.isfinite(best)).reindex(np.union1d(best.index, line["@x"]))
        edges.append((across.transform(best.index.to_numpy()), up.transform(marks.floored(ax, best))))
    x = np.unique(np.concatenate([places for places, _ in edges]))
    heights = [np.interp(x, *edge, left=np.nan, right=np.nan) for edge in edges]
    y = np.min(heights, axis=0) if side < 0 else np.max(heights, axis=0)
    x, y = across.inverted().transform(x), up.inverted().transform(y)
    bottom, top = ax.get_ylim()
    if pens.categorical:
        x, y = np.column_stack([x - 0.5, x + 0.5]).ravel(), y.repeat(2)
    if np.isfinite(y).sum() < 2 or not (y > bottom if side < 0 else y < top).any():
        return
    base = top if side > 0 else bottom if ax.get_yscale() == "log" or np.nanmin(y) < 0 else max(bottom, 0)
    ax.fill_between(x, base, y, color=style.SHADE, lw=0, zorder=0, rasterized=len(x) > marks.MOST_VERTICES)
    label = "Ruled out in the worst case" if pens.measured else "Ruled out"
    pens.explain(REGION, label, Patch(color=style.SHADE, lw=0))


def _curve(ax: Axes, line: pd.DataFrame, row: Row, pens: Pens, unit: float, *, steps: bool) -> None:
    x, y = line["@x"].to_numpy(), line["@y"].to_numpy()
    if ax.get_yscale() == "log":
        y = np.where(y > 0, y, np.nan)
    bottom, top = ax.get_ylim()
    visible = (y >= bottom) & (y <= top)
    if row["kind"] == "exact":
        marks.at_edge(ax, x[np.isposinf(y)], pens.colour(row), "infinite", pens)
    if not (visible.any() or ((y < bottom).any() and (y[np.isfinite(y)] > top).any())):
        return
    pen = pens.curve(row, unit)
    if steps:
        reach = 0.5 if pens.measured else 0.3
        x = np.column_stack([x - reach, x + reach, x + np.nan]).ravel()
        y = y.repeat(3)
    alone = np.isfinite(y).sum() == 1
    ax.plot(
        x, y, **pen, marker="_" if alone else "", ms=12 * unit, mew=pen["lw"], zorder=1.5, gid=row["curve"]
    )
