"""The value of a parameter at which a measured risk crosses a target."""

import math
from dataclasses import dataclass
from functools import partial

from sim.analysis import bracket, local_fit
from sim.analysis.atoms import Discrete
from sim.analysis.axis import Axis
from sim.analysis.bracket import ABOVE, BELOW, Trail
from sim.analysis.levels import Z
from sim.analysis.probe import Failed, Search, Spent

# Narrowing goes this far past the tolerance before a steep curve is taken for a jump.
JUMP = 1 / 64
JAGGED = 1 / 3  # the share of the tolerance that is left to noise when the risk may have teeth


@dataclass(frozen=True)
class Crossing:
    """`low` and `high` are a 95% interval. With no crossing, the numbers are NaN and `note` says why.

    A whole value meets the target: it is the smallest that does where the risk falls, and the largest where
    it rises.
    """

    value: float
    se: float
    low: float
    high: float
    replicates: int
    decreasing: bool | None
    failed: int = 0
    note: str = ""
    trusted: bool = True  # whether the risks measured near it were


def find_crossing(
    target: float,
    *,
    low: float,
    high: float,
    start: float | None,
    whole: bool,
    within: float = 0.01,
    budget: int,
    jagged: bool = False,
    smooth: bool | None = None,
) -> Search[Crossing]:
    """Search until the interval is within a share `within` of the value, or `budget` replicates are spent.

    Steps and teeth in the risk are noticed once they span a few times `within`. Where they are expected, the
    search looks closer, at several times the cost, and leaves room in the interval for finer ones. They are
    expected if `jagged` says so, and where the losses repeat, unless the risk is known to be `smooth`. By
    default it is taken to be smooth in a real value, as it is in a parameter of the data's law.
    """
    smooth = not whole if smooth is None else smooth
    trail = Trail(Axis(low, high, whole), target, budget)
    if trail.axis.low > trail.axis.high:
        return _nothing(trail, f"there is no whole number from {low:g} to {high:g}")
    rough = False
    try:
        while trail.ends() is None or trail.decreasing is None:
            if not (yield from bracket.enclose(trail, start)):
                return _never_crossed(trail, "the target is never crossed")
            while not rough and (ends := trail.ends()):
                if local_fit.is_mild(trail, *ends):
                    teeth = not smooth and any(isinstance(trail[x], Discrete) for x in ends)
                    aim = within * (JAGGED if jagged or teeth else 1)
                    fit = yield from local_fit.refine(trail, *ends, partial(_tolerance, trail, within=aim))
                    if fit:
                        return _from_fit(trail, fit, within, within - aim)
                    rough = True
                elif _is_tight(*ends, within * JUMP) or not (counts := bracket.split(trail, *ends)):
                    break
                else:
                    yield from trail.measure(counts)
            yield from _narrow(trail, within)
    except Failed as failure:
        return _nothing(trail, str(failure), failure.failed)
    except Spent:
        if trail.ends() is None or trail.decreasing is None:
            return _never_crossed(trail, f"no crossing was found within the budget of {budget:,} replicates")
    return _from_bracket(trail, within)


def _narrow(trail: Trail, within: float) -> Search[None]:
    """Narrow the bracket itself, for small whole numbers and for a risk with steps or teeth."""
    while ends := trail.ends():
        a, b = ends
        counts = {} if _is_precise(*_span(trail, a, b), within) else bracket.split(trail, a, b)
        if trail.axis.whole:
            counts |= bracket.look_back(trail, a, b, within)
        # Of the many points tried, one may seem clear by luck; the answer rests on these two.
        counts |= {x: trail.more(x) for x in ends if not trail.side(x, 1.25 * bracket.CLEAR)}
        if not counts:
            return
        # The cheapest questions come first, so that one near tie cannot take the whole budget.
        level = 4 * min(count for x, count in counts.items() if count > trail.count(x))
        yield from trail.measure({x: count for x, count in counts.items() if count <= level})


def _is_tight(a: float, b: float, within: float) -> bool:
    return abs(b - a) <= within * max(abs(a), abs(b), 1e-30)


def _is_precise(value: float, first: float, last: float, within: float) -> bool:
    return max(abs(first - value), abs(last - value)) <= within * max(abs(value), 1e-30) * (1 + 1e-9)


def _tolerance(trail: Trail, position: float, within: float) -> float:
    """How far along the axis the interval may reach from this position."""
    axis = trail.axis
    x = axis.value(position)
    slack = math.floor(within * (abs(x) - 1)) if axis.whole else within * abs(x)
    return axis.distance(x, x + math.copysign(slack, x)) if slack > 0 else 0.0


