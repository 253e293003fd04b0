"""Panels of the risk over two entries, under the boundaries where the theory crosses a level."""

from collections.abc import Sequence

import contourpy
import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from sim.errors import UsageError
from sim.report import labels, rows, scales, style, theory
from sim.report.chart import Chart, Panel
from sim.report.pens import CURVES, MARKS, Pens

LINES = {
    "lower": style.DASHES[0],
    "minimax": "-",
    "exact": "-",
    "upper": style.DASHES[1],
    "asymptote": style.DOTS,
}


def draw(chart: Chart, axes: Sequence[Axes], unit: float) -> Pens:
    pens = Pens(chart)
    for quantity in dict.fromkeys(panel.quantity for panel in chart.panels):
        alike = [
            (ax, panel) for ax, panel in zip(axes, chart.panels, strict=True) if panel.quantity == quantity
        ]
        values = scales.finite(np.concatenate([_cells(panel)["value"] for _, panel in alike]))
        norm = _norm(values)
        colours = ScalarMappable(norm, matplotlib.colormaps["viridis"])
        level = float(f"{norm.inverse(0.5):.1g}") if chart.plot.level is None else chart.plot.level
        for ax, panel in alike:
            _paint(ax, chart, _cells(panel), colours, pens, unit)
            _boundaries(ax, chart, panel, level, pens, unit)
        bar = axes[0].figure.colorbar(
            colours, ax=[ax for ax, _ in alike], label=style.upright(quantity), pad=0.03, aspect=25
        )
        bar.ax.axhline(level, color=style.INK)
    return pens


def _cells(panel: Panel) -> pd.DataFrame:
    """What the colours show: the measurements, or in a study of curves alone, the first curve."""
    cells = panel.points
    if cells.empty:
        cells = panel.curves[panel.curves["curve"] == panel.curves["curve"].iloc[0]].assign(
            failed=0, trusted=True
        )
    cells = cells[np.isfinite(cells["@y"])]
    if cells["@x"].nunique() < 2 or cells["@y"].nunique() < 2 or cells.duplicated(["@x", "@y"]).any():
        raise UsageError("a heat map needs two numeric entries, `x` and `y`, that vary apart from each other")
    return cells


def _norm(values: np.ndarray) -> Normalize:
    if not len(values) or (values.min() >= 0 and 0.7 < values.max() <= 1):
        return Normalize(0, 1)
    positive = values[values > 0]
    if values.min() >= 0 and len(positive) and positive.max() > 30 * positive.min():
        return LogNorm(positive.min(), positive.max(), clip=True)
    return Normalize(*scales.padded(values.min(), values.max(), log=False, margin=1e-9))


def _edges(centres: np.ndarray, log: bool) -> np.ndarray:
    if log:
        return np.exp(_edges(np.log(centres), False))
    if len(centres) == 1:
        return np.array(scales.padded(centres[0], centres[0], log=False))
    middles = (centres[1:] + centres[:-1]) / 2
    return np.concatenate([[2 * centres[0] - middles[0]], middles, [2 * centres[-1] - middles[-1]]])


