import numpy as np
import pytest
from scipy import stats

import sim
from sim.problems.density import PROBLEM, estimators, hard_cases
from sim.problems.holder import pieces

ESTIMATORS = ["kernel", "histogram", "plain_kernel"]
X = (np.arange(24_000) + 0.5) / 24_000


def run(**spec):
    return sim.run({"problem": "density", "replicates": 600, **spec}, jobs=1, quiet=True)


def generator():
    return np.random.Generator(np.random.SFC64(0))


@pytest.mark.parametrize(("sampling", "n"), [("summary", 20_000), ("raw", 150)])
def test_every_curve_holds(sampling, n):
    sweep = [{"n": n, "smoothness": 0.7, "L": 2}, {"n": n, "smoothness": 2.5, "L": 500}]
    checks = run(sweep=sweep, estimators=ESTIMATORS, sampling=sampling).checks
    assert "violated" not in set(checks.status)
    held = checks[checks.status == "holds"]
    assert set(held.curve) == {"exact", "upper", "assouad", "fano"}
    assert set(held[held.curve == "exact"].estimator) == set(ESTIMATORS)


@pytest.mark.parametrize(("n", "s", "L"), [(3, 0.25, 1e3), (1000, 1, 1), (10**6, 2, 1e4), (100, 3, 1e6)])
def test_truths_are_densities_in_the_class(n, s, L):
    for theta in (
        hard_cases.bumps(n, s, L, 1)[None],
        hard_cases.random_bumps(generator(), 3, n, s, L, 1),
        hard_cases.ramp(L)[None],
        hard_cases.polynomial(s, L)[None],
    ):
        assert PROBLEM.admits(theta, s, L) is None


def test_what_is_no_density_is_refused():
    assert "integrate" in PROBLEM.admits(np.array([[[2.0, 0]]]), 1, 1)
    assert "negative" in PROBLEM.admits(np.array([[[1.0, 2]]]), 1, 10)
    assert "outside" in PROBLEM.admits(np.array([[[0.5, 0], [1.5, 0]]]), 1, 1)


@pytest.mark.parametrize(
    "theta", [hard_cases.bumps(100, 2, 150, 1, 2), hard_cases.ramp(2), np.array([[1.0, 0]])]
)
def test_raw_draws_follow_the_density(theta):
    draws = estimators.draw_observations(generator(), 1, theta[None], 100_000).data[0]
    cdf = np.cumsum(pieces.values(theta[None], X)[0]) / len(X)
    assert stats.kstest(draws, lambda x: np.interp(x, X + X[0], cdf)).pvalue > 1e-5


@pytest.mark.parametrize("n", [3, 400_000])
@pytest.mark.parametrize("theta", [hard_cases.ramp(2), hard_cases.bumps(100, 4, 1e6, 1, 1)])
def test_raw_draws_fill_fine_cells_as_each_replicates_density_says(theta, n):
    mirrored = theta[::-1] * (-1.0) ** np.arange(theta.shape[1])
    pairs = 800_000 // n
    draws = estimators.draw_observations(generator(), 2 * pairs, np.stack([theta, mirrored] * pairs), n).data
    for own, density in ((draws[::2], theta), (draws[1::2], mirrored)):
        expected = own.size * pieces.values(density[None], X).reshape(500, -1).mean(axis=1) / 500
        seen, common = np.histogram(own, 500, (0, 1))[0], expected > 10
        assert stats.chi2.sf(np.sum((seen - expected)[common] ** 2 / expected[common]), common.sum()) > 1e-5


def test_the_histogram_is_numpys_and_has_the_textbook_risk():
    draws = generator().random((1, 500))
    smoother = estimators.histogram(500, 1, 2, bins=7)
    heights = np.histogram(draws[0], 7, (0, 1), density=True)[0]
    assert estimators.estimate(draws, smoother, 500)[0, :, 0] == pytest.approx(heights)
    masses = 2 * (np.arange(7) + 0.5) / 49
    expected = 7 * (1 - masses @ masses) / 500 + 2**2 / (12 * 49)
    assert estimators.risk(smoother, hard_cases.ramp(2), 500) == pytest.approx(expected, rel=1e-10)


def test_binning_barely_changes_the_textbook_kernel_risk():
    n, h, theta = 300, 0.07, hard_cases.bumps(300, 1, 8, 1, 3)
    x = X[10::20]
    f = pieces.values(theta[None], x)[0]
    kernel = 0.75 * np.maximum(1 - ((x - x[:, None]) / h) ** 2, 0) / h
    mean, square = kernel @ f / len(x), kernel**2 @ f / len(x)
    textbook = np.mean((mean - f) ** 2 + (square - mean**2) / n)
    assert estimators.risk(estimators.plain_kernel(n, 1, 8, h), theta, n) == pytest.approx(
        textbook, rel=0.005
    )


@pytest.mark.parametrize(
    ("choose", "exponent"),
    [(estimators.kernel, 4 / 5), (estimators.histogram, 2 / 3), (estimators.plain_kernel, 1 / 5)],
)
def test_only_the_corrected_kernel_attains_the_rate_at_smoothness_two(choose, exponent):
    few, many = (estimators.risk(choose(n, 2, 2), hard_cases.polynomial(2, 2), n) for n in (10**8, 10**10))
    assert np.log10(few / many) / 2 == pytest.approx(exponent, abs=0.02)


def test_the_bounds_are_no_stronger_than_integrated_divergences_allow():
    n, s, L = 200, 1, 30
    bound = hard_cases.assouad(n, s, L)
    count = bound.working["count"]
    bump = pieces.values(hard_cases.bumps(n, s, L, **bound.working)[None], X / count)[0] - 1
    affinity = (1 - np.mean(1 - np.sqrt(1 - bump**2)) / count) ** n
    direct = np.mean(bump**2) * (1 - np.sqrt(1 - affinity**2))
    assert 0.8 * direct < bound.value <= direct

    working = hard_cases.fano(n, s, L).working
    f = pieces.values(hard_cases.bumps(n, s, L, working["height"], working["count"])[None], X)[0]
    assert 1 <= working["information"] / (n * np.mean(f * np.log(f))) < 1.2


def test_a_users_histogram_is_scored_as_the_built_in_one():
    def mine(x):
        return np.histogram(x, 6, (0, 1), density=True)[0][:, None]

    chosen = [mine, {"use": "histogram", "bins": 6}]
    risk = run(sweep={"n": 200, "smoothness": 1}, truth="bumps", estimators=chosen, sampling="raw").risk
    assert risk.risk[0] == pytest.approx(risk.risk[1], rel=1e-9)
