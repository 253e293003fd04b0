"""Results built by hand, so that each test knows every number that should be drawn."""

import pytest

from sim.results import COLUMNS, FORMAT, Results, csv_text

MEASURED = {"loss": "error", "truth": "hard", "estimator": "mean", "replicates": 1000, "failed": 0}
DEFAULTS = {
    "risk": MEASURED,
    "worst_case": MEASURED,
    "thresholds": MEASURED | {"risk_falls": True},
    "theory": {"loss": "error", "working": "{}"},
    "checks": {"loss": "error"},
    "rates": {"loss": "error", "truth": "worst_case", "estimator": "mean"},
    "comparisons": {"loss": "error", "truth": "hard"},
}


def completed(table, row):
    row = DEFAULTS[table] | row
    if "se" in COLUMNS[table]:
        value = row.get("risk", row.get("value"))
        se = row.get("se", 0.01 * abs(value))
        row = {"trusted": True, "se": se, "ci_low": value - 1.96 * se, "ci_high": value + 1.96 * se} | row
    return row


def build_results(axes, spec=None, **parts):
    tables = {name: [completed(name, row) for row in parts.pop(name)] for name in COLUMNS if name in parts}
    measured = [row for name in ("risk", "thresholds", "worst_case") for row in tables.get(name, [])]
    manifest = {
        **{"format": FORMAT, "name": "study", "title": "A study", "problem": "toy", "summary": "A toy."},
        **{
            "complete": True,
            "spec": {"seed": 7, "statistic": "mean"} | (spec or {}),
            "spec_text": "problem: toy",
        },
        **{"axes": axes, "formulas": {}, "constants": {}, "searched": [], "symbols": {}, "curves": []},
        **{"absent": [], "claims": [], "failures": [], "versions": {"minimax-sim": "1.0"}, "plugins": {}},
        **{"timings": {}, "tables": list(tables), "truths": ["hard"], "unranked": []},
        "class_curves": "sum" if any(row["truth"] == "sum" for row in measured) else "truth",
        "losses": dict.fromkeys((row["loss"] for row in measured), ""),
        "estimators": dict.fromkeys((row["estimator"] for row in measured), ""),
    } | parts
    entries = Results(manifest, {}).entries
    return Results(manifest, {name: csv_text(name, entries, rows) for name, rows in tables.items()})


@pytest.fixture
def study():
    return build_results
