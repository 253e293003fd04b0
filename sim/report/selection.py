"""The measurements and the theory that one figure is about, as two frames with the same keys."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sim.errors import UsageError
from sim.formula import Formula
from sim.plot_spec import Plot
from sim.report import rows
from sim.results import SUM, Manifest, Results

ROLES = ("loss", "truth", "estimator")


@dataclass(frozen=True)
class Selection:
    """Both frames have the entries, `loss`, `truth`, `estimator` and `value`. An empty cell means "any".

    Their `risk_falls` says whether a larger value is worse: false only for thresholds of a risk that rises.
    """

    table: str
    entries: list[str]
    points: pd.DataFrame
    curves: pd.DataFrame
    over: str  # how truths were combined: "sum", "worst" (of several), or "" for not at all

    @property
    def leading(self) -> pd.DataFrame:
        """The measurements, or in a study of curves alone, the curves."""
        return self.points if len(self.points) else self.curves


def select(results: Results, plot: Plot) -> Selection:
    available = rows.measured_tables(results)
    table: str = plot.table or [*available, "risk"][0]
    if plot.table and available and table not in available:
        raise UsageError(f"this study has no {table} table; it has: {', '.join(available)}")
    entries = rows.grid_entries(results, table)
    points = rows.measurements(results, table)
    theory = rows.with_unset(results.theory, results)
    curves = theory[(theory["parameter"] != "") == (table == "thresholds")]
    if results.manifest["spec"].get("worst_case"):
        curves = _evaluated_at(points, curves, results, found=rows.is_worst_case(results, table))
    curves = curves.reindex(columns=[*entries, *ROLES, "curve", "kind", "value"]).astype({"value": float})
    curves["risk_falls"] = ~curves["loss"].isin(_rising_losses(points, theory))

    rows.require(
        "curve", plot.curves or [], [*curves["curve"], *(each["name"] for each in results.manifest["curves"])]
    )
    named = {"loss": plot.loss and [plot.loss], "truth": plot.truth, "estimator": plot.estimators}
    for role, names in named.items():
        rows.require(role, names or [], [*points[role].unique(), *curves[role].unique()])
    where = {role: names for role, names in named.items() if names} | plot.where
    frames = _without_idle_entries([points, curves], entries, plot, results.manifest)
    points, curves = rows.keep(frames, where, [*entries, *ROLES])
    if plot.curves is not None:
        curves = curves[curves["curve"].isin(plot.curves)]
    if plot.estimators == []:
        points, curves = points[:0], curves[curves["estimator"] == ""]

    summed = (getattr(results, table)["truth"] == SUM).any()
    apart = "truth" in [*where, *(plot.series or []), *(plot.panels or []), plot.x]
    apart |= rows.has_no_worst_truth(points, results.manifest)
    if summed and set(points["truth"]) == {SUM}:
        apart = False
    if summed or len(points):
        curves = _class_curves_placed(curves, rows.levels(points["truth"]), results.manifest)
    if points.empty or apart:
        if len(points):
            curves = curves[curves["truth"].isin(["", *points["truth"].unique()])]
        return Selection(table, entries, points, curves, "")
    if summed:
        curves = curves[curves["truth"] == SUM].assign(truth="")
        return Selection(table, entries, rows.worst(points, entries).assign(truth=""), curves, "sum")
    several = points["truth"].nunique() > 1
    if rows.is_worst_case(results, table):
        # Curves at one truth do not describe the worst case that a search found.
        curves = curves[curves["truth"] == ""]
    curves = _worst_curves(points, curves, entries)
    points = rows.worst(points, entries)
    return Selection(table, entries, points.assign(truth=""), curves, "worst" if several else "")


def _evaluated_at(
    points: pd.DataFrame, curves: pd.DataFrame, results: Results, *, found: bool
) -> pd.DataFrame:
    """The curves of the sweep's points, or of those that `worst_case` found. theory.csv holds both."""
    keys = [*results.entries, *(ROLES if found else [])]
    curves = curves.reindex(columns=list(dict.fromkeys([*keys, *curves.columns])))
    there = pd.MultiIndex.from_frame(curves[keys]).isin(pd.MultiIndex.from_frame(points[keys]))
    of_class = curves[results.manifest["searched"]].isna().all(axis=1)
    return curves[there | (of_class & found)].drop_duplicates([*results.entries, *ROLES, "curve"])


