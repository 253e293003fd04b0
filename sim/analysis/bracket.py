"""Enclose a crossing between points clearly above and below the target, with no model of the curve."""

import itertools
import math

from sim.analysis.axis import Axis
from sim.analysis.estimate import Estimate
from sim.analysis.probe import Ledger, Search

FIRST = 128  # replicates at a new point
GROWTH = 2.5
CLEAR = 1.6  # half-widths of the 95% interval, so about three standard errors
LONGEST_STEP = math.log(4)
LOOK_BACK = math.log(1.5)

ABOVE, UNCLEAR, BELOW = 1, 0, -1


class Trail:
    """The risks measured along one axis.

    Once the direction is known, points are ordered so that the risk falls: those that miss the target
    come first.
    """

    def __init__(self, axis: Axis, target: float, budget: int) -> None:
        self.axis, self.target = axis, target
        self.ledger = Ledger(budget)
        self.decreasing: bool | None = None

    def __getitem__(self, x: float) -> Estimate:
        return self.ledger.estimates[(x,)]

    @property
    def forward(self) -> int:
        return -1 if self.decreasing is False else 1

    def points(self) -> list[float]:
        return sorted((x for (x,) in self.ledger.estimates), reverse=self.forward < 0)

    def count(self, x: float) -> int:
        return self.ledger.count((x,))

    def is_invalid(self, x: float) -> bool:
        return (x,) in self.ledger.invalid

    def measure(self, counts: dict[float, float]) -> Search[None]:
        return self.ledger.measure({(x,): count for x, count in counts.items()})

    def more(self, x: float) -> float:
        return max(FIRST, GROWTH * self.count(x))

    def side(self, x: float, margin: float = CLEAR) -> int:
        estimate = self[x]
        value, high = estimate.value, estimate.high
        if value == 0 and not 0 < high < math.inf and self.target > 0:
            # With no loss seen and none known to be the largest, take losses to be of order one.
            high = 3.7 * max(1.0, self.target) / estimate.replicates
        if value == math.inf or value - margin * (value - estimate.low) > self.target:
            return ABOVE
        return BELOW if value + margin * (high - value) <= self.target else UNCLEAR

    def ends(self) -> tuple[float, float] | None:
        """The last point clearly above the target, and the first after it that is clearly below."""
        above = None
        for x in self.points():
            side = self.side(x)
            if side == BELOW and above is not None:
                return above, x
            if side == ABOVE:
                above = x
        return None

    def inside(self, a: float, b: float) -> list[float]:
        return [x for x in self.points() if min(a, b) < x < max(a, b)]

    def relapses(self, b: float) -> list[float]:
        """The points after b that miss the target again."""
        return [x for x in self.points() if (x - b) * self.forward > 0 and self.side(x) == ABOVE]


def enclose(trail: Trail, start: float | None) -> Search[bool]:
    """Walk outwards until the target is passed, and set the direction. False if it never is."""
    axis = trail.axis
    known = start is not None and math.isfinite(start)
    origin = axis.snap(start) if start is not None and known else axis.origin
    length = LONGEST_STEP / (4 if known else 1)
    counts: dict[float, float] = dict.fromkeys(
        (axis.step(origin, -length), origin, axis.step(origin, length)), FIRST
    )
    trail.decreasing = None
    while counts:
        yield from trail.measure(counts)
        points = trail.points()
        sides = [side for side in map(trail.side, points) if side]
        if len(set(sides)) == 2:
            trail.decreasing = sides[0] == ABOVE
            return True
        length = min(2 * length, LONGEST_STEP)
        onward = {way: x for way in (-1, 1) if (x := _onward(trail, way, length)) is not None}
        if sides and (trend := _trend(trail, points[0], points[-1], 3.0)):
            towards = -trend * sides[0]
            # The other way is tried last, for a risk that turns, and never towards ever larger values.
            if towards in onward or (towards < 0 and axis.unbounded):
                onward.pop(-towards, None)
        counts = dict.fromkeys(onward.values(), FIRST)
        counts |= {x: trail.more(x) for x in points if not trail.side(x)}
        # A long step can land where the risk is too small to measure, so look nearer too.
        for a, b in itertools.pairwise(points):
            edge = bool(trail.side(a)) != bool(trail.side(b)) and axis.distance(a, b) > LONGEST_STEP / 3
            if edge and (x := axis.between(a, b)) is not None and not trail.is_invalid(x):
                counts[x] = max(trail.count(a), trail.count(b))
    return False


