"""What a study tests: the theory curves that it draws, and the rates that it claims."""

import inspect
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from sim.errors import UsageError, unknown
from sim.formula import Formula
from sim.model import ANY_POINT, Curve, Kind
from sim.plugins.calling import Once
from sim.spec.catalogue import Chosen, blamed, is_plugin, part_of
from sim.spec.choices import formula_of, labels_of
from sim.spec.fields import Where
from sim.spec.names import canonical
from sim.spec.parts import Part
from sim.spec.sections import RATE_TOLERANCE
from sim.work import generator

if TYPE_CHECKING:
    from sim.spec.study import Study

EVERY_TRUTH = ("**",)


@dataclass(frozen=True, eq=False)
class StudyCurve:
    """`losses` and `estimators` are labels. So are a user's `truths`; others are built-in names."""

    name: str
    kind: Kind
    label: str
    statement: str
    part: Part
    losses: tuple[str, ...]
    estimators: tuple[str, ...]
    truths: tuple[str, ...]
    when: Formula | None = None
    where: Where = ()  # empty for a built-in curve
    shown: bool = True
    at_odds: Collection[tuple[str, str]] = ()  # truths and estimators, as labels, that it does not cover

    @cached_property
    def reader(self) -> Part:
        """Its function, as if that also read what its condition does."""
        return replace(self.part, reads=(*self.part.reads, *(self.when.names if self.when else ())))

    def is_about(self, truth: Chosen | None, estimator: Chosen | None) -> bool:
        if estimator.label not in self.estimators if estimator else self.estimators:
            return False
        if truth and estimator and (truth.label, estimator.label) in self.at_odds:
            return False
        if truth is None or self.truths in ((), EVERY_TRUTH):
            return (truth is None) == (not self.truths)
        if self.truths == ANY_POINT:
            return truth.part is not None and not truth.part.random
        return (truth.label if self.where else truth.use) in self.truths


@dataclass(frozen=True)
class Claim:
    formula: Formula
    side: str
    limit: Mapping[str, float]
    tolerance: float
    loss: str
    estimators: tuple[str, ...]
    requires: Part | None = None
    hard_cases_only: bool = False


def curves_of(study: "Study") -> list[StudyCurve]:
    listing = study.document.spec.theory
    curves = [bound for curve in study.problem.curves for bound in _builtin(study, curve)]
    wanted: set[str] = set()
    own: list[StudyCurve] = []
    for index, entry in enumerate(listing or ()):
        with blamed(study.document, ("theory", index)):
            if is_plugin(entry):
                raise UsageError(f"give your own curve as {{name: NAME, kind: lower, value: {entry}}}")
            if isinstance(entry, str):
                wanted |= curves_named(entry, {curve.name for curve in study.problem.curves})
            else:
                own.append(_users(study, entry, ("theory", index)))
    if wanted or listing == []:
        curves = [replace(curve, shown=curve.name in wanted) for curve in curves]
    taken = set()
    for curve in own:
        identity = curve.name, curve.losses, curve.estimators, curve.truths, curve.when
        if identity in taken or any(other.shown and other.name == curve.name for other in curves):
            raise study.document.error(curve.where, f"there is already a curve named '{curve.name}'")
        taken.add(identity)
    return curves + own


def curves_named(name: str, valid: set[str]) -> set[str]:
    """A curve's own name selects it, and a method's name selects all its forms."""
    exact = canonical(name, valid)
    matches = {exact} if exact else {other for other in valid if other.startswith(name.lower() + "_")}
    if not matches:
        raise UsageError(unknown("curve", name, valid))
    return matches


def _builtin(study: "Study", curve: Curve) -> Iterator[StudyCurve]:
    part = Part.of(curve.name, curve.evaluate)
    statement = inspect.getdoc(getattr(curve.evaluate, "func", curve.evaluate)) or ""

    def fits(choice: Chosen) -> bool:
        # What changes with the truth has no one value for a curve about the whole class.
        return bool(curve.truths) or not _from_truths(study, choice) & set(part.reads)

    # An estimator told another sigma, say, is not the estimator that the curve is about.
    estimators = [
        each
        for each in study.estimators
        if each.use in curve.estimators and not each.options.keys() & study.shared and fits(each)
    ]
    losses: dict[tuple[tuple[str, ...], frozenset[tuple[str, str]]], list[str]] = {}
    for loss in study.losses:
        if loss.use in curve.losses and fits(loss):
            covered = [each for each in estimators if _agree(each, loss) and _agree(loss, each)]
            at_odds = frozenset(
                (truth.label, each.label)
                for truth in study.truths
                for each in covered
                if truth.use and not (_agree(each, truth) and _agree(truth, each, study.document.spec.known))
            )
            if covered or not curve.estimators:
                losses.setdefault((tuple(each.label for each in covered), at_odds), []).append(loss.label)
    for (labels, at_odds), alike in losses.items():
        yield StudyCurve(
            curve.name,
            curve.kind,
            curve.label,
            statement,
            part,
            tuple(alike),
            labels,
            curve.truths,
            at_odds=at_odds,
        )


