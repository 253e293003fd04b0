import itertools
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import sim
from sim.errors import SpecError
from sim.problems.uniformity_test import curves, estimators, sampling


def run(sweep, **rest):
    return sim.run({"problem": "uniformity_test", "sweep": sweep, **rest}, jobs=1, quiet=True)


def paninski_law(signs, K, eps):
    moves = np.kron(signs, [1, -1]) * eps / len(signs)
    return 1 / K + np.append(moves, [0] * (K % 2))


def all_counts(K, n):
    heads = np.array(list(itertools.product(range(n + 1), repeat=K - 1)))
    heads = heads[heads.sum(axis=1) <= n]
    return np.column_stack([heads, n - heads.sum(axis=1)])


def chances(counts, law):
    return stats.multinomial.pmf(counts, counts[0].sum(), law)


@pytest.mark.parametrize(("K", "n", "eps"), [(2, 5, 0.5), (4, 6, 0.2), (5, 7, 0.3), (6, 4, 0.1)])
def test_the_lower_bounds_against_the_whole_mixture(K, n, eps):
    counts = all_counts(K, n)
    null = chances(counts, np.full(K, 1 / K))
    each = [
        chances(counts, paninski_law(signs, K, eps)) for signs in itertools.product([1, -1], repeat=K // 2)
    ]
    mixture = np.mean(each, axis=0)
    bound, two_points = curves.paninski(K, n, eps), curves.le_cam(K, n, eps)
    assert bound.working["chi2"] == pytest.approx((mixture**2 / null).sum() - 1)
    assert two_points.working["h2"] == pytest.approx(1 - np.sqrt(null * each[0]).sum())
    assert max(bound.value, two_points.value) <= np.minimum(null, mixture).sum() + 1e-12


def test_the_second_moment_on_a_million_symbols():
    K, n, eps = 10**6, 10**9, 0.0005
    assert curves.paninski(K, n, eps).working["chi2"] == pytest.approx(
        np.expm1(16 * n**2 * eps**4 / K), rel=1e-4
    )


def test_the_statistics_against_their_definitions_with_ties():
    K, n, eps = 4, 16, Fraction(1, 2)
    counts = all_counts(K, n)
    pairs = (counts * (counts - 1) // 2).sum(axis=1)
    cut = n * (n - 1) // 2 * (1 + 2 * eps**2) / K
    assert cut in pairs
    assert (estimators.collision(counts, K, n, 0.5) == (pairs > int(cut))).all()
    assert (estimators.learn_then_compare(counts, K, n, 0.5) == (np.abs(counts - 4).sum(axis=1) > 8)).all()
    rejected = stats.chisquare(counts, axis=1).pvalue < 0.05
    assert (estimators.chi2_test(counts, K, n, 0.5, 0.05) == rejected).all()


def test_the_upper_bounds_hold_against_other_far_laws():
    K, n, eps = 3, 150, 0.25
    counts = all_counts(K, n)
    laws = 1 / 3 + eps * np.array([[1, -1, 0], [1, -0.5, -0.5], [-1, 0.5, 0.5], [2, -1, -1]])
    for test, bound in [
        (estimators.collision, curves.cantelli),
        (estimators.learn_then_compare, curves.learning),
    ]:
        rejects = test(counts, K, n, eps)
        size = chances(counts, np.full(K, 1 / K)) @ rejects
        assert 0 < size + max(chances(counts, law) @ ~rejects for law in laws) < bound(K, n, eps)


@pytest.mark.parametrize("raw", [False, True])
def test_draws_follow_each_replicates_own_signs(raw):
    rng, K, n, eps = np.random.Generator(np.random.SFC64(0)), 5, 5000, 0.3
    signs = sampling.alternative(rng, 200, K)
    data = (sampling.draw_symbols if raw else sampling.draw_counts)(rng, 200, signs, K, n, eps).data
    counts = np.array([np.bincount(row, minlength=K) for row in data]) if raw else data
    expected = n * np.array([paninski_law(row, K, eps) for row in signs])
    assert abs(((counts - expected) ** 2 / expected).sum() - 800) < 4.5 * 40
    assert abs(signs.mean()) < 4.5 / 20
    assert abs(signs.prod(axis=1).mean()) < 4.5 / 200**0.5


@pytest.mark.parametrize("mode", ["summary", "raw"])
def test_measured_errors_against_enumeration(mode):
    K, n, eps = 5, 12, 0.25
    results = run({"K": K, "n": n, "eps": eps}, sampling=mode)
    assert set(results.checks.status) == {"holds"}
    counts, risk = all_counts(K, n), results.risk.set_index(["estimator", "truth"])
    null, far = chances(counts, np.full(K, 1 / K)), chances(counts, paninski_law([1, 1], K, eps))
    for name, test in estimators.ESTIMATORS.items():
        rejects, row = test.estimate(counts, K, n, eps), risk.loc[name, "sum"]
        assert abs(row.risk - null @ rejects - far @ ~rejects) < 4.5 * row.se


def test_the_default_cuts_reach_the_normal_limit():
    at = {"K": 2000, "n": 12650, "eps": 0.05}
    risk = run(at, estimators=["collision", "chi2_test"], replicates=3000).risk.query("truth == 'sum'")
    assert curves.normal_limit(**at) == pytest.approx(2 * stats.norm.cdf(-1), rel=1e-3)
    assert (abs(risk.risk - curves.normal_limit(**at)) < 4.5 * risk.se).all()


def test_laws_outside_the_class_are_refused():
    with pytest.raises(SpecError, match="the furthest"):
        run({"K": 3, "n": 10, "eps": 0.4})
    assert sampling.not_a_hypothesis(np.array([[1, 0]]))
    assert sampling.not_a_hypothesis(np.array([[1, -1], [0, 0]]))
    assert sampling.not_a_hypothesis(np.array([[1.0, -1.0]])) is None
