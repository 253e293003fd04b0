"""A study's tables and manifest, as they stand in a results folder."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict

from sim.errors import UsageError

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT = 1
MANIFEST = "manifest.json"

# Each table starts with the sweep entries that apply to it, then has these columns.
MEASURED = ("se", "ci_low", "ci_high", "replicates", "failed", "note", "trusted")
COLUMNS = {
    "risk": ("loss", "truth", "estimator", "risk", *MEASURED),
    "theory": ("loss", "curve", "kind", "truth", "estimator", "value", "parameter", "working"),
    "checks": ("loss", "curve", "truth", "estimator", "status", "ratio", "note"),
    "rates": (
        *("loss", "truth", "estimator", "variable", "exponent", "ci_low", "ci_high", "expected", "verdict"),
        *("claim", "log_power", "log_power_low", "log_power_high", "expected_log_power"),
        *("fitted_low", "fitted_high", "note"),
    ),
    "thresholds": ("loss", "truth", "estimator", "parameter", "value", *MEASURED, "risk_falls"),
    "worst_case": ("loss", "truth", "estimator", "risk", *MEASURED),
    "comparisons": (
        *("loss", "truth", "estimator", "versus", "difference", "difference_low", "difference_high"),
        *("ratio", "ratio_low", "ratio_high", "note"),
    ),
}

TEXT_COLUMNS = (
    *("loss", "truth", "estimator", "note", "curve", "kind", "parameter", "working"),
    *("status", "variable", "verdict", "claim", "versus"),
)

# A spreadsheet would run a cell that starts with one of these, so it is written behind an apostrophe.
_GUARDED_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")

# The `truth` of a row that combines the truths.
WORST_CASE = "worst_case"
SUM = "sum"


class CurveEntry(TypedDict):
    name: str  # shared by a method's forms for different losses and estimators
    label: str  # "" where the user gave the name
    statement: str
    losses: list[str]
    estimators: list[str]  # empty for a curve about the whole class


class AbsentEntry(TypedDict):
    name: str  # of a curve, a truth or an estimator
    reason: str
    points: int


class ClaimEntry(TypedDict):
    loss: str
    formula: str
    side: str  # "equal", "at_most" or "at_least"
    estimators: list[str]


class Manifest(TypedDict):
    format: int
    name: str
    title: str
    problem: str
    summary: str
    complete: bool
    status: int  # the exit status
    findings: str  # the summary that the terminal shows
    spec: dict[str, Any]  # with the defaults filled in; `plots` holds dumps of `Plot`
    spec_text: str
    axes: list[str]  # the sweep entries that are set freely
    formulas: dict[str, str]  # the others, and what they are computed from
    constants: dict[str, float]  # parameters left at their defaults
    searched: list[str]  # what `solve`, `worst_case` or `tune` varies
    symbols: dict[str, str]  # mathtext, without the dollar signs
    losses: dict[str, str]  # axis labels; "" for a user's loss
    unranked: list[str]  # the losses of which less is not better
    truths: list[str]  # the spec's or the hard cases; other truths in the tables are the bounds' priors
    estimators: dict[str, str]  # legend labels, in the spec's order; "" where the user gave the name
    curves: list[CurveEntry]
    class_curves: str  # what one with no truth is about: any "truth", their "sum", or an "other_sum"
    absent: list[AbsentEntry]
    claims: list[ClaimEntry]
    failures: list[str]
    versions: dict[str, str]
    plugins: dict[str, str]  # hashes
    timings: dict[str, float]  # seconds
    simulated: int  # replicates drawn by this run, rather than found in the store
    tables: list[str]


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return "'" + value if value.startswith(_GUARDED_STARTS) else value
    if isinstance(value, tuple):
        return json.dumps(value)
    return value if value == value else None


def csv_text(table: str, entries: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    """A table as CSV, at full precision. What is missing or NaN is left empty."""
    columns = [*entries, *COLUMNS[table]]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


class _Table:
    """A table's DataFrame, parsed on first use, so that a run need not import pandas."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, results: "Results", owner: type) -> "DataFrame":
        import pandas as pd

        text = results.csv.get(self.name) or csv_text(self.name, results.entries, [])
        words = [column for column in COLUMNS[self.name] if column in TEXT_COLUMNS]
        frame = pd.read_csv(
            io.StringIO(text),
            dtype=dict.fromkeys(words, str),
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
        frame[words] = frame[words].fillna("")
        for column in frame.select_dtypes(exclude=["number", "bool"]):
            frame[column] = frame[column].replace("^'", "", regex=True)
        results.__dict__[self.name] = frame
        return frame


class Results:
    risk = _Table()
    theory = _Table()
    checks = _Table()
    rates = _Table()
    thresholds = _Table()
    worst_case = _Table()
    comparisons = _Table()

    def __init__(self, manifest: Manifest, csv: Mapping[str, str], folder: Path | None = None) -> None:
        self.manifest = manifest
        self.csv = csv
        self.folder = folder

    @cached_property
    def entries(self) -> list[str]:
        """The sweep's columns, with those that a search varies."""
        manifest = self.manifest
        return list(dict.fromkeys([*manifest["axes"], *manifest["formulas"], *manifest["searched"]]))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open the results that a run wrote to `folder`."""
        folder = Path(folder)
        try:
            manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
            if manifest["format"] > FORMAT:
                raise UsageError(f"{folder} was written by a newer minimax-sim. Upgrade to open it.")
            manifest["constants"] = {
                k: float(v) if v == "inf" else v for k, v in manifest["constants"].items()
            }
            tables = {
                name: (folder / f"{name}.csv").read_bytes().decode("utf-8-sig") for name in manifest["tables"]
            }
        except OSError as error:
            raise UsageError(f"no results to read in {folder}: {error.filename}: {error.strerror}.") from None
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
            raise UsageError(f"the results in {folder} are damaged ({error}). Run the study again.") from None
        return cls(manifest, tables, folder)