def _agree(one: Chosen, other: Chosen, passed_on: Collection[str] = ()) -> bool:
    """Whether `other` has the same value for each option of `one` that it reads. A curve reads just one."""
    reads = other.part.reads if other.part else ()
    return all(
        other.options[name] == value
        if name in other.options
        else any(canonical(written, [name]) for written in passed_on)
        for name, value in one.options.items()
        if name in reads
    )


def _from_truths(study: "Study", choice: Chosen) -> set[str]:
    """The options whose formulas read what a truth sets."""
    formulas = ((name, value) for name, value in choice.options.items() if isinstance(value, Formula))
    return {name for name, formula in formulas if formula.names & study.of_truths}


def _users(study: "Study", entry: Any, where: Where) -> StudyCurve:
    estimators = labels_of("estimator", [entry.estimator] if entry.estimator else [], study.estimators)
    truths = labels_of("truth", [entry.truth] if entry.truth else [], study.truths)
    losses = labels_of("loss", [entry.loss or study.losses[0].label], study.losses)
    of_truths = study.of_truths
    of_estimator = {name for e in study.estimators if e.label in estimators for name in e.options}
    names = study.names | of_truths | of_estimator
    if is_plugin(entry.value):
        part = study.catalogue.plugin_part(entry.value, Once, name=entry.name)
        assert part.code
        statement = inspect.getdoc(part.code.function) or ""
        part = replace(part, function=partial(_seeded, part.function, study.document.spec.seed))
        for name in sorted(part.required - names - {"loss", "truth", "estimator"}):
            raise UsageError(f"{part.name} names an " + unknown("entry", name, names))
    else:
        formula = formula_of(entry.value, names)
        statement = formula.text
        part = Part(entry.name, lambda **values: formula(values), tuple(sorted(formula.names)), formula.names)
    when = formula_of(entry.when, names) if entry.when else None
    subjects = [e for e in study.estimators if e.label in estimators] + [
        e for e in study.losses if e.label in losses
    ]
    varying = of_truths.union(*(_from_truths(study, each) for each in subjects))
    if not truths and varying & {*part.reads, *(when.names if when else ())}:
        if entry.kind in ("lower", "minimax") and len(study.truths) > 1:
            raise UsageError(
                f"'{entry.name}' reads an argument of the truths, so it is not about their worst case. "
                "Say with `truth` where it holds."
            )
        truths = EVERY_TRUTH
    return StudyCurve(entry.name, entry.kind, "", statement, part, losses, estimators, truths, when, where)


def _seeded(function: Any, seed: int, /, **arguments: Any) -> Any:
    return function(generator(seed, "curve", function.code.name), **arguments)


def claims_of(study: "Study") -> list[Claim]:
    written = study.document.spec.rate
    if written is None:
        return _default_claims(study)
    claims = []
    for index, claim in enumerate(written):
        with blamed(study.document, ("rate", index)):
            if not study.estimators:
                raise UsageError("a rate is judged on measurements, and this study has no estimators")
            names = study.names - set(study.searched)
            formula = formula_of(claim.formula, names)
            limit = {formula_of(name, names).text: value for name, value in claim.limit.items()}
            estimators = labels_of("estimator", claim.estimators or [], study.estimators)
            (loss,) = labels_of("loss", [claim.loss or study.losses[0].label], study.losses)
            everyone = tuple(estimator.label for estimator in study.estimators)
            claims.append(Claim(formula, claim.side, limit, claim.tolerance, loss, estimators or everyone))
    return claims


def _default_claims(study: "Study") -> list[Claim]:
    """A problem's own rates are about the mean loss at its hard cases, for the estimators as they come."""
    spec = study.document.spec
    if (
        spec.truth is not None
        or study.hidden_parameters & set(study.grid.names)
        or spec.statistic != "mean"
        or spec.worst_case
    ):
        return []
    if study.combine != study.defaults.combine:
        return []
    unchanged = [
        estimator
        for estimator in study.estimators
        if not (estimator.where and estimator.options) and not study.settings_of(estimator) & study.swept
    ]
    claims = []
    for rate in study.problem.rates:
        formula = Formula(rate.formula)
        estimators = tuple(estimator.label for estimator in unchanged if estimator.use in rate.estimators)
        solved = study.searched[0] if spec.solve else None
        if rate.solved == solved and estimators and formula.names <= study.names:
            requires = part_of("the rate", rate.requires)
            claims += [
                Claim(
                    formula,
                    "equal",
                    rate.limit,
                    RATE_TOLERANCE,
                    loss.label,
                    estimators,
                    requires,
                    hard_cases_only=True,
                )
                for loss in study.losses
                if loss.use == rate.loss and not loss.options
            ]
    return claims
