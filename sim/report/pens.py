"""The colour, marker and dashes of each line, and the legend that explains them."""

from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from sim.report import labels, rows, style
from sim.report.chart import Chart
from sim.report.theory import BEST

Row = dict[str, Any]
ESTIMATORS, GROUPS, CURVES, REGION, MARKS = range(5)
METHODS = ("fano", "assouad", "le_cam", "bayes", "van_trees")  # in the order of style.DASHES


class Pens:
    """A line's look depends on the study and the figure, and never on the panel."""

    def __init__(self, chart: Chart) -> None:
        self.manifest = chart.results.manifest
        self.solved = chart.layout.selection.table == "thresholds"
        self.named_on_axis = chart.layout.x == "estimator"
        self.categorical = bool(chart.categories)
        points = pd.concat([panel.points for panel in chart.panels])
        leading = points if len(points) else pd.concat([panel.curves for panel in chart.panels])
        self.measured = bool(len(points))
        self.groups = [
            name for name in chart.layout.series if name != "estimator" and rows.levels(leading[name])
        ]
        order = {name: rows.levels(leading[name]) for name in self.groups}
        settings = {self._level(row) for row in leading[self.groups].drop_duplicates().to_dict("records")} - {
            ()
        }
        self.levels = sorted(settings, key=lambda level: [order[name].index(value) for name, value in level])
        self.ordered = all(not isinstance(value, str) for level in self.levels for _, value in level)
        self.shown = [name for name in self.groups if len(order[name]) > 1]
        self.estimators = list(
            dict.fromkeys([*self.manifest["estimators"], *rows.levels(leading["estimator"])])
        )
        self.several = any(panel.points["estimator"].nunique() > 1 for panel in chart.panels)
        self.curves: list[tuple[str, str]] = []
        self.bounds: dict[str, int] = {}
        self.legend: dict[tuple[int, int, str], Artist] = {}

    def explain(self, section: int, label: str, handle: Artist, place: int = 0) -> None:
        self.legend.setdefault((section, place, label), handle)

    def sections(self) -> list[list[tuple[Artist, str]]]:
        """The legend's entries: what was measured, then the theory, then the special marks."""
        keys = sorted(self.legend, key=lambda key: key[:2])
        parts = [(ESTIMATORS,), (GROUPS,), (CURVES, REGION), (MARKS,)]
        found = [[(self.legend[key], key[2]) for key in keys if key[0] in part] for part in parts]
        return [section for section in found if section]

    def point(self, row: Row) -> dict[str, Any]:
        """The colour and marker of a measurement."""
        index = self.estimators.index(row["estimator"])
        colour, marker = self._own_colour(row), style.MARKERS[index % len(style.MARKERS)]
        name = labels.setting("estimator", row["estimator"], self.manifest)
        place = self._place(row)
        if (self.several or place is None) and not self.named_on_axis:
            self.explain(ESTIMATORS, name, Line2D([], [], color=colour, marker=marker, ls=""), index)
        if place is not None:
            if self.several:
                key = Line2D([], [], color=style.shade(style.GREY, place, len(self.levels)), lw=4)
            else:
                marker = style.MARKERS[place % len(style.MARKERS)]
                key = Line2D([], [], color=self.colour(row), marker=marker, ls="")
            self.explain(GROUPS, self._level_label(place), key, place)
        return {"color": self.colour(row), "marker": marker}

    def curve(self, row: Row, width: float) -> dict[str, Any]:
        """The colour, dashes and width of a theory curve."""
        kind, place = row["kind"], self._place(row)
        own = row["estimator"] != "" and self.measured
        label = self._curve_label(row)
        family = kind if self.measured else ""
        if (family, label) not in self.curves:
            self.curves.append((family, label))
        index = [name for one, name in self.curves if one == family].index(label)
        pen: dict[str, Any] = {"color": style.INK, "ls": "-", "lw": width}
        if not self.measured:
            pen["ls"] = ("-", *style.DASHES, style.DOTS)[index % (len(style.DASHES) + 2)]
            pen |= {"color": style.COLOURS[index % len(style.COLOURS)], "lw": 1.25 * width}
        elif kind == "lower":
            pen |= self._bound(row["curve"])
        elif kind == "upper":
            pen |= {"ls": (0, (9, 2, *(2, 2) * (index + 1))), "lw": 0.8 * width}
        elif kind == "asymptote":
            pen |= {"ls": (0, (0.01, 2.4 + 2 * index)), "lw": 1.6 * width, "dash_capstyle": "round"}
        elif kind == "minimax":
            pen |= {"lw": 2.6 * width, "alpha": 0.3}
        elif not own and index:
            pen["ls"] = (0, (3 * index, 1))
        key = dict(pen)
        if own or place is not None:
            pen["color"] = self.colour(row)
            key["color"] = pen["color"] if place is None and not self.several else style.GREY
        if place is not None and not self.measured:
            self.explain(
                GROUPS, self._level_label(place), Line2D([], [], color=pen["color"], lw=3 * width), place
            )
        self.explain(CURVES, label, Line2D([], [], **key))
        return pen

    def _bound(self, name: str) -> dict[str, Any]:
        """A classical method has the same dashes in every figure, unless another curve took them first."""
        if name not in self.bounds:
            usual = [place for place, method in enumerate(METHODS) if name.startswith((method, BEST))]
            choices = [*usual, *range(3, len(style.DASHES)), *range(len(style.DASHES) * 2)]
            self.bounds[name] = next((place for place in choices if place not in self.bounds.values()), 0)
        shade, dashes = divmod(self.bounds[name], len(style.DASHES))
        return {"ls": style.DASHES[dashes], "color": (style.INK, style.GREY)[shade]}

    def _curve_label(self, row: Row) -> str:
        if row["curve"] == BEST:
            bound = f"Best {row['kind']} bound"
            return {"lower": "Necessary", "upper": "Sufficient"}[row["kind"]] if self.solved else bound
        label = labels.curve(row["curve"], self.manifest, row.get("loss", ""), row["estimator"])
        if row["estimator"] and not self.measured:
            return f"{label}, {labels.setting('estimator', row['estimator'], self.manifest)}"
        if row["kind"] == "exact" and row["estimator"] and self.several:
            return "Exact"
        if self.solved and row["kind"] in ("lower", "upper"):
            return f"{'Necessary' if row['kind'] == 'lower' else 'Sufficient'}: {label}"
        return label

    def _level(self, row: Row) -> tuple[tuple[str, Any], ...]:
        return tuple((name, row[name]) for name in self.groups if pd.notna(row[name]) and row[name] != "")

    def _place(self, row: Row) -> int | None:
        level = self._level(row)
        return self.levels.index(level) if level in self.levels and len(self.levels) > 1 else None

    def _level_label(self, place: int) -> str:
        level = self.levels[place]
        return ", ".join(
            labels.setting(name, value, self.manifest) for name, value in level if name in self.shown
        )

    def _own_colour(self, row: Row) -> str:
        if row["estimator"] not in self.estimators:
            return style.GREY
        return style.COLOURS[self.estimators.index(row["estimator"]) % len(style.COLOURS)]

    def colour(self, row: Row) -> str:
        place = self._place(row)
        if place is None:
            return self._own_colour(row)
        if self.several:
            return style.shade(self._own_colour(row), place, len(self.levels))
        return (
            style.ramp(place, len(self.levels)) if self.ordered else style.COLOURS[place % len(style.COLOURS)]
        )
