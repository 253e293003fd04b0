"""Locate a crossing by a quadratic fitted to probes in a window that shrinks with the standard error."""

import contextlib
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from sim.analysis.bracket import FIRST, Trail
from sim.analysis.levels import Z
from sim.analysis.probe import Search, Spent

WINDOW = 12  # its half-width, in standard errors of the crossing
WIDEST = 24  # a window is kept while it is no wider than this, since narrowing it discards replicates
SHRINK = 2.5  # the most that one round divides the standard error by
# A fit whose residuals have a p-value below the first is tested further, and below the second given up.
SUSPECT, ROUGH = 0.06, 0.001
# Where a round's replicates go, in half-widths. The middle fixes the level, and the wings the slope and the
# curvature. Uneven spacing keeps the probes out of step with a sawtooth.
OFFSETS = (-1.0, -0.77, -0.33, -0.19, -0.07, 0.05, 0.17, 0.31, 0.81, 1.0)
SHARES = (0.1, 0.07, 0.11, 0.11, 0.11, 0.11, 0.11, 0.11, 0.07, 0.1)
DESIGN_COST = 1.8  # its variance over that of one probe at the crossing itself


class Fit(NamedTuple):
    """Positions on the axis. `cost` is the variance of the root that one replicate at the root would give."""

    root: float
    se: float
    low: float
    high: float
    cost: float
    agreement: float  # the p-value of the residuals


def is_mild(trail: Trail, a: float, b: float) -> bool:
    """Whether the ends are so alike that a quadratic can be expected to fit between them."""
    small, large = sorted(trail[x].se * math.sqrt(trail.count(x)) for x in (a, b))
    noise = max(trail[a].se, trail[b].se)
    return 0 < large <= 2 * small < math.inf and trail[a].value - trail[b].value <= 16 * noise


def refine(trail: Trail, a: float, b: float, tolerance: Callable[[float], float]) -> Search[Fit | None]:
    """Close in until the interval is within `tolerance(root)` of the root, or the budget is spent.

    None means that a quadratic does not describe the risk here.
    """
    axis, ledger = trail.axis, trail.ledger
    span, drop = axis.position(b) - axis.position(a), trail[a].value - trail[b].value
    centre = axis.position(a) + span * (trail[a].value - trail.target) / drop
    cost = sum(trail[x].se ** 2 * trail.count(x) for x in (a, b)) / 2 * (span / drop) ** 2
    least = max(FIRST, trail.count(a) / 2, trail.count(b) / 2)
    width, misses, doubts, fit = 0.8 * abs(span), 0, 0, None
    counts = _design(trail, centre, width, DESIGN_COST * cost * (WINDOW / width) ** 2, least)
    while tolerance(centre) > 0 and len(counts) >= 5:
        last = sum(count - trail.count(x) for x, count in counts.items()) >= ledger.budget - ledger.spent
        before = ledger.spent
        with contextlib.suppress(Spent):
            yield from trail.measure(counts)
        if ledger.spent == before and not last and fit:
            return None  # the new points are all invalid
        previous, fit = fit, _fit(trail, centre, width)
        if last:
            fit = fit or previous
            return fit if fit and fit.agreement > ROUGH else None
        again = {x: 2.0 * trail.count(x) for x in _window(trail, centre, width)}
        if fit is None:
            if (misses := misses + 1) == 4:
                return None
            width *= 1.5
            counts = _design(trail, centre, width, sum(again.values()) / 2, least)
            continue
        excess = max(fit.root - fit.low, fit.high - fit.root) / max(tolerance(fit.root), 1e-300)
        if excess <= 1:
            if fit.agreement > SUSPECT and abs(fit.root - centre) < width / 2:
                return fit
            if fit.agreement <= SUSPECT:
                # Twice the replicates at the same points dilute bad luck, and show real roughness better.
                if doubts == 3 or (doubts and fit.agreement < ROUGH):
                    return None
                doubts, counts = doubts + 1, again
                continue
        # The last round is kept short, so that it is planned on a slope that is well known.
        aim = fit.se / min(SHRINK, max(1.02 * excess if excess < 1.3 else excess / 1.15, 1.06))
        affordable = math.sqrt(DESIGN_COST * fit.cost / max(ledger.budget - ledger.spent, 1))
        centre, held = fit.root, sum(again.values()) / 2
        extra = held * ((fit.se / aim) ** 2 - 1)
        if width > WIDEST * max(aim, affordable):
            width = WINDOW * max(aim, affordable)
            kept = sum(map(trail.count, _window(trail, centre, width)))
            extra = max(DESIGN_COST * fit.cost / aim**2 - 0.7 * kept, held / 4)
        counts = _design(trail, centre, width, extra, least)
    return None


def _design(trail: Trail, centre: float, width: float, extra: float, least: float) -> dict[float, float]:
    counts: dict[float, float] = {}
    for offset, share in zip(OFFSETS, SHARES, strict=True):
        x = trail.axis.snap(trail.axis.value(centre + offset * width))
        counts[x] = max(counts.get(x, trail.count(x)) + share * extra, least)
    return counts


def _window(trail: Trail, centre: float, width: float) -> list[float]:
    return [x for x in trail.points() if abs(trail.axis.position(x) - centre) <= 1.3 * width]


def _fit(trail: Trail, centre: float, width: float) -> Fit | None:
    """The interval holds the positions where the fit is within Z standard errors of the target (Fieller)."""
    points = [x for x in _window(trail, centre, width) if math.isfinite(trail[x].value + trail[x].se)]
    if len(points) < 5:
        return None
    offsets = np.array([(trail.axis.position(x) - centre) / width for x in points])
    excess = np.array([trail[x].value - trail.target for x in points])
    counts = np.array([trail.count(x) for x in points], dtype=float)
    # A probe's own variance moves with its value, and as a weight would bias the fit. So it is smoothed.
    raw = np.array([trail[x].se ** 2 for x in points]) * counts
    pooled = np.average(raw, weights=counts)
    if not pooled > 0:
        return None
    line = np.polynomial.Polynomial.fit(offsets, raw / pooled, 1, w=np.sqrt(counts))
    errors = np.sqrt(pooled * np.maximum(line(offsets), 0.25) / counts)
    design = np.vander(offsets, 3) / errors[:, None]
    solver = np.linalg.pinv(design)
    coefficients = solver @ (excess / errors)
    misfit = np.sum((design @ coefficients - excess / errors) ** 2)

    grid = np.linspace(-1.3, 1.3, 261)[:: trail.forward]
    basis = np.vander(grid, 3)
    curve, noise = basis @ coefficients, np.linalg.norm(basis @ solver, axis=1)
    low, root, high = (_descent(grid, curve / noise - level) for level in (Z, 0.0, -Z))
    if low is None or root is None or high is None:
        return None
    slope = (2 * coefficients[0] * root + coefficients[1]) / width
    low, high = sorted((centre + width * low, centre + width * high))
    agreement = float(scipy.special.chdtrc(len(points) - 3, misfit))
    se = (high - low) / (2 * Z)
    return Fit(centre + width * root, se, low, high, float(pooled / slope**2), agreement)


def _descent(grid: np.ndarray, values: np.ndarray) -> float | None:
    """Where the values first fall through zero."""
    falls = np.flatnonzero((values[:-1] > 0) & (values[1:] <= 0))
    if not falls.size:
        return None
    i = falls[0]
    return float(grid[i] + (grid[i + 1] - grid[i]) * values[i] / (values[i] - values[i + 1]))
