"""A spec bound to its problem: every name resolved, and every default filled in."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any

from sim.errors import UsageError
from sim.model import Use
from sim.plugins.calling import Once
from sim.spec import choices, statements
from sim.spec.catalogue import SIZES, Catalogue, Chosen, Source, blamed, part_of
from sim.spec.document import Document
from sim.spec.names import canonical
from sim.spec.parts import Part, Scope
from sim.spec.setup import Setup
from sim.spec.sweep import Point, expand

PRECISION_CAP = 10_000_000  # replicates, where `precision` is given alone
SEARCH_BUDGET = 20_000_000  # replicates for one threshold


class Study:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.catalogue = catalogue = Catalogue(document)
        self.problem = problem = catalogue.problem
        spec = document.spec

        truths = choices.found(catalogue, "truth", catalogue.truth)
        estimators = choices.found(catalogue, "estimators", catalogue.estimator)
        losses = choices.found(catalogue, "loss", catalogue.loss)
        with blamed(document, ("setup",)):
            setup = catalogue.plugin_part(spec.setup, Once) if spec.setup else None

        plugin_names = {name for part in catalogue.plugins for name in part.reads}
        self.grid = expand(document, problem.parameters, plugin_names)
        valid = {*problem.parameters, *plugin_names, *self.grid.names}
        search = spec.worst_case or spec.tune
        searched = [spec.solve.parameter] if spec.solve else search.over if search else []
        self.searched = [canonical(name, valid) or name for name in searched]
        self.swept = frozenset({*self.grid.names, *self.searched})
        self.constants = {
            name: parameter.default
            for name, parameter in problem.parameters.items()
            if parameter.default is not None
        }
        self.moved = self.following(self.searched)
        taken = self.swept | self.constants.keys()
        self.setup = setup and Setup(document, setup, problem.parameters, taken, self.moved)
        self.prepared = set(self.scope(next(self.trials(self.grid.points[0]))).aliases if self.setup else ())
        self.names = {*self.swept, *self.constants, *self.prepared}

        self.defaults = defaults = problem.defaults(self.swept)
        self.combine = spec.combine or defaults.combine
        # Whether a curve that names no truth is about the sum over the truths, as in a test of hypotheses.
        self.class_curves_add = (self.combine if catalogue.plugin else defaults.combine) == "sum"
        # A tilt aims at the built-in event, and may never draw the samples where a user's function errs.
        own = any(not choice.use for choice in (*(estimators or ()), *(losses or ())))
        tilts_blindly = own and defaults.sampling == "importance"
        self.sampling = spec.sampling or ("summary" if tilts_blindly else defaults.sampling)
        self.priors = defaults.priors and truths is None and not self.searched
        usual = SEARCH_BUDGET if spec.solve else PRECISION_CAP if spec.precision else defaults.replicates
        self.replicates: int = spec.replicates or usual

        self.losses = self._completed(losses, map(Use, defaults.losses), catalogue.loss)
        self.truths = self._completed(truths, defaults.truths, catalogue.truth)
        simulated = any(loss.part for loss in self.losses)
        self.estimators = self._completed(estimators, defaults.estimators * simulated, catalogue.estimator)
        self.sources: dict[str, Source] = {}
        for estimator in self.estimators:
            with blamed(document, ("sampling",) if spec.sampling else estimator.where):
                self.sources[estimator.label] = catalogue.source(estimator, self.sampling)
        self._check_options()
        self.curves = statements.curves_of(self)
        self.claims = statements.claims_of(self)

    def _completed(self, written: list[Chosen] | None, defaults: Iterable[Use], find: Any) -> list[Chosen]:
        return choices.from_uses(defaults, find, self.problem.parameters) if written is None else written

    def _check_options(self) -> None:
        def checked(choice: Chosen, *others: Part | None, shared: Collection[str] = ()) -> Chosen:
            if not choice.where:
                return choice
            allowed = {name for part in (choice.part, *others) if part for name in part.reads}
            names = self.names if choice in self.truths else self.names | self.of_truths
            return choices.with_checked_options(self.catalogue, choice, allowed, shared, names)

        plugin = self.catalogue.plugin
        self.truths = [checked(truth, plugin, shared=() if plugin else self.shared) for truth in self.truths]
        self.losses = [checked(loss, shared=self._drawn_with) for loss in self.losses]
        self.estimators = [
            checked(estimator, self.sources[estimator.label].draw, shared=self.shared)
            if estimator.record.samplers
            else checked(estimator)
            for estimator in self.estimators
        ]

    @property
    def of_truths(self) -> set[str]:
        """The names that the truths set as options."""
        return {name for truth in self.truths for name in truth.options}

    @cached_property
    def hidden_parameters(self) -> frozenset[str]:
        return frozenset(name for name, parameter in self.problem.parameters.items() if parameter.hidden)

    @cached_property
    def _drawn_with(self) -> set[str]:
        if self.catalogue.plugin:
            return set()
        return {name for sampler in self.problem.samplers for name in Part.of("", sampler.draw, 3).reads}

    @cached_property
    def shared(self) -> set[str]:
        """The whole problem's parameters: its data are drawn with them, or its class depends on them."""
        whole_class = (curve for curve in self.problem.curves if not curve.estimators and not curve.truths)
        names = {name for curve in whole_class for name in Part.of("", curve.evaluate).reads}
        return (names | self._drawn_with | set(SIZES)) & self.problem.parameters.keys()

    def settings_of(self, estimator: Chosen) -> set[str]:
        """The entries that an estimator reads for itself, such as a bandwidth."""
        own_sampler = self.sources[estimator.label].draw if estimator.record.samplers else None
        return self.through_setup(choices.names_read(estimator, own_sampler)) - self.shared

    def through_setup(self, names: set[str]) -> set[str]:
        """The names, and the arguments of `setup` if it makes any of them."""
        return names | set(self.setup.part.reads) if self.setup and names & self.prepared else names

    def following(self, names: Iterable[str]) -> set[str]:
        """The names, and the entries whose formulas depend on them."""
        reached = set(names)
        while more := {name for name, reads in self.formula_names.items() if reads & reached} - reached:
            reached |= more
        return reached

    @cached_property
    def formula_names(self) -> dict[str, set[str]]:
        """What each entry is computed from, in any of the joined grids."""
        names: dict[str, set[str]] = {}
        for formulas in {id(point.formulas): point.formulas for point in self.grid.points}.values():
            for name, formula in formulas.items():
                names.setdefault(name, set()).update(formula.names)
        return names

    def scope(self, point: Point, wanted: Iterable[str] | None = None) -> Scope:
        """`setup` may be costly, so it is not run where the `wanted` names are known and need none of it."""
        scope = Scope({**self.constants, **point.values}, {})
        if self.setup and (wanted is None or not self.prepared.isdisjoint(wanted)):
            return self.setup.added_to(scope)
        return scope

    def between(self, point: Point) -> list[tuple[float, float]] | None:
        """The ends of the search at a grid point, for each searched name, if the spec gives them."""
        spec = self.document.spec
        written = getattr(spec, spec.search_key).between
        if written is None:
            return None
        values = {**self.constants, **point.without(self.searched).values}
        ends = []
        with blamed(self.document, (spec.search_key, "between")):
            for pair in [written] if spec.solve else written:
                low, high = (float(choices.formula_of(end, values)(values)) for end in pair)
                if not low < high:
                    raise UsageError(
                        f"the search runs from {low:g} to {high:g}; the first must be the smaller"
                    )
                ends.append((low, high))
        return ends

    def trials(self, point: Point) -> Iterator[Point]:
        """The point with valid values for the searched names, to check a spec before it is run."""
        if not self.searched:
            yield point
            return
        found = False
        ends = self.between(point)
        guesses: list[list[float]] = [[guess] * len(self.searched) for guess in (10, 0.1, 100, 0.01, 1, 1000)]
        if ends:
            inside = [guess for guess in guesses if all(a <= guess[0] <= b for a, b in ends)]
            guesses = [[a + (b - a) * share for a, b in ends] for share in (0.01, 0.5, 0.99)] + inside
        requires = part_of(self.catalogue.name, self.problem.requires)
        for guess in guesses:
            try:
                trial = self.probe(point, guess)
            except UsageError as error:
                cause = str(error)
                continue
            scope = Scope({**self.constants, **trial.values}, {})
            if not (requires and requires.required <= scope.values.keys() and requires(scope)):
                found = True
                yield trial
            else:
                cause = requires(scope)
        if not found:
            raise self.document.error(
                ("sweep",), f"no value of {', '.join(self.searched)} could be tried: {cause}"
            )

    def is_whole(self, name: str) -> bool:
        return name in self.problem.parameters and self.problem.parameters[name].type == "whole"

    def probe(self, point: Point, values: Iterable[float]) -> Point:
        pairs = zip(self.searched, values, strict=True)
        return point.at(
            {name: round(value) if self.is_whole(name) else float(value) for name, value in pairs}
        )

    def prior(self, use: Use) -> Chosen:
        (truth,) = choices.from_uses([use], self.catalogue.truth, self.problem.parameters)
        return truth
