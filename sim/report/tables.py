"""Tables for a paper, with the rows and columns that the user picks."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from sim.errors import UsageError
from sim.report import digits, labels, markup, ranking
from sim.report import rows as selecting
from sim.report.markup import Cell, Grid
from sim.results import SUM, WORST_CASE, Manifest, Results

FORMATS = {"latex": markup.latex, "markdown": markup.markdown}
SOURCES = (*selecting.MEASUREMENTS, "rates", "theory")
MOST_CELLS = 200_000


def table(
    results: Results,
    *,
    source: str | None = None,
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    format: str = "latex",
    where: Mapping[str, Any] | None = None,
    loss: str | None = None,
    truth: str | Sequence[str] | None = None,
) -> str:
    """Whatever varies and is in neither `rows` nor `columns` is added, so no two numbers share a cell.

    The exception is the truth: unless it is named, the table gives the worst case, and its notes say so.
    """
    selecting.require("format", [format], FORMATS)
    available = [name for name in SOURCES if len(getattr(results, name))]
    source = source or next(iter(available), "risk")
    selecting.require("table", [source], SOURCES)
    if source not in available:
        raise UsageError(f"this study has no {source} table; it has: {', '.join(available) or 'none'}")
    rows, columns = ([names] if isinstance(names, str) else names for names in (rows, columns))
    frame = (
        getattr(results, source) if source in ("rates", "theory") else selecting.measurements(results, source)
    )
    entries = [name for name in selecting.grid_entries(results, source) if name in frame]
    roles = [name for name in ("loss", "truth", "estimator", "curve", "variable", "claim") if name in frame]
    asked = [*(rows or []), *(columns or [])]
    selecting.require("row or column", asked, [*entries, *roles])
    if len(set(asked)) < len(asked):
        raise UsageError("a name may stand only once in the rows and columns")
    where = {**(where or {}), **{role: one for role, one in (("loss", loss), ("truth", truth)) if one}}
    (frame,) = selecting.keep([frame], where, [*entries, *roles])
    if frame.empty:
        raise UsageError("no rows have all of these values")

    if source == "rates":
        cells, notes = _rates(frame)
    elif source == "theory":
        cells, notes = _theory(frame, results.manifest)
    else:
        apart = "truth" in [*asked, *where] or selecting.has_no_worst_truth(frame, results.manifest)
        cells, notes = _measured(frame, results, source, entries, apart=apart)
    return FORMATS[format](_grid(cells, notes, results.manifest, entries, roles, rows, columns))


def _measured(
    frame: pd.DataFrame, results: Results, source: str, entries: list[str], *, apart: bool
) -> tuple[pd.DataFrame, list[str]]:
    manifest = results.manifest
    summed = (frame["truth"] == SUM).any()
    worst = not apart and not summed and frame["truth"].nunique() > 1
    frame = pd.concat(
        selecting.spread(part, part[entries].drop_duplicates(), entries)
        for _, part in frame.groupby("loss", sort=False)
    ).reset_index(drop=True)
    shown = frame if apart else selecting.worst(frame, entries)
    best = ranking.winners(shown, frame, results, source, worst=worst)
    found = [name for name in manifest["searched"] if source != "thresholds" and name not in entries]
    doubtful = selecting.doubtful(shown)
    records = shown.to_dict("index")
    numbers = digits.measurements(list(records.values()), averages=selecting.are_averages(results, source))
    cells = []
    for (index, row), number in zip(records.items(), numbers, strict=True):
        text = number + "†" * int(doubtful[index]) + "‡" * (row["failed"] > 0)
        places = [
            labels.setting(name, _rounded(row[name]), manifest) for name in found if pd.notna(row[name])
        ]
        cells.append(Cell(f"{text} at {', '.join(places)}" if places else text, index in best))

    losses = selecting.levels(shown["loss"])
    quantity = labels.quantity(losses[0] if len(losses) == 1 else None, source, manifest)
    truths = labels.literal(", ".join(selecting.levels(frame["truth"])))
    notes = {
        f"Entries: {quantity}, with the standard error in brackets.": True,
        "Square brackets hold a 95% interval instead.": any("[" in number for number in numbers),
        f"Each is the worst case over the truths: {truths}.": worst,
        "Each is the sum over the truths.": summed and not apart,
        "Each is the worst case that the search found.": selecting.is_worst_case(results, source),
        "The value after an entry was oracle-tuned, for that truth and loss.": bool(
            manifest["spec"].get("tune")
        ),
        "Bold: better than every other estimator, at the 5% level.": bool(best),
        "< gives the 95% upper limit where every loss was zero.": any(cell.text[0] == "<" for cell in cells),
        "† The standard error is not to be trusted.": doubtful.any(),
        "‡ Some replicates failed.": (shown["failed"] > 0).any(),
    }
    shown = shown.assign(
        **{"@cell": cells, "truth": shown["truth"] if apart or not (worst or summed) else ""}
    )
    return shown, [note for note, applies in notes.items() if applies]


def _rounded(found: float) -> float:
    return found if found == round(found) else float(f"{found:.3g}")


def _theory(frame: pd.DataFrame, manifest: Manifest) -> tuple[pd.DataFrame, list[str]]:
    # A search may end on a point of the sweep, whose curves then stand twice.
    frame = frame.drop_duplicates()
    cells = frame.assign(**{"@cell": list(map(Cell, digits.values(frame.to_dict("records"))))})
    solved = manifest["spec"].get("solve")
    return cells, [f"Entries: {labels.quantity(None, 'thresholds', manifest)}."] if solved else []


def _rates(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """One row for each thing said of a fit, told apart by `@field`."""
    parts = []
    for row in frame.to_dict("records"):
        fields = {
            "exponent": digits.interval(row["exponent"], row["ci_low"], row["ci_high"]),
            "claimed": digits.plain(row["expected"], 3),
            "verdict": row["verdict"] or digits.MISSING,
        }
        if pd.notna(row["log_power"]):
            fields["power of the log"] = digits.interval(
                row["log_power"], row["log_power_low"], row["log_power_high"]
            )
            fields["claimed power"] = digits.plain(row["expected_log_power"], 3)
        parts += [row | {"@field": field, "@cell": Cell(text)} for field, text in fields.items()]
    claims = ", ".join(selecting.levels(frame["claim"]))
    notes = [
        "Fitted exponents, with 95% intervals.",
        *([f"Claim: {labels.literal(claims)}."] if claims else []),
    ]
    return pd.DataFrame(parts), notes


def _grid(
    cells: pd.DataFrame,
    notes: list[str],
    manifest: Manifest,
    entries: list[str],
    roles: list[str],
    rows: Sequence[str] | None,
    columns: Sequence[str] | None,
) -> Grid:
    down, across = list(rows or []), list(columns or [])
    free = [name for name in entries if name in manifest["axes"]]
    for name in [*roles, *free, *entries]:
        keys = [*down, *across, *(["@field"] if "@field" in cells else [])]
        apart = len(cells[[*keys, name]].drop_duplicates()) > (
            len(cells[keys].drop_duplicates()) if keys else 1
        )
        wanted = name == "variable" or (name in free and rows is None and cells[name].nunique() > 1)
        if name in keys or not (apart or wanted):
            continue
        sideways = columns is None and name in ("loss", "estimator", "curve") and "@field" not in cells
        (across if sideways else down).append(name)
    if columns is None and rows is None and not across and len(down) > 1 and "@field" not in cells:
        narrowest = min(down, key=lambda name: cells[name].nunique())
        others = [name for name in down if name != narrowest]
        if cells[narrowest].nunique() <= 6 and len(cells[others].drop_duplicates()) <= len(cells) / 2:
            down, across = others, [narrowest]
    fixed = [
        labels.setting(name, only[0], manifest)
        for name in ["estimator", *free, "truth"]
        if name not in down + across
        and len(only := selecting.levels(cells[name])) == 1
        and only[0] not in (WORST_CASE, selecting.UNSET)
    ]
    across += ["@field"] if "@field" in cells else []
    notes = [*notes, *([f"Throughout: {', '.join(fixed)}."] if fixed else [])]
    notes += [] if manifest["complete"] else ["Incomplete run."]

    values = {name: selecting.levels(cells[name]) for name in down + across}
    places = {name: {value: place for place, value in enumerate(values[name])} for name in values}
    placed = {
        tuple(tuple(places[name].get(row[name], -1) for name in names) for names in (down, across)): row[
            "@cell"
        ]
        for row in cells[[*values, "@cell"]].to_dict("records")
    }
    if len(placed) < len(cells):
        raise UsageError("some rows differ in nothing that a table can show; see the CSV file")
    lines, heads = (sorted({key[side] for key in placed}) for side in (0, 1))
    if len(lines) * len(heads) > MOST_CELLS:
        raise UsageError(f"the table would have over {MOST_CELLS:,} cells: keep fewer with `where`")
    shown = {name: _labels(name, values[name], manifest, heading=name in across) for name in values}
    body = [
        [Cell(shown[name][place]) for name, place in zip(down, line, strict=True)]
        + [placed.get((line, head), Cell("")) for head in heads]
        for line in lines
    ]
    alone = "value" if cells["loss"].nunique() > 1 or "curve" in cells else _only_heading(cells, manifest)
    titles = [
        tuple(shown[name][place] for name, place in zip(across, head, strict=True)) or (alone,)
        for head in heads
    ]
    return Grid([labels.axis(name, manifest) for name in down], titles, body, notes)


def _only_heading(cells: pd.DataFrame, manifest: Manifest) -> str:
    if "parameter" in cells:
        return labels.axis(cells["parameter"].iloc[0], manifest)
    return labels.quantity(cells["loss"].iloc[0], "risk", manifest)


def _labels(name: str, values: list[Any], manifest: Manifest, *, heading: bool) -> list[str]:
    """A label for each value, and last, one for the rows to which the name does not apply."""
    if name == "curve":
        texts = [labels.curve(value, manifest) for value in values]
    elif name == "variable":
        texts = [labels.axis(value, manifest) for value in values]
    elif name in ("loss", "estimator"):
        texts = [labels.setting(name, value, manifest) for value in values]
    else:
        texts = labels.distinct(values)
        if heading and name not in ("truth", "@field"):
            texts = [f"{labels.axis(name, manifest)} = {text}" for text in texts]
    if len(set(texts)) < len(texts):
        texts = [labels.literal(str(value)) for value in values]
    return [*texts, "" if heading else digits.MISSING]
