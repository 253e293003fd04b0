"""How fast the standardised sum of n independent draws of one law nears the normal, in information.

D_n is the relative entropy, in nats, from the sum to the standard normal. J_n is the relative Fisher
information E(score + sum)², which is the standardised sum's Fisher information less 1. Nothing is simulated:
each is a closed form, or a numerical convolution whose estimated relative error is under 1e-7 and stands in
the curve's working. Where that is out of reach, the curve is absent.
"""

import math

from sim.model import Absent, Curve, Defaults, Loss, Parameter, Problem, Value
from sim.problems import sums
from sim.problems.grouped import grouped

_D, _J = "relative_entropy", "relative_fisher"


def _distance(law: sums.Law, n: int, loss: str) -> Value | Absent:
    found = sums.distances(law, [(1.0, n)])
    return found.entropy if loss == _D else found.fisher


@grouped(term=sums.law_of)
def exact(term: sums.Law, n: int, loss: str) -> Value | Absent:
    """D_n or J_n itself. For Gamma(k), J_n = 2/(nk - 2).

    J_n is infinite for up to two uniform or exponential terms, and for gamma terms while nk <= 2.
    """
    return _distance(term, n, loss)


@grouped(term=sums.law_of)
def upper_poincare(term: sums.Law, n: int, loss: str) -> Value | Absent:
    """J_n <= 2R J_1/(2R + (n - 1)σ²), and the same for D, for a law with Poincaré constant R and variance σ².

    Johnson and Barron; Artstein, Ball, Barthe and Naor. Only R/σ² matters. For the bimodal law, or with
    noise, an upper bound stands in for R.
    """
    first, constant = _distance(term, 1, loss), term.poincare()
    if isinstance(first, Absent):
        return first
    if first.value == math.inf:
        return Absent("J_1 is infinite, so the bound says nothing")
    return Value(first.value / (1 + (n - 1) / (2 * constant)), {"R_over_variance": constant})


@grouped(term=sums.law_of)
def upper_monotone(term: sums.Law, n: int, loss: str) -> Value | Absent:
    """D_n <= D_(n-1) and J_n <= J_(n-1), for n >= 2 (Artstein, Ball, Barthe and Naor)."""
    return _distance(term, n - 1, loss) if n > 1 else Absent("it needs n >= 2")


@grouped(term=sums.law_of)
def upper_log_sobolev(term: sums.Law, n: int) -> float | Absent:
    """D_n <= log(1 + J_n)/2 <= J_n/2: Stam's form of the Gaussian logarithmic Sobolev inequality."""
    fisher = _distance(term, n, _J)
    return fisher if isinstance(fisher, Absent) else math.log1p(fisher.value) / 2


@grouped(term=sums.law_of)
def asymptote(term: sums.Law, n: int, loss: str) -> Value | Absent:
    """D_n ~ γ²/(12n) and J_n ~ γ²/(2n) for skewness γ, by the Edgeworth expansion.

    A symmetric law is faster: D_n ~ κ²/(48n²) and J_n ~ κ²/(6n²), for excess kurtosis κ.
    """
    order = 3 if term.cumulant(3) else 4
    cumulant = term.cumulant(order)
    energy = cumulant**2 / math.factorial(order) / float(n) ** (order - 2)
    return Value(energy / 2 if loss == _D else energy * order, {"order": order, "cumulant": cumulant})


PROBLEM = Problem(
    summary="The central limit theorem in relative entropy and Fisher information",
    parameters={
        "n": Parameter("the number of terms in the sum", "n", "whole", at_least=1),
        **sums.PARAMETERS,
    },
    defaults=lambda swept: Defaults(losses=(_D, _J)),
    losses={
        _D: Loss(None, "Relative entropy $D_n$"),
        _J: Loss(None, "Relative Fisher information $J_n$"),
    },
    curves=(
        Curve("exact", "exact", exact, (_D, _J), "Exact"),
        Curve("upper_poincare", "upper", upper_poincare, (_D, _J), "Poincaré bound"),
        Curve("upper_monotone", "upper", upper_monotone, (_D, _J), "With one term fewer"),
        Curve("upper_log_sobolev", "upper", upper_log_sobolev, (_D,), "Log-Sobolev bound"),
        Curve("asymptote", "asymptote", asymptote, (_D, _J), "Asymptote"),
    ),
)
