"""What goes on a figure's x axis, what tells its lines apart and what tells its panels apart."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sim.errors import UsageError
from sim.formula import Formula
from sim.plot_spec import Plot
from sim.report import labels, rows
from sim.report.selection import ROLES, Selection
from sim.results import Manifest

# The most lines in a panel and panels in a figure when we choose, and of either when the user does.
MOST_SERIES, MOST_PANELS, ASKED = 5, 6, 16


@dataclass(frozen=True)
class Layout:
    x: str
    series: list[str]
    panels: list[str]
    selection: Selection
    notes: list[str]  # about what was left out


def names_in(formula: str, valid: Sequence[str]) -> list[str]:
    names = [formula] if formula in valid else sorted(Formula(formula).names)
    rows.require("entry", names, valid)
    return names


def free_axes(selection: Selection, manifest: Manifest) -> list[str]:
    """The freely swept entries that vary, those with the most values first, and numbers before words."""
    frame = selection.leading
    free = [name for name in selection.entries if name in manifest["axes"]]
    names = rows.varying(frame, free) or rows.varying(selection.curves, free)
    return sorted(
        names, key=lambda name: (not rows.is_numeric(frame[name]), -frame[name].nunique(), name != "n")
    )


def running_axis(formula: str, selection: Selection, manifest: Manifest, taken: Sequence[str]) -> str | None:
    """The freely swept entry that moves along a line drawn against `formula`."""
    reached = rows.sources(names_in(formula, [*selection.entries, *ROLES, *manifest["constants"]]), manifest)
    return next(
        (name for name in free_axes(selection, manifest) if name in reached and name not in taken), None
    )


def arrange(selection: Selection, plot: Plot, manifest: Manifest) -> Layout:
    """Complete the plot's choices, so that no line mixes rows that differ in anything but x."""
    series, panels = list(plot.series or []), list(plot.panels or [])
    asked = series + panels
    rows.require("entry", asked, [*selection.entries, *ROLES])
    axes = [name for name in free_axes(selection, manifest) if name not in asked]
    heatmap = plot.kind == "heatmap"
    x = plot.x or next((name for name in axes if not (heatmap and name == plot.y)), "estimator")
    along = [running_axis(x, selection, manifest, asked) or x]
    if heatmap:
        if plot.y is None or x in ROLES:
            raise UsageError("a heat map needs two swept entries, as `x` and `y`")
        along.append(running_axis(plot.y, selection, manifest, asked + along) or plot.y)
    selection = _losses_that_read(selection, along[0])
    both = _together(selection)
    idle = [name for name in selection.entries if both[name].isna().all()]
    rest = [
        name
        for name in rows.varying(both, dict.fromkeys([*axes, *manifest["axes"]]))
        if name in selection.entries and name not in asked + along + idle and not _tied(both, along[0], name)
    ]
    for chosen in (panels, series):  # an entry that is paired with the chosen ones goes with them
        settings = len(both[chosen].drop_duplicates()) if chosen else 0
        paired = [name for name in rest if len(both[[*chosen, name]].drop_duplicates()) == settings]
        chosen += paired
        asked += paired
        rest = [name for name in rest if name not in paired]
    roles = [role for role in ROLES if len(rows.levels(both[role])) > 1 and role not in asked + along]
    if "loss" in roles:
        panels.append(roles.pop(0))
    if heatmap:
        series, panels = [], panels + series + roles + rest
    elif plot.series is not None:
        panels += roles + rest
    elif plot.panels is not None:
        series += roles + rest
    elif roles:
        series, panels = roles[-1:], panels + roles[:-1] + rest
    elif selection.points.empty and selection.curves["curve"].nunique() > 2:
        panels += rest
    else:
        series, panels = rest[:1], panels + rest[1:]

    if not heatmap and along[0] in selection.entries:
        selection = _without_strays(selection, along[0], [name for name in rest if name not in asked])
    notes: list[str] = []
    for names, most in ((series, MOST_SERIES), (panels, MOST_PANELS)):
        selection = _thinned(
            selection, names, ASKED if set(names) <= {*asked, *ROLES} else most, asked, manifest, notes
        )
    return Layout(x, series, panels, selection, notes)


def _together(selection: Selection) -> pd.DataFrame:
    keys = [*selection.entries, *ROLES]
    frames = [frame[keys] for frame in (selection.points, selection.curves) if len(frame)]
    if not frames:
        raise UsageError("no rows are left to draw")
    return pd.concat(frames).drop_duplicates()


def _restricted(selection: Selection, allowed: pd.DataFrame) -> Selection:
    """Keep the rows whose values, taken together, are among the allowed ones, or do not apply."""

    def kept(frame: pd.DataFrame) -> pd.DataFrame:
        keys = frame[list(allowed.columns)]
        listed = pd.MultiIndex.from_frame(keys).isin(pd.MultiIndex.from_frame(allowed))
        return frame[listed | (keys.isna() | (keys == "")).any(axis=1)]

    return dataclasses.replace(selection, points=kept(selection.points), curves=kept(selection.curves))


def _losses_that_read(selection: Selection, name: str) -> Selection:
    both = _together(selection)
    losses = both.loc[both[name].notna(), ["loss"]].drop_duplicates() if name in both else both[:0]
    return _restricted(selection, losses) if len(losses) else selection


def _tied(frame: pd.DataFrame, along: str, name: str) -> bool:
    """Whether `name` moves in step with the axis, as in a list of paired values."""
    if along not in frame or along in ROLES:
        return False
    pairs = frame[[along, name]].dropna().drop_duplicates()
    return pairs[along].is_unique and 2 * pairs[name].nunique() > len(pairs) > 0


def _without_strays(selection: Selection, along: str, names: list[str]) -> Selection:
    """In joined grids, leave out the settings that were run at one x only: they belong to another figure."""
    if not names:
        return selection
    lengths = _together(selection).groupby(names)[along].nunique()
    if not (lengths.max() >= 3 and lengths.min() == 1):
        return selection
    return _restricted(selection, lengths[lengths > 1].index.to_frame(index=False))


def _thinned(
    selection: Selection, names: list[str], limit: int, asked: list[str], manifest: Manifest, notes: list[str]
) -> Selection:
    """Keep evenly spaced values of the entries, until their combinations are few enough to read."""
    if not names:
        return selection
    combinations = _together(selection)[names].replace("", np.nan).dropna(how="all").drop_duplicates()
    values = {name: rows.levels(combinations[name]) for name in names}
    counts = {name: len(values[name]) for name in names}
    shown = values.copy()
    remaining = combinations
    while len(remaining.dropna()) > limit or max(counts.values()) > ASKED:
        spare = [name for name in names if counts[name] > (ASKED if name in [*asked, *ROLES] else 1)]
        if not spare and len(remaining.dropna()) <= ASKED:
            break
        name = max(reversed(spare or names), key=lambda name: counts[name])
        counts[name] = min(counts[name] - 1, limit)
        places = np.linspace(len(values[name]) - 1, 0, counts[name]).round().astype(int)
        shown[name] = [values[name][place] for place in places]
        remaining = combinations[
            np.all([combinations[key].isin([*shown[key], np.nan]) for key in names], axis=0)
        ]
    if remaining.empty:
        notes.append(f"{limit} of {len(combinations)} settings shown")
        return _restricted(selection, combinations[:limit])
    for name in names:
        if counts[name] < len(values[name]):
            selection = _restricted(selection, pd.DataFrame({name: shown[name]}))
            if counts[name] > 1:
                notes.append(f"{counts[name]} of {len(values[name])} values of {labels.axis(name, manifest)}")
    return selection
