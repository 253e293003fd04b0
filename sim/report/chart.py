"""A plot with every choice made, and its numbers ready to draw."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.mathtext import MathTextParser

from sim.errors import UsageError
from sim.formula import Formula
from sim.plot_spec import Plot
from sim.report import labels, rows
from sim.report.formulas import Height, evaluate
from sim.report.layout import Layout, arrange, free_axes, names_in
from sim.report.selection import ROLES, Selection, select
from sim.results import Manifest, Results


@dataclass(frozen=True)
class Panel:
    """`points` and `curves` have the columns `@panel`, `@x` and `@y`, named so that no sweep entry can clash.

    Points also have `@low` and `@high`. Curves have `@side`, the sign of the direction in which a lower bound
    rules values out, or 0 for neither. In a heat map, `@y` is the second entry and the colour is `value`.
    """

    title: str
    ylabel: str
    quantity: str
    points: pd.DataFrame
    curves: pd.DataFrame

    @property
    def leading(self) -> pd.DataFrame:
        """What sets the axes: the measurements, if there are any."""
        return self.points if len(self.points) else self.curves


@dataclass(frozen=True)
class Chart:
    results: Results
    plot: Plot
    layout: Layout
    panels: list[Panel]
    xlabel: str
    categories: list[str]  # the x axis's labels, if it shows words
    caption: str  # the settings that the whole figure shares


def build(results: Results, plot: Plot) -> Chart:
    manifest = results.manifest
    selection = select(results, plot)
    if plot.kind == "heatmap" and plot.y is None:
        plot = plot.model_copy(update={"y": _second_axis(selection, plot, manifest)})
    layout = arrange(selection, plot, manifest)
    selection = layout.selection
    entries = selection.entries
    grid = pd.concat([frame[entries] for frame in (selection.points, selection.curves) if len(frame)])
    grid = grid.drop_duplicates()
    valid = [*entries, *manifest["constants"]]
    placed = [*names_in(layout.x, [*valid, *ROLES]), *layout.panels]
    if plot.kind == "heatmap":
        placed += names_in(str(plot.y), valid)
    elif plot.y:
        placed += names_in(plot.y, [*valid, *manifest["searched"], "risk", "value"])
    points, curves = (
        rows.spread(frame, grid, [name for name in entries if name in placed])
        for frame in (selection.points, selection.curves)
    )
    points, curves, categories = _with_x(points, curves, layout.x, manifest)

    panels: list[Panel] = []
    leading = points if len(points) else curves
    for setting in _settings(leading, layout.panels):
        own_points, own_curves = (
            within(frame, setting).assign(**{"@panel": len(panels)}) for frame in (points, curves)
        )
        own = own_points if len(own_points) else own_curves
        losses = rows.levels(own["loss"])
        quantity = labels.quantity(losses[0] if len(losses) == 1 else None, selection.table, manifest)
        if plot.kind == "heatmap":
            ylabel = labels.axis(str(plot.y), manifest)
            own_points, own_curves = (
                frame.assign(**{"@y": evaluate(str(plot.y), frame, manifest)})
                for frame in (own_points, own_curves)
            )
        else:
            y = _ratio(results, selection.table, own) if plot.kind == "ratio" and not plot.y else plot.y
            ylabel = _ylabel(y, quantity, selection, results)
            own_points, own_curves = _with_y(own_points, own_curves, y, selection, manifest)
        shown = [name for name in setting if name != "loss" and len(rows.levels(leading[name])) > 1]
        title = ", ".join(labels.setting(name, setting[name], manifest) for name in shown)
        ylabel = ylabel if plot.ylabel is None else written(plot.ylabel, plot)
        panels.append(Panel(title, ylabel, quantity, own_points, own_curves))
    if plot.xlabel is not None:
        xlabel = written(plot.xlabel, plot)
    else:
        xlabel = "" if layout.x == "estimator" else labels.axis(layout.x, manifest)
    caption = _caption(leading, layout, results, heatmap=plot.kind == "heatmap")
    return Chart(results, plot, layout, panels, xlabel, categories, caption)


def written(text: str, plot: Plot) -> str:
    """A title or label from the user, which is plain text unless the plot asks for mathematics."""
    if not plot.math:
        return labels.literal(text)
    try:
        MathTextParser("path").parse(text.replace("\n", " ") or " ")
    except ValueError as error:
        raise UsageError(f"cannot typeset '{text}': {str(error).splitlines()[-1]}") from None
    return text


def _second_axis(selection: Selection, plot: Plot, manifest: Manifest) -> str | None:
    others = [name for name in free_axes(selection, manifest) if name not in [plot.x, *(plot.panels or [])]]
    return next(iter(others[0 if plot.x else 1 :]), None)


def _settings(frame: pd.DataFrame, names: list[str]) -> list[dict[str, Any]]:
    """The panels' values, in order. A setting that is part of a fuller one has no panel of its own."""
    if frame.empty:
        raise UsageError("no rows are left to draw")
    if not names:
        return [{}]
    order = {name: rows.levels(frame[name]) for name in names}
    found = [
        {name: value for name, value in row.items() if value in order[name]}
        for row in frame[names].drop_duplicates().to_dict("records")
    ]
    full = [one for one in found if not any(one.items() < other.items() for other in found)]
    return sorted(full, key=lambda one: [order[name].index(value) for name, value in one.items()])


def within(frame: pd.DataFrame, setting: Mapping[str, Any]) -> pd.DataFrame:
    """The rows that have these values, or that hold for any."""
    for name, value in setting.items():
        frame = frame[frame[name].isin([value, ""]) | frame[name].isna()]
    return frame


