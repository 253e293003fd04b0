"""The probability that the mean of n observations is at least x, far into the tail.

The observations are independent draws of a named `law`, or of `values` with probabilities `p`; or the
`values` of the states of a stationary reversible Markov chain. States count from 0. For a lower tail, negate
the values. The summary is the sample mean, and raw data have shape (n,). An estimate is one number.

By default the draws are tilted towards x and weighted back, unless an estimator or a loss is your own. A
probability below 1e-100 is flagged and has no trusted interval; below 1e-308 its measurement underflows to 0.
Curves below 1e-280 are absent.

With `p0`, the study is of the best test of p0 against p at level `alpha` (the Chernoff-Stein lemma): the data
come from p, the values are log(p0/p), and x is the test's critical value.
"""

import numpy as np

from sim.model import Defaults, Parameter, Problem, Truth, Use
from sim.problems.grouped import grouped, objection
from sim.problems.large_deviations import sampling
from sim.problems.large_deviations.curves import CURVES
from sim.problems.large_deviations.events import READS, Vector, event_at, source_of
from sim.problems.large_deviations.named import Normal, Poisson, Source


def _defaults(swept: frozenset[str]) -> Defaults:
    loss = "exponent" if "n" not in swept else "type_two_error" if "p0" in swept else "exceeds"
    return Defaults((Use("stationary"),), (Use("sample_mean"),), (loss,), sampling="importance")


@objection
@grouped(source=source_of)
def _impossible(
    source: Source, n: int = 1, x: float | None = None, p0: Vector | None = None, alpha: float = 0.05
) -> str | None:
    low = event_at(source, n, x, p0, alpha).low
    if abs(low) > 2e50:  # not the parameter's range, which a search would take for its own
        return "x must be within 1e50 of 0"
    if isinstance(source, Poisson) and n * max(source.mean, low) > 1e11:
        return "a Poisson total above 1e11 cannot be drawn accurately"
    if isinstance(source, Normal) and abs(source.mean) * n**0.5 > 1e8 * source.sigma:
        return (
            "mu is more than 1e8 standard errors from 0, where rounding hides the noise: subtract it from x"
        )
    return source.too_long(n, raw=False)


def _not_the_law(theta: np.ndarray) -> str:
    return "this problem takes no truth of your own: give the law by p and values, or by transitions"


PROBLEM = Problem(
    summary="Tail probabilities of a mean, for independent draws and Markov chains, by exponential tilting",
    parameters={
        "n": Parameter("the number of observations", "n", "whole", at_least=1, at_most=1e9),
        "x": Parameter("the threshold for the mean", "x"),
        "law": Parameter(
            "what is drawn; p implies finite, and transitions or flip a chain",
            r"\mathrm{law}",
            "word",
            choices=tuple(READS),
        ),
        "mu": Parameter(
            "a named law's mean: if not given, 0 (normal), 1/2 (bernoulli) or 1",
            r"\mu",
            at_least=-1e50,
            at_most=1e50,
            hidden=True,
        ),
        "sigma": Parameter(
            "the normal law's standard deviation: 1 if not given", r"\sigma", at_least=1e-50, at_most=1e50
        ),
        "p": Parameter("the probability of each value", "p", "probabilities", hidden=True),
        "values": Parameter(
            "what is observed in each state: 0, 1, 2, ... if not given",
            "f",
            "vector",
            at_least=-1e50,
            at_most=1e50,
        ),
        "transitions": Parameter(
            "a reversible chain: row i is the law of the state that follows i", "P", "matrix", hidden=True
        ),
        "flip": Parameter(
            "a two-state chain, which changes state with this probability",
            r"\mathrm{flip}",
            above=0,
            at_most=1,
            hidden=True,
        ),
        "p0": Parameter("the null hypothesis, to be tested against p", "p_0", "probabilities"),
        "alpha": Parameter("the test's level", r"\alpha", default=0.05, at_least=1e-100, at_most=0.999),
    },
    defaults=_defaults,
    losses=sampling.LOSSES,
    truths={"stationary": Truth(sampling.stationary)},
    samplers=sampling.SAMPLERS,
    estimators=sampling.ESTIMATORS,
    curves=CURVES,
    requires=_impossible,
    admits=_not_the_law,
)
