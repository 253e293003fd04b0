"""From n draws of a law on K symbols, test whether it is uniform or at least ε from uniform in TV.

The summary is the counts, of shape (K,); raw data are the n symbols, numbered from 0. A test returns true to
reject uniformity, and the target is true if the law is not uniform. The risk is type I plus type II error,
with the second measured on Paninski's laws.
"""

from sim.model import Defaults, Parameter, Problem, Rate, Truth
from sim.problems import distribution_learning, testing
from sim.problems.uniformity_test import sampling
from sim.problems.uniformity_test.curves import CURVES
from sim.problems.uniformity_test.estimators import ESTIMATORS


def _defaults(swept: frozenset[str]) -> Defaults:
    return testing.defaults(*(("chi2_test",) if "level" in swept else ESTIMATORS))


_OPTIMAL, _LEARNER = ("collision", "chi2_test"), ("learn_then_compare",)

PROBLEM = Problem(
    summary="Test whether a distribution on K symbols is uniform",
    parameters={
        **{name: distribution_learning.PROBLEM.parameters[name] for name in ("K", "n")},
        "eps": Parameter("the alternative's TV distance from uniform", r"\varepsilon", above=0, at_most=0.5),
        "level": testing.LEVEL,
    },
    defaults=_defaults,
    losses=testing.LOSSES,
    truths={testing.NULL: Truth(sampling.null_hypothesis), testing.ALTERNATIVE: Truth(sampling.alternative)},
    samplers=sampling.SAMPLERS,
    estimators=ESTIMATORS,
    curves=CURVES,
    rates=(
        Rate("sqrt(K) / eps**2", "zero_one", _OPTIMAL, "n", limit={"eps": 0}),
        Rate("K / eps**2", "zero_one", _LEARNER, "n", limit={"eps": 0}),
        Rate("K**0.25 / sqrt(n)", "zero_one", _OPTIMAL, "eps"),
        Rate("sqrt(K / n)", "zero_one", _LEARNER, "eps"),
    ),
    requires=sampling.too_far,
    admits=sampling.not_a_hypothesis,
)
