import itertools
import math

import numpy as np
import pytest
from scipy import optimize, stats

import sim
from sim.errors import SpecError
from sim.model import Absent
from sim.problems import testing
from sim.problems.two_point_test import curves

USUAL = {"sigma": 1, "p0": 0.5}
FINITE = [
    ((0.7, 0.3), (0.4, 0.6)),
    ((0.3, 0.7), (0.7, 0.3)),
    ((1.0, 0.0), (0.6, 0.4)),
    ((0.6, 0.4), (1.0, 0.0)),
    ((0.2, 0.3, 0.5), (0.5, 0.3, 0.2)),  # many outcomes tie
    ((0.0, 0.4, 0.6), (0.3, 0.7, 0.0)),
    ((0.1, 0.2, 0.7), (0.2, 0.4, 0.4)),  # two symbols have the same ratio
    ((0.2, 0.3, 0.5), (0.2, 0.3, 0.5)),
]
WEAKER = (curves.pinsker, curves.bretagnolle_huber, curves.hellinger, curves.chi2)


def run(sweep, **rest):
    return sim.run({"problem": "two_point_test", "sweep": sweep, **rest}, jobs=1, quiet=True)


def sequences(law, n):
    return np.array([math.prod(each) for each in itertools.product(law, repeat=n)])


@pytest.mark.parametrize(("p", "q"), FINITE)
def test_finite_laws_against_all_sequences(p, q):
    at = {"laws": "finite", "n": 4, "p": p, "q": q, **USUAL}
    null, other = sequences(p, 4), sequences(q, 4)
    overlap = np.minimum(null, other).sum()
    assert curves.le_cam(**at).value == pytest.approx(overlap)
    assert max(bound(**at).value for bound in WEAKER) <= overlap + 1e-12 <= curves.bhattacharyya(**at) + 2e-12
    for level in (0, 0.05, 0.6, 1):
        power = -optimize.linprog(-other, A_ub=[null], b_ub=[level], bounds=(0, 1)).fun
        size, miss = (curves.neyman_pearson_errors(**at, level=level, truth=t.use) for t in testing.BOTH)
        assert (size, miss) == pytest.approx((level, 1 - power), abs=1e-9)


def test_gaussian_constants():
    at = {"laws": "gaussian", "n": 16, "delta": 0.25, "sigma": 2, "p0": 0.5}  # half a standard error apart
    assert curves.le_cam(**at).value == pytest.approx(2 * stats.norm.cdf(-0.25))
    expected = [
        0.25,
        math.sqrt(-math.expm1(-1 / 8)),
        math.sqrt(-math.expm1(-1 / 16)),
        math.expm1(0.25) ** 0.5 / 2,
    ]
    assert [1 - bound(**at).value for bound in WEAKER] == pytest.approx(expected)
    miss = curves.neyman_pearson_errors(**at, level=0.05, truth="alternative")
    assert miss == pytest.approx(stats.norm.cdf(1.6448536 - 0.5))


def test_the_chi2_bound_is_attained_beyond_one():
    at = {"laws": "finite", "n": 1, "p": (0.2, 0.8), "q": (1.0, 0.0), **USUAL}
    assert curves.chi2(**at).value == pytest.approx(curves.le_cam(**at).value) == pytest.approx(0.2)


def test_a_billion_tosses_are_nearly_gaussian():
    at = {"laws": "bernoulli", "n": 10**9, "delta": 1e-9**0.5, **USUAL}
    assert curves.le_cam(**at).value == pytest.approx(2 * stats.norm.cdf(-1), rel=1e-4)


def test_too_many_outcomes_leave_a_tight_bound():
    at = {"laws": "finite", "n": 10**6, "p": (0.2, 0.3, 0.5), "q": (0.2005, 0.3005, 0.499), **USUAL}
    distance = math.sqrt(10**6 * (0.0005**2 / 0.2 + 0.0005**2 / 0.3 + 0.001**2 / 0.5))
    assert isinstance(curves.minimax(**at), Absent)
    assert curves.le_cam(**at).value == pytest.approx(2 * stats.norm.cdf(-distance / 2), rel=0.01)


@pytest.mark.parametrize("sampling", ["summary", "raw"])
@pytest.mark.parametrize(
    "laws",
    [
        {"laws": ["gaussian", "bernoulli"], "delta": [0, 0.3]},
        {"laws": "finite", "p": [[0.2, 0.3, 0.5], [0, 0.4, 0.6]], "q": [0.5, 0.3, 0.2]},
    ],
)
def test_measurements_match_the_exact_errors(laws, sampling):
    estimators = ["likelihood_ratio", "neyman_pearson"]
    checks = run({**laws, "n": 6}, estimators=estimators, sampling=sampling, replicates=20000).checks
    assert set(checks.status) == {"holds"}
    assert set(checks.truth[checks.curve.str.startswith("exact")]) == {
        "sum",
        "null_hypothesis",
        "alternative",
    }


def test_the_sample_size_has_its_known_rate():
    sweep = {"laws": ["gaussian", "bernoulli"], "delta": [0.0005, 0.002, 0.008]}
    assert (
        list(run(sweep, solve={"for": "n", "risk": 0.3, "within": 0.02}).rates.verdict) == ["consistent"] * 2
    )


def test_a_users_test_reads_raw_data_and_may_not_return_a_p_value():
    sweep = {"laws": "gaussian", "n": 4, "delta": 1}
    risk = run(sweep, estimators=[lambda x: x[0] > 0.5], replicates=2000).risk.set_index("truth")
    assert abs(risk.risk["sum"] - 2 * stats.norm.cdf(-0.5)) < 4.5 * risk.se["sum"]
    with pytest.raises(ValueError, match="not a p-value"):
        testing.wrong_decision(np.array([0.03, 1.0]), np.array([1]))


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        ({"p0": 0.3, "delta": 0.1}, "laws"),
        ({"laws": "bernoulli", "delta": 0.6}, "not a probability"),
        ({"laws": "gaussian", "p": [0.5, 0.5], "q": [0.1, 0.9]}, "need `laws: finite`"),
        ({"laws": "finite", "p": [0.5, 0.5], "q": [0.1, 0.2, 0.7]}, "but q has 3"),
    ],
)
def test_impossible_laws_are_refused(sweep, cause):
    with pytest.raises(SpecError, match=cause):
        run({"n": 5, **sweep})


@pytest.mark.parametrize(
    ("solved", "sweep"), [("n", {"delta": [0.01, 0.02, 0.04, 0.08]}), ("delta", {"n": [30, 120, 480]})]
)
def test_the_normal_rate_is_not_claimed_for_rare_events(solved, sweep):
    results = run({"laws": "bernoulli", "p0": 1e-4, **sweep}, solve={"for": solved, "risk": 0.25})
    first, *_, last = results.thresholds.value
    assert first / last == pytest.approx(8 if solved == "n" else 16, rel=0.15)  # n δ is constant, not n δ²
    assert results.rates.empty
