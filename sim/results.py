"""A study's tables and manifest, as they stand in a results folder."""

from typing import Any, TypedDict

FORMAT = 1

# Each table starts with the sweep entries that apply to it, then has these columns.
MEASURED = ("se", "ci_low", "ci_high", "replicates", "failed", "note")
COLUMNS = {
    "risk": ("loss", "truth", "estimator", "risk", *MEASURED),
    "theory": ("loss", "curve", "kind", "truth", "estimator", "value", "parameter", "working"),
    "checks": ("loss", "curve", "truth", "estimator", "status", "ratio", "note"),
    "rates": (
        *("loss", "truth", "estimator", "variable", "exponent", "ci_low", "ci_high", "expected", "verdict"),
        *("claim", "log_power", "log_power_low", "log_power_high", "expected_log_power", "note"),
    ),
    "thresholds": ("loss", "truth", "estimator", "parameter", "value", *MEASURED),
    "worst_case": ("loss", "truth", "estimator", "risk", *MEASURED),
    "comparisons": (
        *("loss", "truth", "estimator", "versus", "difference", "difference_low", "difference_high"),
        *("ratio", "ratio_low", "ratio_high", "note"),
    ),
}

# The `truth` of a row that combines the truths.
WORST_CASE = "worst_case"
SUM = "sum"


class CurveEntry(TypedDict):
    label: str
    kind: str
    statement: str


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
    spec: dict[str, Any]  # with the defaults filled in; `plots` holds dumps of `Plot`
    spec_text: str
    axes: list[str]  # the sweep entries that are set freely
    formulas: dict[str, str]  # the others, and what they are computed from
    constants: dict[str, float]  # parameters left at their defaults
    searched: list[str]  # what `solve`, `worst_case` or `tune` varies
    symbols: dict[str, str]  # mathtext, without the dollar signs
    losses: dict[str, str]  # axis labels; "" for a user's loss
    truths: list[str]  # the spec's or the hard cases; other truths in the tables are the bounds' priors
    estimators: dict[str, str]  # legend labels, in the spec's order; "" where the user gave the name
    curves: dict[str, CurveEntry]  # the label is "" where the user gave the name
    absent: list[AbsentEntry]
    claims: list[ClaimEntry]
    failures: list[str]
    versions: dict[str, str]
    plugins: dict[str, str]  # hashes
    timings: dict[str, float]  # seconds
