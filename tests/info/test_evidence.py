import math

import numpy as np
import pytest
from scipy import stats

from sim import info
from sim.errors import UsageError

COVARIANCE = np.array([[2, 0.3, 1], [0.3, 1, -0.4], [1, -0.4, 1.5]])
PRIOR = info.Gaussian([1, -1, 0.5], COVARIANCE)


def experiment(n):
    rng = np.random.default_rng(n)
    return rng.normal(size=(4, n)), rng.normal(size=(n, 3))


def evidence(y, X, prior):
    return stats.multivariate_normal(
        X @ prior.mean, X @ prior.covariance @ X.T + 0.25 * np.eye(len(X))
    ).logpdf(y)


@pytest.mark.parametrize("n", [2, 8])
def test_evidence_and_posterior_match_the_textbook_formulas(n):
    y, X = experiment(n)
    for prior in PRIOR, PRIOR.given({1: 2}):
        assert info.linear_log_evidence(y, X, prior, 0.5) == pytest.approx(evidence(y, X, prior))
    precision = np.linalg.inv(COVARIANCE)
    covariance = np.linalg.inv(precision + 4 * X.T @ X)
    posterior = info.linear_posterior(y[0], X, PRIOR, 0.5)
    assert posterior.covariance == pytest.approx(covariance)
    assert posterior.mean == pytest.approx(covariance @ (precision @ PRIOR.mean + 4 * X.T @ y[0]))


def test_conditioning():
    law, slope = PRIOR.given({2: 2}), COVARIANCE[2] / 1.5
    assert law.mean == pytest.approx(PRIOR.mean + 1.5 * slope)
    assert law.covariance == pytest.approx(COVARIANCE - 1.5 * np.outer(slope, slope))


@pytest.mark.parametrize("n", [2, 8])
@pytest.mark.parametrize("fixed", [{2: 0}, {2: 1, 0: -1}, {0: 0, 1: 0, 2: 0}])
def test_savage_dickey_is_the_bayes_factor_under_the_conditional_prior(n, fixed):
    y, X = experiment(n)
    direct = evidence(y, X, PRIOR.given(fixed)) - evidence(y, X, PRIOR)
    assert info.savage_dickey(y, X, PRIOR, fixed, 0.5) == pytest.approx(direct)


def test_savage_dickey_is_not_the_bayes_factor_under_the_marginal_prior():
    y, X = experiment(8)
    marginal = info.Gaussian([1, -1, 0], COVARIANCE * np.outer([1, 1, 0], [1, 1, 0]))
    direct = evidence(y, X, marginal) - evidence(y, X, PRIOR)
    assert np.abs(info.savage_dickey(y, X, PRIOR, {2: 0}, 0.5) - direct).max() > 0.1


def test_savage_dickey_does_not_depend_on_the_coefficients_units():
    (y, X), units, fixed = experiment(8), np.array([1e-9, 1, 1e9]), {0: 0, 2: 0}
    scaled = info.Gaussian(PRIOR.mean * units, COVARIANCE * np.outer(units, units))
    assert info.savage_dickey(y, X / units, scaled, fixed) == pytest.approx(
        info.savage_dickey(y, X, PRIOR, fixed)
    )


def test_probabilities_and_decisions():
    chances = info.model_probabilities([-5000, -5000 + math.log(12), -math.inf], [0.6, 0.2, 0.2])
    assert chances == pytest.approx([0.2, 0.8, 0])
    decision = info.bayes_decision(chances, [[0, 10], [1, 0], [5, 5]])
    assert decision.action == 0  # although model 1 is the likelier
    assert decision.expected_losses == pytest.approx([0.8, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: info.linear_log_evidence(np.zeros((3, 1)), np.eye(3), PRIOR), "3 rows"),
        (lambda: info.linear_posterior(np.eye(3), np.eye(3), PRIOR), "one vector"),
        (lambda: info.savage_dickey(np.zeros(3), np.eye(3), PRIOR, {3: 0}), "from 0 to 2"),
        (lambda: PRIOR.given({2: 0}).given({2: 1}), "already determines"),
        (lambda: info.model_probabilities([0, math.nan]), "a number"),
        (lambda: info.model_probabilities([0, -math.inf], [0, 1]), "impossible"),
        (lambda: info.model_probabilities([0, 0], [1]), "each of the 2"),
        (lambda: info.bayes_decision([0.5, 0.5], [0, 1]), "a row for each"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(UsageError, match=message):
        call()
