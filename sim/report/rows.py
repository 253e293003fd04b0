"""Choosing rows of the result tables, for figures and tables alike."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sim.errors import UsageError, unknown
from sim.formula import Formula
from sim.results import SUM, Manifest, Results

MEASUREMENTS = ("thresholds", "worst_case", "risk")
UNSET = "unset"


def measured_tables(results: Results) -> list[str]:
    return [name for name in MEASUREMENTS if len(getattr(results, name))]


def is_worst_case(results: Results, table: str) -> bool:
    """Whether a search found these rows. With nothing swept in its place, risk.csv repeats them."""
    manifest = results.manifest
    swept = set(manifest["searched"]) <= set(grid_entries(results, table))
    return table == "worst_case" or (bool(manifest["spec"].get("worst_case")) and not swept)


def are_averages(results: Results, table: str) -> bool:
    """Whether a value of zero means that every loss was zero, which a quantile or a threshold does not."""
    return table != "thresholds" and not isinstance(results.manifest["spec"].get("statistic"), dict)


def has_no_worst_truth(frame: pd.DataFrame, manifest: Manifest) -> bool:
    """An incomplete run may not have reached it, and of a gain the largest is not the worst."""
    if not manifest["complete"]:
        return len(manifest["truths"]) > 1
    truths = set(frame["truth"][frame["loss"].isin(manifest["unranked"])])
    return len(truths) > 1 and SUM not in truths


def require(what: str, names: Iterable[str], valid: Iterable[str]) -> None:
    known = set(valid) - {""}
    for name in names:
        if name not in known:
            raise UsageError(unknown(what, name, known))


def sources(names: Iterable[str], manifest: Manifest) -> list[str]:
    """These entries, and all that they are computed from."""
    reached = list(names)
    for name in reached:
        if name in manifest["formulas"]:
            reached += sorted(Formula(manifest["formulas"][name]).names - set(reached))
    return reached


def grid_entries(results: Results, table: str) -> list[str]:
    """The entries that say where a table's row lies on the grid, as opposed to what a search found there."""
    manifest = results.manifest
    searched = set(manifest["searched"])
    if table not in ("thresholds", "worst_case") and searched <= {*manifest["axes"], *manifest["formulas"]}:
        searched = set()
    return [name for name in results.entries if searched.isdisjoint(sources([name], manifest))]


def varying(frame: pd.DataFrame, names: Iterable[str]) -> list[str]:
    return [name for name in names if name in frame and frame[name].nunique() > 1]


def levels(column: pd.Series) -> list[Any]:
    """The values that a column takes: numbers in increasing order, words as they come."""
    values = [value for value in column.dropna().unique().tolist() if value != ""]
    given = [value for value in values if value != UNSET]
    if any(isinstance(value, str) for value in given):
        return values
    return sorted(given) + [UNSET] * (UNSET in values)


def is_numeric(column: pd.Series) -> bool:
    return not any(isinstance(value, str) and value != UNSET for value in levels(column))


