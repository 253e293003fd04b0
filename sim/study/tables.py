"""A finished study as the rows of its tables."""

import json
import math
from collections.abc import Iterator
from typing import Any

from sim.analysis.levels import join_notes
from sim.study import checking, rating
from sim.study.plan import Plan
from sim.study.sites import Measurement, Site

Rows = list[dict[str, Any]]


def measured_tables(plan: Plan) -> dict[str, Rows]:
    spec = plan.study.document.spec
    found = [each for site in plan.searches for each in site.measurements if each.estimate]
    tables = {"risk": [_measured(each) for site in plan.sites for each in site.measurements if each.estimate]}
    if spec.solve:
        parameter = {"parameter": plan.study.searched[0]}
        tables["thresholds"] = [
            _measured(each, "value") | parameter | {"risk_falls": each.falling} for each in found
        ]
    elif spec.worst_case:
        tables["worst_case"] = list(map(_measured, found))
    if not spec.solve and not plan.sites:
        tables["risk"] = list(map(_measured, found))
    return tables


def judged_tables(plan: Plan) -> dict[str, Rows]:
    study = plan.study
    sites = [*plan.sites, *plan.searches]
    parameter = study.searched[0] if study.document.spec.solve else ""
    tables = {
        "theory": [row | {"parameter": parameter} for site in sites for row in _theory(site)],
        "checks": list(map(_check, checking.findings(study, sites))),
        "rates": list(rating.rate_rows(study, plan.searches or plan.sites)),
        "comparisons": [row for site in plan.sites or sites for row in _comparisons(plan, site)],
    }
    return {name: rows for name, rows in tables.items() if rows or name in ("theory", "checks")}


def _labels(each: Measurement) -> dict[str, Any]:
    return {"loss": each.loss.label, "truth": each.truth, "estimator": each.estimator.label}


def _measured(each: Measurement, column: str = "risk") -> dict[str, Any]:
    estimate = each.estimate
    assert estimate
    return {
        **each.point.values,
        **_labels(each),
        column: estimate.value,
        "se": estimate.se,
        "ci_low": estimate.low,
        "ci_high": estimate.high,
        "replicates": estimate.replicates,
        "failed": estimate.failed,
        "note": join_notes(estimate.note, each.remark),
        "trusted": estimate.trusted,
    }


def _theory(site: Site) -> Iterator[dict[str, Any]]:
    for entry in site.entries:
        working = dict(entry.value.working)
        yield {
            **entry.point.values,
            "loss": entry.loss,
            "curve": entry.curve.name,
            "kind": entry.curve.kind,
            "truth": entry.truth,
            "estimator": entry.estimator,
            "value": entry.value.value,
            "working": json.dumps(working, default=_plain, ensure_ascii=False) if working else "",
        }


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _check(finding: checking.Finding) -> dict[str, Any]:
    bound = finding.entry.value.value
    return {
        **finding.point.values,
        "loss": finding.entry.loss,
        "curve": finding.entry.curve.name,
        "truth": finding.truth,
        "estimator": finding.estimator,
        "status": finding.status,
        "ratio": finding.measured / bound if bound else math.nan,
        "note": finding.note,
    }


def _comparisons(plan: Plan, site: Site) -> Iterator[dict[str, Any]]:
    order = [estimator.label for estimator in plan.study.estimators]
    doubts = {(each.loss.label, each.truth, each.estimator.label): _doubt(each) for each in site.measurements}
    for each in site.measurements:
        for versus, comparison in sorted(each.versus, key=lambda pair: order.index(pair[0])):
            own = (doubts[each.loss.label, each.truth, label] for label in (each.estimator.label, versus))
            note = join_notes(*(part for text in (comparison.note, *own) for part in text.split("; ")))
            numbers = comparison._replace(note=note)._asdict()
            yield {**site.point.values, **_labels(each), "versus": versus, **numbers}


def _doubt(each: Measurement) -> str:
    """Why a risk's interval is not trusted, which tallies alone may not show. A constant loss is no cause."""
    estimate = each.estimate
    if not estimate or estimate.trusted or estimate.failed:
        return ""
    return estimate.note if estimate.se > 0 or each.rows[0].caveat else ""
