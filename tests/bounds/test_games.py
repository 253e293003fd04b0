import numpy as np
import pytest
from scipy import integrate, stats

from sim import bounds
from sim.errors import UsageError


def contains(solution, value, rounding=0.0):
    return solution.lower.value - rounding <= value <= solution.upper.value + rounding


def two_point_risk(tau):
    return tau**2 * (1 - integrate.quad(lambda z: np.tanh(tau**2 + tau * z) * stats.norm.pdf(z), -12, 12)[0])


@pytest.mark.parametrize(("tau", "expected"), [(0.5, 0.19899), (1, 0.4496), (2, 0.6448), (5, 0.8573)])
def test_bounded_normal_mean_reference_values(tau, expected):
    solution = bounds.bounded_normal_mean(tau)
    assert contains(solution, expected, rounding=5e-5)
    assert 0 <= solution.gap <= 1e-4


def test_the_prior_has_two_atoms_only_up_to_the_known_threshold():
    below, above = bounds.bounded_normal_mean(1.05), bounds.bounded_normal_mean(1.1)
    assert contains(below, two_point_risk(1.05))
    assert below.support == pytest.approx([-1.05, 1.05], abs=1e-5)
    x = np.linspace(-3, 3, 12).reshape(3, 4)
    assert below.estimator(x) == pytest.approx(1.05 * np.tanh(1.05 * x), abs=1e-5)
    assert above.support == pytest.approx([-1.1, 0, 1.1], abs=1e-4)
    assert above.lower.value > two_point_risk(1.1)


def test_the_best_linear_rule_loses_a_quarter_at_worst():
    ratios = [t**2 / (1 + t**2) / bounds.bounded_normal_mean(t).lower.value for t in np.linspace(1.5, 1.7, 9)]
    assert max(ratios) == pytest.approx(1.2466, abs=3e-4)


@pytest.mark.parametrize(("tau", "tolerance"), [(2.5, 1e-4), (3, 0.05), (8, 1e-4), (8, 0.5)])
def test_both_ends_are_what_the_prior_and_the_estimator_really_give(tau, tolerance):
    solution = bounds.bounded_normal_mean(tau, tolerance=tolerance)
    x = np.linspace(-tau - 10, tau + 10, 1201)

    def risk(thetas):
        losses = (solution.estimator(x) - thetas[:, None]) ** 2
        return integrate.simpson(losses * stats.norm.pdf(x - thetas[:, None]), x=x)

    thetas = np.linspace(-tau, tau, 1501)
    assert solution.upper.value - 1e-5 <= risk(thetas).max() <= solution.upper.value
    assert solution.risk(thetas[::50]) == pytest.approx(risk(thetas[::50]))
    assert solution.lower.value == pytest.approx(solution.weights @ risk(solution.support), rel=1e-8)


def test_the_noise_level_only_rescales():
    assert contains(bounds.bounded_normal_mean(0.01, sigma=0.01), 1e-4 * two_point_risk(1))


@pytest.mark.parametrize("n", [1, 2, 10, 100, 500])
def test_binomial_proportion(n):
    solution = bounds.binomial_proportion(n)
    assert contains(solution, 0.25 / (n**0.5 + 1) ** 2)
    assert solution.gap <= 1e-4 * solution.upper.value
    k = np.arange(n // 2, int(n / 2 + n**0.5))
    assert solution.estimator(k) == pytest.approx((k + n**0.5 / 2) / (n + n**0.5), abs=1e-3)


def test_a_general_model_agrees_with_the_special_ones():
    assert contains(bounds.interval_game(stats.norm, (-1, 1)), two_point_risk(1))
    assert contains(bounds.interval_game(lambda p: stats.binom(9, p), (0, 1)), 1 / 64)
    assert contains(bounds.interval_game(lambda p: [1 - p, p], (0, 1)), 1 / 16)


def test_a_density_with_a_kink_keeps_a_valid_bracket():
    solution = bounds.interval_game(stats.laplace, (-0.5, 0.5))
    x = np.linspace(-30, 30, 120_001)
    p, q = stats.laplace.pdf(x, -0.5), stats.laplace.pdf(x, 0.5)
    assert contains(solution, np.trapezoid(p * q / (p + q), x) / 2)


def test_a_finite_family():
    solution = bounds.finite_game([stats.norm(-1), stats.norm(1)], [-1, 1])
    assert contains(solution, two_point_risk(1), rounding=1e-9)
    # Seeing 0, guess g: the risks g^2 and (1 - g)^2 / 4 are equal at g = 1/3.
    solution = bounds.finite_game([[1, 0, 0], [0.25, 0.75, 0]], [0, 1])
    assert contains(solution, 1 / 9)
    assert solution.estimator([0, 1]) == pytest.approx([1 / 3, 1], abs=1e-5)


def test_the_minimax_test_randomises():
    solution = bounds.decision_game([[1, 0], [0.5, 0.5]])
    assert (solution.lower.value, solution.upper.value) == pytest.approx((1 / 3, 1 / 3))
    assert solution.weights == pytest.approx([1 / 3, 2 / 3])
    guesses = solution.estimator(np.zeros(40_000), np.random.default_rng(0))
    assert guesses.mean() == pytest.approx(1 / 3, abs=5 * (2 / 9 / 40_000) ** 0.5)


@pytest.mark.parametrize("seed", range(10))
def test_fano_lies_below_the_solved_games(seed):
    rng = np.random.default_rng(seed)
    laws, targets = rng.dirichlet(np.full(4, 0.7), 6), rng.normal(size=6)
    test, estimate = bounds.decision_game(laws), bounds.finite_game(laws, targets)
    assert test.gap < 1e-9
    assert estimate.gap <= 1e-6 * estimate.upper.value
    assert bounds.fano(bounds.Hypotheses(laws)).value <= test.lower.value
    assert bounds.fano(bounds.Hypotheses(laws, targets), loss="squared").value <= estimate.lower.value


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bounds.bounded_normal_mean(1000), "tau <= 50"),
        (lambda: bounds.binomial_proportion(10).estimator([3, 0.3]), "cannot produce the observation 0.3"),
        (lambda: bounds.binomial_proportion(10).risk(2), "between 0 and 1"),
        (lambda: bounds.interval_game(lambda t: stats.uniform(0, t), (1, 2)), "support depends"),
        (lambda: bounds.decision_game([stats.norm(0), stats.norm(1)]), "probability vectors"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(UsageError, match=message):
        call()
