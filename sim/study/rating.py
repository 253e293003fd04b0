"""Gathering the worst case at each point, for the verdict on a claimed rate."""

import ast
from collections.abc import Hashable, Iterator
from typing import Any

from sim.analysis.paths import Observation
from sim.analysis.rates import judge_rate
from sim.errors import UsageError
from sim.formula import Formula
from sim.results import SUM, WORST_CASE
from sim.spec.catalogue import SIZES
from sim.spec.statements import Claim
from sim.spec.study import Study
from sim.study.sites import Measurement, Site, worst_of


def rate_rows(study: Study, sites: list[Site]) -> Iterator[dict[str, Any]]:
    groups = [site.by_estimator() for site in sites] if study.claims else []
    truth = SUM if study.combine == "sum" else WORST_CASE
    for claim in study.claims:
        claimed = [_claimed(study, claim, site) for site in sites]
        for estimator in claim.estimators:
            alike: dict[Hashable, list[Observation]] = {}
            for site, by_estimator, values in zip(sites, groups, claimed, strict=True):
                parts = _judged(study, claim, by_estimator.get((claim.loss, estimator), {}))
                if parts and values:
                    rows = [row for each in parts for row in each.rows]
                    draws = id(site) if study.document.spec.solve else frozenset(row.cell.key for row in rows)
                    seen = Observation(site.point.free, site.point.values, worst_of(parts), *values, draws)
                    alike.setdefault((draws, values, *(row.measure.key for row in rows)), []).append(seen)
            fits = judge_rate(
                _distinct(list(alike.values())),
                side=claim.side,
                limit=claim.limit,
                tolerance=claim.tolerance,
                names=claim.formula.names,
            )
            side = "" if claim.side == "equal" else claim.side.replace("_", " ") + " "
            labels = {"loss": claim.loss, "truth": truth, "estimator": estimator}
            labels["claim"] = side + claim.formula.text
            orders = _in_exponents(claim.formula) - {*SIZES, *claim.limit}
            yield from (fit.fixed | fit._asdict() | labels for fit in fits if fit.variable not in orders)


def _in_exponents(formula: Formula) -> set[str]:
    """Names such as a smoothness, which pick the rate and do not tend to a limit in it."""
    powers = (node for node in ast.walk(formula.tree) if isinstance(getattr(node, "op", None), ast.Pow))
    exponents = (power.right for power in powers if isinstance(power, ast.BinOp))
    return {node.id for exponent in exponents for node in ast.walk(exponent) if isinstance(node, ast.Name)}


def _judged(study: Study, claim: Claim, by_truth: dict[str, Measurement]) -> list[Measurement]:
    if study.combine == "sum":
        return [by_truth[SUM]] if SUM in by_truth else []
    hard_cases = {truth.label for truth in study.truths}
    return [each for label, each in by_truth.items() if label in hard_cases or not claim.hard_cases_only]


def _distinct(groups: list[list[Observation]]) -> list[Observation]:
    """Points that differ only in an entry that another loss or estimator reads are one observation."""
    idle = {
        name
        for first, *others in groups
        for other in others
        for name in first.values
        if other.values.get(name) != first.values[name]
    }

    def kept(values: Any) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name not in idle}

    if len({frozenset(kept(first.values).items()) for first, *_ in groups}) < len(groups):
        return [each for group in groups for each in group]  # it matters somewhere, so it stays an axis
    return [first._replace(free=kept(first.free), values=kept(first.values)) for first, *_ in groups]


def _claimed(study: Study, claim: Claim, site: Site) -> tuple[float, float] | None:
    """The claim with and without its log factors, or None where it does not apply."""
    scope = study.scope(study.trial(site.point))
    try:
        if claim.requires and claim.requires(scope):
            return None
        return float(claim.formula(scope.values)), float(claim.formula.without_logs(scope.values))
    except UsageError:
        return None
