"""Where a measured risk is largest or smallest: scan the box, climb each distinct peak, and race them."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.analysis.climb import FEWEST, Climber, Landscape
from sim.analysis.probe import Failed, Point, Search

SCAN = 200  # points for each parameter, up to three
RIVALS = 3


@dataclass(frozen=True)
class Extremum:
    """`at` is NaN when the search failed, and `note` says why."""

    at: Point
    note: str = ""
    failed: int = 0
    replicates: int = 0


def find_extremum(
    bounds: Sequence[tuple[float, float]],
    *,
    maximise: bool,
    whole: Sequence[bool],
    log: Sequence[bool],
    replicates: int,
) -> Search[Extremum]:
    """Find a point whose risk is within the standard error of `replicates` replicates of the best.

    The risks seen here are biased by selection: measure the result again on another stream.
    """
    land = Landscape(bounds, whole, log, maximise)
    nowhere = (math.nan,) * len(bounds)
    try:
        scan = yield from _scan(land, replicates)
        if not scan:
            return Extremum(nowhere, "no point in the range is valid")
        if math.isinf(land.height(scan[0])):
            note = "the risk is infinite " + ("here" if land.height(scan[0]) > 0 else "at every point tried")
            return Extremum(scan[0], note, replicates=land.ledger.spent)
        climbers = _peaks(land, scan)
        finalists = yield from _climb(land, climbers, replicates)
        rounds = [(RIVALS, k * replicates) for k in (0.5, 2, 6)]
        best = (yield from _race(land, finalists, rounds))[0]
        # A fit can smooth a faint, narrow peak away, so the scan's winner may still overturn it.
        count = max(FEWEST, replicates, *map(land.ledger.count, (best, scan[0])))
        yield from land.ledger.measure(dict.fromkeys((best, scan[0]), count))
        overturned = land.is_clearly_lower(best, scan[0], 2.5)
    except Failed as failure:
        return Extremum(nowhere, str(failure), failure.failed, land.ledger.spent)
    flat = len(scan) > 1 and len(set(map(land.height, scan))) == 1
    flat |= not overturned and any(climber.level and climber.centre == best for climber in climbers)
    best = scan[0] if overturned else best
    return Extremum(best, _note(land, best, flat), replicates=land.ledger.spent)


def _scan(land: Landscape, replicates: int) -> Search[list[Point]]:
    """The valid points of an even cover of the box, best first."""
    points = list(dict.fromkeys(map(land.point, _cover(land))))
    first = replicates * max(1 / 32, min(1, 4 / len(points)))
    yield from land.ledger.measure(dict.fromkeys(points, max(FEWEST, first)))
    points = [at for at in points if at in land.ledger.estimates]
    return (yield from _race(land, points, [(len(points) // 5, replicates / 8), (10, replicates / 2)]))


def _cover(land: Landscape) -> np.ndarray:
    d = land.dimension
    size = SCAN * min(d, 3)
    if d == 1:
        even = np.linspace(0, 1, size + 1)[:, None]
    else:
        # An additive recurrence in powers of the root of x^(d+1) = x + 1 fills a cube evenly.
        root = max(np.roots([1, *[0] * (d - 1), -1, -1]).real)
        even = (0.5 + np.arange(size)[:, None] * root ** -np.arange(1.0, d + 1)) % 1
    # Risks often have features near zero on a scale far below the range, such as 1 / sqrt(n).
    distances = 0.02 * 0.6 ** np.arange(20)
    ladders = []
    for axis, zero in enumerate(land.zero):
        for way in (-1, 1):
            rungs = even[: distances.size].copy()
            rungs[:, axis] = zero + way * distances
            ladders.append(rungs[(rungs[:, axis] > 0) & (rungs[:, axis] < 1) & ~land.log[axis]])
    corners = np.array(list(itertools.islice(itertools.product((0.0, 1.0), repeat=d), 64)))
    return np.vstack([even, corners, land.zero, *ladders])


def _race(land: Landscape, points: list[Point], rounds: list[tuple[int, float]]) -> Search[list[Point]]:
    """Rank the points. Each round keeps at most so many of those that could be best, at so many replicates.

    Only equal counts are ranked against each other, which keeps the benefit of shared draws.
    """
    field, beaten = sorted(points, key=land.height, reverse=True), list[Point]()
    for size, count in rounds:
        close = [at for at in field if not land.is_clearly_lower(at, field[0], 3)][: max(size, 2)]
        if len(close) < 2:
            break
        beaten = [at for at in field if at not in close] + beaten
        yield from land.ledger.measure(dict.fromkeys(close, max(FEWEST, count)))
        field = sorted(close, key=land.height, reverse=True)
    return field + beaten


def _peaks(land: Landscape, ranked: list[Point]) -> list[Climber]:
    """The best point, and the next best that a clear valley parts from every better one."""
    places = np.array([land.place(at) for at in ranked])
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, : 4 * land.dimension - 1]
    linked = np.zeros(distances.shape, dtype=bool)
    np.put_along_axis(linked, nearest, True, axis=1)
    linked |= linked.T
    climbers: list[Climber] = []
    for i, at in enumerate(ranked):
        if len(climbers) == RIVALS or math.isinf(land.height(at)):
            break
        reached, frontier = {i}, [i]
        while frontier and min(reached) == i:
            around = set(np.flatnonzero(linked[frontier.pop()]).tolist()) - reached
            level = sorted(j for j in around if not land.is_clearly_lower(ranked[j], at, 3.5))
            reached.update(level)
            frontier += level
        if min(reached) == i:
            climbers.append(Climber(land, at, float(distances[i, nearest[i, -1]])))
    return climbers


def _climb(land: Landscape, climbers: list[Climber], replicates: int) -> Search[list[Point]]:
    """Advance the climbers together, with few replicates and then with more."""
    for total in (1.0, 4.0):
        for climber in climbers:
            climber.begin(total * replicates * land.dimension)
        while active := [climber for climber in climbers if not climber.settled]:
            counts: dict[Point, float] = {}
            for climber in active:
                counts |= dict.fromkeys(climber.stencil(), climber.count)
            yield from land.ledger.measure(counts)
            for climber in active:
                climber.advance()
        climbers.sort(key=lambda climber: land.height(climber.best), reverse=True)
        climbers = [
            climber
            for i, climber in enumerate(climbers)
            if not land.is_clearly_lower(climber.best, climbers[0].best, 4)
            and not any(better.covers(climber.centre) for better in climbers[:i])
        ]
    finalists = [climber.centre for climber in climbers]
    yield from land.ledger.measure(dict.fromkeys(finalists, max(FEWEST, replicates / 2)))
    return [c.centre if c.centre in land.ledger.estimates else c.best for c in climbers]


def _note(land: Landscape, best: Point, flat: bool) -> str:
    notes = []
    if flat:
        notes.append("the risk is flat within the noise, so the place means little")
    elif any(x in (low, high) and low < high for x, low, high in zip(best, land.low, land.high, strict=True)):
        notes.append("on the boundary of the range")
    if not (estimate := land.ledger.estimates[best]).trusted:
        notes.append(f"the search may have been misled: {estimate.note}")
    return "; ".join(notes)
