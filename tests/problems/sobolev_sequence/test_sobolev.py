import math

import mpmath
import numpy as np
import pytest

import sim
from sim import bounds
from sim.errors import ShapeError
from sim.problems.sobolev_sequence import PROBLEM, ellipsoid, estimators, lower_bounds, truths


def run(**spec):
    return sim.run({"problem": "sobolev_sequence", "replicates": 1000, **spec}, jobs=1, quiet=True)


@pytest.mark.parametrize(
    ("n", "s", "value"), [(100, 1, 0.0373684211), (10_000, 1, 0.00190785855), (100, 2, 0.0201010101)]
)
def test_the_linear_minimax_risk_has_its_reference_values(n, s, value):
    assert lower_bounds.linear_minimax(n, s, 1, 1) == pytest.approx(value, rel=1e-8)


@pytest.mark.parametrize("power", [0.25, 1, 4.6, 20])
def test_power_sums(power):
    direct = np.cumsum(np.arange(5001.0) ** power)
    assert ellipsoid.power_sum(power, np.arange(5001)) == pytest.approx(direct, rel=1e-11)


@pytest.mark.parametrize(("n", "s", "Q"), [(1, 1, 1e-3), (100, 0.25, 2), (10**6, 1.5, 3), (10**9, 10, 1)])
def test_pinskers_rule_and_the_least_favourable_truth_are_a_saddle_point(n, s, Q):
    theta = truths.least_favourable(n, s, Q, 2)
    linear = lower_bounds.linear_minimax(n, s, Q, 2)
    assert theta**2 @ np.arange(1.0, len(theta) + 1) ** (2 * s) == pytest.approx(Q)
    assert estimators.linear_risk(theta, "pinsker", n, s, Q, 2) == pytest.approx(linear)
    assert np.sum(theta**2 / (1 + theta**2 * n / 4)) == pytest.approx(linear)


@pytest.mark.parametrize("s", [0.5, 1, 3])
def test_pinskers_limit_is_approached_from_below_so_it_is_no_lower_bound(s):
    ratios = [
        lower_bounds.linear_minimax(n, s, 2, 1) / lower_bounds.asymptote(n, s, 2, 1) for n in (10, 10**16)
    ]
    assert ratios[0] < 0.97
    assert 0.99 < ratios[1] <= 1


def test_the_tail_is_counted_however_early_the_sequence_is_cut():
    scale = 1 / mpmath.zeta(1.5)
    expected = 3 / 100 + float(scale * mpmath.nsum(lambda j: j**-3.5, [4, mpmath.inf], method="e"))
    result = run(
        sweep={"n": 100, "smoothness": 1, "terms": [3, 40], "decay": 0.75},
        estimators=[{"use": "projection", "cutoff": 3}],
        replicates=20_000,
    )
    assert list(result.theory.query("curve == 'exact'").value) == pytest.approx([expected] * 2)
    assert (abs(result.risk.risk - expected) < 4.5 * result.risk.se).all()


@pytest.mark.parametrize(("sampling", "n"), [("summary", 10**5), ("raw", 30)])
def test_every_curve_holds(sampling, n):
    checks = run(sweep={"n": n, "smoothness": [1, 2.5], "Q": 3, "sigma": 0.5}, sampling=sampling).checks
    assert "violated" not in set(checks.status)
    held = checks[checks.status == "holds"]
    assert set(held.curve) == {"exact", "upper", "assouad", "hyperrectangle", "yang_barron"}
    assert set(held[held.curve == "exact"].estimator) == set(PROBLEM.estimators)


@pytest.mark.parametrize("terms", [None, 3])
def test_truths_lie_in_the_ellipsoid(terms):
    rng, setting = np.random.Generator(np.random.SFC64(0)), (10**4, 1.5, 2, 1)
    points = truths.least_favourable(*setting, terms), truths.spike(*setting, terms)
    priors = truths.cube(rng, 50, *setting, terms), truths.section(rng, 50, *setting, terms)
    for theta in (np.array([*points, truths.power_law(*setting, 0.6, terms)]), *priors):
        assert PROBLEM.admits(theta, 1.5, 2) is None
    assert "outside" in PROBLEM.admits(1.01 * truths.least_favourable(*setting)[None], 1.5, 2)


