import math
import runpy

import numpy as np
import pytest
from scipy import stats

import sim
from sim.spec.shipped import located


def functions(study, file):
    return runpy.run_path(str(located(study).with_name(file)))


def test_the_endpoint_study_confirms_its_rates_and_curves():
    result = sim.run("endpoint", quiet=True)
    assert list(result.rates.verdict) == ["consistent"] * 3
    assert list(result.checks.status) == ["holds"] * 36
    for row in result.theory[result.theory.curve == "le_cam"].itertuples():
        # The testing error is (1 - t)^n / 2, and t² times that peaks at t = 2/(n + 2).
        t = 2 / (row.n + 2)
        best = (t / 2) ** 2 * (1 - t) ** row.n / 2
        assert 0.99 * best < row.value <= best * (1 + 1e-9)


def test_outliers_push_the_mean_past_the_guarantee_of_the_median_of_means():
    result = sim.run("median_of_means", overrides=["n=[50, 100, 200, 400]"], quiet=True)
    assert list(result.rates.verdict) == ["consistent"] * 2
    assert set(result.checks.status) == {"holds"}
    guarantee = result.theory[result.theory.curve == "guarantee"].set_index("n").value
    mean = result.risk.query("truth == 'outliers' and estimator == 'mean'").set_index("n")
    assert (mean.ci_low > guarantee).all()
    assert stats.binom.sf(2, 5, 1 / (10 * guarantee[50] ** 2)) == pytest.approx(0.01)


@pytest.mark.parametrize("tails", ["normal", "outliers"])
def test_the_laws_have_mean_zero_and_variance_one(tails):
    x, _ = functions("median_of_means", "heavy_tails.py")["sample"](np.random.default_rng(0), 10**6, 1, tails)
    for values, expected in ((x, 0), (x**2, 1)):
        assert values.mean() == pytest.approx(expected, abs=4.5 * values.std() / 1000)


def test_the_lasso_study_confirms_its_rate_on_every_axis():
    rates = sim.run("lasso", quiet=True).rates
    assert sorted(rates.variable) == ["d", "k", "n"]
    assert set(rates.verdict) == {"consistent"}


@pytest.mark.parametrize(("n", "d", "factor"), [(200, 20, 2), (40, 100, 0.5)])
def test_the_lasso_solver_meets_the_optimality_conditions(n, d, factor):
    study, rng = functions("lasso", "lasso.py"), np.random.default_rng(0)
    X = study["design"](rng, n, d)["X"]
    y, _ = study["regression"](rng, X, n, d, 5)
    penalty = factor * math.sqrt(math.log(d) / n)
    beta = study["lasso"](y, X, penalty)
    gradient = X.T @ (y - X @ beta) / n
    assert 0 < np.count_nonzero(beta) < d
    assert gradient[beta != 0] == pytest.approx(penalty * np.sign(beta[beta != 0]), abs=1e-5)
    assert np.abs(gradient).max() <= penalty + 1e-5
