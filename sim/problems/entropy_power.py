"""The entropy-power and Fisher-information inequalities, for any collection of subsets of n terms.

The terms are independent scaled copies of one law, with variance 1 unless `variances` or `growth` is given.
The quantities are those of their total: its entropy power N = exp(2H)/(2πe), and 1/I, the inverse of its
Fisher information, which is 0 where I is infinite. Both equal the variance for a normal. Nothing is
simulated: the values are closed forms, or numerical convolutions with an estimated error in their working.
Where a small error is out of reach, the curve is absent.
"""

import math
from collections import Counter
from itertools import combinations
from typing import NamedTuple

from sim.errors import UsageError
from sim.model import Absent, Curve, Defaults, Loss, Parameter, Problem, Value
from sim.problems import sums
from sim.problems.grouped import grouped, objection

_POWER, _FISHER = "entropy_power", "inverse_fisher"
MOST_UNEQUAL = 100  # terms
MOST_SUBSETS = 1000  # of unequal terms, each of which needs its own convolution
_WIDEST_RATIO = 1e12  # of two variances

Matrix = tuple[tuple[float, ...], ...]
Sum = tuple[tuple[float, int], ...]  # pairs of a variance and how many terms have it


class Terms(NamedTuple):
    n: int
    variances: tuple[float, ...]  # just one, if all are equal

    def total(self) -> Sum:
        return ((self.variances[0], self.n),) if len(self.variances) == 1 else self.over(range(self.n))

    def over(self, subset: range | tuple[int, ...]) -> Sum:
        return tuple(sorted(Counter(self.variances[i % len(self.variances)] for i in subset).items()))


def terms_of(
    n: int | None = None,
    variances: tuple[float, ...] | None = None,
    growth: float | None = None,
    subsets: Matrix | None = None,
) -> Terms:
    sizes = {"n": n, "the length of variances": variances and len(variances)}
    sizes = {k: v for k, v in (sizes | {"the width of subsets": subsets and len(subsets[0])}).items() if v}
    if not sizes:
        raise UsageError("give the number of terms n, or their variances")
    if len(set(sizes.values())) > 1:
        raise UsageError(
            "the number of terms is unclear: " + ", ".join(f"{k} is {v}" for k, v in sizes.items())
        )
    if variances and growth is not None:
        raise UsageError("give variances or growth, not both")
    count = next(iter(sizes.values())) or 0
    if len(set(variances or ())) <= 1 and growth in (None, 1):
        return Terms(count, (variances or (1.0,))[:1])
    if count > MOST_UNEQUAL:
        raise UsageError(f"at most {MOST_UNEQUAL} terms can have unequal variances, not {count}")
    variances = variances or tuple((growth or 1) ** i for i in range(count))
    if max(variances) > _WIDEST_RATIO * min(variances):
        raise UsageError(f"the largest variance is more than {_WIDEST_RATIO:g} times the smallest")
    return Terms(count, variances)


def members(n: int, collection: str, m: int) -> list[tuple[int, ...]]:
    """The subsets of a named collection, each of m of the indices 0 to n - 1."""
    if collection in ("windows", "cyclic_windows"):
        return [tuple((first + i) % n for i in range(m)) for first in range(_count(n, collection, m))]
    return list(combinations(range(n), m))


def overlap(subsets: list[tuple[int, ...]]) -> int:
    """r: the largest number of subsets that share one index."""
    return max(Counter(index for subset in subsets for index in subset).values())


def _count(n: int, collection: str, m: int) -> int:
    """The number of subsets, or more than MOST_SUBSETS."""
    fewer = min(m, n - m, MOST_SUBSETS)
    return {"windows": n - m + 1, "cyclic_windows": n}.get(collection) or math.comb(n, fewer)


def _subset_size(n: int, collection: str, m: int | None) -> int:
    size = {"singletons": 1, "leave_one_out": n - 1}.get(collection, m)
    if size is None:
        raise UsageError(f"the collection {collection} needs m, the size of each subset")
    if not 1 <= size <= n:
        raise UsageError(f"the collection {collection} would have subsets of {size} of the {n} terms")
    return size


def _weighted_sums(
    terms: Terms, collection: str | None, m: int | None, subsets: Matrix | None
) -> dict[Sum, float]:
    """Each distinct sum over a subset, with the number of times that it occurs, over r."""
    if subsets:
        if collection:
            raise UsageError("give a named collection or your own subsets, not both")
        if any(set(row) - {0, 1} or not any(row) for row in subsets):
            raise UsageError(
                "each row of subsets must hold only 0 and 1, with a 1 for each term in the subset"
            )
        listed = [tuple(index for index, used in enumerate(row) if used) for row in subsets]
    else:
        n, collection = terms.n, collection or "singletons"
        m = _subset_size(n, collection, m)
        if len(terms.variances) == 1:
            weight = (n - m + 1) / min(m, n - m + 1) if collection == "windows" else n / m
            return {((terms.variances[0], m),): weight}
        listed = members(n, collection, m) if _count(n, collection, m) <= MOST_SUBSETS else []
    if not 0 < len(listed) <= MOST_SUBSETS:
        raise UsageError(f"the collection has more than {MOST_SUBSETS} subsets to convolve")
    r = overlap(listed)
    return {each: count / r for each, count in Counter(map(terms.over, listed)).items()}


