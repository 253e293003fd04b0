import itertools
import math

import mpmath
import numpy as np
import pytest
from scipy import integrate, special, stats

import sim
from sim import info
from sim.errors import ResultError, ShapeError
from sim.problems.model_choice import curves, estimators, losses, sampling

USUAL = {"models": "normal", "sigma": 1, "tau": 1, "rho": 0, "chance": 0.5, "cost": 1}
COUNTS = USUAL | {"models": "counts"}


def run(sweep, **keys):
    return sim.run({"problem": "model_choice", "sweep": sweep, **keys}, jobs=1, quiet=True)


def generator():
    return np.random.Generator(np.random.SFC64(0))


@pytest.mark.parametrize("mode", ["summary", "raw"])
def test_exact_risks_of_the_normal_models_hold(mode):
    results = run(
        {"n": 6, "sigma": 2, "tau": 1.5, "chance": 0.3, "cost": 0.6, "effect": -1.2, "rho": [0, 0.8]},
        truth=["prior", "model_0", "model_1", "fixed_effect"],
        estimators=["bayes", "select", "savage_dickey"],
        loss=list(losses.LOSSES),
        sampling=mode,
        replicates=400_000,  # with fewer, the squared error of a log Bayes factor can pass for heavy-tailed
    )
    checks = results.checks.query("loss != 'bayes_factor_error' or rho > 0")
    assert set(checks.status) == {"holds"}
    assert (checks.curve == "exact").sum() == 4 * 3 * 4 + 4 * 3 + 4
    errors = results.risk.query("loss == 'bayes_factor_error' and estimator == 'savage_dickey'")
    assert errors.query("rho == 0").risk.max() < 1e-24
    assert errors.query("rho > 0").risk.min() > 0.1


@pytest.mark.parametrize("rho", [0, -0.7])
def test_the_bayes_rule_on_the_means_matches_the_general_functions_on_raw_data(rho):
    raw, X = generator().normal(0.4, 1, (3, 5, 2)), np.tile(np.eye(2), (5, 1))
    priors = info.Gaussian([0, 0], np.diag([4, 0])), info.Gaussian([0, 0], [[4, 4 * rho], [4 * rho, 4]])
    found = estimators.bayes(raw.mean(axis=1), "normal", 5, 0.8, 2, rho, 0.3, 0.5)
    for y, answer in zip(raw.reshape(3, 10), found, strict=True):
        evidences = [info.linear_log_evidence(y, X, prior, 0.8) for prior in priors]
        chances = info.model_probabilities(evidences, [0.7, 0.3])
        mean = chances[1] * info.linear_posterior(y, X, priors[1], 0.8).mean[1]
        action = info.bayes_decision(chances, [[0, 0.5], [1, 0]]).action
        assert answer == pytest.approx([action, mean, evidences[1] - evidences[0]])


@pytest.mark.parametrize(("n", "effect"), [(1, 0.5), (100, 0.25), (10**9, 1.5e-4)])
@pytest.mark.parametrize("name", ["bayes", "select"])
def test_squared_errors_match_adaptive_quadrature(name, n, effect):
    def weighted_error(u):
        z = effect + u / math.sqrt(n)
        log_factor = (n * z * z - z * z / (1 + 1 / n) - math.log(n + 1)) / 2
        share = special.expit(log_factor) if name == "bayes" else log_factor > 0
        return n * (share * z * n / (n + 1) - effect) ** 2 * math.exp(-u * u / 2) / math.sqrt(2 * math.pi)

    cut = math.sqrt(math.log(n + 1) * (n + 1) / n)
    expected = integrate.quad(weighted_error, -15, 15, points=np.array([-cut, cut]) - effect * math.sqrt(n))[
        0
    ]
    found = curves.exact("squared_error", name, "fixed_effect", n=n, effect=effect, **USUAL)
    assert n * found == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("loss", ["squared_error", "decision_cost"])
def test_the_bayes_rule_beats_selection_under_the_prior(loss):
    setting = USUAL | {"n": 25, "cost": 8}
    assert curves.bayes_risk(loss, **setting) < 0.95 * curves.exact(loss, "select", "prior", **setting)


@pytest.mark.parametrize("x", [[0, 0, 0], [2, 2, 2], [0, 0, 6], [1, 300, 0]])
def test_count_evidences_and_estimates_match_integration(x):
    x, nodes = np.array(x), special.roots_legendre(400)
    p, weights = (nodes[0] + 1) / 2, nodes[1] / 2
    rate = 200 * p
    poisson = 200 * weights * np.exp(stats.poisson.logpmf(x[:, None], rate).sum(axis=0) - rate)
    geometric = weights * stats.geom.pmf(x[:, None] + 1, p).prod(axis=0)
    zero = (poisson @ np.exp(-rate) + geometric @ p) / (poisson.sum() + geometric.sum())
    _, estimate, log_factor = estimators.bayes(sampling.summarise(x[None], "counts"), n=3, **COUNTS)[0]
    assert estimate == pytest.approx(zero)
    assert log_factor == pytest.approx(math.log(geometric.sum() / poisson.sum()), abs=1e-8)


def test_the_sum_is_sufficient_within_each_model_and_not_between_them():
    summaries = sampling.summarise(np.array([[2, 2, 2], [0, 0, 6]]), "counts")
    *means, log_factors = estimators.infer(summaries, "counts", 3, 1, 1, 0)
    assert all(even == uneven for even, uneven in means)
    assert log_factors[0] < 0 < log_factors[1]
    by_sum = estimators.sum_only(summaries, 3, 0.5, 1)[:, 2]
    geometric = integrate.quad(lambda p: stats.nbinom.pmf(6, 3, p), 0, 1)[0]
    poisson = integrate.quad(lambda rate: stats.poisson.pmf(6, 3 * rate) * math.exp(-rate), 0, 50)[0]
    assert by_sum == pytest.approx([math.log(geometric / poisson)] * 2)


