"""The records of linear estimators, each from one function that chooses its smoother."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sim.model import ANY_POINT, Absent, Curve, Draw, Estimator, Sampler
from sim.problems.holder import resolution
from sim.problems.holder.smoothers import Smoother


class Observing(NamedTuple):
    """How a family observes a function. Each step takes the smoother first, then its own arguments."""

    draw: Callable[..., Any]
    estimate: Callable[..., Any]
    risk: Callable[..., float]
    raw: Sampler


def raw_sampler(draw: Callable[..., Draw]) -> Sampler:
    """Each estimator bins raw data in its own way, so that all of them, and a user's, share the draws."""
    return Sampler(draw, _raw_width, "raw", "raw", _unbinned)


def _raw_width(n: int) -> int:
    return n


def _unbinned(data: Any) -> Any:
    return data


def records(
    observing: Observing, labels: Mapping[Callable[..., Smoother], str]
) -> tuple[dict[str, Estimator], tuple[Curve, ...]]:
    made = {choose.__name__: _records(choose, label, observing) for choose, label in labels.items()}
    return {name: pair[0] for name, pair in made.items()}, tuple(pair[1] for pair in made.values())


def _records(choose: Callable[..., Smoother], label: str, observing: Observing) -> tuple[Estimator, Curve]:
    """An estimator that draws just the cell totals that it reads, and the curve of its exact risk."""
    estimate = _given(choose, observing.estimate)
    estimate.__doc__ = choose.__doc__
    samplers = (Sampler(_given(choose, observing.draw), _given(choose, _width)), observing.raw)
    exact = _given(choose, observing.risk, absent=True)
    return (
        Estimator(estimate, label, samplers=samplers, requires=_given(choose, _objection)),
        Curve("exact", "exact", exact, ("squared_error",), "Exact", (choose.__name__,), ANY_POINT),
    )


def _objection(smoother: Smoother) -> str | None:
    return smoother.objection


def _width(smoother: Smoother, n: int, smoothness: float, L: float, sigma: float = 1) -> float:
    """The cells, and room for a truth drawn from a prior."""
    return smoother.cells.number + 8 / min(resolution(n, smoothness, L, sigma), 1)


def _given(choose: Callable[..., Smoother], step: Callable[..., Any], absent: bool = False) -> Any:
    """`step` with its smoother chosen, as a function that names the arguments of both."""
    settings = inspect.signature(choose).parameters
    own = dict(list(inspect.signature(step).parameters.items())[1:])

    def joined(*leading: Any, **named: Any) -> Any:
        smoother = choose(**{name: named[name] for name in settings if name in named})
        if absent and smoother.objection:
            return Absent(smoother.objection)
        return step(smoother, *leading, **{name: named[name] for name in own if name in named})

    further = [each.replace(kind=each.KEYWORD_ONLY) for name, each in settings.items() if name not in own]
    joined.__signature__ = inspect.Signature([*own.values(), *further])  # type: ignore[attr-defined]
    joined.__name__ = joined.__qualname__ = f"{choose.__name__}_{step.__name__}"
    joined.__doc__ = step.__doc__
    return joined
