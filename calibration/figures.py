"""A figure pools one outcome from each run, and is held against a target."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

Row = Mapping[str, str]
Tables = Mapping[str, Sequence[Row]]


class Score(NamedTuple):
    """A measured figure with its own 95% interval, and the range in which it should lie."""

    value: float
    low: float
    high: float
    least: float
    most: float
    text: str

    @property
    def missed(self) -> bool:
        return not (self.high >= self.least and self.low <= self.most)

    @property
    def result(self) -> str:
        if self.most == math.inf:
            return "known limit"
        if self.missed:
            return "**missed**"
        return "met" if self.least <= self.value <= self.most else "within error"


class Figure(NamedTuple):
    label: str
    target: str
    read: Callable[[Tables], Any]
    score: Callable[[Sequence[Any]], Score]


class Trial(NamedTuple):
    """Specs that run once for each seed, and the figures read from their tables.

    A plug-in starts a worker process for each run. So a trial with `copies` runs that many seeds' worth
    at once, as independent points of its grid.
    """

    specs: Sequence[Mapping[str, Any]]
    figures: Sequence[Figure]
    copies: int = 0


def row(tables: Tables, table: str, **where: object) -> Row:
    (found,) = (each for each in tables[table] if all(_is(each[key], where[key]) for key in where))
    return found


def _is(cell: str, value: object) -> bool:
    return cell == value if isinstance(value, str) else float(cell or math.nan) == value


def holds(found: Row, truth: float, prefix: str = "ci") -> bool:
    """A row with no interval counts as a miss."""
    return float(found[f"{prefix}_low"] or math.nan) <= truth <= float(found[f"{prefix}_high"] or math.nan)


def share(outcomes: Sequence[bool], least: float, most: float) -> Score:
    test = stats.binomtest(sum(outcomes), len(outcomes))
    low, high = test.proportion_ci()
    return Score(test.statistic, low, high, least, most, f"{test.statistic:.1%}")


def rate(label: str, read: Callable[[Tables], bool], least: float = 0, most: float = 1) -> Figure:
    ends = [f"{100 * end:g}%" for end in (least, most)]
    target = f"≤ {ends[1]}" if least == 0 else f"≥ {ends[0]}" if most == 1 else " to ".join(ends)
    return Figure(label, target, read, lambda outcomes: share(outcomes, least, most))


def coverage(
    label: str,
    truth: float,
    table: str = "risk",
    prefix: str = "ci",
    conservative: bool = False,
    **where: object,
) -> Figure:
    """An interval may be `conservative` for a discrete quantity, or for the worst of tied truths."""

    def read(tables: Tables) -> bool:
        return holds(row(tables, table, **where), truth, prefix)

    return rate(f"Covers: {label}", read, 0.93, 1 if conservative else 0.97)


def verdict(label: str, true: bool, decided: float = 0, **where: object) -> Figure:
    """Under 1% of verdicts may be wrong, and the share `decided` must be right, so that abstaining fails."""
    right, wrong = ("consistent", "inconsistent") if true else ("inconsistent", "consistent")

    def score(outcomes: Sequence[str]) -> Score:
        errors = share([each == wrong for each in outcomes], 0, 0.01)
        answers = share([each == right for each in outcomes], decided, 1)
        worse = max(errors, answers, key=lambda each: (each.missed, each.result != "met"))
        abstained = Counter(outcomes)["inconclusive"] / len(outcomes)
        return worse._replace(text=f"{errors.text} wrong, {abstained:.1%} inconclusive")

    return Figure(
        f"{'True' if true else 'False'} claim: {label}",
        "≤ 1% wrong" + (f", ≥ {decided:.0%} right" if decided else ""),
        lambda tables: row(tables, "rates", **where)["verdict"],
        score,
    )


def known_limit(figure: Figure) -> Figure:
    """A case that the method is known to fall short on. It is shown, and held to no target."""

    def score(outcomes: Sequence[Any]) -> Score:
        return figure.score(outcomes)._replace(least=-math.inf, most=math.inf)

    return figure._replace(target="none", score=score)


def mean(outcomes: Sequence[float], least: float, most: float, text: str) -> Score:
    value, arm = float(np.mean(outcomes)), 1.96 * stats.sem(outcomes)
    return Score(value, value - arm, value + arm, least, most, text.format(value))
