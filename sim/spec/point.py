"""One point of a grid, which can compute its formulas again when a search moves it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sim.errors import UsageError
from sim.formula import Formula
from sim.model import Parameter
from sim.spec.fields import Fault
from sim.spec.values import checked


@dataclass(frozen=True)
class Context:
    """What all the points of a grid share."""

    parameters: Mapping[str, Parameter]
    defaults: Mapping[str, Any]  # of the parameters that are neither swept nor searched


@dataclass(slots=True)
class Point:
    values: dict[str, Any]  # without the entries that wait for a searched name
    formulas: Mapping[str, Formula]  # each after those that it reads
    context: Context = field(repr=False, compare=False)

    @property
    def free(self) -> dict[str, Any]:
        """The entries that do not come from formulas."""
        return {name: value for name, value in self.values.items() if name not in self.formulas}

    def at(self, changes: Mapping[str, Any]) -> "Point":
        """This point with `changes` set, and the formulas that read them computed again."""
        parameters = self.context.parameters
        changed = {name: checked(name, value, parameters.get(name)) for name, value in changes.items()}
        point = Point(self.values | changed, self._formulas_except(changes), self.context)
        point.compute(point.dependents(changes))
        return point

    def without(self, names: Collection[str]) -> "Point":
        """This point less `names` and what depends on them. Setting them with `at` brings that back."""
        dropped = {*names, *self.dependents(names)}
        values = {name: value for name, value in self.values.items() if name not in dropped}
        return Point(values, self._formulas_except(names), self.context)

    def dependents(self, names: Iterable[str]) -> list[str]:
        """The entries whose formulas read `names`, directly or through others."""
        reached = set(names)
        found = []
        for name, formula in self.formulas.items():
            if not formula.names.isdisjoint(reached):
                reached.add(name)
                found.append(name)
        return found

    def compute(self, names: Collection[str]) -> None:
        """Fill in `names` from their formulas, in that order, while the point is being built."""
        known = {**self.context.defaults, **self.values}
        for name in names:
            formula = self.formulas[name]
            if not known.keys() >= formula.names:
                known.pop(name, None)
                self.values.pop(name, None)
                continue
            try:
                result = formula(known)
            except UsageError as error:
                raise Fault(f"{name}: {error}", name) from None
            try:
                known[name] = self.values[name] = checked(name, result, self.context.parameters.get(name))
            except UsageError as error:
                read = ", ".join(f"{other} = {known[other]}" for other in sorted(formula.names))
                raise Fault(f"{error}. It is '{formula}' at {read}", name) from None

    def _formulas_except(self, names: Collection[str]) -> Mapping[str, Formula]:
        if self.formulas.keys().isdisjoint(names):
            return self.formulas
        return {name: formula for name, formula in self.formulas.items() if name not in names}
