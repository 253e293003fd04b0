"""Converses, which hold for uniformly random messages, and the short codes' exact error rates."""

import math

import numpy as np
import scipy

from sim import bounds, info
from sim.model import Absent, Curve, Use, Value
from sim.problems.channel_coding import codes
from sim.problems.combinations import log_choose_all

_LOG_2 = math.log(2)
_RANDOM = (Use("random"),)
_LONGEST_SUM = 100_000
# Found by density evolution (Richardson and Urbanke), and quoted to three decimals.
BELIEF_PROPAGATION_THRESHOLD = 0.084


def capacity(f: float) -> float:
    """1 - h(f), in bits."""
    return max(1 - float(info.binary_entropy(f, "bits")), 0.0)


def fano(f: float, rate: float) -> Value:
    """Fano's converse: a code of rate R, of any length, has a bit error p with h(p) >= 1 - C/R.

    C = 1 - h(f) is Shannon's capacity in bits. The block error is at least the bit error.
    """
    error = bounds.fano_error(_LOG_2, _LOG_2 * capacity(f) / rate)
    return Value(float(error), {"rate": rate, "capacity": capacity(f)}, _RANDOM)


def fano_at_own_rate(
    estimator: str,
    loss: str,
    f: float,
    graph: int,
    length: int | None = None,
    repeats: int | None = None,
    rate: float | None = None,
) -> Value | Absent:
    """Fano's converse for any code that sends k bits in as many uses N of the channel as this one.

    With C = 1 - h(f) in bits, the bit error p has h(p) >= 1 - CN/k, and the block error P has
    h(P) + P log2(2^k - 1) >= k - CN.
    """
    if rate:
        return Absent("the sweep sets `rate`, so the converse is given for that")
    uses, bits, _ = codes.encoder(estimator, length, repeats, rate, graph)
    bound = fano(f, bits / uses)
    if loss == "bit_error":
        return bound
    error = bounds.fano_error(bits * _LOG_2, uses * capacity(f) * _LOG_2)
    return Value(float(error), bound.working, _RANDOM)


def sphere_packing(
    estimator: str,
    f: float,
    graph: int,
    length: int | None = None,
    repeats: int | None = None,
    rate: float | None = None,
) -> Value | Absent:
    """The sphere-packing converse for any code that sends k bits in as many uses N as this one.

    On average a codeword is decoded from 2^(N - k) received words, so the block error is at least the chance
    that the noise is not among the 2^(N - k) likeliest patterns. Perfect codes attain it.
    """
    uses, bits, _ = codes.encoder(estimator, length, repeats, rate, graph)
    if uses > _LONGEST_SUM:
        return Absent(f"it is computed for lengths up to {_LONGEST_SUM:,}")
    log_balls, log_room = np.logaddexp.accumulate(log_choose_all(uses)), (uses - bits) * _LOG_2
    radius = int(np.searchsorted(log_balls, log_room - 1e-9))
    # Of the outermost shell, only a share fits.
    left_out = max(-math.expm1(log_room - log_balls[radius]) - 1e-12, 0.0)
    log_each = scipy.special.xlogy(radius, f) + (uses - radius) * math.log1p(-f)
    error = scipy.special.bdtrc(radius, uses, f) + left_out * math.exp(log_balls[radius] + log_each)
    return Value(min(float(error), 1.0), {"rate": bits / uses, "length": uses, "radius": radius}, _RANDOM)


def shannon_limit(f: float, rate: float) -> float:
    """As the length grows, the best block error tends to 0 below capacity (Shannon) and 1 above (Wolfowitz).

    At rate 1/2 the step is at f = 0.1100.
    """
    return float(rate > capacity(f))


def ldpc_limit(f: float) -> float:
    """With ever more length and iterations, the block error tends to a step at f = 0.084.

    That is the threshold of belief propagation on (3,6) graphs, a published value to three decimals.
    """
    return float(f > BELIEF_PROPAGATION_THRESHOLD)


def _any_of(blocks: int, error: float) -> float:
    return -math.expm1(blocks * math.log1p(-error))


def exact_repetition(
    loss: str, f: float, length: int | None = None, repeats: int | None = None, rate: float | None = None
) -> float:
    """A bit is wrong if most of its copies are flipped: 3f² - 2f³ for three. Bits err independently."""
    times = codes.copies(repeats, rate)
    error = float(scipy.special.betainc((times + 1) / 2, (times + 1) / 2, f))
    return error if loss == "bit_error" else _any_of((length or times) // times, error)


def exact_hamming(loss: str, f: float, length: int = 7) -> float:
    """The bit error is 9f² - 26f³ + 30f⁴ - 12f⁵. Each block of 7 is wrong if two or more bits are flipped."""
    if loss == "bit_error":
        return f * f * (9 - f * (26 - f * (30 - 12 * f)))
    return _any_of(length // 7, float(scipy.special.betainc(2, 6, f)))


_BLOCK, _BOTH, _CODES = ("block_error",), ("block_error", "bit_error"), tuple(codes.ESTIMATORS)
CURVES = (
    Curve("fano", "lower", fano, _BOTH, "Shannon and Fano"),
    Curve("fano", "lower", fano_at_own_rate, _BOTH, "Shannon and Fano", _CODES),
    Curve("sphere_packing", "lower", sphere_packing, _BLOCK, "Sphere packing", _CODES),
    Curve("exact", "exact", exact_repetition, _BOTH, "Exact", ("repetition",)),
    Curve("exact", "exact", exact_hamming, _BOTH, "Exact", ("hamming",)),
    Curve("asymptote_shannon", "asymptote", shannon_limit, _BLOCK, "Shannon's limit"),
    Curve("asymptote_ldpc", "asymptote", ldpc_limit, _BLOCK, "Decoding threshold, 0.084", ("ldpc",)),
)