def test_errors_for_counts_match_enumeration():
    results = run({"models": "counts", "n": [3, 200]}, estimators=["bayes", "sum_only"], replicates=30_000)
    assert results.checks.status.tolist() == ["holds"] * 4
    risk = results.risk.set_index(["n", "estimator"])
    # The smaller of the two evidences is at most the Poisson's, which has no mass to speak of beyond 30.
    x = np.array(list(itertools.product(range(30), repeat=3)))
    total = x.sum(axis=1)
    poisson = special.factorial(total) / special.factorial(x).prod(axis=1) / 4.0 ** (total + 1)
    expected = np.minimum(poisson, special.beta(4, total + 1)).sum() / 2
    assert abs(risk.risk[3, "bayes"] - expected) < 4 * risk.se[3, "bayes"]
    assert risk.risk[200, "bayes"] < 0.1 < 0.38 < risk.risk[200, "sum_only"]


@pytest.mark.parametrize("n", [1, 7, 100])
@pytest.mark.parametrize("cost", [0.1, 0.8, 1, 30])
def test_the_cost_of_choosing_by_the_sum_matches_enumeration(n, cost):
    total = np.arange(60 * n)
    poisson, geometric = stats.geom.pmf(total + 1, 1 / (n + 1)), stats.betanbinom.pmf(total, n, 1, 1)
    found = curves.exact("decision_cost", "sum_only", "prior", n=n, **COUNTS | {"cost": cost})
    assert found == pytest.approx(np.minimum(cost * poisson, geometric).sum() / 2)


def test_the_error_from_the_sum_does_not_vanish():
    limit = integrate.quad(lambda m: min(math.exp(-m), (1 + m) ** -2), 0, 50, points=[2.5129])[0] / 2
    assert limit == pytest.approx(0.398, abs=5e-4)
    assert curves.exact("wrong_model", "sum_only", "prior", n=10**9, **COUNTS) == pytest.approx(limit)


@pytest.mark.parametrize(
    ("theta", "law"),
    [
        ([0, 0.7], stats.poisson(0.7)),
        ([0, 6], stats.poisson(6)),
        ([0, 400], stats.poisson(400)),
        ([1, 0.4], stats.geom(0.4, -1)),
        ([1, 1e-3], stats.geom(1e-3, -1)),
    ],
)
def test_counts_have_their_law(theta, law):
    x, target, _ = sampling.draw_observations(generator(), 100, np.array([theta]), "counts", 1000, 1, 1, 0)
    assert target[0, :2] == pytest.approx([theta[0], law.pmf(0)])
    values = np.arange(x.max() + 1)
    # By the Dvoretzky-Kiefer-Wolfowitz inequality, a gap this large has a chance below 1e-5.
    assert np.abs(np.bincount(x.ravel()).cumsum() / x.size - law.cdf(values)).max() < 2.5 / math.sqrt(x.size)


def test_a_users_estimator_may_return_only_its_choice():
    def overdispersed(x):
        return int(x.var() > 1.2 * x.mean())

    results = run({"models": "counts", "n": 100}, estimators=[overdispersed, "bayes"], replicates=2000)
    mine, best = results.risk.risk
    assert best < mine < 0.3


def test_estimates_and_truths_that_make_no_sense_are_refused():
    with pytest.raises(ResultError, match="0 or 1"):
        losses.wrong_model(np.array([0.7]), np.zeros((1, 3)))
    with pytest.raises(ShapeError):
        losses.squared_error(np.zeros((1, 2)), np.zeros((1, 3)))
    for theta, models in ([0, 0, 1], "normal"), ([2, 1], "counts"), ([1, 0], "counts"), ([0, 1e4], "counts"):
        assert sampling.outside_both_models(np.array([theta]), models)
    assert sampling.outside_both_models(np.array([[0, 2.0], [1, 0.5]]), "counts") is None


@pytest.mark.parametrize("tau", [1e-4, 0.9, 2, 1e9])
def test_the_bayes_factor_keeps_its_digits_under_any_correlated_prior(tau):
    means, rho = np.array([[0.7 * math.hypot(1, tau), -1.3]]), 0.6
    with mpmath.workdps(60):
        first, second, prior = *map(mpmath.mpf, means[0]), mpmath.mpf(tau) ** 2
        slope = rho * prior / (prior + 1)
        given_first = mpmath.npdf(second, slope * first, mpmath.sqrt(prior + 1 - slope * rho * prior))
        expected = float(mpmath.log(given_first / mpmath.npdf(second)))
    assert estimators.infer(means, "normal", 1, 1, tau, rho)[2, 0] == pytest.approx(
        expected, rel=1e-11, abs=0
    )


@pytest.mark.parametrize(
    ("sweep", "loss", "note"),
    [
        ({"chance": 1e-7, "tau": 1e5}, "log_bayes_factor", "so rare"),
        ({"chance": 1e-7}, "squared_error", "so rare"),
        ({"cost": 1e-6, "tau": 1e7}, "decision_cost", "so rare"),
        ({"tau": 1e6}, "bayes_factor_error", "rounding"),
    ],
)
def test_a_risk_that_a_run_cannot_see_is_left_untested(sweep, loss, note):
    results = run({"n": 1, **sweep}, loss=loss, estimators=["savage_dickey"], replicates=2000)
    assert set(results.checks.status) == {"untested"}
    assert results.risk.note.str.contains(note).all()
