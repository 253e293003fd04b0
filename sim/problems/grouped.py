"""Lets many functions read one object that is built from several of a spec's parameters."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from sim.errors import UsageError


def grouped(**builders: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Replace each named argument of a function by the parameters of its builder, given by keyword."""
    groups = {name: inspect.signature(builder).parameters for name, builder in builders.items()}

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        own = {k: p for k, p in inspect.signature(function).parameters.items() if k not in groups}
        added = {k: p.replace(kind=p.KEYWORD_ONLY) for group in groups.values() for k, p in group.items()}

        @functools.wraps(function)
        def flat(*leading: Any, **given: Any) -> Any:
            built = {
                name: builders[name](**{k: given[k] for k in group if k in given})
                for name, group in groups.items()
            }
            return function(
                *leading, **built, **{k: v for k, v in given.items() if k in own or k not in added}
            )

        parameters = [*own.values(), *(p for k, p in added.items() if k not in own)]
        flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return flat

    return decorate


def objection(function: Callable[..., Any]) -> Callable[..., str | None]:
    """Turn the usage errors of a function, or of its builders, into the reason that `requires` returns."""

    @functools.wraps(function)
    def reason(**given: Any) -> str | None:
        try:
            return function(**given)
        except UsageError as error:
            return str(error)

    return reason