def _class_curves_placed(curves: pd.DataFrame, truths: list[str], manifest: Manifest) -> pd.DataFrame:
    """A curve about a sum says nothing of one term, and a curve about each truth nothing of their sum."""
    about = manifest["class_curves"]
    if about == "truth" and SUM not in truths:
        return curves
    described = {"truth": [truth for truth in truths if truth != SUM], "sum": [SUM], "other_sum": []}[about]
    of_class = curves["truth"] == ""
    placed = [curves[of_class].assign(truth=truth) for truth in described]
    return pd.concat([*placed, curves[~of_class]], ignore_index=True)


def _rising_losses(points: pd.DataFrame, theory: pd.DataFrame) -> list[str]:
    """Those whose risk rises with the solved parameter. A search that found nothing says that it falls."""
    inverted = theory[theory["parameter"] != ""]
    rising = inverted["working"].astype(str).str.contains(r'"decreasing":\s*false')
    return [*points["loss"][~points["risk_falls"].astype(bool)], *inverted["loss"][rising]]


def _without_idle_entries(
    frames: list[pd.DataFrame], entries: list[str], plot: Plot, manifest: Manifest
) -> list[pd.DataFrame]:
    """Blank the entries that are there only for another loss, along which a loss's rows merely repeat."""
    if len(manifest["losses"]) < 2:
        return frames
    named = [*(plot.series or []), *(plot.panels or []), *plot.where]
    for formula in filter(None, (plot.x, plot.y)):
        named += [formula] if formula in entries else Formula(formula).names
    unnamed = [name for name in entries if name not in rows.sources(named, manifest)]
    essential = ["", SUM, *manifest["truths"], *(plot.truth or [])]

    def blanked(part: pd.DataFrame, name: str) -> pd.DataFrame | None:
        if part[name].isna().all():
            return part
        once = part.assign(**{name: np.nan}).drop_duplicates()
        differing = once.duplicated([key for key in (*entries, *ROLES, "curve") if key in part], keep=False)
        # The prior of another loss's bound may move with the entry, and is then left out.
        repeats = len(once) < len(part) and not once["truth"][differing].isin(essential).any()
        return once[~differing] if repeats else None

    by_loss = []
    for loss in pd.concat([frame["loss"] for frame in frames]).unique():
        parts = [frame[frame["loss"] == loss] for frame in frames]
        for name in rows.varying(pd.concat(parts), unnamed):
            fewer = [blanked(part, name) for part in parts]
            parts = parts if any(part is None for part in fewer) else fewer
        by_loss.append(parts)
    return [pd.concat(parts, ignore_index=True) for parts in zip(*by_loss or [frames], strict=True)]


def _worst_curves(points: pd.DataFrame, curves: pd.DataFrame, entries: list[str]) -> pd.DataFrame:
    """Reduce the curves about single truths to their worst, where that does describe the measured worst case.

    An exact curve is kept unless a truth that it does not cover is measurably worse. An upper bound or an
    asymptote must cover every truth. A lower bound at any truth also bounds the worst.
    """
    parts = [curves[curves["truth"] == ""]]
    single = curves[(curves["truth"] != "") & curves["truth"].isin(points["truth"].unique())]
    for (loss, estimator, _, kind), part in single.groupby(
        ["loss", "estimator", "curve", "kind"], sort=False
    ):
        sign = 1 if part["risk_falls"].all() else -1
        part = part.assign(value=sign * part["value"])
        top = part.sort_values("value").drop_duplicates([*entries, "loss"], keep="last")
        measured = points[(points["loss"] == loss) & ((points["estimator"] == estimator) | (estimator == ""))]
        keys = [*(name for name in entries if measured[name].notna().all()), "loss"]
        covered = part[[*keys, "truth"]].drop_duplicates()
        others = measured.merge(covered, on=[*keys, "truth"], how="left", indicator=True)
        others = others[others["_merge"] == "left_only"].merge(
            top[[*keys, "value"]], on=keys, suffixes=("", " ")
        )
        margin = 4 * others["se"].where(np.isfinite(others["se"]), 0)
        worse = sign * others["value"] - margin > others["value "]
        if kind == "lower" or others.empty or (kind == "exact" and not worse.any()):
            parts.append(top.assign(truth="", value=sign * top["value"]))
    return pd.concat(parts, ignore_index=True)
