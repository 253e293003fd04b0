"""The figures of a study whose spec names none."""

from sim.plot_spec import Plot
from sim.report import rows
from sim.report.layout import free_axes
from sim.report.selection import select
from sim.results import Results

MOST_FIGURES = 8


def plots(results: Results) -> list[Plot]:
    """The spec's plots, or else each loss against its longest axes, with the ratio to any claim."""
    chosen = [Plot.model_validate(plot) for plot in results.manifest["spec"].get("plots") or []]
    return chosen or _from_grid(results)


def _from_grid(results: Results) -> list[Plot]:
    manifest = results.manifest
    main: list[Plot] = []
    extra: list[Plot] = []
    tables: list[str | None] = [*rows.measured_tables(results)]
    for table in tables or [None]:
        frame = getattr(results, table or "theory")
        for loss in rows.levels(frame["loss"]):
            base = Plot.model_validate({"table": table, "loss": loss})
            selection = select(results, base)
            leading = selection.leading
            axes = free_axes(selection, manifest)
            long = [name for name in axes if leading[name].nunique() >= 4 and rows.is_numeric(leading[name])]
            rates = results.rates[results.rates["loss"] == loss]
            claimed = any(claim["loss"] == loss for claim in manifest["claims"])
            for place, x in enumerate(long[:2] or axes[:1] or [None]):
                (extra if place else main).append(base.model_copy(update={"x": x}))
                if claimed and (rates["variable"] == x).any():
                    extra.append(base.model_copy(update={"x": x, "kind": "ratio"}))
            if len(long) >= 2 and not claimed and table != "thresholds":
                cells = len(leading[long[:2]].dropna().drop_duplicates())
                if cells == leading[long[0]].nunique() * leading[long[1]].nunique() >= 30:
                    extra.append(base.model_copy(update={"x": long[1], "y": long[0], "kind": "heatmap"}))
    return (main + extra)[:MOST_FIGURES]
