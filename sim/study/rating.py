"""Gathering the worst case at each point, for the verdict on a claimed rate."""

import ast
from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from typing import Any

from sim.analysis.paths import Observation
from sim.analysis.rates import judge_rate
from sim.errors import UsageError
from sim.formula import Formula
from sim.results import SUM, WORST_CASE
from sim.spec import audit
from sim.spec.catalogue import SIZES
from sim.spec.choices import names_read
from sim.spec.statements import Claim
from sim.spec.study import Study
from sim.study.sites import Measurement, Site, worst_of


def rate_rows(study: Study, sites: list[Site]) -> Iterator[dict[str, Any]]:
    groups = [site.by_estimator() for site in sites] if study.claims else []
    truth = SUM if study.combine == "sum" else WORST_CASE
    for claim in study.claims:
        claimed = [_claimed(study, claim, site) for site in sites]
        of_truth = _truth_axes(study, claim)
        places: dict[Hashable, list[int]] = {}
        for index, site in enumerate(sites):
            # An entry that a search moves has no value here, so its formula tells the places apart.
            moving = sorted(tie for tie in _ties(site, of_truth) if tie[0] in study.moved)
            places.setdefault(repr((_without(site.point.values, of_truth), moving)), []).append(index)
        for estimator in claim.estimators:
            alike: dict[Hashable, list[Observation]] = {}
            for place, indices in places.items():
                by_truth = (groups[index].get((claim.loss, estimator), {}) for index in indices)
                parts = [each for measured in by_truth for each in _judged(study, claim, measured)]
                point, values = sites[indices[0]].point, claimed[indices[0]]
                if parts and values:
                    rows = [row for each in parts for row in each.rows]
                    draws = place if study.document.spec.solve else frozenset(row.cell.key for row in rows)
                    free, fixed = _without(point.free, of_truth), _without(point.values, of_truth)
                    ties = _ties(sites[indices[0]], of_truth)
                    seen = Observation(free, fixed, worst_of(parts), *values, draws, ties)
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
    exponents = (power.right for power in powers if isinstance(power, ast.BinOp) and _names(power.left))
    return set().union(*map(_names, exponents))


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _truth_axes(study: Study, claim: Claim) -> set[str]:
    """Swept entries that only move the truth. A claim that omits them is about their worst case."""
    secrets = audit.hidden(study, audit.known(study))
    public = {*SIZES, *claim.formula.names, *claim.limit, *(study.shared - secrets)}
    public = public.union(*map(names_read, [*study.estimators, *study.losses]))
    varying = (name for name in study.grid.axes if len({p.values.get(name) for p in study.grid.points}) > 1)
    reach = (study.following([name]) for name in varying)
    return set().union(*(moved for moved in reach if moved & secrets and not moved & public))


def _without(values: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}


def _ties(site: Site, ignored: set[str]) -> frozenset[tuple[str, str]]:
    return frozenset((name, each.text) for name, each in site.point.formulas.items() if name not in ignored)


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

    kept = partial(_without, names=idle)
    merged = [
        first._replace(
            free=kept(first.free),
            values=kept(first.values),
            ties=frozenset(tie for tie in first.ties if tie[0] not in idle),
        )
        for first, *_ in groups
    ]
    if len({frozenset(each.values.items()) for each in merged}) < len(groups):
        return [each for group in groups for each in group]  # it matters somewhere, so it stays an axis
    return merged


def _claimed(study: Study, claim: Claim, site: Site) -> tuple[float, float] | None:
    """The claim with and without its log factors, or None where it does not apply."""
    scope = study.scope(next(study.trials(site.point)), [*claim.formula.names])
    try:
        if claim.requires and claim.requires(scope):
            return None
        return float(claim.formula(scope.values)), float(claim.formula.without_logs(scope.values))
    except UsageError:
        return None
