"""Estimate a law p on K symbols from n independent draws.

The summary is the counts N, of shape (K,); raw data are the n symbols, numbered from 0. The target is p.
"""

import numpy as np

from sim import kernels
from sim.model import Defaults, Draw, Parameter, Problem, Rate, Sampler, Use
from sim.problems.distribution_learning import bayes, risks, testing_bounds, truths
from sim.problems.distribution_learning.estimators import ESTIMATORS
from sim.problems.distribution_learning.losses import LOSSES


def draw_counts(rng: np.random.Generator, size: int, theta: np.ndarray, n: int) -> Draw:
    """How often each symbol is seen, which is multinomial."""
    return Draw(kernels.draws.multinomial(rng, size, n, theta), theta)


def draw_symbols(rng: np.random.Generator, size: int, theta: np.ndarray, n: int) -> Draw:
    """All n symbols."""
    return Draw(kernels.draws.categorical(rng, size, n, theta), theta)


def summarise(data: np.ndarray, K: int) -> np.ndarray:
    from sim.problems.distribution_learning import loops

    return loops.count(kernels.arrays.frozen(data, np.int64), K)


def summary_width(K: int) -> int:
    return K


def raw_width(K: int, n: int) -> int:
    return n + K


def _defaults(swept: frozenset[str]) -> Defaults:
    chosen = truths.chosen_by(swept)
    return Defaults(
        chosen or truths.HARD_CASES,
        (Use("empirical"), Use("add_constant")),
        ("tv_exceeds" if "eps" in swept else "tv",),
        priors=not chosen,
    )


def _impossible(K: int, n: int, exponent: float, p: tuple[float, ...] | None = None) -> str | None:
    # A float holds a probability near 1 to 1e-16, which must stay far below its estimate's error.
    if n > 1e9 and (exponent > 40 or 0 < sum(sorted(p or ())[:-1]) < 1e-12):
        return "the law is within 1e-12 of a point mass, so beyond n = 1e9 rounding would spoil the loss"
    return truths.wrong_length(K, p)


def few_draws(K: int, n: int) -> str | None:
    return "the rate is judged for n >= 10K" if n < 10 * K else None


def _few_draws_or_heavy_smoothing(K: int, n: int, beta: float) -> str | None:
    return few_draws(K, n) if 0.5 <= beta <= 1 else "the rate is claimed for beta from 1/2 to 1"


PROBLEM = Problem(
    summary="Estimate a distribution on K symbols",
    parameters={
        **truths.PARAMETERS,
        "n": Parameter("the number of observations", "n", "whole", at_least=1, at_most=1e15),
        "eps": Parameter("the accuracy that tv_exceeds asks for", r"\varepsilon", above=0, at_most=1),
        "beta": Parameter(
            "what add_constant adds to each count", r"\beta", default=1.0, above=0, at_most=1e50
        ),
    },
    defaults=_defaults,
    losses=LOSSES,
    truths=truths.TRUTHS,
    samplers=(
        Sampler(draw_counts, summary_width),
        Sampler(draw_symbols, raw_width, "raw", "raw", summarise),
    ),
    estimators=ESTIMATORS,
    curves=testing_bounds.CURVES + bayes.CURVES + risks.CURVES,
    rates=(
        Rate("sqrt((K - 1) / n)", "tv", ("empirical",), requires=few_draws),
        Rate("K / eps**2", "tv_exceeds", ("empirical",), solved="n", limit={"eps": 0}),
        Rate("(1 - 1 / K) / n", "squared_error", ("empirical",)),
        Rate("(1 - 1 / K) / (sqrt(n) + 1)**2", "squared_error", ("minimax_l2",)),
        Rate("(K - 1) / n", "kl", ("braess_sauer",), requires=few_draws),
        Rate("(K - 1) / n", "kl", ("add_constant",), requires=_few_draws_or_heavy_smoothing),
        Rate("(K - 1) / n", "hellinger", ("empirical",), requires=few_draws),
    ),
    requires=_impossible,
    admits=truths.not_a_law,
)