def with_unset(frame: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Name the setting of the joined grids that leave an entry out, since an empty cell would mean "any"."""
    table = next(iter(measured_tables(results)), "theory")
    leading = getattr(results, table)
    names = [name for name in grid_entries(results, table) if name in leading and name in frame]
    lines = [leading[role] for role in ("loss", "truth", "estimator")]
    partly = [name for name in names if (leading[name].isna().groupby(lines).nunique() > 1).any()]
    return frame.assign(
        **{name: frame[name].astype(object).where(frame[name].notna(), UNSET) for name in partly}
    )


def matching(column: pd.Series, wanted: Any) -> pd.Series:
    """Where a column has the wanted value. A number may be rounded to the digits that labels show."""
    words = column.astype(str) == str(wanted)
    target = pd.to_numeric(wanted, errors="coerce")
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    if words.any() or np.isnan(target) or numbers.isna().all() or (numbers == target).any():
        return words | (numbers == target)
    nearest = numbers.iloc[np.nanargmin(np.abs(numbers.to_numpy() - target))]
    return (numbers == nearest) & bool(abs(nearest - target) <= 1e-3 * abs(nearest) < np.inf)


def keep(
    frames: Sequence[pd.DataFrame], where: Mapping[str, Any], names: Iterable[str]
) -> list[pd.DataFrame]:
    """The rows that have these values, and those to which the name does not apply."""
    require("entry", where, names)
    kept = list(frames)
    for name, wanted in where.items():
        values = pd.Series(levels(pd.concat([frame[name] for frame in frames if name in frame])))
        chosen: list[Any] = []
        for one in wanted if isinstance(wanted, list | tuple) else [wanted]:
            found = values[matching(values, one)].tolist()
            if not found:
                listed = [value if isinstance(value, str) else f"{value:g}" for value in values[:40]]
                raise UsageError(unknown(f"value of {name}", str(one).removesuffix(".0"), listed))
            chosen += found
        kept = [
            frame[frame[name].isin([*chosen, ""]) | frame[name].isna()] if name in frame else frame
            for frame in kept
        ]
    return kept


def spread(frame: pd.DataFrame, grid: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Repeat each row to which some of `names` do not apply, at each value that the grid pairs it with."""
    if not names or not frame[list(names)].isna().any(axis=None):
        return frame
    parts = []
    entries = list(grid.columns)
    for pattern, rows in frame.groupby([frame[name].isna() for name in entries]):
        missing = [name for name, gap in zip(entries, pattern, strict=True) if gap and name in names]
        present = [name for name, gap in zip(entries, pattern, strict=True) if not gap]
        if missing:
            values = grid[present + missing].dropna(subset=missing, how="all").drop_duplicates()
            values = values.loc[:, values.notna().any()]
            if len(values):
                rows = rows.drop(columns=[name for name in missing if name in values])
                shared = [name for name in present if name in values]
                rows = (
                    rows.merge(values, on=shared, how="left") if shared else rows.merge(values, how="cross")
                )
        parts.append(rows)
    return pd.concat(parts, ignore_index=True)[frame.columns]


def worst(frame: pd.DataFrame, entries: Sequence[str]) -> pd.DataFrame:
    """One row for each point, loss and estimator: the sum over truths if there is one, else the worst truth.

    A truth with no number is the worst, since the worst case is then unknown; failures at any truth count.
    So does doubt about any truth that could be the worst.
    """
    if (frame["truth"] == SUM).any():
        return frame[frame["truth"] == SUM]
    if frame["truth"].nunique() <= 1:
        return frame
    keys = [*entries, "loss", "estimator"]
    some_truths = frame[list(entries)].isna().groupby([frame["loss"], frame["estimator"]]).nunique().max() > 1
    frame = spread(frame, frame[list(entries)].drop_duplicates(), list(some_truths.index[some_truths]))
    frame = frame.reset_index(drop=True)
    groups = frame.groupby(keys, dropna=False, sort=False).ngroup()
    badness = frame["value"].where(frame["risk_falls"], -frame["value"]).fillna(np.inf)
    chosen = badness.groupby(groups).idxmax()
    floor = groups.map(chosen).map(frame["ci_low"].where(frame["risk_falls"], -frame["ci_high"]))
    frame = frame.assign(
        failed=frame["failed"].groupby(groups).transform("sum"),
        trusted=~(doubtful(frame) | _could_exceed(frame, floor).groupby(groups).transform("any")),
    )
    return frame.loc[chosen]


def _could_exceed(frame: pd.DataFrame, floor: pd.Series) -> pd.Series:
    """The doubtful rows whose true value may be worse than `floor`, by the rule that the verdicts use."""
    falls = frame["risk_falls"]
    value, high = (
        frame["value"].where(falls, -frame["value"]),
        frame["ci_high"].where(falls, -frame["ci_low"]),
    )
    constant = (frame["se"] == 0) | ((frame["value"] == 0) & (frame["ci_high"] == np.inf))
    return doubtful(frame) & ~constant & ~(value + 3 * (high - value) < floor)


def measurements(results: Results, table: str) -> pd.DataFrame:
    """A table of measurements, with its number in `value` and a column for every entry.

    Where `risk_falls`, a larger value is worse, as it is in every table of risks.
    """
    frame = getattr(results, table).rename(columns={"risk": "value"})
    if table != "thresholds":
        frame = frame.assign(risk_falls=True)
    absent = [name for name in results.entries if name not in frame]
    numeric = dict.fromkeys(("value", "se", "ci_low", "ci_high"), float)
    return with_unset(frame.reindex(columns=[*frame.columns, *absent]).astype(numeric), results)


def doubtful(frame: pd.DataFrame) -> pd.Series:
    """Rows whose interval the analysis does not vouch for."""
    return ~frame["trusted"].astype(bool)