def _trend(trail: Trail, a: float, b: float, errors: float) -> int:
    """The sign of the change in risk from a to b, if it exceeds so many standard errors."""
    change = trail[b].value - trail[a].value
    clear = math.isinf(change) or abs(change) > errors * math.hypot(trail[a].se, trail[b].se)
    return int(math.copysign(1, change)) if clear else 0


def trend(trail: Trail) -> int:
    points = trail.points()
    return _trend(trail, min(points), max(points), 3.0) if points else 0


def _onward(trail: Trail, way: int, length: float) -> float | None:
    axis, points = trail.axis, trail.points()[::way]
    invalid = sorted(x for (x,) in trail.ledger.invalid)[::way]
    last = (points or invalid)[-1]
    if walls := [x for x in invalid if (x - last) * way > 0]:
        return axis.between(last, walls[0]) if axis.distance(last, walls[0]) > 1e-3 else None
    unclear = len(points) > 1 and not (trail.side(last) or trail.side(points[-2]))
    if unclear and (way > 0 or any(map(trail.side, points))):
        return None  # more replicates are needed here, rather than more ground
    if way > 0 and axis.unbounded and len(points) > 7 and axis.distance(points[-7], last) > 8:
        levelled = _trend(trail, points[0], points[-7], 5.0) and not _trend(trail, points[-7], last, 1.0)
        if levelled:
            return None
    x = axis.step(last, way * length)
    return None if x == last else x


def split(trail: Trail, a: float, b: float) -> dict[float, float]:
    """The next probes between the ends: at their quartiles, or more at a point that is near one already."""
    axis, inside = trail.axis, trail.inside(a, b)
    counts: dict[float, float] = {}
    for share in (0.25, 0.5, 0.75):
        x = _valid_between(trail, a, b, share)
        if x is None:
            continue
        near = [y for y in inside if axis.distance(x, y) <= axis.distance(a, b) / 8]
        if near:
            x = max(near, key=trail.count)
        counts[x] = trail.more(x) if near else max(FIRST, min(trail.count(a), trail.count(b)))
    counts = counts or {x: trail.more(x) for x in inside}
    # An end that is only just clear is tested again, so that one unlucky draw cannot mislead the search.
    level = max(counts.values(), default=0)
    return counts | {
        x: min(level, trail.more(x)) for x in (a, b) if counts and not trail.side(x, 1.5 * CLEAR)
    }


def _valid_between(trail: Trail, a: float, b: float, share: float) -> float | None:
    for shift in (0, 0.03, -0.03, 0.07, -0.07, 0.11, -0.11):
        x = trail.axis.between(a, b, share + shift)
        if x is None or not trail.is_invalid(x):
            return x
    return None


def look_back(trail: Trail, a: float, b: float, within: float) -> dict[float, float]:
    """Probes for earlier whole values that meet the target too, as they can where the risk is a sawtooth."""
    axis = trail.axis
    limit = axis.step(a, -trail.forward * LOOK_BACK)
    earlier = trail.inside(limit, a)
    counts = {
        x: trail.more(x)
        for x in [limit, *earlier]
        if not trail.is_invalid(x) and not (trail.count(x) and trail.side(x))
    }
    density = 32 if trail.relapses(b) else 8
    gaps = list(itertools.pairwise([limit, *earlier, a]))
    while gaps:
        far, near = gaps.pop()
        wide = axis.distance(far, near) > max(axis.distance(near, a), 2 * within) / density
        if (wide or abs(near - a) < 24) and (x := axis.between(far, near)) is not None:
            gaps += [(far, x), (x, near)]
            if not trail.is_invalid(x):
                counts[x] = FIRST
    return counts
