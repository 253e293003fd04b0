"""Figures of a study, as Matplotlib objects or as the bytes of files."""

import io
import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from pydantic import ValidationError

from sim.errors import UsageError
from sim.plot_spec import Plot
from sim.report import defaults, heatmap, legend, lines, rows, style
from sim.report.chart import Chart, build, written
from sim.report.pens import Pens
from sim.results import Results

# Without dates and versions, the same results give the same bytes.
METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "svg": {"Date": None, "Creator": None},
}
INCOMPLETE = "Incomplete run"


def render(
    results: Results,
    plots: Sequence[Plot] | None = None,
    *,
    preset: str = "paper",
    formats: Sequence[str] = ("png", "pdf"),
) -> dict[str, bytes]:
    """Each figure in each format, by a file name that is safe to write in any folder."""
    rows.require("format", formats, METADATA)
    files = {}
    for name, figure in _named_figures(results, plots, preset):
        for ending in formats:
            content = io.BytesIO()
            figure.savefig(content, format=ending, metadata=METADATA[ending])
            files[f"{name}.{ending}"] = content.getvalue()
    return files


def figures(
    results: Results, plots: Sequence[Plot] | None = None, *, preset: str = "paper"
) -> dict[str, Figure]:
    """The given plots, or else the spec's, or else those that suit the grid."""
    return dict(_named_figures(results, plots, preset))


def plot(results: Results, ax: Axes | None = None, preset: str = "paper", **keys: Any) -> Figure:
    """One figure, from the keys of a spec's `plots`. With `ax`, it is drawn there in that figure's fonts."""
    chart = build(results, plot_of(**keys))
    if ax is None:
        return _figure(chart, _preset(preset))
    if len(chart.panels) > 1:
        names = ", ".join(chart.layout.panels)
        raise UsageError(f"one `ax` holds one panel: fix {names} with `where`, or move them to `series`")
    legend.beside(ax, _draw(chart, [ax], 1, 1.3).sections())
    ax.set_title("\n".join(filter(None, [_heading(chart), chart.caption])))
    return ax.figure.figure


def plot_of(**keys: Any) -> Plot:
    """A checked `Plot`. One name may stand for a list of one."""
    rows.require("plot key", keys, Plot.model_fields)
    lists = ("series", "panels", "truth", "estimators", "curves")
    keys = {key: [value] if key in lists and isinstance(value, str) else value for key, value in keys.items()}
    try:
        return Plot(**keys)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"{fault['loc'][0]}: {fault['msg']}") from None


def _preset(name: str) -> style.Preset:
    rows.require("preset", [name], style.PRESETS)
    return style.PRESETS[name]


def _named_figures(
    results: Results, plots: Sequence[Plot] | None, preset: str
) -> Iterator[tuple[str, Figure]]:
    look = _preset(preset)
    taken: set[str] = set()
    for one in defaults.plots(results) if plots is None else plots:
        chart = build(results, one)
        name = stem = _file_stem(chart)
        copies = 1
        while name.casefold() in taken:
            copies += 1
            name = f"{stem}_{copies}"
        taken.add(name.casefold())
        yield name, _figure(chart, look)


def _file_stem(chart: Chart) -> str:
    one, table = chart.plot, chart.layout.selection.table
    loss = one.loss if one.loss and len(chart.results.manifest["losses"]) > 1 else ""
    quantity = {"lines": one.y or table, "ratio": "ratio", "heatmap": f"heatmap {one.y}"}[one.kind]
    words = re.findall(r"[^\W_]+(?:-[^\W_]+)*", one.name or f"{loss} {quantity} vs {chart.layout.x}")
    return "_".join(words)[:60].rstrip("_") or "figure"


def _heading(chart: Chart) -> str:
    title = written(textwrap.shorten(chart.plot.title or "", 300), chart.plot)
    return title if chart.results.manifest["complete"] else f"{INCOMPLETE}{': ' if title else ''}{title}"


def _draw(chart: Chart, axes: Sequence[Axes], columns: int, unit: float) -> Pens:
    pens = (heatmap if chart.plot.kind == "heatmap" else lines).draw(chart, axes, unit)
    for index, (ax, panel) in enumerate(zip(axes, chart.panels, strict=True)):
        ax.set_title(panel.title)
        if index + columns >= len(axes):
            ax.set_xlabel(chart.xlabel)
        if index % columns == 0 or panel.ylabel != chart.panels[index - 1].ylabel:
            ax.set_ylabel(style.upright(panel.ylabel))
        elif (ax.get_ylim(), ax.get_yscale()) == (axes[index - 1].get_ylim(), axes[index - 1].get_yscale()):
            ax.tick_params(labelleft=False)
    return pens


def _figure(chart: Chart, preset: style.Preset) -> Figure:
    count = len(chart.panels)
    most = preset.columns + (count > 9 or (count > 3 and preset.columns == 1))
    lines_of_panels = math.ceil(count / most)
    columns = math.ceil(count / lines_of_panels)
    width = preset.width or (4.6, 6.75, 7.5, 9.0)[columns - 1]
    panel_height = min(max(0.82 * width / columns, 1.7 if columns < 3 else 2.5), 3.3)
    with style.context(preset):
        figure = style.StyledFigure(
            (width, preset.height or panel_height * lines_of_panels), layout="constrained"
        )
        figure.preset = preset
        FigureCanvasAgg(figure)
        grid = figure.add_gridspec(lines_of_panels, columns)
        axes = [figure.add_subplot(grid[divmod(index, columns)]) for index in range(count)]
        pens = _draw(chart, axes, columns, preset.font / 9)
        extra = legend.below(figure, pens.sections(), chart.caption if count > 1 else "")
        if count == 1:
            axes[0].set_title(chart.caption, wrap=True)
        if heading := _heading(chart):
            colour = style.INK if chart.results.manifest["complete"] else style.ALARM
            letters = int(width * 72 / (0.62 * preset.font))
            wrapped = heading if chart.plot.math else textwrap.fill(heading, letters)
            extra += figure.suptitle(wrapped, color=colour).get_window_extent().height / figure.dpi
        if preset.height is None:
            figure.set_figheight(round(figure.get_figheight() + extra, 2))
        # Laid out once, so that every format has the same geometry and none pays for it again.
        figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
        figure.set_layout_engine(None)
    return figure
