"""The scales and ranges of a chart's panels."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sim.errors import UsageError
from sim.report import scales, slopes, theory
from sim.report.chart import Chart, Panel

Limits = tuple[float, float]


def log_x(chart: Chart, groups: list[str]) -> bool:
    if chart.categories or chart.plot.xscale == "linear":
        return False
    positive = all((panel.leading["@x"] > 0).all() for panel in chart.panels)
    if chart.plot.xscale and not positive:
        raise UsageError(
            f"a log axis cannot show {chart.layout.x} at or below 0: leave those out with `where`"
        )
    if chart.plot.xscale or not positive:
        return positive
    lines = [line for _, line in chart.panels[0].leading.groupby([*groups, "loss"], dropna=False)["@x"]]
    return _claimed(chart, chart.panels[0]) or (bool(lines) and scales.is_geometric(max(lines, key=len)))


def y_axes(
    chart: Chart, curves: list[pd.DataFrame], groups: list[str], *, log_x: bool
) -> Iterator[tuple[bool, Limits]]:
    """Whether each y axis is logarithmic, and its range."""
    found = {}
    for label in {panel.ylabel for panel in chart.panels}:
        alike = {index: panel for index, panel in enumerate(chart.panels) if panel.ylabel == label}
        values = np.concatenate([panel.leading["@y"] for panel in alike.values()])
        claimed = any(_claimed(chart, panel) for panel in alike.values())
        log = (
            chart.plot.yscale == "log"
            if chart.plot.yscale
            else scales.wants_log(values, log_x=log_x, claimed=claimed)
        )
        own = [_limits(chart, panel.points, curves[index], groups, log) for index, panel in alike.items()]
        probabilities = not log and scales.are_probabilities(values)
        for index, limits in zip(alike, _shared(own, log, 0 if probabilities else 0.4), strict=True):
            found[index] = (log, limits)
    return (found[index] for index in sorted(found))


def x_limits(chart: Chart, log: bool) -> list[Limits]:
    spreads = [panel.leading["@x"] for panel in chart.panels]
    return _shared(
        [scales.padded(x.min(), x.max(), log=log, margin=0.04) for x in spreads], log, 0.7 if log else 0.4
    )


def _shared(own: list[Limits], log: bool, least: float) -> list[Limits]:
    """One range for all the panels, if each fills more than this share of it."""
    shared = (min(low for low, _ in own), max(high for _, high in own))
    spans = np.diff(np.log([*own, shared]) if log else [*own, shared]).ravel()
    return [shared] * len(own) if spans.min() > least * spans[-1] else own


def _claimed(chart: Chart, panel: Panel) -> bool:
    return chart.plot.kind == "ratio" or slopes.fits(chart, panel.points) is not None


def _limits(chart: Chart, points: pd.DataFrame, curves: pd.DataFrame, groups: list[str], log: bool) -> Limits:
    """The measurements set the range. Curves widen it only so far: one that vanishes or soars is cut."""
    best = theory.envelope(curves[curves["kind"] == "lower"], groups)
    data = scales.finite(np.concatenate([points["@y"], points["@high"], points["@low"]]), log=log)
    if log and len(data):
        marked = [*points["@y"], *points["@high"], *points["@low"][np.isposinf(points["@y"])]]
        data = data[data >= scales.finite(marked, log=True).min(initial=np.inf) / 3]
    if not len(data):
        main = pd.concat([best, curves[curves["kind"].isin(["exact", "minimax"])]])
        data = scales.finite((main if len(main) else curves)["@y"], log=log)
        data = data[data >= np.median(data) * 1e-8] if log and len(data) else data
    if not len(data):
        return (0.1, 1.0) if log else (0.0, 1.0)

    forward = np.log10 if log else np.asarray
    low, high = bottom, top = float(forward(data.min())), float(forward(data.max()))
    span = max(top - bottom, 1.0) if log else max(top - min(bottom, 0), -bottom) or 1.0
    # How far a curve may lie from the data, in decades on a log axis. A ratio is kept tight.
    decades = 3.5 if chart.plot.curves else 0.6 if chart.plot.kind == "ratio" else 2.2
    below, above = (decades, decades / 2) if log else (span, span * (1.5 if chart.plot.curves else 0.6))
    for frame in (best, curves):
        for _, line in frame.groupby([*groups, "curve", "estimator"], dropna=False):
            if log and line["kind"].iloc[0] == "exact" and len(points):
                continue
            values = forward(scales.finite(line["@y"], log=log))
            near = values[(values >= bottom - below) & (values <= top + above)]
            if len(near) == len(values) > 0:
                low, high = min(low, near.min()), max(high, near.max())
            elif len(near) and (frame is best or chart.plot.curves):
                # Just enough to show that it is there.
                low, high = min(low, near.max() - 0.1 * span), max(high, near.min())
    if not np.isfinite(points["@y"]).all() or np.isposinf(curves["@y"][curves["kind"] == "exact"]).any():
        high += 0.1 * (high - low)  # room for the marks at the top edge
    if log:
        return scales.padded(10.0**low, 10.0**high, log=True, margin=0.06)
    if 0 < low < 0.35 * high or (low < 0 <= min(bottom, curves["@y"].min())):
        low = 0.0
    return scales.padded(low, high, log=False)
