import math

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import sim
from sim import bounds
from sim.problems import bounded_mean
from sim.problems.bounded_mean import curves

ESTIMATORS = ("linear", "clipped", "minimax")


def run(**keys):
    return sim.run({"problem": "bounded_mean", "replicates": 20_000} | keys, jobs=1, quiet=True)


@pytest.mark.parametrize(("tau", "risk"), [(0.5, 0.19899), (1, 0.4496), (2, 0.6448), (5, 0.8573)])
@pytest.mark.parametrize(("n", "sigma"), [(1, 1), (400, 3)])
def test_the_bracket_holds_the_known_minimax_risk(tau, risk, n, sigma):
    v = sigma**2 / n
    lower = curves.bayes(tau * math.sqrt(v), n, sigma).value
    upper = curves.worst_risk("minimax", tau * math.sqrt(v), n, sigma)
    assert lower <= upper <= lower * (1 + 1.01e-4)
    assert lower / v == pytest.approx(risk, abs=1.5e-4)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(("tau", "theta"), [(0.01, 0.01), (0.7, -0.3), (3, 0), (3, 2.5)])
def test_exact_risks_match_integration_of_the_estimator(estimator, tau, theta):
    def integrand(x):
        arguments = (tau,) if estimator == "clipped" else (tau, 9, 2)
        estimate = getattr(bounded_mean, estimator)(np.array([x]), *arguments)[0]
        return (
            (estimate - theta) ** 2 * math.exp(-(((x - theta) * 1.5) ** 2) / 2) * 1.5 / math.sqrt(2 * math.pi)
        )

    risk, _ = integrate.quad(integrand, -12, 12, points=[-tau, tau], epsabs=0, epsrel=1e-9)
    assert curves.risk_at(estimator, theta, tau, 9, 2) == pytest.approx(risk, rel=1e-7)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_hard_cases_attain_the_worst_risk_on_the_interval(estimator):
    for tau in [0.01, 0.5, 0.75, 0.8, 0.85, 0.9, 1, 1.5, 3, 8]:
        risks = [curves.risk_at(estimator, theta, tau, 1, 1) for theta in np.linspace(0, tau, 101)]
        worst = curves.worst_risk(estimator, tau, 1, 1)
        assert max(risks) <= worst * (1 + 1e-12)
        assert max(risks[0], risks[-1]) == pytest.approx(worst, rel=2e-4)


def test_the_linear_rule_loses_at_most_the_known_factor():
    def gain(tau):
        return curves.bayes(tau, 1, 1).value / curves.worst_risk("linear", tau, 1, 1)

    best = optimize.minimize_scalar(gain, bounds=(1, 3), options={"xatol": 0.01})
    assert 1 / best.fun == pytest.approx(1.2466, abs=3e-4)


@pytest.mark.parametrize("tau", [0.1, 5])
def test_the_classical_bounds_match_independent_optimisation(tau):
    deltas = np.linspace(0, tau, 100_001)
    best = (deltas**2 * stats.norm.sf(deltas * 1.5)).max()
    assert curves.le_cam(tau, 9, 2).value == pytest.approx(best, rel=1e-7)
    general = bounds.van_trees(fisher=lambda theta: 1 / 4, n=9, between=(-tau, tau))
    assert curves.van_trees(tau, 9, 2).value == pytest.approx(general.value)


@pytest.mark.parametrize("sampling", ["summary", "raw"])
def test_every_check_holds_and_the_bayes_bound_is_tested_on_its_prior(sampling):
    checks = run(sweep={"tau": [0.02, 0.5, 3], "n": 9, "sigma": 2}, sampling=sampling).checks
    assert set(checks.status) == {"holds"}
    assert set(checks.curve) == {curve.name for curve in curves.CURVES}
    assert set(checks[checks.curve == "bayes"].truth) == {"least_favourable"}


def test_a_swept_theta_is_the_only_truth():
    result = run(sweep={"tau": 2, "theta": [-2, 0.5]})
    assert set(result.risk.truth) == {"point"}
    assert list(result.checks[result.checks.curve == "exact"].status) == ["holds"] * 6


def test_a_wide_interval_leaves_out_only_the_game():
    result = run(sweep={"tau": 1000})
    assert set(result.risk.estimator) == {"linear", "clipped"}
    assert "bayes" not in set(result.theory.curve)
    assert result.status == 0


def test_a_truth_outside_the_interval_is_refused():
    with pytest.raises(sim.SpecError, match="outside the class"):
        run(sweep={"tau": 1, "theta": -1.5})
    assert bounded_mean.PROBLEM.admits(np.array([0, -1.5]), tau=1, n=1, sigma=1)
    assert not bounded_mean.PROBLEM.admits(np.array([0, -1.0]), tau=1, n=1, sigma=1)