def _span(trail: Trail, a: float, b: float) -> tuple[float, float, float]:
    """The best value between the ends of a bracket, and the first and last that are possible."""
    if not trail.axis.whole:
        return (a + b) / 2, a, b
    meets = [x for x in trail.inside(a, b) if trail[x].value <= trail.target]
    return (meets or [b])[0], a + trail.forward, b


def _from_fit(trail: Trail, fit: local_fit.Fit, within: float, room: float) -> Crossing:
    axis = trail.axis
    values = [axis.value(position) for position in (fit.root, fit.low, fit.high)]
    se = (values[2] - values[1]) / (2 * Z)
    slack = room * abs(values[0])
    slack = math.floor(slack) if axis.whole else 0.99 * slack
    values = [values[0], values[1] - slack, values[2] + slack]
    if axis.whole:
        values = [math.ceil(x) if trail.decreasing else math.floor(x) for x in values]
    value, low, high = map(axis.snap, values)
    return _found(trail, value, se, low, high, within, [])


def _from_bracket(trail: Trail, within: float) -> Crossing:
    ends = trail.ends()
    assert ends
    a, b = ends
    notes = []
    if trail.axis.whole:
        limit = trail.axis.step(a, -trail.forward * bracket.LOOK_BACK)
        if doubtful := [x for x in trail.inside(limit, a) if trail.side(x) != ABOVE]:
            earlier = [x for x in trail.points() if (doubtful[0] - x) * trail.forward > 0]
            a = earlier[-1] if earlier else doubtful[0] - trail.forward
    if relapses := trail.relapses(b):
        notes.append(f"the risk is not monotone: it is above the target again at {relapses[-1]:.6g}")
    value, first, last = _span(trail, a, b)
    if trail.axis.whole and relapses:
        # Not every earlier value was tried, and the first tooth to reach the target may be among the rest.
        earliest = trail.axis.snap(value - trail.forward * math.floor(within * abs(value)))
        if len(trail.inside(earliest, value)) < abs(value - earliest) - 1 or not trail.count(earliest):
            first = min(first, earliest) if trail.decreasing else max(first, earliest)
    low, high = sorted((first, last))
    if trail.axis.whole and high == low + 1 and not _is_precise(value, low, high, within):
        notes.append(f"the risk at {first:.0f} cannot be told from the target")
    return _found(trail, value, (high - low) / (2 * Z), low, high, within, notes)


def _found(
    trail: Trail, value: float, se: float, low: float, high: float, within: float, notes: list[str]
) -> Crossing:
    ledger = trail.ledger
    if not _is_precise(value, low, high, within):
        if any(low <= x <= high for (x,) in ledger.invalid):
            notes.append("some values in the interval are not valid")
        if ledger.spent > 0.9 * ledger.budget:
            notes.append(f"the budget of {ledger.budget:,} replicates was spent")
        notes.append(f"the interval is wider than ±{100 * within:g}%")
    nearest = sorted(trail.points(), key=lambda x: trail.axis.distance(x, value))[:10]
    main = trail[max(nearest, key=trail.count)]
    if not main.trusted:
        notes.append(f"the interval may be wrong: {main.note}")
    note = "; ".join(notes)
    return Crossing(value, se, low, high, ledger.spent, trail.decreasing, note=note, trusted=main.trusted)


def _never_crossed(trail: Trail, reason: str) -> Crossing:
    points = sorted(trail.points())
    if not points:
        return _nothing(trail, "no value in the range is valid" if trail.ledger.invalid else reason)
    trend, first = bracket.trend(trail), points[0]
    trail.decreasing = trend < 0 if trend else None
    if (
        trail.axis.whole
        and first in (0, 1)
        and first == trail.axis.low
        and trend < 0
        and trail.side(first) == BELOW
    ):
        return _found(trail, first, 0.0, first, first, 0.0, ["the smallest value already meets the target"])
    risks = [trail[x].value for x in points]
    seen = f"from {first:.6g} to {points[-1]:.6g} the risk lies between {min(risks):.3g} and {max(risks):.3g}"
    return _nothing(trail, f"{reason}: {seen}, and the target is {trail.target:.6g}")


def _nothing(trail: Trail, note: str, failed: int = 0) -> Crossing:
    return Crossing(
        math.nan, math.nan, math.nan, math.nan, trail.ledger.spent, trail.decreasing, failed, note
    )
