import itertools
import math

import numpy as np
import pytest
from scipy import stats

import sim
from sim.problems.sparse_detection import PROBLEM, curves, estimators

CUTS = ("max_test", "sum_test", "chi2_test")


def run(sweep, **rest):
    return sim.run({"problem": "sparse_detection", "sweep": sweep, **rest}, jobs=1, quiet=True)


@pytest.mark.parametrize(("d", "k"), [(1, 1), (6, 1), (6, 2), (6, 4), (5, 5)])
def test_the_second_moment_against_all_pairs_of_supports(d, k):
    supports = [set(each) for each in itertools.combinations(range(d), k)]
    moment = np.mean([math.exp(0.64 * len(a & b)) for a in supports for b in supports])
    assert curves.mixture(d, k, 4, 1.2, 3).working["chi2"] == pytest.approx(moment - 1)


def test_the_second_moment_in_a_million_dimensions():
    assert curves.mixture(10**6, 1, 1, 3, 1).working["chi2"] == pytest.approx(math.expm1(9) / 10**6)
    overlaps = np.arange(400)
    moment = stats.hypergeom(10**6, 10**4, 10**4).pmf(overlaps) @ np.exp(0.01 * overlaps)
    assert curves.mixture(10**6, 10**4, 1, 0.1, 1).working["chi2"] == pytest.approx(moment - 1)


@pytest.mark.parametrize("s", [0.3, 1.5, 4])
def test_the_bounds_enclose_the_overlap_in_two_dimensions(s):
    z = np.arange(-9, 13, 0.04)
    null, signal = (0.04 * stats.norm.pdf(z, mean) for mean in (0, s))
    overlap = np.minimum(np.outer(null, null), (np.outer(null, signal) + np.outer(signal, null)) / 2).sum()
    at = (2, 1, 1, s, 1)
    assert 0.6 * overlap < curves.truncated_mixture(*at).value < overlap
    assert max(curves.mixture(*at).value, curves.le_cam(*at[1:]).value) < overlap
    assert overlap < curves.best_of_the_others(*at)


def test_only_truncation_reaches_the_sharp_threshold():
    at = (10**12, 1, 1, 0.8 * math.sqrt(2 * math.log(10**12)), 1)
    assert curves.truncated_mixture(*at).value > 0.85
    assert curves.mixture(*at).value < 0.01
    assert curves.le_cam(*at[1:]).value < 0.01


@pytest.mark.parametrize(("d", "k", "s"), [(1, 1, 2), (50, 1, 3), (50, 20, 1), (10**6, 3, 6)])
@pytest.mark.parametrize("test", CUTS)
def test_a_level_is_met_and_no_level_beats_the_default_cut(test, d, k, s):
    levels = np.geomspace(1e-5, 0.9, 40)
    errors = np.array([estimators.errors(test, d, k, s, level) for level in levels], float)
    assert errors[:, 0] == pytest.approx(levels)
    assert sum(estimators.errors(test, d, k, s, None)) <= errors.sum(axis=1).min() + 1e-9


def test_the_likelihood_ratio_against_the_densities():
    means = np.random.default_rng(0).normal(0.2, 1.5, (500, 3))
    null = stats.multivariate_normal(np.zeros(3), 2.25).pdf(means)
    mixture = np.mean([stats.multivariate_normal(2 * row, 2.25).pdf(means) for row in np.eye(3)], axis=0)
    assert (estimators.likelihood_ratio(means, 3, 4, 2, 3) == (mixture > null)).all()


@pytest.mark.parametrize("more", [{"sampling": "summary"}, {"sampling": "raw"}, {"level": 0.1}])
def test_measurements_match_the_exact_errors(more):
    sweep = {"d": 12, "k": [1, 5], "n": 3, "sigma": 2, "mu": [0, 1, 3]}
    sweep |= {name: value for name, value in more.items() if name == "level"}
    checks = run(sweep, sampling=more.get("sampling", "summary")).checks
    assert set(checks.status) == {"holds"}
    assert set(checks.estimator[checks.curve == "exact_at_truth"]) == set(CUTS)


def test_a_users_support_must_be_in_range():
    assert PROBLEM.admits(np.array([[-1, -1]]), 5) is None
    assert PROBLEM.admits(np.array([[0, 4]]), 5) is None
    assert PROBLEM.admits(np.array([[0, 4], [-1, -1]]), 5)
    assert PROBLEM.admits(np.array([[0, 5]]), 5)
