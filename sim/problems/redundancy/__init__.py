"""Compress n independent draws from an unknown law p on K symbols. The redundancy is the excess length.

The summary is the counts, of shape (K,); raw data are the n symbols, numbered from 0. A code returns the
length -log Q(sample) in nats, for a law Q on sequences that is fixed in advance. The lower bounds need Q to
sum to at most 1 (Kraft's inequality), which is not checked. For `predictive_kl`, a code returns K + 1
numbers: the length, and then its law for the next symbol. The target is -log p(sample), and then p.

Below, N_i is the count of symbol i, and d = K - 1 is the dimension of the simplex.
"""

import numpy as np

from sim import kernels, losses
from sim.errors import ResultError, ShapeError
from sim.model import Defaults, Draw, Loss, Parameter, Problem, Rate, Sampler, Truth, Use
from sim.problems import distribution_learning as learning
from sim.problems.distribution_learning import few_draws, truths
from sim.problems.distribution_learning.losses import kl
from sim.problems.redundancy import capacity
from sim.problems.redundancy.codes import ESTIMATORS
from sim.problems.redundancy.curves import CURVES


def bernoulli(K: int, q: float) -> np.ndarray:
    """The first symbol has probability q, and the others share the rest equally."""
    return np.append(q, np.full(K - 1, (1 - q) / (K - 1)))


def least_favourable(rng: np.random.Generator, size: int, n: int) -> np.ndarray:
    """The prior that attains the capacity, for K = 2."""
    solution = capacity.solved(n)
    biases = solution.biases[kernels.draws.categorical(rng, 1, size, solution.prior[None])[0]]
    return np.column_stack([biases, 1 - biases])


def draw_counts(rng: np.random.Generator, size: int, theta: np.ndarray, n: int) -> Draw:
    """How often each symbol is seen, which is multinomial."""
    counts = kernels.draws.multinomial(rng, size, n, theta)
    return Draw(counts, _ideal_codes(counts, theta))


def draw_symbols(rng: np.random.Generator, size: int, theta: np.ndarray, K: int, n: int) -> Draw:
    """All n symbols."""
    symbols = kernels.draws.categorical(rng, size, n, theta)
    return Draw(symbols, _ideal_codes(learning.summarise(symbols, K), theta))


def _ideal_codes(counts: np.ndarray, theta: np.ndarray) -> np.ndarray:
    from sim.problems.redundancy import loops

    return loops.ideal_codes(counts, kernels.arrays.frozen(theta))


def redundancy(estimate: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The code's length less the ideal length -log p(sample), in nats. On some samples it is negative."""
    if np.ndim(estimate) == 1 or np.shape(estimate)[1:] == (1,):
        target = target[:, :1]
    estimate, target = losses.matched(estimate, target)
    if (estimate[:, 0] < -1e-9).any():
        raise ResultError("a code length cannot be negative: return -log Q(sample), and not log Q(sample)")
    return estimate[:, 0] - target[:, 0]


def predictive_kl(estimate: np.ndarray, target: np.ndarray) -> np.ndarray:
    """KL(p || the code's law for symbol n + 1). By the chain rule, its mean is what that symbol adds."""
    if np.shape(estimate)[1:] != target.shape[1:]:
        raise ShapeError("predictive_kl needs K + 1 numbers: the code length, and then the next symbol's law")
    return kl(estimate[:, 1:], target[:, 1:])


def _defaults(swept: frozenset[str]) -> Defaults:
    chosen = truths.chosen_by(swept) + (Use("bernoulli"),) * ("q" in swept)
    codes = ("mixture",) if "beta" in swept else ("jeffreys", "uniform", "plug_in")
    return Defaults(chosen or truths.HARD_CASES, tuple(map(Use, codes)), ("redundancy",), priors=not chosen)


_SHARED_TRUTHS = ("uniform", "zipf", "point_mass", "given", "dirichlet")

PROBLEM = Problem(
    summary="Compress data from an unknown distribution on K symbols",
    parameters={
        **{name: truths.PARAMETERS[name] for name in ("K", "exponent", "concentration", "p")},
        # Lengths of order n log n are subtracted, so rounding sets these limits.
        "n": Parameter("the number of symbols to code", "n", "whole", at_least=1, at_most=1e10),
        "beta": Parameter("each parameter of mixture's prior", r"\beta", default=0.5, above=0, at_most=1000),
        "q": Parameter(
            "the first symbol's probability in bernoulli", "q", at_least=0, at_most=1, hidden=True
        ),
    },
    defaults=_defaults,
    losses={
        "redundancy": Loss(redundancy, "Redundancy (nats)"),
        "predictive_kl": Loss(predictive_kl, "Predictive KL risk (nats)"),
    },
    truths={
        **{name: truths.TRUTHS[name] for name in _SHARED_TRUTHS},
        "bernoulli": Truth(bernoulli),
        "least_favourable": Truth(least_favourable, capacity.out_of_reach),
    },
    samplers=(
        Sampler(draw_counts, learning.summary_width),
        Sampler(draw_symbols, learning.raw_width, "raw", "raw", learning.summarise),
    ),
    estimators=ESTIMATORS,
    curves=CURVES,
    rates=(
        # The constants in the logs are a vertex's, by Stirling's formula. Without them, K's exponent is off.
        Rate("(K - 1) * log(2 * exp(1) * n / K)", "redundancy", ("jeffreys",), requires=few_draws),
        Rate("(K - 1) * log(exp(1) * n / K)", "redundancy", ("uniform", "plug_in"), requires=few_draws),
        Rate("(K - 1) / n", "predictive_kl", ("jeffreys", "uniform"), requires=few_draws),
    ),
    requires=truths.wrong_length,
    admits=truths.not_a_law,
)
