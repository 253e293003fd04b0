"""One truth, estimator and loss at one point, as the engine's cell and measure."""

import copy
import difflib
import math
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from sim.errors import UsageError
from sim.plugins.scoring import GuardedLoss
from sim.spec import audit
from sim.spec.catalogue import SIZES, Chosen, part_of, truth_check
from sim.spec.choices import option_names, option_values
from sim.spec.parts import Missing, Part, Scope, listed
from sim.spec.study import Study
from sim.spec.sweep import Point
from sim.work import Call, Cell, Measure, generator, has_plugins

REPLICATE_BYTES = 2**31
FINAL = "final"


class Row(NamedTuple):
    point: Point
    truth: Chosen
    estimator: Chosen
    loss: Chosen
    stream: str
    cell: Cell
    measure: Measure
    maximum: float  # of the loss
    caveat: str

    @property
    def has_plugins(self) -> bool:
        return has_plugins(self.cell, [self.measure])

    def __str__(self) -> str:
        return f"{self.estimator.label} at {listed(self.point.values)}, truth {self.truth.label}"


class LeftOut(NamedTuple):
    """A truth or an estimator that does not apply at a point."""

    choice: Chosen
    reason: str


class Rows:
    """Raises UsageError for a point that the problem rejects."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._known = audit.known(study) | set(SIZES)
        self._is_prior: dict[tuple[str, str], bool] = {}
        self._guarded = cache(self._guard)

    def scope(
        self,
        point: Point,
        truth: Chosen | None = None,
        estimator: Chosen | None = None,
        loss: Chosen | None = None,
        reader: Part | None = None,
    ) -> Scope:
        """The point's values under the choices' options. With a `reader`, only what it needs is prepared."""
        chosen = [choice for choice in (truth, estimator, loss) if choice]
        wanted = None
        if reader and self.study.setup:
            wanted = {*reader.reads, *(name for choice in chosen for name in option_names(choice))}
        base = self.study.scope(point, wanted)
        at_truth = base.plus(self._options(truth, base))
        return at_truth.plus(self._options(estimator, at_truth) | self._options(loss, at_truth))

    def _options(self, choice: Chosen | None, scope: Scope) -> dict[str, Any]:
        return option_values(choice, scope, self.study.problem.parameters) if choice else {}

    def left_out(self, point: Point, truth: Chosen, estimator: Chosen | None = None) -> LeftOut | None:
        """Why the estimator does not apply here, or with no estimator the truth."""
        choice = estimator or truth
        requires = part_of(choice.label, choice.record.requires)
        reason = requires and requires(self.scope(point, truth, estimator, reader=requires))
        return LeftOut(choice, reason) if reason else None

    def admit(self, point: Point, truth: Chosen | None) -> None:
        requires = part_of(self.study.catalogue.name, self.study.problem.requires)
        if objection := requires and requires(self.scope(point, truth, reader=requires)):
            raise UsageError(objection)

    def truth_call(self, point: Point, truth: Chosen) -> Call | None:
        if truth.part is None:
            return None
        call = truth.part.bind(self.scope(point, truth, reader=truth.part))
        if truth.use:
            return call
        function: Any = copy.copy(call.function)
        if not self.study.catalogue.plugin:
            function.check = self._check_like_the_problems_own(point)
        if not call.random and (call.key, call.digest) not in self._is_prior:
            self._is_prior[call.key, call.digest] = function.is_random(call.arguments)
        return call._replace(function=function, random=call.random or self._is_prior[call.key, call.digest])

    def _check_like_the_problems_own(self, point: Point) -> Any:
        study = self.study
        own = self.truth_call(point, study.prior(study.defaults.truths[0]))
        assert own
        stream = {"rng": generator(), "size": 1} if own.random else {}
        shape = np.shape(own.function(**own.arguments, **stream))[own.random :]
        admits = part_of("admits", study.problem.admits, 1)
        return truth_check(shape, study.problem.admits, admits.arguments(self.scope(point)) if admits else {})

    def at(
        self, point: Point, truth: Chosen, estimator: Chosen, loss: Chosen, stream: str = FINAL
    ) -> Row | LeftOut:
        study = self.study
        self.admit(point, truth)
        if left_out := self.left_out(point, truth) or self.left_out(point, truth, estimator):
            return left_out
        base = study.scope(point)
        of_truth = self._options(truth, base)
        at_truth = base.plus(of_truth)
        of_estimator = self._options(estimator, at_truth)
        visible = {
            name: value for name, value in of_truth.items() if name in self._known or estimator.record.oracle
        }
        source = study.sources[estimator.label]
        drawn = at_truth.plus(of_estimator) if estimator.record.samplers else at_truth

        width = max(float(source.width(drawn)), 1.0)
        if 8 * width > REPLICATE_BYTES:
            advice = " Estimators that read the summary do not need the raw data." * (
                source.record.form == "raw"
            )
            raise UsageError(
                f"one replicate would need {8 * width / 2**30:.3g} GiB, "
                f"and the limit is {REPLICATE_BYTES // 2**30} GiB.{advice}"
            )
        truth_call = self.truth_call(point, truth)
        plugin: Any = study.catalogue.plugin
        sampler = (source.draw.without("theta") if plugin and truth_call else source.draw).bind(drawn)
        fine = not plugin.function.batched if plugin else source.record.sampling != study.sampling
        key = f"{study.document.spec.seed} {stream} {truth_call and truth_call.key} {sampler.key} {fine}"

        scored = at_truth.plus(self._options(loss, at_truth))
        assert estimator.part
        statistic = study.document.spec.statistic
        measure = Measure(
            name=estimator.part.name,
            view=source.view.bind(drawn) if source.view else None,
            estimator=self._bound(estimator, base.plus(visible).plus(of_estimator)),
            loss=self._guarded(loss, estimator).bind(scored),
            squared=statistic == "rms",
            sketch=statistic not in ("mean", "rms"),
        )
        maximum = loss.record.maximum
        if callable(maximum):
            maximum = part_of(loss.label, maximum)(scored)  # type: ignore[misc]
        caveat = part_of(estimator.label, estimator.record.caveat)
        doubt = caveat and caveat(at_truth.plus({**of_estimator, "loss": loss.use, "truth": truth.use}))
        if not (estimator.use and loss.use):
            doubt = doubt or source.record.doubt_for_plugins
        cell = Cell(key, truth_call, sampler, width, fine)
        return Row(point, truth, estimator, loss, stream, cell, measure, maximum or math.inf, doubt or "")

    def _bound(self, estimator: Chosen, scope: Scope) -> Call:
        assert estimator.part
        try:
            return estimator.part.bind(scope)
        except Missing as missing:
            if estimator.use or missing.name in self.study.problem.parameters:
                raise
            advice = "Set it in the sweep or as an option. Observations come as one argument, even a tuple."
            raise self.study.document.error(estimator.where, f"{missing}. {advice}") from None

    def _guard(self, loss: Chosen, estimator: Chosen) -> Part:
        assert loss.part
        assert estimator.part
        if loss.use and estimator.use:
            return loss.part
        name = estimator.part.code.reference if estimator.part.code else estimator.use
        return replace(loss.part, function=GuardedLoss(loss.part.function, loss.label, name))

    def explained(self, point: Point, error: UsageError) -> UsageError:
        """The fault at a grid point, with its place in the spec."""
        document = self.study.document
        if isinstance(error, Missing):
            strays = set(self.study.grid.names) - self.study.problem.parameters.keys()
            alike = difflib.get_close_matches(error.name, sorted(strays), n=1, cutoff=0.5)
            hint = f" (or rename '{alike[0]}')" if alike else ""
            return document.error(("sweep",), f"{error}. Add it to the sweep{hint}.")
        return document.error(("sweep",), f"at {listed(point.values)}: {error}")
