"""Evaluating a study's curves, and inverting them for `solve`."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from sim.analysis.inversion import invert
from sim.errors import SpecError, UsageError, users_traceback
from sim.model import Absent, Value
from sim.spec.catalogue import Chosen
from sim.spec.parts import Missing, listed
from sim.spec.rows import Rows
from sim.spec.statements import StudyCurve
from sim.spec.sweep import Point
from sim.study.sites import Entry


class Theory:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._study = rows.study
        self._values: dict[tuple[Any, ...], Value | Absent] = {}
        self._absences: set[tuple[str, str, int]] = set()
        self.about = cache(self._about)

    def _about(self, loss: Chosen, truth: Chosen | None, estimator: Chosen | None) -> list[StudyCurve]:
        curves = self._study.curves
        return [curve for curve in curves if loss.label in curve.losses and curve.is_about(truth, estimator)]

    def note_absence(self, name: str, reason: str, point: Point) -> None:
        self._absences.add((name, reason, id(point)))

    def absences(self) -> list[tuple[str, str, int]]:
        """What was left out, why, and at how many points."""
        counts = Counter((name, reason) for name, reason, _ in self._absences)
        return [(*pair, count) for pair, count in sorted(counts.items())]

    def entries(
        self, point: Point, loss: Chosen, truth: Chosen | None = None, estimator: Chosen | None = None
    ) -> Iterator[Entry]:
        """The curves that are about just this truth and this estimator."""
        for curve in self.about(loss, truth, estimator):
            if curve.shown:
                value = self.value(curve, point, loss, truth, estimator)
                if isinstance(value, Absent):
                    self.note_absence(curve.name, value.reason, point)
                else:
                    yield Entry(curve, point, loss.label, _label(truth), _label(estimator), value)

    def inverted(
        self,
        point: Point,
        loss: Chosen,
        truth: Chosen | None,
        estimator: Chosen | None,
        target: float,
        ends: tuple[float, float],
    ) -> Iterator[Entry]:
        """Where each curve crosses the target. An entry's own point has the parameter set to that value."""
        study = self._study
        (name,) = study.searched
        for curve in self.about(loss, truth, estimator):
            reasons = [f"it does not cross the target as {name} varies"]

            def risk(x: float, curve: StudyCurve = curve, reasons: list[str] = reasons) -> float | None:
                try:
                    probe = study.probe(point, [x])
                    self._rows.admit(probe, truth)
                    value = self.value(curve, probe, loss, truth, estimator)
                except UsageError:
                    return None
                if isinstance(value, Absent):
                    reasons.append(value.reason)
                    return None
                reasons[1:] = []
                return value.value

            found = invert(risk, target, low=ends[0], high=ends[1], whole=study.is_whole(name))
            if found:
                probe = study.probe(point, found[:1])
                there = self.value(curve, probe, loss, truth, estimator)
                assert isinstance(there, Value)
                value = Value(probe.values[name], {**there.working, "decreasing": found[1]}, there.prior)
                yield Entry(
                    curve, probe, loss.label, _label(truth), _label(estimator), value, (), (risk, target)
                )
            elif curve.shown:
                self.note_absence(curve.name, reasons[-1], point)

    def value(
        self, curve: StudyCurve, point: Point, loss: Chosen, truth: Chosen | None, estimator: Chosen | None
    ) -> Value | Absent:
        if not curve.where and self._study.document.spec.statistic != "mean":
            return Absent("it is about the mean loss, and this study measures another statistic")
        scope = self._rows.scope(point, truth, estimator, loss, curve.reader)
        roles = {"loss": loss, "truth": truth, "estimator": estimator}
        scope = scope.plus(
            {
                role: each.use or each.label
                for role, each in roles.items()
                if each and role in curve.part.reads
            }
        )
        at_truth = None
        if truth and "theta" in curve.part.reads and not curve.where:
            at_truth = self._rows.truth_call(point, truth)
        if at_truth and at_truth.random:
            return Absent("the truth is a prior")
        part = curve.part.without("theta") if at_truth else curve.part
        try:
            if curve.when and not (curve.when.names <= scope.values.keys() and curve.when(scope.values)):
                return Absent(f"it needs {curve.when.text}")
            call = part.bind(scope)
            key = curve, call.key, at_truth and (at_truth.key, at_truth.digest)
            if key not in self._values:
                theta = {"theta": at_truth.function(**at_truth.arguments)} if at_truth else {}
                self._values[key] = _as_value(call.function(**call.arguments, **theta))
        except Missing as missing:
            return Absent(f"it needs '{missing.name}'")
        except Exception as error:
            if at_truth and at_truth.digest:  # the run itself reports a user's truth that fails
                return Absent("the truth could not be evaluated")
            if not curve.where or isinstance(error, SpecError):
                raise
            cause = str(error) if isinstance(error, UsageError) else "\n" + users_traceback(error)
            message = f"the curve {curve.name} failed at {listed(point.values)}: {cause}"
            raise self._study.document.error(curve.where, message) from None
        return self._values[key]


def _label(choice: Chosen | None) -> str:
    return choice.label if choice else ""


def _as_value(result: Any) -> Value | Absent:
    if isinstance(result, Absent):
        return result
    if result is not None and not isinstance(result, Value) and np.ndim(result):
        raise UsageError(f"it must return one number, not shape {np.shape(result)}")
    if result is None or math.isnan(float(result)):
        return Absent("it has no value here")
    if isinstance(result, Value):
        return Value(float(result), result.working, result.prior)
    return Value(float(result))
