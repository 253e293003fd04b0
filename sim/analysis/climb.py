"""Climb one peak of a noisy surface, by quadratics fitted in a box that adapts to the noise."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import scipy

from sim.analysis.probe import Ledger, Point

FEWEST = 32  # replicates at a point
MOST_STEPS = 14
# The box is right when the fit falls by this many of a probe's standard errors along each axis: enough to
# place the top, and too little for the peak's shape to matter.
LEAST_DROP, MOST_DROP = 2.0, 9.0


class Landscape:
    """Measured heights over a box. A point's place is its image in the unit cube."""

    def __init__(
        self,
        bounds: Sequence[tuple[float, float]],
        whole: Sequence[bool],
        log: Sequence[bool],
        maximise: bool,
    ) -> None:
        self.ledger = Ledger()
        self.dimension = len(bounds)
        low, high = (np.array(side, dtype=float) for side in zip(*bounds, strict=True))
        self.whole, self.log = np.array(whole, dtype=bool), np.array(log, dtype=bool) & (low > 0)
        self.low: np.ndarray = np.where(self.whole, np.ceil(low), low)
        self.high: np.ndarray = np.where(self.whole, np.floor(high), high)
        self._sign = 1 if maximise else -1
        self._start = self._scaled(self.low)
        self._span = np.where(self.high > self.low, self._scaled(self.high) - self._start, 1.0)
        self.zero = self.place(np.clip(0, self.low, self.high))

    def _scaled(self, x: np.ndarray) -> np.ndarray:
        return np.log(x, out=x.copy(), where=self.log)

    def place(self, at: Point | np.ndarray) -> np.ndarray:
        return (self._scaled(np.array(at, dtype=float)) - self._start) / self._span

    def values(self, places: np.ndarray) -> np.ndarray:
        x = self._start + places * self._span
        x = np.exp(x, out=x, where=self.log)
        x = np.where(places < 1e-12, self.low, np.where(places > 1 - 1e-12, self.high, x))
        return np.clip(np.where(self.whole, np.round(x), x), self.low, self.high)

    def point(self, place: np.ndarray) -> Point:
        values = zip(self.values(place), self.whole, strict=True)
        return tuple(int(x) if whole else float(x) for x, whole in values)

    def grain(self, at: Point) -> np.ndarray:
        """The least distance along each axis that reaches other values on both sides."""
        x = np.array(at, dtype=float)
        step = np.where(self.log, np.log1p(1 / np.maximum(x - 1, 1)), 1.0)
        return np.where(self.whole, step / self._span, 1e-10)

    def height(self, at: Point) -> float:
        estimate = self.ledger.estimates.get(at)
        return self._sign * estimate.value if estimate else -math.inf

    def noise(self, at: Point) -> float:
        """The standard error, which the interval corrects where few events were seen."""
        estimate = self.ledger.estimates[at]
        spreads = (estimate.se, (estimate.high - estimate.low) / 4, 1e-9 * abs(estimate.value))
        return max(filter(math.isfinite, spreads), default=0.0)

    def is_clearly_lower(self, at: Point, other: Point, errors: float) -> bool:
        return self.height(other) - self.height(at) > errors * math.hypot(self.noise(at), self.noise(other))