def _with_x(
    points: pd.DataFrame, curves: pd.DataFrame, x: str, manifest: Manifest
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    leading = points if len(points) else curves
    values = rows.levels(leading[x]) if x in leading else [0]
    given = [value for value in values if value != rows.UNSET]
    if given and all(not isinstance(value, str | bool) and math.isfinite(value) for value in given):
        points, curves = (frame.assign(**{"@x": evaluate(x, frame, manifest)}) for frame in (points, curves))
        if not np.isfinite((points if len(points) else curves)["@x"]).any():
            raise UsageError(f"x: '{x}' has no value at any of the points")
        return points[np.isfinite(points["@x"])], curves[np.isfinite(curves["@x"])], []
    places = pd.DataFrame({x: values or [""], "@x": np.arange(max(len(values), 1), dtype=float)})

    def placed(frame: pd.DataFrame) -> pd.DataFrame:
        everywhere = frame[x].isna() | (frame[x] == "")
        own = frame[~everywhere].astype({x: object}).merge(places.astype({x: object}), on=x)
        return pd.concat([own, frame[everywhere].merge(places[["@x"]], how="cross")], ignore_index=True)

    words = [
        labels.setting(x, value, manifest) if x == "estimator" else labels.value(value) for value in values
    ]
    return placed(points), placed(curves), words or [""]


def _measured_names(table: str, manifest: Manifest) -> list[str]:
    """What a `y` formula may call the measurement."""
    return ["value", "risk", *(manifest["searched"][:1] if table == "thresholds" else [])]


def _with_y(
    points: pd.DataFrame, curves: pd.DataFrame, y: str | None, selection: Selection, manifest: Manifest
) -> tuple[pd.DataFrame, pd.DataFrame]:
    aliases = _measured_names(selection.table, manifest)
    height = Height(y or "value", aliases, manifest)
    if not set(aliases) & Formula(height.formula).names:
        # Such as a tuned value, which has no interval and no theory.
        curves = curves[:0]
    low, high = height.intervals(points)
    points = points.assign(**{"@y": height.at(points, points["value"]), "@low": low, "@high": high})
    side = height.direction(curves[curves["kind"] == "lower"]) * np.where(curves["risk_falls"], -1, 1)
    return points, curves.assign(**{"@y": height.at(curves, curves["value"]), "@side": side})


def _ratio(results: Results, table: str, shown: pd.DataFrame) -> str:
    """The measurement over the claim that is about most of the estimators shown."""
    formulas = set()
    for loss, part in shown.groupby("loss", sort=False):
        claims = [claim for claim in results.manifest["claims"] if claim["loss"] == loss]
        if not claims:
            raise UsageError(f"a ratio needs a claim, and the spec has no `rate` for the loss '{loss}'")
        covered = [part["estimator"].isin(claim["estimators"]).sum() for claim in claims]
        formulas.add(claims[int(np.argmax(covered))]["formula"])
    if len(formulas) > 1:
        raise UsageError("these losses have different claims, so their ratios need panels of their own")
    return f"{_measured_names(table, results.manifest)[-1]} / ({formulas.pop()})"


def _ylabel(y: str | None, quantity: str, selection: Selection, results: Results) -> str:
    manifest = results.manifest
    remarks = {"sum": ["summed over the truths"], "worst": ["worst case over the truths"], "": []}[
        selection.over
    ]
    if rows.is_worst_case(results, selection.table):
        searched = "worst case over " + ", ".join(
            labels.axis(name, manifest) for name in manifest["searched"]
        )
        remarks = [f"{searched} and the truths"] if selection.over == "worst" else [*remarks, searched]
    elif manifest["spec"].get("tune"):
        remarks = [*remarks, "oracle-tuned"]
    aliases = _measured_names(selection.table, manifest)
    if y is not None and y not in aliases:
        symbols = manifest["symbols"]
        if re.fullmatch(r"\$[^$]+\$", quantity):
            symbols = symbols | dict.fromkeys(aliases, quantity[1:-1])
        elif selection.table == "thresholds" or labels.statistic(manifest) or len(manifest["losses"]) > 1:
            remarks = [quantity, *remarks] if set(aliases) & Formula(y).names else remarks
        quantity = f"${labels.mathtext(y, symbols)}$"
    return "\n".join([quantity, *(f"({remark})" for remark in remarks)])


def _caption(leading: pd.DataFrame, layout: Layout, results: Results, *, heatmap: bool) -> str:
    manifest = results.manifest
    fixed = {
        name: values[0]
        for name in [*layout.selection.entries, "truth"]
        if name in [*manifest["axes"], "truth"]
        and len(values := rows.levels(leading[name])) == 1
        and values != [rows.UNSET]
    }
    if not rows.levels(leading["truth"]) and layout.selection.over == "" and len(layout.selection.points):
        truths = rows.levels(getattr(results, layout.selection.table)["truth"])
        fixed |= {"truth": truths[0]} if len(truths) == 1 and manifest["spec"].get("truth") else {}
    fixed.pop(layout.x, None)
    estimators = rows.levels(layout.selection.points["estimator"])
    if len(estimators) == 1 and (heatmap or rows.varying(leading, layout.series)):
        fixed = {"estimator": estimators[0]} | fixed
    settings = ", ".join(labels.setting(name, value, manifest) for name, value in fixed.items())
    return "; ".join(filter(None, [settings, *layout.notes]))
