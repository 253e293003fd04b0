"""A finished study in a few lines, and its exit status."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from sim.results import SUM
from sim.spec.parts import listed
from sim.study.checking import informed_estimators
from sim.study.plan import Plan
from sim.study.sites import worst_of
from sim.study.tables import Rows

DONE, INCOMPLETE, REFUTED = 0, 1, 3
_MOST_LINES = 5
_FLOORS = {"lower": "the best lower bound", "minimax": "the minimax value"}
_MEASURED = ("risk", "thresholds", "worst_case")


def status(tables: Mapping[str, Rows], complete: bool) -> int:
    if not complete or any(row["failed"] for name in _MEASURED for row in tables.get(name, ())):
        return INCOMPLETE
    violated = any(row["status"] == "violated" for row in tables.get("checks", ()))
    return (
        REFUTED
        if violated or any(row["verdict"] == "inconsistent" for row in tables.get("rates", ()))
        else DONE
    )


def summary(plan: Plan, tables: Mapping[str, Rows], complete: bool) -> str:
    study = plan.study
    entries = [*study.grid.axes, *study.searched]

    def place(row: Mapping[str, Any]) -> str:
        values = {name: row[name] for name in entries if name in row and not isinstance(row[name], tuple)}
        short = {name: float(f"{v:.4g}") if isinstance(v, float) else v for name, v in values.items()}
        return f"{row['estimator']} at {listed(short)}" if short else row["estimator"]

    measured = [
        row for name in _MEASURED if name != "worst_case" or plan.sites for row in tables.get(name, ())
    ]
    points = len(plan.sites) or len(plan.searches)
    title = study.document.spec.title or study.document.name
    lines = [f"{title}: {_count(points, 'point')}, {_count(len(measured), 'measurement')}"]
    if not complete:
        return "\n".join(
            [*lines, "INCOMPLETE: the tables hold only what was finished, and nothing is judged."]
        )
    if failed := [row for row in measured if row["failed"]]:
        lines.append(f"FAILED: {_count(len(failed), 'row')} had replicates that failed, and got no verdict")
        lines += _some(
            f"{place(row)}, truth {row['truth']}: {row['failed']:,} of {row['replicates']:,}"
            for row in failed
        )
    checks = tables["checks"]
    lines.append(
        f"Checks: {_counted(checks, 'status', ('holds', 'violated', 'untested')) or 'no curve applies'}"
    )
    lines += _some(
        f"VIOLATED {row['curve']}: {place(row)}, truth {row['truth']}: {row['note']}"
        for row in checks
        if row["status"] == "violated"
    )
    for claim in dict.fromkeys(row["claim"] for row in tables.get("rates", ())):
        fits = [row for row in tables["rates"] if row["claim"] == claim]
        lines.append(
            f"Rate {claim}: {_counted(fits, 'verdict', ('consistent', 'inconsistent', 'inconclusive'))}"
        )
        fits.sort(key=lambda row: ("inconsistent", "inconclusive", "consistent").index(row["verdict"]))
        lines += _some(f"{row['verdict']}: {place(row)}: {_exponent(row)}" for row in fits)
    if study.claims and not tables.get("rates") and study.document.spec.rate:
        lines.append(
            "Rate: not judged, since none of its axes varies. Name one under `limit` to have it fitted"
        )
    if thresholds := tables.get("thresholds"):
        missing = [row for row in thresholds if math.isnan(row["value"])]
        lines.append(
            f"Thresholds in {study.searched[0]}: {len(thresholds) - len(missing)} of {len(thresholds)} found"
        )
        lines += _some(f"{place(row)}: {row['note']}" for row in missing)
    numbers = (row for row in measured if not math.isnan(row["value" if thresholds else "risk"]))
    if doubted := [row for row in numbers if not row["trusted"] and not row["failed"]]:
        lines.append(f"Intervals not to be trusted: {len(doubted)}; the `note` column says why")
    return "\n".join([*lines, *_gaps(plan)])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _counted(rows: Rows, column: str, order: tuple[str, ...]) -> str:
    counts = Counter(row[column] for row in rows)
    words = {"holds": "hold" if counts["holds"] != 1 else "holds"}
    return ", ".join(f"{counts[word]:,} {words.get(word, word)}" for word in order) if rows else ""


def _some(lines: Iterator[str]) -> list[str]:
    every = [f"  {line}" for line in lines]
    return (
        every
        if len(every) <= _MOST_LINES + 1
        else [*every[:_MOST_LINES], f"  and {len(every) - _MOST_LINES:,} more"]
    )


def _exponent(row: Mapping[str, Any]) -> str:
    interval = f"[{row['ci_low']:.3f}, {row['ci_high']:.3f}]"
    fitted = f"exponent of {row['variable']} {row['exponent']:.3f} {interval}, claimed {row['expected']:.3g}"
    parts = [f"in {row['variable']}" if math.isnan(row["exponent"]) else fitted]
    return "; ".join(filter(None, [*parts, row["note"] * (row["verdict"] != "consistent")]))


def _gaps(plan: Plan) -> Iterator[str]:
    """How far the best estimator's worst measured case lies above the best lower bound."""
    study = plan.study
    informed = informed_estimators(study)
    ratios: dict[str, dict[str, list[float]]] = {}
    passed_over: set[str] = set()
    for site in plan.searches or plan.sites:
        best: dict[str, float] = {}
        for (loss, estimator), group in site.by_estimator().items():
            # The bounds are on the sum over the truths, or on their worst, whatever `combine` asks for.
            parts = [each for truth, each in group.items() if (truth == SUM) == study.class_curves_add]
            if not parts or not all(each.falling for each in parts):
                continue
            worst = worst_of(parts)
            tuned = study.document.spec.tune and any(map(plan.is_searched, parts))
            if estimator in informed or tuned or not worst.trusted:
                passed_over.add(loss)
            else:
                best[loss] = min(worst.value, best.get(loss, math.inf))
        for (loss, risk), kind in product(best.items(), _FLOORS):
            floors = (e for e in site.entries if e.loss == loss and e.curve.kind == kind and not e.estimator)
            if (floor := max((entry.value.value for entry in floors), default=0)) > 0 and risk > 0:
                ratios.setdefault(loss, {}).setdefault(kind, []).append(risk / floor)
    for loss, by_kind in ratios.items():
        medians = {kind: statistics.median_low(found) for kind, found in by_kind.items()}
        gaps = " and ".join(f"{ratio:.3g} times {_FLOORS[kind]}" for kind, ratio in medians.items())
        where = " at the median point" * (len(plan.searches or plan.sites) > 1)
        caution = "; below 1, the truths measured are not the hardest" * (min(medians.values()) < 0.9)
        scope = " (oracles and untrusted values aside)" * (loss in passed_over)
        yield f"Gap, {loss}: the best estimator{scope} is {gaps}{where}{caution}"
