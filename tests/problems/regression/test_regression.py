import math

import numpy as np
import pytest
from scipy import stats

import sim
from sim.errors import UsageError
from sim.problems.holder import pieces
from sim.problems.regression import PROBLEM, estimators, hard_cases

ESTIMATORS = ["local_polynomial", "legendre_series", "cosine_series"]


def run(**spec):
    return sim.run({"problem": "regression", "replicates": 600, **spec}, jobs=1, quiet=True)


@pytest.mark.parametrize(("sampling", "n"), [("summary", 5003), ("raw", 211)])
def test_every_curve_holds(sampling, n):
    sweep = [{"n": n, "smoothness": 0.7, "sigma": 2}, {"n": n, "smoothness": 2.5, "L": 300, "sigma": 0.5}]
    checks = run(sweep=sweep, estimators=ESTIMATORS, sampling=sampling).checks
    assert "violated" not in set(checks.status)
    held = checks[checks.status == "holds"]
    assert set(held.curve) == {"exact", "assouad", "fano"}
    assert set(held[held.curve == "exact"].estimator) == set(ESTIMATORS)


@pytest.mark.parametrize(("n", "s", "sigma"), [(7, 1, 0.01), (50, 0.5, 0.3), (3000, 1, 1), (500, 2, 0.01)])
def test_the_bounds_lie_below_the_exact_bayes_risk_of_their_priors(n, s, sigma):
    """The signs are independent Gaussian experiments, each with Bayes risk 1 - E tanh(t² + tZ)."""
    z = stats.norm.ppf((np.arange(4000) + 0.5) / 4000)
    design = (np.arange(n) + 0.5) / n
    for bound in (hard_cases.assouad(n, s, 1, sigma), hard_cases.fano(n, s, 1, sigma)):
        count = bound.working["count"]
        theta = hard_cases.bumps(n, s, 1, sigma, bound.working["height"], count)[None]
        squares = np.bincount((design * count).astype(int), pieces.values(theta, design)[0] ** 2, count)
        t = np.sqrt(squares)[:, None] / sigma
        bayes = pieces.energy(theta)[0] * np.mean(1 - np.tanh(t**2 + t * z))
        assert bound.value <= bayes
        assert PROBLEM.admits(theta, n, s, 1, sigma) is None
        if n == 3000:
            assert bound.value > bayes / 10


def test_the_regressogram_has_the_textbook_risk():
    smoother = estimators.legendre_series(1000, 1, 3, 2, bins=10)
    assert estimators.risk(smoother, hard_cases.ramp(3), 2) == pytest.approx(10 * 4 / 1000 + 9 / 1200)


@pytest.mark.parametrize("s", [0.75, 1, 2, 3])
@pytest.mark.parametrize("choose", [estimators.local_polynomial, estimators.legendre_series])
def test_default_settings_attain_the_rate(choose, s):
    L = 10 ** (3 * s - 3)

    def worst(n):
        truths = hard_cases.bumps(n, s, L, 1, 1), hard_cases.polynomial(s, L)
        return max(estimators.risk(choose(n, s, L, 1), theta, 1) for theta in truths)

    assert math.log10(worst(10**4) / worst(10**6)) / 2 == pytest.approx(2 * s / (2 * s + 1), abs=0.04)


def test_a_users_estimator_gets_the_design_and_is_scored_exactly():
    def line(x, y):
        return np.polyval(np.polyfit(x, y, 1), [0, 1])

    chosen = [lambda data: line(*data), {"use": "legendre_series", "bins": 1, "degree": 1}]
    spec = {"sweep": {"n": 15, "smoothness": 2}, "truth": "polynomial", "sampling": "raw", "replicates": 50}
    risk = run(estimators=chosen, **spec).risk
    assert risk.risk[0] == pytest.approx(risk.risk[1], rel=1e-9)


def test_what_cannot_be_computed_is_refused():
    assert "at least" in estimators.local_polynomial(20, 2, 1, 1, bandwidth=0.1).objection
    assert "at most 10" in estimators.legendre_series(20, 2, 1, 1, bins=11).objection
    assert "at most 20" in estimators.cosine_series(20, 2, 1, 1, cutoff=21).objection
    with pytest.raises(UsageError, match="rounding"):
        run(sweep={"n": 100, "smoothness": 1, "sigma": 1e-9})
    with pytest.raises(UsageError, match="count is at most"):
        run(sweep={"n": 100, "smoothness": 1, "count": 101})
