"""Exact tail probabilities, the Chernoff and Hoeffding bounds, and their exponents."""

import math

import numpy as np
import scipy

from sim import info
from sim.model import Absent, Curve, Value
from sim.problems.grouped import grouped
from sim.problems.large_deviations.chain import Chain
from sim.problems.large_deviations.events import Event, Vector, event_at, event_of, source_of
from sim.problems.large_deviations.finite import Finite
from sim.problems.large_deviations.named import Source

_TAIL, _TEST = "exceeds", "type_two_error"
_SMALLEST = 1e-280  # floating point loses digits not far below
_UNDERFLOW = Absent(f"it is below {_SMALLEST:g}")


def _probability(log: float, **working: float) -> Value | Absent:
    return Value(math.exp(log), working) if log == -math.inf or log > math.log(_SMALLEST) else _UNDERFLOW


def _exponent(source: Source, x: float) -> float | Absent:
    return source.exponent(x) if x > source.mean else 0.0


def _decay(source: Source, event: Event) -> Value | Absent:
    exponent = _exponent(source, event.low)
    return exponent if isinstance(exponent, Absent) else _probability(-event.n * exponent, exponent=exponent)


@grouped(event=event_of)
def exact(event: Event, loss: str) -> float | Absent:
    """The probability itself: a closed form, a sum over all tables of counts, or a recursion on a lattice."""
    source, n, low, high, share = event
    if isinstance(source, Finite) and low > max(source.values):
        return 0.0
    reached = source.tail(n, low)
    passed = source.tail(n, high) if loss == _TEST else reached
    if isinstance(reached, Absent) or isinstance(passed, Absent):
        return reached if isinstance(reached, Absent) else passed
    value = min(share * reached + (1 - share) * passed, 1.0)
    return value if value > _SMALLEST else _UNDERFLOW


@grouped(event=event_of)
def upper_chernoff(event: Event) -> Value | Absent:
    """P(mean >= x) <= exp(-nD) for independent draws, with Cramér's D = sup_t tx - log E exp(tX), t >= 0.

    For a stationary reversible chain P with values f, it is inf_t exp(-ntx) E[exp(tf)] ρ(t)^(n-1), where ρ
    is the Perron root of P diag(exp(tf)). The bare exp(-nD) can fail for a chain with a negative eigenvalue.
    """
    log = event.log_chernoff()
    return _probability(log, exponent=-log / event.n + 0.0)


def _hoeffding_exponent(source: Source, x: float) -> Value | Absent:
    if not isinstance(source, Finite):
        return Absent("the law is not bounded")
    second = max(float(np.linalg.eigvalsh(source.symmetric)[-2]), 0.0) if isinstance(source, Chain) else 0.0
    distance = max(x - source.mean, 0) / source.drops.max()
    return Value(2 * distance**2 * max(1 - second, 0) / (1 + second), {"second_eigenvalue": second})


@grouped(event=event_of)
def upper_hoeffding(event: Event) -> Value | Absent:
    """P(mean >= μ + ε) <= exp(-2n (ε/R)² (1 - λ)/(1 + λ)), for values with range R (León and Perron).

    λ is the second largest eigenvalue of a stationary reversible chain, or 0 if that is negative. For
    independent draws it is 0, and this is Hoeffding's inequality.
    """
    found = _hoeffding_exponent(event.source, event.low)
    return found if isinstance(found, Absent) else _probability(-event.n * found.value, **found.working)


@grouped(event=event_of)
def asymptote(event: Event) -> Value | Absent:
    """exp(-nD), which has the probability's exponent (Cramér; for a chain, D = sup_t tx - log ρ(t))."""
    return _decay(event.source, event)


@grouped(event=event_of)
def asymptote_independent(event: Event) -> Value | Absent:
    """exp(-nD) for independent draws from a chain's stationary law: no bound for the chain itself."""
    source = event.source
    if not isinstance(source, Chain):
        return Absent("the draws are independent already")
    return _decay(Finite(source.mean, source.p, source.values), event)


def _moments(source: Source, p0: Vector) -> tuple[float, float]:
    """The mean and the variance of log(p0/p) under p0."""
    assert isinstance(source, Finite)
    divergence = math.fsum(np.multiply(p0, source.values))
    return divergence, float(np.dot(p0, (np.array(source.values) - divergence) ** 2))


@grouped(source=source_of)
def asymptote_stein(source: Source, n: int, p0: Vector) -> Value | Absent:
    """exp(-n KL(p0 ‖ p)). The best type II error has this exponent at any level (Chernoff-Stein)."""
    divergence = _moments(source, p0)[0]
    return _probability(-n * divergence, exponent=divergence)


@grouped(source=source_of)
def asymptote_strassen(source: Source, n: int, p0: Vector, alpha: float) -> Value | Absent:
    """-log β = n KL + √(nV) Φ⁻¹(α) + (log n)/2 + O(1), with V = Var log(p0/p) under p0 (Strassen)."""
    divergence, variance = _moments(source, p0)
    log = -n * divergence - math.sqrt(n * variance) * float(scipy.special.ndtri(alpha)) - math.log(n) / 2
    return _probability(min(log, 0.0), variance=variance)


@grouped(source=source_of)
def data_processing(source: Source, n: int, p0: Vector, alpha: float) -> Value | Absent:
    """Every test of level α has β >= exp(-(n KL(p0 ‖ p) + h(α))/(1 - α)), with h the binary entropy."""
    entropy = float(info.binary_entropy(alpha))
    return _probability(-(n * _moments(source, p0)[0] + entropy) / (1 - alpha))


def _threshold(source: Source, x: float | None, p0: Vector | None) -> float:
    """The critical value of a test tends to the KL."""
    return _moments(source, p0)[0] if p0 else event_at(source, 1, x).low


@grouped(source=source_of)
def exponent(source: Source, x: float | None = None, p0: Vector | None = None) -> float | Absent:
    """The limit of -log P(mean >= x) / n. With p0, that of the type II error: KL(p0 ‖ p)."""
    return _moments(source, p0)[0] if p0 else _exponent(source, _threshold(source, x, p0))


@grouped(source=source_of)
def hoeffding(source: Source, x: float | None = None, p0: Vector | None = None) -> Value | Absent:
    """D >= 2 (ε/R)² (1 - λ)/(1 + λ): the exponent of `upper_hoeffding`."""
    return _hoeffding_exponent(source, _threshold(source, x, p0))


_MEAN = ("sample_mean",)
CURVES = (
    Curve("exact", "exact", exact, (_TAIL, _TEST), "Exact", _MEAN),
    Curve("upper_chernoff", "upper", upper_chernoff, (_TAIL, _TEST), "Chernoff bound", _MEAN),
    Curve("upper_hoeffding", "upper", upper_hoeffding, (_TAIL,), "Hoeffding bound", _MEAN),
    Curve("asymptote", "asymptote", asymptote, (_TAIL,), "$e^{-nD}$", _MEAN),
    Curve("asymptote_independent", "asymptote", asymptote_independent, (_TAIL,), "If independent", _MEAN),
    Curve("asymptote_stein", "asymptote", asymptote_stein, (_TEST,), r"$e^{-n\,\mathrm{KL}}$", _MEAN),
    Curve("asymptote_strassen", "asymptote", asymptote_strassen, (_TEST,), "Strassen's expansion", _MEAN),
    Curve("data_processing", "lower", data_processing, (_TEST,), "Data processing", _MEAN, ("stationary",)),
    Curve("exact", "exact", exponent, ("exponent",), "Exact"),
    Curve("hoeffding", "lower", hoeffding, ("exponent",), "Hoeffding's exponent"),
)
