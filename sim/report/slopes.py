"""Fitted exponents, written in the margin at the end of their lines, where they cover nothing."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sim.report import labels, scales, style
from sim.report.chart import Chart


def fits(chart: Chart, points: pd.DataFrame) -> pd.DataFrame | None:
    """The fitted rates that describe these points as they are drawn, if there are any."""
    plot, rates = chart.plot, chart.results.rates
    if plot.kind != "lines" or plot.y not in (None, "risk") or points.empty or points["truth"].any():
        return None
    if set(chart.results.manifest["searched"]) & set(chart.layout.selection.entries):
        return None  # these points are at the sweep's values, and the fits at those that the search found
    rates = rates[(rates["variable"] == chart.layout.x) & rates["exponent"].notna()]
    for name in ["loss", "estimator", *chart.layout.selection.entries]:
        if name in rates and points[name].notna().any():
            # A fit that leaves out an axis that this line holds fixed is of the worst case over that axis.
            held = name in chart.results.manifest["axes"] and points[name].nunique() == 1
            rates = rates[(rates[name].isna() & (not held)) | rates[name].isin(points[name].unique())]
    return rates if len(rates) else None


def annotate(ax: Axes, chart: Chart, lines: list[tuple[pd.DataFrame, str]]) -> None:
    if (ax.get_xscale(), ax.get_yscale()) != ("log", "log"):
        return
    marks, ranges = [], []
    for line, colour in lines:
        fit, heights = fits(chart, line), scales.finite(line["@y"], log=True)
        if fit is not None and fit["exponent"].nunique() == 1 and len(heights):
            height = (ax.transScale + ax.transLimits).transform((1, heights[-1]))[1]
            marks.append((height, f"{fit['exponent'].iloc[0]:.2f}".replace("-0.00", "0.00"), colour))
            ranges.append(
                (fit["fitted_low"].min(), fit["fitted_high"].max(), line["@x"].min(), line["@x"].max())
            )
    if not marks:
        return
    marks.sort()
    gap = min(0.07, 0.9 / len(marks))
    steps = gap * np.arange(len(marks))
    heights = np.maximum.accumulate(np.maximum([mark[0] for mark in marks], 0.03) - steps) + steps
    heights = np.minimum(heights, 0.97 - gap - steps[::-1])
    for height, (_, text, colour) in zip(heights, marks, strict=True):
        ax.text(
            1.01,
            height,
            text.replace("-", "−"),
            color=colour,
            va="center",
            transform=ax.transAxes,
            gid="slope",
        )
    heading = "\n".join(["slope", *_where_fitted(chart, np.array(ranges, float))])
    ax.text(1.01, heights[-1] + gap / 2, heading, color=style.GREY, va="bottom", transform=ax.transAxes)


def _where_fitted(chart: Chart, ranges: np.ndarray) -> list[str]:
    """Says so where the lines go on beyond every fit."""
    (low, _, first, _), (_, high, _, last) = ranges.min(axis=0), ranges.max(axis=0)
    name = labels.axis(chart.layout.x, chart.results.manifest)
    ends = [(r"$\geq$", low, low > first), (r"$\leq$", high, high < last)]
    return [f"{name}{sign}{labels.value(end)}" for sign, end, is_inside in ends if is_inside]
