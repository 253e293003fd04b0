"""Gathering the worst case at each point, for the verdict on a claimed rate."""

from collections.abc import Iterator
from typing import Any

from sim.analysis.paths import Observation
from sim.analysis.rates import judge_rate
from sim.errors import UsageError
from sim.results import SUM, WORST_CASE
from sim.spec.statements import Claim
from sim.spec.study import Study
from sim.study.sites import Site, worst_of


def rate_rows(study: Study, sites: list[Site]) -> Iterator[dict[str, Any]]:
    groups = [site.by_estimator() for site in sites] if study.claims else []
    truth = SUM if study.combine == "sum" else WORST_CASE
    hard_cases = {each.label for each in study.truths}
    for claim in study.claims:
        claimed = [_claimed(study, claim, site) for site in sites]
        for estimator in claim.estimators:
            observations = []
            for site, by_estimator, values in zip(sites, groups, claimed, strict=True):
                parts = [
                    each
                    for label, each in by_estimator.get((claim.loss, estimator), {}).items()
                    if (label == SUM if truth == SUM else label in hard_cases or not claim.hard_cases_only)
                ]
                if parts and values:
                    draws = frozenset(row.cell.key for each in parts for row in each.rows)
                    shared = id(site) if study.document.spec.solve else draws
                    observations.append(
                        Observation(site.point.free, site.point.values, worst_of(parts), *values, shared)
                    )
            fits = judge_rate(
                observations,
                side=claim.side,
                limit=claim.limit,
                tolerance=claim.tolerance,
                names=claim.formula.names,
            )
            side = "" if claim.side == "equal" else claim.side.replace("_", " ") + " "
            labels = {
                "loss": claim.loss,
                "truth": truth,
                "estimator": estimator,
                "claim": side + claim.formula.text,
            }
            yield from (fit.fixed | fit._asdict() | labels for fit in fits)


def _claimed(study: Study, claim: Claim, site: Site) -> tuple[float, float] | None:
    """The claim with and without its log factors, or None where it does not apply."""
    scope = study.scope(site.point if not study.searched else study.trial(site.point))
    try:
        if claim.requires and claim.requires(scope):
            return None
        return float(claim.formula(scope.values)), float(claim.formula.without_logs(scope.values))
    except UsageError:
        return None
