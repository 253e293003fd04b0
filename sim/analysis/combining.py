"""The sum and the largest of several estimates."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from sim.analysis.atoms import Discrete
from sim.analysis.estimate import Estimate
from sim.analysis.levels import ALPHA, Z, join_notes, no_limits, normal_point, untrusted


def total(estimates: Iterable[Estimate], streams: Sequence[Hashable] = ()) -> Estimate:
    """The sum of estimates. The arms of their intervals add in quadrature, side by side.

    Those with equal `streams` share their random numbers and may be correlated, so their arms add in full.
    """
    parts = list(estimates)
    if len(parts) == 1:
        return parts[0]

    def added(arms: Iterable[float]) -> float:
        shared: dict[Hashable, float] = defaultdict(float)
        for stream, arm in zip(streams or range(len(parts)), arms, strict=True):
            shared[stream] += arm
        return math.hypot(*shared.values())

    value = sum(part.value for part in parts)
    low = high = value
    if math.isfinite(value):
        low -= added(part.value - part.low for part in parts)
        high += added(part.high - part.value for part in parts)

    def limits(alpha: float) -> tuple[float, float] | None:
        found = [pair for part in parts if (pair := part.limits(alpha / len(parts)))]
        if len(found) < len(parts):
            return None
        return sum(pair[0] for pair in found), sum(pair[1] for pair in found)

    kind = Discrete if any(isinstance(part, Discrete) for part in parts) else Estimate
    return kind(
        value=value,
        se=added(part.se for part in parts),
        low=low,
        high=high,
        replicates=sum(part.replicates for part in parts),
        limits=limits,
        failed=sum(part.failed for part in parts),
        trusted=all(part.trusted for part in parts),
        note=join_notes(*(part.note for part in parts if part.value or not (value and part.trusted))),
    )


def worst(estimates: Iterable[Estimate]) -> Estimate:
    """The largest estimate, with an interval for the largest true value.

    The upper end is the highest upper end. The winner may have been lucky, so the lower end is corrected
    (Bonferroni) for the number of estimates that could have won. Its luck would also tilt a fitted slope, so
    the value is moved half way to the mean of those that tie with it: the full way would undershoot as much
    when they are only nearly tied.
    """
    parts = list(estimates)
    if len(parts) == 1:
        return parts[0]
    failed = sum(part.failed for part in parts)
    winner = max(parts, key=lambda part: (math.isnan(part.value), part.value, part.trusted, part.high))
    result = _largest(winner, parts) if math.isfinite(winner.value) else winner
    if failed:
        result = untrusted(replace(result, failed=failed), "" if winner.failed else "some replicates failed")
    return result


def _largest(winner: Estimate, parts: list[Estimate]) -> Estimate:
    rivals = [part for part in parts if part is winner or _could_win(part, winner)]
    stretch = normal_point(ALPHA / len(rivals)) / Z
    low = winner.value - stretch * (winner.value - winner.low)
    varying = [part for part in rivals if not _constant(part)] or rivals
    trusted = all(part.trusted for part in varying)

    def limits(alpha: float) -> tuple[float, float] | None:
        lows, highs = [], []
        for part in parts:
            if pair := part.limits(alpha / len(parts)):
                lows.append(pair[0])
                highs.append(pair[1])
            else:
                highs.append(part.value if _constant(part) else math.inf)
        return (max(lows), max(highs)) if lows else None

    shown = winner if winner.trusted or not trusted else max(varying, key=lambda part: part.value)
    low = low if shown is winner else min(low, shown.value - stretch * (shown.value - shown.low))
    tied = [winner.value]
    tied += [
        part.value
        for part in rivals
        if part is not winner and winner.value - part.value < Z * math.hypot(winner.se, part.se)
    ]
    return Estimate(
        value=max((winner.value + sum(tied) / len(tied)) / 2, low),
        se=shown.se,
        low=max(low, 0.0) if winner.low >= 0 else low,
        high=max(winner.high, *(part.high for part in rivals)),
        replicates=winner.replicates,
        limits=limits if trusted else no_limits,
        trusted=trusted,
        note=join_notes(shown.note, *(part.note for part in varying if not part.trusted)),
    )


def _constant(part: Estimate) -> bool:
    """A loss that never varied, as at a point mass, says nothing against the other truths' intervals."""
    return not part.trusted and (part.se == 0 or (part.value == 0 and part.high == math.inf))


def _could_win(part: Estimate, winner: Estimate) -> bool:
    if _constant(part):
        return part.value >= winner.low
    reach = (part.high - part.value) * (1 if part.trusted else 3)
    return not part.value + reach < winner.low  # true of an unknown reach too