def _paint(
    ax: Axes, chart: Chart, cells: pd.DataFrame, colours: ScalarMappable, pens: Pens, unit: float
) -> None:
    """Each column has cell edges of its own, since y may be a formula that moves with x."""
    if chart.categories:
        raise UsageError(f"a heat map needs numbers, and '{chart.layout.x}' has other values")
    first = cells[cells["@x"] == cells["@x"].iloc[0]]
    log_x, log_y = (
        scale == "log" if scale else scales.is_geometric(values)
        for scale, values in ((chart.plot.xscale, cells["@x"]), (chart.plot.yscale, first["@y"]))
    )
    cells = cells[((cells["@x"] > 0) | (not log_x)) & ((cells["@y"] > 0) | (not log_y))].sort_values(
        ["@x", "@y"]
    )
    sides = _edges(cells["@x"].unique(), log_x)
    corners = []
    for left, right, (_, column) in zip(sides, sides[1:], cells.groupby("@x"), strict=False):
        y = _edges(column["@y"].to_numpy(), log_y)
        heights = np.column_stack([y[:-1], y[:-1], y[1:], y[1:]])
        corners.append(np.stack(np.broadcast_arrays([left, right, right, left], heights), axis=-1))
    boxes = np.concatenate(corners)
    faces = colours.to_rgba(np.ma.masked_invalid(cells["value"].to_numpy()))
    mesh = PolyCollection(
        list(boxes), facecolors=faces, edgecolors="face", lw=0.4, rasterized=len(boxes) > 2000
    )
    ax.add_collection(mesh)
    ax.set(xscale="log" if log_x else "linear", yscale="log" if log_y else "linear")
    ax.set(xlim=(sides[0], sides[-1]), ylim=(boxes[..., 1].min(), boxes[..., 1].max()))
    scales.set_ticks(ax.xaxis, ax.get_xlim(), log=log_x)
    scales.set_ticks(ax.yaxis, ax.get_ylim(), log=log_y)
    suspect = cells[~np.isfinite(cells["value"]) | (cells["failed"] > 0) | rows.doubtful(cells)]
    if len(suspect):
        ax.plot(suspect["@x"], suspect["@y"], "x", color=style.ALARM, ms=3 * unit)
        pens.explain(
            MARKS, "Failed, infinite or not trusted", Line2D([], [], ls="", marker="x", color=style.ALARM)
        )


def _boundaries(ax: Axes, chart: Chart, panel: Panel, level: float, pens: Pens, unit: float) -> None:
    curves = panel.curves[np.isfinite(panel.curves["@y"])]
    if not chart.plot.curves:
        kinds = {kind: curves[curves["kind"] == kind] for kind in LINES}
        sharp = kinds["exact"] if len(kinds["exact"]) else kinds["minimax"]
        bounds = [theory.envelope(kinds[kind], ["@y"]) for kind in ("lower", "upper")]
        curves = pd.concat([sharp.drop_duplicates(["@x", "@y"]), *bounds, kinds["asymptote"]])
    seen: list[str] = []
    for (kind, name), curve in curves.groupby(["kind", "curve"], sort=False):
        paths = _crossing(ax, curve, level)
        dashes = style.DASHES[(seen.count(kind) + 1) % len(style.DASHES)] if kind in seen else LINES[kind]
        seen.append(kind)
        for path in paths:
            halo = [withStroke(linewidth=2.4 * unit, foreground="white")]
            ax.plot(*path.T, color=style.INK, ls=dashes, lw=1.1 * unit, path_effects=halo, gid=name)
        if paths:
            label = f"Best {kind} bound" if name == theory.BEST else labels.curve(name, pens.manifest)
            key = Line2D([], [], color=style.INK, ls=dashes)
            pens.explain(CURVES, f"{label} = {labels.value(level)}", key)


def _crossing(ax: Axes, curve: pd.DataFrame, level: float) -> list[np.ndarray]:
    """Where a curve equals the level, interpolating between grid points as they lie on the page."""
    places = ax.transScale.transform(curve[["@x", "@y"]].to_numpy(float))
    table = pd.DataFrame({"x": places[:, 0], "y": places[:, 1], "value": curve["value"].to_numpy()})
    table = table[np.isfinite(table).all(axis=1)].sort_values(["x", "y"])
    columns = [column.to_numpy() for _, column in table.groupby("x") if len(column) > 1]
    if len(columns) < 2:
        return []
    # Neighbouring columns are joined cell to cell, by stretching the shorter ones.
    steps = np.linspace(0, 1, max(map(len, columns)))
    x, y, values = (
        np.array([np.interp(steps, np.linspace(0, 1, len(column)), column[:, part]) for column in columns])
        for part in range(3)
    )
    generator = contourpy.contour_generator(x, y, values, line_type="Separate")
    return [ax.transScale.inverted().transform(np.asarray(path)) for path in generator.lines(level)]
