"""Functions that take their arguments by name, and the scopes that supply them."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from sim.errors import UsageError
from sim.plugins.code import Code
from sim.work import Call


class Missing(UsageError):
    def __init__(self, function: str, name: str) -> None:
        super().__init__(f"{function} needs '{name}', which is not set")
        self.name = name


class Scope(NamedTuple):
    """Values by name. Those from `setup` may be large, so `aliases` gives each a short key and a hash."""

    values: Mapping[str, Any]
    aliases: Mapping[str, tuple[str, str]]

    def plus(self, values: Mapping[str, Any]) -> "Scope":
        if not values:
            return self
        aliases = {name: alias for name, alias in self.aliases.items() if name not in values}
        return Scope({**self.values, **values}, aliases)


def spelled(value: Any) -> str:
    """One spelling for each value, so that 100 and 100.0 name the same cell."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else repr(float(value))
    return str(value)


def listed(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={spelled(value)}" for name, value in values.items())


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    function: Callable[..., Any]
    reads: tuple[str, ...]
    required: frozenset[str]
    random: bool = False
    digest: str = ""
    takes_anything: bool = False
    code: Code | None = None  # for a plug-in

    @classmethod
    def of(cls, name: str, function: Callable[..., Any], leading: int = 0) -> Self:
        """The first `leading` arguments, `rng` and `size` come from the engine; the rest from the spec."""
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except ValueError:  # some compiled functions have no signature
            return cls(name, function, (), frozenset())
        named = {
            parameter.name: parameter
            for place, parameter in enumerate(parameters)
            if parameter.kind is parameter.KEYWORD_ONLY
            or (parameter.kind is parameter.POSITIONAL_OR_KEYWORD and place >= leading)
        }
        reads = tuple(sorted(named.keys() - {"rng", "size"}))
        return cls(
            name,
            function,
            reads,
            required=frozenset(read for read in reads if named[read].default is inspect.Parameter.empty),
            random="rng" in named,
            takes_anything=any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters),
        )

    def without(self, name: str) -> Self:
        return replace(self, reads=tuple(r for r in self.reads if r != name), required=self.required - {name})

    def arguments(self, scope: Scope) -> dict[str, Any]:
        values = scope.values
        arguments = {name: values[name] for name in self.reads if name in values}
        if not self.required <= arguments.keys():
            raise Missing(self.name, min(self.required - arguments.keys()))
        return arguments

    def __call__(self, scope: Scope) -> Any:
        return self.function(**self.arguments(scope))

    def bind(self, scope: Scope) -> Call:
        arguments = self.arguments(scope)
        aliases = scope.aliases
        words = (
            f"{name}={aliases[name][0] if name in aliases else spelled(value)}"
            for name, value in arguments.items()
        )
        digest = self.digest + "".join(aliases[name][1] for name in arguments if name in aliases)
        return Call(self.function, arguments, self.random, f"{self.name}({', '.join(words)})", digest)
