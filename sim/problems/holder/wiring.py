"""The records of linear estimators, each from one function that chooses its smoother."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sim.model import ANY_POINT, Absent, Curve, Draw, Estimator, Sampler
from sim.problems.grouped import grouped
from sim.problems.holder import resolution
from sim.problems.holder.smoothers import Smoother


class Observing(NamedTuple):
    """How a family observes a function. Each step names `smoother`, after what it is given by position."""

    draw: Callable[..., Any]
    estimate: Callable[..., Any]
    risk: Callable[..., float | Absent]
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
    given_smoother = grouped(smoother=choose)
    estimate, exact = given_smoother(observing.estimate), given_smoother(observing.risk)
    estimate.__doc__ = choose.__doc__
    samplers = (Sampler(given_smoother(observing.draw), given_smoother(_width)), observing.raw)
    return (
        Estimator(estimate, label, samplers=samplers, requires=given_smoother(_objection)),
        Curve("exact", "exact", exact, ("squared_error",), "Exact", (choose.__name__,), ANY_POINT),
    )


def _objection(smoother: Smoother) -> str | None:
    return smoother.objection


def _width(smoother: Smoother, n: int, smoothness: float, L: float, sigma: float = 1) -> float:
    """The cells, and room for a truth drawn from a prior."""
    return smoother.cells.number + 8 / min(resolution(n, smoothness, L, sigma), 1)
