"""The commands that read a results folder and never simulate: plot, table and report."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sim.errors import UsageError

Directory = Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")]
Names = Annotated[str | None, typer.Option(metavar="NAMES", help="Separated by commas.")]
Text = Annotated[str | None, typer.Option()]
Where = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUES", help="Keep only these, as in d=16,256.")
]


def _split(names: str | None) -> list[str] | None:
    return None if names is None else [name.strip() for name in names.split(",") if name.strip()]


def _conditions(pairs: list[str] | None) -> dict[str, Any]:
    def value(text: str) -> float | str:
        try:
            return float(text)
        except ValueError:
            return text

    conditions = {}
    for pair in pairs or ():
        name, equals, values = pair.partition("=")
        if not equals:
            raise UsageError(f"--where takes NAME=VALUE, not '{pair}'")
        conditions[name.strip()] = [value(text) for text in _split(values) or ()]
    return conditions


def _save(files: dict[str, bytes], folder: Path) -> None:
    from sim.study.folder import Folder

    destination = Folder(folder)
    destination.create()
    destination.add(files)
    print("\n".join(str(folder / name) for name in files))


def _write(text: str, path: Path) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    print(path)


def plot(
    directory: Directory,
    x: Annotated[str | None, typer.Option("--x", help="A sweep entry, or a formula of them.")] = None,
    y: Annotated[
        str | None, typer.Option("--y", help="A formula such as 'n * risk'; a heat map's entry.")
    ] = None,
    series: Names = None,
    panels: Names = None,
    curves: Names = None,
    estimators: Names = None,
    truth: Names = None,
    loss: Text = None,
    where: Where = None,
    kind: Annotated[str | None, typer.Option(help="lines, ratio or heatmap.")] = None,
    level: Annotated[float | None, typer.Option(help="The risk at a heat map's boundary.")] = None,
    source: Annotated[str | None, typer.Option("--table", help="risk, thresholds or worst_case.")] = None,
    xscale: Annotated[str | None, typer.Option(help="linear or log.")] = None,
    yscale: Annotated[str | None, typer.Option(help="linear or log.")] = None,
    title: Text = None,
    xlabel: Text = None,
    ylabel: Text = None,
    name: Annotated[str | None, typer.Option(help="The file's name, without its ending.")] = None,
    math: Annotated[bool, typer.Option("--math", help="Typeset $...$ in the title and labels.")] = False,
    preset: Annotated[str, typer.Option(help="paper, column, wide or slide.")] = "paper",
    formats: Annotated[str, typer.Option("--format", help="Some of png, pdf and svg.")] = "png,pdf",
    out: Annotated[Path | None, typer.Option(help="The folder to write to.  [default: DIR]")] = None,
) -> None:
    """Draw figures from saved results. With no options, they are the spec's."""
    from sim.report import figures
    from sim.results import Results

    results = Results.load(directory)
    lists = {"series": series, "panels": panels, "curves": curves, "estimators": estimators, "truth": truth}
    keys = {key: _split(names) for key, names in lists.items()} | {
        **{"x": x, "y": y, "loss": loss, "where": _conditions(where) or None, "kind": kind, "level": level},
        **{"table": source, "xscale": xscale, "yscale": yscale, "title": title, "xlabel": xlabel},
        **{"ylabel": ylabel, "name": name, "math": math or None},
    }
    given = {key: value for key, value in keys.items() if value is not None}
    plots = [figures.plot_of(**given)] if given else None
    _save(figures.render(results, plots, preset=preset, formats=_split(formats) or ()), out or directory)


def table(
    directory: Directory,
    rows: Names = None,
    columns: Names = None,
    where: Where = None,
    loss: Text = None,
    truth: Text = None,
    source: Annotated[
        str | None, typer.Option("--table", help="risk, thresholds, worst_case, rates or theory.")
    ] = None,
    format: Annotated[str, typer.Option(help="latex or markdown.")] = "latex",
    out: Annotated[Path | None, typer.Option(help="Write to this file, instead of the terminal.")] = None,
) -> None:
    """Print a LaTeX or Markdown table from saved results."""
    from sim.report import tables
    from sim.results import Results

    text = tables.table(
        Results.load(directory),
        source=source,
        rows=_split(rows),
        columns=_split(columns),
        format=format,
        where=_conditions(where),
        loss=loss,
        truth=truth,
    )
    if out:
        _write(text, out)
    else:
        print(text.rstrip())


def report(
    directory: Directory,
    out: Annotated[Path | None, typer.Option(help="The file to write.  [default: DIR/report.html]")] = None,
) -> None:
    """Write one self-contained HTML page from saved results."""
    from sim.report import page
    from sim.results import Results

    html = page.report(Results.load(directory))
    if out:
        _write(html, out)
    else:
        _save({"report.html": html.encode()}, directory)