class Climber:
    """`centre` is its guess at the top, and `best` the highest point of its last stencil."""

    def __init__(self, land: Landscape, start: Point, reach: float) -> None:
        self._land = land
        self.centre = self.best = start
        self._reach = np.full(land.dimension, min(reach, 0.5))
        self._pattern = _pattern(land.dimension)
        self.level = False  # whether the widest box shows no fall

    @property
    def count(self) -> float:
        return max(FEWEST, self._total / len(self.stencil()))

    def begin(self, total: float) -> None:
        """Start a climb in which each stencil takes about `total` replicates."""
        self._total = total
        self.settled = False
        self._steps = 0
        self._widest = np.full(self._land.dimension, 0.5)

    def covers(self, at: Point) -> bool:
        low, high = self._box()
        place = self._land.place(at)
        return bool(np.all((low <= place) & (place <= high)))

    def _box(self) -> tuple[np.ndarray, np.ndarray]:
        place, reach = self._land.place(self.centre), np.maximum(self._reach, self._land.grain(self.centre))
        return np.maximum(place - reach, 0), np.minimum(place + reach, 1)

    def stencil(self) -> list[Point]:
        low, high = self._box()
        place = self._land.place(self.centre)
        # Against a wall, the pattern's centre steps back so that it still has three levels.
        middle = np.clip(place, low + (high - low) / 3, high - (high - low) / 3)
        places = middle + self._pattern * np.where(self._pattern < 0, middle - low, high - middle)
        points = [self._land.point(row) for row in places]
        if np.array_equal(middle, place):
            points[0] = self.centre  # the same point, without the rounding
        return list(dict.fromkeys([self.centre, *points]))

    def advance(self) -> None:
        """Move and resize the box, once the stencil has been measured."""
        land, stencil = self._land, self.stencil()
        low, high = self._box()
        points = [at for at in stencil if at in land.ledger.estimates] or [self.best]
        self.best = max(points, key=land.height)
        self._steps += 1
        heights = np.array([land.height(at) for at in points])
        noise = math.sqrt(np.mean([land.noise(at) ** 2 for at in points]))
        surface = None
        if len(points) == len(stencil) and np.isfinite(heights).all() and noise > 0:
            surface = _Quadratic(land, low, high, points, (heights - heights.max()) / noise)
        if surface and surface.fits:
            self._follow(surface, low, high)
        else:
            self._close_in(low, high)
            self.settled |= bool(heights.min() == heights.max())
        self.settled |= self._steps == MOST_STEPS or math.isinf(land.height(self.best))

    def _at_edge(self, at: Point, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The axes along which the point lies at a side of the box that is not a side of the range."""
        place, margin = self._land.place(at), (high - low) / 50
        return ((place <= low + margin) & (low > 0)) | ((place >= high - margin) & (high < 1))

    def _close_in(self, low: np.ndarray, high: np.ndarray) -> None:
        """No quadratic fits, as at a cliff or a kink: go to the best point, and look closer."""
        edge = self._at_edge(self.best, low, high)
        self.settled = self.best == self.centre and bool(np.all(self._reach <= self._land.grain(self.best)))
        self.centre = self.best
        self._reach = np.where(edge, self._reach, self._reach / (1.5 if edge.any() else 2.5))
        self._widest = np.minimum(self._widest, 1.5 * self._reach)

    def _follow(self, surface: "_Quadratic", low: np.ndarray, high: np.ndarray) -> None:
        top, gain, drops = surface.summit(self.centre)
        moving = self._at_edge(top, low, high) & (gain > 1)
        wide = (drops > MOST_DROP) & (self._reach > self._land.grain(top)) & ~moving
        narrow = (drops < LEAST_DROP) & (self._reach < self._widest)
        factor = np.clip(np.sqrt(0.5 * MOST_DROP / np.maximum(drops, 1e-9)), 0.3, 2)
        resized = np.minimum(self._reach * factor, np.maximum(self._widest, self._reach))
        self._reach = np.where(
            moving, np.minimum(1.5 * self._reach, 0.5), np.where(wide | narrow, resized, self._reach)
        )
        self.centre = top
        self.level = bool(np.all((drops < 1.5 * LEAST_DROP) & (high - low >= 0.5)))
        self.settled = not (moving | wide | narrow).any()


class _Quadratic:
    """A least-squares fit in a box, to heights whose standard error is one."""

    def __init__(
        self, land: Landscape, low: np.ndarray, high: np.ndarray, points: list[Point], heights: np.ndarray
    ) -> None:
        self._land, self._low, self._high = land, low, high
        design = self._terms(np.array([land.place(at) for at in points]))
        self._coefficients, _, rank, _ = np.linalg.lstsq(design, heights, rcond=1e-8)
        misfit = np.sum((design @ self._coefficients - heights) ** 2)
        self.fits = len(points) == rank or scipy.special.chdtrc(len(points) - rank, misfit) > 0.01

    def _terms(self, places: np.ndarray) -> np.ndarray:
        x = 2 * (places - self._low) / (self._high - self._low) - 1
        x = np.column_stack([np.ones(len(x)), x])
        i, j = np.triu_indices(x.shape[1])
        return x[:, i] * x[:, j]

    def summit(self, start: Point) -> tuple[Point, float, np.ndarray]:
        """The top, by ascent along the axes; its gain over `start`; and the fall from it along each axis."""
        land = self._land
        place, drops = land.place(start), np.zeros(land.dimension)
        base = (self._terms(place[None]) @ self._coefficients)[0]
        for _ in range(30):
            before = place
            for axis in range(land.dimension):
                line = np.tile(place, (102, 1))
                line[1:, axis] = np.linspace(self._low[axis], self._high[axis], 101)
                line = land.place(land.values(line))
                heights = self._terms(line) @ self._coefficients
                place, drops[axis] = line[heights.argmax()], np.ptp(heights)
            if np.allclose(place, before, rtol=0, atol=1e-12):
                break
        return land.point(place), float(heights.max() - base), drops


def _pattern(dimension: int) -> np.ndarray:
    """Offsets in [-1, 1]: the centre first, points along each axis, and the corners of each pair of axes."""
    unit = np.eye(dimension)
    steps = (-1, -2 / 3, -1 / 3, 1 / 3, 2 / 3, 1) if dimension == 1 else (-1, -0.5, 0.5, 1)
    axial = [step * axis for axis in unit for step in steps]
    pairs = itertools.product(itertools.combinations(unit, 2), (-1, 1), (-1, 1))
    return np.array([np.zeros(dimension), *axial, *(i * a + j * b for (a, b), i, j in pairs)])
