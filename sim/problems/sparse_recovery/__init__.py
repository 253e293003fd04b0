"""Find the support S from n draws of N(μv, σ²I), where v is 1 on the k coordinates in S and 0 elsewhere.

The summary is the sample mean, of shape (d,); raw data have shape (n, d). An estimator returns an index
(if k = 1), k indices in any order, or a boolean or 0/1 mask of length d; only a mask can hold more or fewer
than k coordinates. A loss gets the estimate as it was returned, and as its target an integer array of the
k true indices, in rising order. The curves are stated in s = μ√n/σ, the signal in standard errors.
"""

from sim.model import Defaults, Parameter, Problem, Rate, Truth, Use
from sim.problems import gaussian
from sim.problems.sparse_recovery import sampling
from sim.problems.sparse_recovery.curves import CURVES
from sim.problems.sparse_recovery.estimators import ESTIMATORS
from sim.problems.sparse_recovery.losses import LOSSES


def _defaults(swept: frozenset[str]) -> Defaults:
    return Defaults((Use("uniform"),), (Use("argmax"),), ("zero_one",))


def _impossible(d: int, k: int, n: int, sigma: float, mu: float = 0) -> str | None:
    if k > d:
        return f"k = {k} is above d = {d}: a support cannot have more coordinates than there are"
    return gaussian.out_of_scale("sigma", sigma) or gaussian.drowns_noise("mu", mu, n, sigma)


def _not_one_of_many(d: int, k: int) -> str | None:
    return None if k == 1 < d else "this rate is for k = 1 and d >= 2"


def _not_several_of_many(d: int, k: int) -> str | None:
    return None if 1 < k < d else "this rate is for 1 < k < d"


_SHARP = "(sqrt(log(k)) + sqrt(log(d - k)))"

PROBLEM = Problem(
    summary="Find which k of d Gaussian means are not zero",
    parameters={
        **gaussian.PARAMETERS,
        "mu": Parameter("the mean of each coordinate in the support", r"\mu", at_least=0),
        "k": Parameter("the number of coordinates in the support", "k", "whole", default=1, at_least=1),
        "threshold": Parameter("where the threshold estimator cuts the sample mean", r"\lambda"),
    },
    defaults=_defaults,
    losses=LOSSES,
    truths={"uniform": Truth(sampling.uniform)},
    samplers=sampling.SAMPLERS + sampling.IMPORTANCE_SAMPLERS,
    estimators=ESTIMATORS,
    curves=CURVES,
    rates=(
        Rate("sigma * sqrt(log(d) / n)", "zero_one", ("argmax",), "mu", _not_one_of_many),
        Rate(f"sigma * {_SHARP} / sqrt(n)", "zero_one", ("argmax",), "mu", _not_several_of_many),
        Rate("sigma**2 * log(d) / mu**2", "zero_one", ("argmax",), "n", _not_one_of_many),
        Rate(f"(sigma * {_SHARP} / mu)**2", "zero_one", ("argmax",), "n", _not_several_of_many),
    ),
    requires=_impossible,
    admits=sampling.not_a_support,
    continuous=True,
)
