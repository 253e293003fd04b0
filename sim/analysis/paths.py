"""The lines through a grid along which a rate is fitted."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from sim.analysis.estimate import Estimate

SIZES = ("n", "d", "K")


class Observation(NamedTuple):
    """One grid point of one estimator."""

    free: Mapping[str, Any]  # the entries that are set freely
    values: Mapping[str, Any]  # those and the ones tied to them by formulas
    estimate: Estimate
    claim: float
    plain_claim: float  # with each log replaced by 1
    draws: Hashable  # equal for points that share their random draws
    ties: frozenset[tuple[str, str]] = frozenset()  # each tied entry's name and formula


def paths(
    observations: Sequence[Observation], preferred: Collection[str]
) -> Iterator[tuple[str, list[Observation]]]:
    """Each numeric axis with each line along which it alone varies, then the paths of paired axes."""
    seen: dict[str, set[float]] = defaultdict(set)
    for each in observations:
        for name, value in each.free.items():
            if _is_number(value):
                seen[name].add(value)
    paired = []
    for axis in (name for name, values in seen.items() if len(values) > 1):
        lines = _lines(observations, axis, {axis})
        # Two paired points that happen to share a value do not make an axis.
        if 2 * sum(map(len, lines)) <= len(observations) and all(len(line) < 3 for line in lines):
            paired.append(axis)
        else:
            yield from ((axis, line) for line in lines)
    if paired:
        axis = next((name for name in (*preferred, *SIZES) if name in paired), paired[0])
        yield from ((axis, line) for line in _lines(observations, axis, paired))


def _lines(
    observations: Sequence[Observation], axis: str, moving: Collection[str]
) -> list[list[Observation]]:
    lines: dict[Hashable, list[Observation]] = defaultdict(list)
    for each in observations:
        if _is_number(each.free.get(axis)):
            rest = frozenset(item for item in each.free.items() if item[0] not in moving)
            # Points whose entries are tied by different formulas lie on different lines.
            lines[rest, each.ties].append(each)
    return [line for line in lines.values() if len(line) > 1]


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
