"""The record of how a study's tables were made, and of what its figures need to label them."""

import platform
from typing import Any

from sim.engine.identity import library_versions
from sim.results import FORMAT, CurveEntry, Manifest
from sim.spec import audit
from sim.spec.catalogue import Chosen
from sim.spec.names import canonical
from sim.study.plan import Plan
from sim.version import __version__

_MOST_ABSENCES = 200


def manifest(
    plan: Plan,
    *,
    complete: bool,
    status: int,
    findings: str,
    failures: list[str],
    timings: dict[str, float],
    simulated: int,
    tables: list[str],
) -> Manifest:
    study = plan.study
    document, problem = study.document, study.problem
    shown = [curve for curve in study.curves if curve.shown]
    return Manifest(
        format=FORMAT,
        name=document.name,
        title=document.spec.title,
        problem=study.catalogue.name,
        summary=problem.summary,
        complete=complete,
        status=status,
        findings=findings,
        spec=_resolved(plan),
        spec_text=document.text,
        axes=study.grid.axes,
        formulas={name: formula.text for name, formula in study.grid.formulas.items()},
        constants={name: value for name, value in study.constants.items() if name not in study.swept},
        searched=study.searched,
        symbols={name: parameter.symbol for name, parameter in problem.parameters.items()},
        losses={loss.label: loss.record.label for loss in study.losses},
        unranked=[loss.label for loss in study.losses if not loss.record.ranks],
        truths=[truth.label for truth in study.truths],
        estimators={estimator.label: _legend_label(estimator, plan) for estimator in study.estimators},
        curves=[
            CurveEntry(
                name=c.name,
                label=c.label,
                statement=c.statement,
                losses=[*c.losses],
                estimators=[*c.estimators],
            )
            for c in shown
        ],
        class_curves=_class_curves(plan),
        absent=[
            {"name": name, "reason": reason, "points": points}
            for name, reason, points in plan.theory.absences()[:_MOST_ABSENCES]
        ],
        claims=[
            {"loss": c.loss, "formula": c.formula.text, "side": c.side, "estimators": list(c.estimators)}
            for c in study.claims
        ],
        failures=failures,
        versions={"minimax-sim": __version__, "python": platform.python_version()} | library_versions(),
        plugins={part.code.reference: part.code.digest for part in study.catalogue.plugins if part.code},
        timings=timings,
        simulated=simulated,
        tables=tables,
    )


def _class_curves(plan: Plan) -> str:
    """A test's curves are about the sum over its own hard cases, which the spec may have replaced."""
    study = plan.study
    if not study.class_curves_add:
        return "truth"
    usual = {(truth.use, bool(truth.options)) for truth in study.defaults.truths}
    chosen = [(truth.use, bool(truth.options)) for truth in study.truths]
    return "sum" if study.catalogue.plugin or sorted(chosen) == sorted(usual) else "other_sum"


def _legend_label(estimator: Chosen, plan: Plan) -> str:
    is_alone = sum(other.use == estimator.use for other in plan.study.estimators) == 1
    return (
        estimator.record.label
        if estimator.label == estimator.use or (is_alone and not estimator.where)
        else ""
    )


def _resolved(plan: Plan) -> dict[str, Any]:
    """The spec with its defaults filled in. `truth` is left unset, since naming truths drops the priors."""
    study = plan.study
    spec = study.document.spec
    written = {
        canonical(key, spec.written_keys()) or key: value for key, value in study.document.written.items()
    }

    def spelled_out(choices: list[Chosen]) -> list[Any]:
        return [
            choice.use
            if choice.label == choice.use and not choice.options
            else {"use": choice.use, "name": choice.label}
            | {name: getattr(value, "text", value) for name, value in choice.options.items()}
            for choice in choices
        ]

    defaults = {"estimators": spelled_out(study.estimators), "loss": spelled_out(study.losses)}
    resolved: dict[str, Any] = {
        "statistic": spec.statistic if isinstance(spec.statistic, str) else spec.statistic.model_dump(),
        "combine": study.combine,
        "sampling": study.sampling,
        "replicates": study.replicates,
        "seed": spec.seed,
    }
    if spec.solve:
        resolved["solve"] = {"for": study.searched[0]} | {
            key: value for key, value in spec.solve if key != "parameter" and value is not None
        }
    if spec.precision:
        resolved["precision"] = spec.precision
    if spec.plots is not None:
        resolved["plots"] = [plot.model_dump(exclude_defaults=True) for plot in audit.plots(study)]
    return defaults | written | resolved
