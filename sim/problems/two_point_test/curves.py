"""Le Cam's bound, the weaker bounds that come from divergences, and the tests' exact errors."""

import math

from sim import bounds
from sim.model import Absent, Curve, Value
from sim.problems import testing
from sim.problems.two_point_test.laws import MOST_OUTCOMES, FiniteLaws, Laws, given_pair

UNCOUNTABLE = f"the likelihood ratio takes too many values to list (over {MOST_OUTCOMES:,})"


@given_pair
def le_cam(pair: Laws) -> Value:
    """Every test has type I + type II error >= 1 - TV, between the laws of the whole sample (Le Cam).

    It is exact, unless finite laws have too many outcomes; a convolution that errs downward then serves.
    """
    if isinstance(pair, FiniteLaws) and not pair.countable:
        overlap = 2 * bounds.le_cam(bounds.Hypotheses(pair.laws), pair.n).value
    else:
        overlap = sum(pair.errors(pair.even_odds))
    return Value(overlap, {"tv": 1 - overlap}, testing.BOTH)


@given_pair
def minimax(pair: Laws) -> Value | Absent:
    """The least sum of errors is 1 - TV, that of the likelihood-ratio test at 1 (Neyman-Pearson)."""
    if not pair.countable:
        return Absent(UNCOUNTABLE)
    return Value(sum(pair.errors(pair.even_odds)), prior=testing.BOTH)


@given_pair
def pinsker(pair: Laws) -> Value:
    """Le Cam's bound with Pinsker's TV <= √(KL/2), for the smaller KL between the laws of the sample."""
    kl = pair.divergences().kl
    return testing.from_tv(bounds.tv_pinsker(kl), kl=kl)


@given_pair
def bretagnolle_huber(pair: Laws) -> Value:
    """Le Cam's bound with Bretagnolle and Huber's TV <= √(1 - exp(-KL))."""
    kl = pair.divergences().kl
    return testing.from_tv(bounds.tv_bretagnolle_huber(kl), kl=kl)


@given_pair
def hellinger(pair: Laws) -> Value:
    """Le Cam's bound with TV <= √(1 - A²), where A is one observation's Hellinger affinity to the power n."""
    return testing.from_log_affinity(pair.divergences().log_affinity)


@given_pair
def chi2(pair: Laws) -> Value:
    """Le Cam's bound with TV <= √χ²/2 up to χ² = 1, and χ²/(1 + χ²) beyond, for the whole sample."""
    return testing.from_second_moment(pair.divergences().log_second_moment)


@given_pair
def bhattacharyya(pair: Laws) -> float:
    """Bhattacharyya: the sum of errors is at most the sample's affinity, since min(p, q) <= √(pq)."""
    return math.exp(pair.divergences().log_affinity)


@given_pair
def likelihood_ratio_errors(pair: Laws, truth: str | None = None) -> float | Absent:
    """The tails of the likelihood ratio at 1. For Gaussians D = δ√n/σ apart, each error is Φ(-D/2)."""
    return testing.error_at(truth, pair.errors(pair.even_odds)) if pair.countable else Absent(UNCOUNTABLE)


@given_pair
def neyman_pearson_errors(pair: Laws, level: float, truth: str | None = None) -> float | Absent:
    """The type I error is the level, and the type II error is the least that any test of that level has.

    Against the level, it is the ROC curve. For Gaussians D = δ√n/σ apart, it is Φ(Φ⁻¹(1 - level) - D).
    """
    if not pair.countable:
        return Absent(UNCOUNTABLE)
    return testing.error_at(truth, pair.errors(pair.at_level(level)))


CURVES = (
    Curve("le_cam", "lower", le_cam, testing.ERROR, r"Le Cam: $1 - \mathrm{TV}$"),
    Curve("le_cam_pinsker", "lower", pinsker, testing.ERROR, "Pinsker"),
    Curve("le_cam_bretagnolle_huber", "lower", bretagnolle_huber, testing.ERROR, "Bretagnolle-Huber"),
    Curve("le_cam_hellinger", "lower", hellinger, testing.ERROR, "Hellinger"),
    Curve("le_cam_chi2", "lower", chi2, testing.ERROR, r"$\chi^2$"),
    Curve("minimax", "minimax", minimax, testing.ERROR, "Minimax risk"),
    Curve("upper", "upper", bhattacharyya, testing.ERROR, "Bhattacharyya", ("likelihood_ratio",)),
    *testing.exact_curves(likelihood_ratio_errors, "likelihood_ratio"),
    *testing.exact_curves(neyman_pearson_errors, "neyman_pearson"),
)