def test_a_cutoff_beyond_the_simulated_terms_is_not_clipped():
    assert "terms" in PROBLEM.estimators["projection"].requires(100, 1, 1, 1, terms=5, cutoff=6)
    assert PROBLEM.estimators["pinsker"].requires(100, 1, 1, 1, terms=5, cutoff=6) is None


@pytest.mark.parametrize("s", [0.25, 1, 4])
def test_the_entropy_is_bracketed_and_of_order_one_over_s(s):
    radius = np.array([0.9, 0.5, 100.0**-s, 10_000.0**-s])
    below, above = lower_bounds.log_packing(radius, s)[0], lower_bounds.log_covering(radius, s)
    assert (below <= above).all()
    assert above[-1] / above[-2] == pytest.approx(100, rel=0.1)
    assert below[2] == pytest.approx(np.log(np.arange(1, 101.0) ** -s / radius[2]).sum())


@pytest.mark.parametrize(("n", "s"), [(10, 1), (10**5, 1), (10**9, 2), (10**6, 0.5)])
def test_the_information_bound_exceeds_an_information_that_is_attained(n, s):
    """Signs on the least favourable sequence carry at least 1 - h(Φ(-t)) bits each."""
    flips = bounds.gaussian_error(2 * math.sqrt(n) * truths.least_favourable(n, s, 1, 1)).clip(1e-300)
    attained = np.sum(math.log(2) + flips * np.log(flips) + (1 - flips) * np.log1p(-flips))
    bound = lower_bounds.yang_barron(n, s, 1, 1)
    assert attained < bound.working["information"] < 40 * attained
    assert 0 < bound.value < lower_bounds.linear_minimax(n, s, 1, 1)


@pytest.mark.parametrize(
    "curve", [lower_bounds.entropy_rate, lower_bounds.information_rate, lower_bounds.yang_barron]
)
def test_the_entropy_curves_have_the_minimax_order(curve):
    few, many = (curve(n, 1.5, 2, 3).value for n in (10**9, 10**13))
    assert math.log10(few / many) / 4 == pytest.approx(3 / 4, abs=0.005)


def test_the_global_information_bound_has_a_spurious_log_in_a_parametric_class():
    """On an interval the minimax risk is of order 1/n, but I/n is of order log(n)/n."""
    few, many = (bounds.yang_barron_information(lambda eps: np.log1p(1 / eps), n)[1] for n in (1e6, 1e12))
    assert many - few == pytest.approx(math.log(1e6) / 2, rel=0.01)


def test_a_users_estimator_returns_the_simulated_coordinates():
    chosen = [lambda x: x.mean(axis=0), {"use": "projection", "cutoff": 5}]
    spec = {"sweep": {"n": 9, "smoothness": 1, "terms": 5}, "truth": "power_law", "replicates": 50}
    risk = run(estimators=chosen, sampling="raw", **spec).risk
    assert risk.risk[0] == pytest.approx(risk.risk[1])


@pytest.mark.parametrize("shape", [(2,), (2, 0), (2, 5), (2, 4, 1)])
def test_an_estimate_of_another_shape_is_refused(shape):
    with pytest.raises(ShapeError):
        PROBLEM.losses["squared_error"].loss(np.zeros(shape), np.ones((1, 5)))


@pytest.mark.parametrize(
    "sweep",
    [
        {"n": 30, "smoothness": 1.5, "sigma": [0.25, 0.5, 1]},
        {"n": 10, "smoothness": 1, "sigma": 0.25, "Q": [16, 64, 256]},
    ],
)
def test_slow_terms_do_not_refute_the_rate(sweep):
    verdicts = run(sweep=sweep, replicates=50_000).rates.verdict
    assert len(verdicts)
    assert "inconsistent" not in set(verdicts)