def _quantity(law: sums.Law, each: Sum, loss: str) -> Value | Absent:
    found = sums.distances(law, each)
    distance = found.entropy if loss == _POWER else found.fisher
    if isinstance(distance, Absent):
        return distance
    share = math.exp(-2 * distance.value) if loss == _POWER else 1 / (1 + distance.value)
    value = _variance(each) * share
    error = value * distance.working["error"] * (2 if loss == _POWER else share)
    return Value(value, {**distance.working, "error": error})


def _variance(each: Sum) -> float:
    return math.fsum(variance * count for variance, count in each)


@grouped(term=sums.law_of, terms=terms_of)
def exact(term: sums.Law, terms: Terms, loss: str) -> Value | Absent:
    """N or 1/I of the total of all n terms."""
    return _quantity(term, terms.total(), loss)


@grouped(term=sums.law_of, terms=terms_of)
def madiman_barron(
    term: sums.Law,
    terms: Terms,
    loss: str,
    collection: str | None = None,
    m: int | None = None,
    subsets: Matrix | None = None,
) -> Value | Absent:
    """N(total) >= (1/r) Σ_S N(sum over S), and the same for 1/I, if no index is in more than r subsets S.

    Madiman and Barron. Singletons give the inequalities of Shannon and Stam, and leaving one out those of
    Artstein, Ball, Barthe and Naor. Normal terms give equality when every index is in exactly r subsets.
    """
    value = error = 0.0
    for each, weight in _weighted_sums(terms, collection, m, subsets).items():
        part = _quantity(term, each, loss)
        if isinstance(part, Absent):
            return part
        value += weight * part.value
        error += weight * part.working["error"]
    return Value(value, {"error": error})


@grouped(terms=terms_of)
def upper_variance(terms: Terms) -> float:
    """N and 1/I are at most the variance: the normal has the most entropy, and the Cramér-Rao inequality."""
    return _variance(terms.total())


@grouped(term=sums.law_of, terms=terms_of)
def upper_stam(term: sums.Law, terms: Terms) -> Value | Absent:
    """1/I <= N: Stam's isoperimetric inequality for entropy."""
    return _quantity(term, terms.total(), _POWER)


@objection
@grouped(terms=terms_of)
def _impossible(
    terms: Terms, collection: str | None = None, m: int | None = None, subsets: Matrix | None = None
) -> None:
    if m and not collection:
        raise UsageError("m is the size of the subsets of a named collection, so give collection too")
    _weighted_sums(terms, collection, m, subsets)


PROBLEM = Problem(
    summary="Entropy-power and Fisher-information inequalities for any collection of subsets",
    parameters={
        "n": Parameter("the number of terms", "n", "whole", at_least=1),
        **sums.PARAMETERS,
        "variances": Parameter("the variance of each term", "v", "vector", at_least=1e-100, at_most=1e100),
        "growth": Parameter(
            "each term's variance over that of the one before; the first is 1",
            "g",
            at_least=1e-3,
            at_most=1e3,
        ),
        "collection": Parameter(
            "the subsets (singletons if not given); windows are m consecutive terms, and all_subsets any m",
            r"\mathrm{collection}",
            "word",
            choices=("singletons", "leave_one_out", "windows", "cyclic_windows", "all_subsets"),
        ),
        "m": Parameter("the size of a window, or of each of all_subsets", "m", "whole", at_least=1),
        "subsets": Parameter(
            "your own collection: a row a subset, with a 0 or a 1 for each term", "S", "matrix"
        ),
    },
    defaults=lambda swept: Defaults(losses=(_POWER, _FISHER)),
    losses={
        _POWER: Loss(None, r"Entropy power $e^{2H}/(2\pi e)$"),
        _FISHER: Loss(None, "Inverse Fisher information $1/I$"),
    },
    curves=(
        Curve("exact", "exact", exact, (_POWER, _FISHER), "The total"),
        Curve("madiman_barron", "lower", madiman_barron, (_POWER, _FISHER), "Bound from the subsets"),
        Curve("upper_variance", "upper", upper_variance, (_POWER, _FISHER), "Variance"),
        Curve("upper_stam", "upper", upper_stam, (_FISHER,), "Entropy power"),
    ),
    requires=_impossible,
)
