"""Bounds, exact values and asymptotes, in nats. The simplex has dimension d = K - 1."""

import math

import numpy as np

from sim.model import ANY_POINT, Absent, Curve, Use, Value
from sim.problems.distribution_learning import bayes as learning
from sim.problems.distribution_learning import risks as learning_risks
from sim.problems.redundancy import capacity, risks
from sim.problems.redundancy.codes import log_types

_MOST_PROBABILITIES, _LONGEST_CHAIN = 1024, 64
_TOO_VARIED = Absent(f"it is computed for laws with up to {_MOST_PROBABILITIES} different probabilities")


def _beta_of(estimator: str, beta: float) -> float:
    return {"jeffreys": 0.5, "uniform": 1.0}.get(estimator, beta)


def exact(theta: np.ndarray, n: int, loss: str, estimator: str, beta: float) -> float | Absent:
    """The mean over each symbol's binomial count. A mixture's redundancy is KL(p^n || the mixture)."""
    p, repeats = np.unique(theta, return_counts=True)
    if estimator == "plug_in" and loss == "predictive_kl":
        return learning_risks.empirical_kl(theta)
    if p.size > _MOST_PROBABILITIES:
        return _TOO_VARIED
    if estimator == "plug_in":
        return risks.plug_in_redundancy(p, repeats, n)
    risk = risks.mixture_redundancy if loss == "redundancy" else risks.predictive_risk
    return risk(p, repeats, n, _beta_of(estimator, beta))


def chain_rule(theta: np.ndarray, n: int, estimator: str, beta: float) -> float | Absent:
    """A mixture's redundancy is the sum of its predictive KL risks after 0, 1, ..., n - 1 symbols.

    Risks of d/(2m) thus add up to (d/2) log n.
    """
    p, repeats = np.unique(theta, return_counts=True)
    if max(n, p.size) > _LONGEST_CHAIN:
        return Absent(
            f"the chain is added up for at most {_LONGEST_CHAIN} symbols and different probabilities"
        )
    return sum(risks.predictive_risk(p, repeats, seen, _beta_of(estimator, beta)) for seen in range(n))


def at_vertex(K: int, n: int, estimator: str, beta: float) -> float | Absent:
    """For beta >= 1/2, a point mass is worst: log [Γ(n + K beta) Γ(beta) / (Γ(n + beta) Γ(K beta))].

    No sample has more regret than a constant one, since log Γ(N + beta) - N log N is concave in N.
    """
    beta = _beta_of(estimator, beta)
    return risks.vertex_redundancy(K, n, beta) if beta >= 0.5 else Absent("it is proved for beta >= 1/2")


def plug_in_at_vertex(K: int, n: int) -> float:
    """The worst case is a point mass, where naming the counts is the whole cost: log C(n + K - 1, K - 1)."""
    return log_types(K, n)


def bayes(K: int, n: int) -> Value:
    """The information I(p; sample) under Jeffreys' prior. No code has less redundancy on that prior."""
    prior = Use("dirichlet", {"concentration": 0.5}, "jeffreys_prior")
    return Value(risks.jeffreys_information(K, n), prior=(prior,))


def capacity_lower(K: int, n: int) -> Value | Absent:
    """The minimax redundancy is the capacity of the channel from p to the sample (Gallager, Ryabko).

    This is the lower end of its bracket: the information under Blahut-Arimoto's prior on a grid, for K = 2.
    """
    if reason := capacity.out_of_reach(K, n):
        return Absent(reason)
    solution = capacity.solved(n)
    return Value(solution.lower, {"upper": solution.upper}, (Use("least_favourable"),))


def capacity_upper(K: int, n: int) -> float | Absent:
    """The upper end of the capacity's bracket: this code's worst redundancy, at any bias."""
    reason = capacity.out_of_reach(K, n)
    return Absent(reason) if reason else capacity.solved(n).upper


