"""Each mechanism as two numbers: a report holds symbol i with chance a if i is the datum, and b if not."""

import math
from typing import NamedTuple


class Chances(NamedTuple):
    b: float
    gap: float  # a - b, which would cancel if it were subtracted
    variance: float  # V = [a(1 - a) + (K - 1) b(1 - b)] / (a - b)², the noise that one report adds


def subsets(K: int, alpha: float, w: int) -> Chances:
    """Reports of w symbols, e^α times as likely if they hold the datum: a = wE/(wE + K - w)."""
    excess = math.expm1(alpha)
    total = w * excess + K
    a, missed = w * (excess + 1) / total, (K - w) / total
    b, gap = (w - 1 + missed) / (K - 1), w * excess * missed / (K - 1)
    return Chances(b, gap, (a * missed + (K - 1) * b * (1 - b)) / gap**2)


def unary(K: int, alpha: float) -> Chances:
    b, gap = 1 / (math.exp(alpha) + 1), math.tanh(alpha / 2) / 2
    return Chances(b, gap, (1 / 4 + (K - 1) * b * (1 - b)) / gap**2)


def best_size(K: int, alpha: float) -> int:
    """Whichever whole number next to K/(e^α + 1) gives subset selection the lower risk."""
    below = max(math.floor(K / (math.exp(alpha) + 1)), 1)
    return min(below, min(below + 1, K - 1), key=lambda w: subsets(K, alpha, w).variance)


def chances(mechanism: str, K: int, alpha: float, w: int | None = None) -> Chances:
    if mechanism == "unary_encoding":
        return unary(K, alpha)
    return subsets(K, alpha, 1 if mechanism == "randomized_response" else w or best_size(K, alpha))
