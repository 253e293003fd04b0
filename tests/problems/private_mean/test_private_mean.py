import math

import numpy as np
import pytest
from scipy import stats

import sim
from sim import bounds, info
from sim.problems import private_mean
from sim.problems.private_mean import curves, mechanisms


def generator():
    return np.random.Generator(np.random.SFC64(1))


def test_one_bit_follows_a_private_channel():
    alpha, n = 0.8, 100_000
    truthful = math.exp(alpha) / (1 + math.exp(alpha))
    assert info.privacy_level([[truthful, 1 - truthful], [1 - truthful, truthful]]) == pytest.approx(alpha)
    for datum, chance in ((1, truthful), (0, 0.5), (-1, 1 - truthful)):
        reports = mechanisms.one_bit_reports(
            generator(), 1, private_mean.constant(datum)[None], n, alpha
        ).data
        assert set(reports.ravel()) == {-1, 1}
        assert stats.binomtest(int((reports == 1).sum()), n, chance).pvalue > 1e-5


def test_laplace_noise_has_the_scale_that_hides_the_whole_range():
    reports = mechanisms.laplace_reports(generator(), 1, private_mean.constant(0.3)[None], 50_000, 0.8).data
    assert stats.kstest(reports[0], stats.laplace(0.3, 2 / 0.8).cdf).pvalue > 1e-5


@pytest.mark.parametrize("n", [1, 3])
def test_the_mean_laplace_report_is_exact_in_law(n):
    rng, size = generator(), 50_000
    means = mechanisms.laplace_mean(rng, size, private_mean.coin(0.4)[None], n, 3).data
    reports = rng.choice([-1, 1], (size, n), p=[0.3, 0.7]) + rng.laplace(0, 2 / 3, (size, n))
    assert stats.ks_2samp(means, reports.mean(axis=1)).pvalue > 1e-5


def test_the_bounds_lie_just_below_the_solved_game():
    # On coins, one bit is the best channel, and its count is a binomial with a restricted chance.
    n, alpha = 60, 2
    slope = math.tanh(alpha / 2)
    game = bounds.binomial_proportion(n, between=((1 - slope) / 2, (1 + slope) / 2))
    minimax = game.upper.value * (2 / slope) ** 2
    assert 0.7 * minimax < curves.van_trees(n, alpha).value < minimax < curves.upper("one_bit", n, alpha)
    assert curves.plain(n) == pytest.approx(4 * bounds.binomial_proportion(n).lower.value, rel=1e-3)


def test_the_effective_sample_size_is_a_quarter_of_n_alpha_squared_only_for_small_alpha():
    n = 10**12
    assert 1 / curves.van_trees(n, 0.01).value == pytest.approx(n * 0.01**2 / 4, rel=1e-3)
    assert 1 / curves.van_trees(n, 20).value == pytest.approx(n, rel=1e-3)


def run(**spec):
    return sim.run({"problem": "private_mean", "replicates": 4000} | spec, jobs=1, quiet=True)


@pytest.mark.parametrize(("sampling", "n"), [("summary", [20, 10**14]), ("raw", 20)])
def test_a_study_holds_against_every_curve(sampling, n):
    clipped = {"use": "one_bit", "name": "clipped", "project": True}
    results = run(
        sweep={"n": n, "alpha": [0.3, 2]}, estimators=["laplace", "one_bit", clipped], sampling=sampling
    )
    checks = results.checks
    assert not results.risk.failed.any()
    assert "violated" not in set(checks.status)
    tested = checks[checks.curve.isin(["exact", "van_trees", "le_cam"])]
    assert tested.curve.nunique() == 3
    assert set(tested.status) == {"holds"}
    worst = results.risk.query("n == 20 and alpha == 0.3").groupby("estimator").risk.max()
    assert worst["clipped"] < 0.6 * worst["one_bit"]


def test_a_user_can_bring_a_mechanism():
    def noisy(x, rng, alpha):
        return np.mean(x + rng.laplace(0, 2 / alpha, len(x)))

    risk = run(sweep={"n": 10, "alpha": 2, "mu": 0.5, "mechanism": "none"}, estimators=[noisy]).risk
    assert abs(risk.risk.item() - (0.75 + 2) / 10) < 5 * risk.se.item()