def capacity_code(theta: np.ndarray, K: int, n: int) -> float | Absent:
    """The code's mean length over the binomial count, less the sample's entropy."""
    reason = capacity.out_of_reach(K, n)
    return Absent(reason) if reason else capacity.redundancy_at(theta[0], n)


def capacity_asymptote(K: int, n: int) -> float:
    """The minimax redundancy is (d/2) log(n/(2πe)) + log(Γ(1/2)^K/Γ(K/2)) + o(1) (Xie and Barron)."""
    return _leading_term(K, n) + _log_normaliser(K, 0.5)


def clarke_barron(theta: np.ndarray, n: int, estimator: str, beta: float) -> float | Absent:
    """Clarke and Barron: the redundancy is (d/2) log(n/(2πe)) + log(√det I(p)/w(p)) + o(1).

    Here p is inside the simplex, w is the prior's density, and det I(p) = 1/∏ p_i.
    """
    if not theta.all():
        return Absent("it holds only inside the simplex")
    beta, K = _beta_of(estimator, beta), theta.size
    return _leading_term(K, n) + _log_normaliser(K, beta) + (0.5 - beta) * float(np.log(theta).sum())


def vertex_asymptote(K: int, n: int) -> float:
    """Jeffreys' mixture is not minimax: in the limit, a vertex costs (d/2) log(2e) over the capacity."""
    return capacity_asymptote(K, n) + (K - 1) / 2 * math.log(2 * math.e)


def predictive_bayes(K: int, n: int) -> Value:
    """The Bayes risk of the symmetric Dirichlet(b) prior, at the best b."""
    return learning.bayes(K, n, "kl")


def predictive_asymptote(K: int, n: int) -> float:
    """d/(2n): the minimax predictive risk to first order, and a mixture's at any point inside the simplex."""
    return learning_risks.kl_asymptote(K, n)


def _leading_term(K: int, n: int) -> float:
    return (K - 1) / 2 * math.log(n / (2 * math.pi * math.e))


def _log_normaliser(K: int, beta: float) -> float:
    return K * math.lgamma(beta) - math.lgamma(K * beta)


_TOTAL, _NEXT = ("redundancy",), ("predictive_kl",)
_MIXTURES = ("jeffreys", "uniform", "mixture")
CURVES = (
    Curve("bayes", "lower", bayes, _TOTAL, "Bayes, Jeffreys' prior"),
    Curve("capacity", "lower", capacity_lower, _TOTAL, "Capacity"),
    Curve("exact", "exact", exact, _TOTAL + _NEXT, "Exact", (*_MIXTURES, "plug_in"), ANY_POINT),
    Curve("exact", "exact", capacity_code, _TOTAL, "Exact", ("least_favourable",), ANY_POINT),
    Curve("exact_chain_rule", "exact", chain_rule, _TOTAL, "Chain rule", _MIXTURES, ANY_POINT),
    Curve("upper", "upper", at_vertex, _TOTAL, "Worst case", _MIXTURES),
    Curve("upper_plug_in", "upper", plug_in_at_vertex, _TOTAL, "Worst case", ("plug_in",)),
    Curve("upper_capacity", "upper", capacity_upper, _TOTAL, "Worst case", ("least_favourable",)),
    Curve("asymptote", "asymptote", capacity_asymptote, _TOTAL, "Capacity's asymptote"),
    Curve(
        "asymptote_clarke_barron", "asymptote", clarke_barron, _TOTAL, "Clarke-Barron", _MIXTURES, ANY_POINT
    ),
    Curve(
        "asymptote_vertex",
        "asymptote",
        vertex_asymptote,
        _TOTAL,
        "At a vertex",
        ("jeffreys",),
        ("point_mass",),
    ),
    Curve("bayes_predictive", "lower", predictive_bayes, _NEXT, "Bayes, Dirichlet"),
    Curve("asymptote_predictive", "asymptote", predictive_asymptote, _NEXT, "$d/(2n)$"),
)
