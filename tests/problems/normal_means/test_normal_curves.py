import inspect
import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

import sim
from sim.model import Absent
from sim.problems.normal_means import PROBLEM, lower_bounds, risks

INF = math.inf


def evaluate(curve, **point):
    point = {"sigma": 1, "radius": INF, "truth": "flat", **point}
    names = inspect.signature(curve.evaluate).parameters
    return curve.evaluate(**{name: point[name] for name in names if name in point})


def values(kinds, **point):
    found = [(curve, evaluate(curve, **point)) for curve in PROBLEM.curves if curve.kind in kinds]
    return [(curve, float(value)) for curve, value in found if not isinstance(value, Absent)]


@pytest.mark.parametrize(
    ("d", "n", "norm", "risk"), [(10, 10, 1, 0.62091301), (10, 1, 0, 2), (512, 1000, 0.5, 0.169466912)]
)
def test_james_stein_reference_values(d, n, norm, risk):
    assert risks.james_stein("flat", d, n, 1, INF, norm) == pytest.approx(risk, rel=1e-8)


@pytest.mark.parametrize("d", [3, 4, 50, 10**6])
@pytest.mark.parametrize("shift", [1e-3, 30, 19_999, 20_001, 1e6, 1e15])
def test_james_stein_against_an_integral_for_the_confluent_function(d, shift):
    scale = (d - 2 + shift) / 2

    def integrand(u):
        return math.exp(-shift / 2 * -math.expm1(-u / scale) - (d / 2 - 1) * u / scale)

    confluent = (d / 2 - 1) / scale * integrate.quad(integrand, 0, INF, epsabs=0, epsrel=1e-13)[0]
    assert risks.james_stein("flat", d, 1, 1, INF, shift**0.5) == pytest.approx(
        d - (d - 2) * confluent, rel=1e-8
    )


@pytest.mark.parametrize("d", [3, 7, 10**6])
def test_positive_part_at_the_origin_against_an_integral(d):
    top = d + 60 * math.sqrt(d)
    risk = integrate.quad(lambda s: (s - d + 2) ** 2 / s * stats.chi2.pdf(s, d), d - 2, top)[0]
    assert risks.james_stein_plus("zero", d, 1, 1, INF) == pytest.approx(risk, rel=1e-6)


@pytest.mark.parametrize("n", [1, 100, 10**4, 10**9])
@pytest.mark.parametrize("fraction", [0, 1e-3, 0.9, 0.999, 1, 1.01, 3])
def test_hodges_in_one_dimension_against_truncated_moments(n, fraction):
    theta = fraction * n**-0.25
    low, high = ((end * n**-0.25 - theta) * math.sqrt(n) for end in (-1, 1))
    kept = sum(special.ndtr(-z) + z * stats.norm.pdf(z) for z in (high, -low))
    risk = kept / n + theta**2 * (special.ndtr(high) - special.ndtr(low))
    assert risks.hodges("flat", 1, n, 1, INF, theta) == pytest.approx(risk, rel=1e-7, abs=0)


def test_hodges_is_superefficient_at_zero_and_its_peak_grows():
    assert risks.hodges("flat", 1, 100, 1, INF, 0.2966) == pytest.approx(0.05582, abs=5e-6)
    sizes = [100, 10**4, 10**6]
    assert all(n * risks.hodges("zero", 1, n, 1, INF) < 0.02 for n in sizes)
    assert all(n * risks.hodges("flat", 1, n, 1, INF, n**-0.25) > math.sqrt(n) / 2 for n in sizes)


@pytest.mark.parametrize(("mean", "cut"), [(0, 0), (0, 5), (1, 1), (4, 2), (1e9, 3)])
def test_soft_threshold_against_an_integral(mean, cut):
    def loss(z):
        return (z - np.clip(mean + z, -cut, cut)) ** 2 * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)

    corners = np.clip([-cut - mean, cut - mean], -11, 11)
    risk = integrate.quad(loss, -12, 12, points=corners, epsabs=0)[0]
    assert risks.soft_threshold("flat", 1, 1, 1, INF, mean, cut) == pytest.approx(risk, rel=1e-7)


def test_bounded_mean_reference_values():
    assert lower_bounds.minimax(1, 1, 1, 0.5) == pytest.approx(0.19899, abs=5e-6)
    assert lower_bounds.minimax(1, 4, 2, 1) == pytest.approx(0.4496, abs=5e-5)
    assert isinstance(lower_bounds.minimax(1, 1, 1, 1.06), Absent)
    assert isinstance(lower_bounds.minimax(2, 1, 1, 0.5), Absent)


def test_best_constants():
    d, n, sigma = 1000, 40, 2
    noise = d * sigma**2 / n
    assert lower_bounds.assouad(d, n, sigma, INF).value / noise == pytest.approx(0.1657, abs=5e-5)
    assert lower_bounds.bayes(d, n, sigma, INF).value / noise == pytest.approx(0.4795, abs=5e-5)
    assert lower_bounds.le_cam(n, sigma, INF).value * d / noise == pytest.approx(0.1657, abs=5e-5)
    assert lower_bounds.fano(d, n, sigma, INF).value / noise == pytest.approx(math.log(2) / 32, rel=0.01)
    assert lower_bounds.van_trees(d, n, sigma, INF).value == pytest.approx(noise)


def test_local_fano_pays_for_the_diameter_of_the_ball():
    local = lower_bounds.fano_local(50, 10, 1, INF)
    assert local.working["information"] == pytest.approx((2 * local.working["delta"]) ** 2 * 10 / 2)
    assert local.value == pytest.approx(lower_bounds.fano(50, 10, 1, INF).value / 4)


@pytest.mark.parametrize("order", [-0.5, 0, 0.5, 1, 1.5, 24])
def test_first_bessel_zero(order):
    zero = math.pi / 2 if order < 0 else float(mpmath.besseljzero(order, 1))
    assert lower_bounds.first_bessel_zero(order) == pytest.approx(zero, rel=1e-12)


@pytest.mark.parametrize("order", [500, 10_000, 10_000.5, 499_999])
def test_first_bessel_zero_at_large_orders(order):
    zero = lower_bounds.first_bessel_zero(order)
    assert (special.jv(order, np.linspace(order, zero * (1 - 1e-9), 20)) > 0).all()
    assert special.jv(order, zero * (1 + 1e-9)) < 0


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    d=st.sampled_from([1, 2, 3, 4, 17, 1000, 10**6]),
    n=st.sampled_from([1, 30, 10**9]),
    sigma=st.floats(0.01, 100),
    reach=st.one_of(st.just(INF), st.floats(-3, 3).map(lambda power: 10**power)),
)
def test_lower_bounds_lie_below_worst_cases_and_exact_risks_below_upper_bounds(d, n, sigma, reach):
    point = {"d": d, "n": n, "sigma": sigma, "radius": reach * sigma * math.sqrt(d / n)}
    uppers = values({"upper"}, **point)
    lowest = min(d * sigma**2 / n, *(value for _, value in uppers))
    for curve, value in values({"lower", "minimax"}, **point):
        assert 0 <= value <= lowest * (1 + 1e-9), curve.name
        for prior in getattr(evaluate(curve, **point), "prior", ()):
            assert prior.use in PROBLEM.truths
            assert prior.options["norm"] <= point["radius"]
    for truth in ("zero", "flat", "spike"):
        for curve, value in values({"exact"}, truth=truth, **point):
            assert 0 <= value < INF
            for bound, upper in uppers:
                if curve.estimators[0] in bound.estimators:
                    assert value <= upper * (1 + 1e-7), curve.estimators


@pytest.mark.parametrize("radius", [0.01, 0.5, 1.0567])
def test_no_bound_exceeds_the_bounded_mean_minimax_risk_and_bayes_meets_it(radius):
    best = max(value for _, value in values({"lower"}, d=1, n=1, radius=radius))
    assert best == pytest.approx(lower_bounds.minimax(1, 1, 1, radius), rel=1e-12)


def test_near_tight_cases():
    for radius in (30, 1000, 3e4):
        linear = risks.linear_worst_case(10**6, 1, 1, radius)
        assert lower_bounds.asymptote(10**6, 1, 1, radius) == pytest.approx(linear)
        assert 0.999 * linear < lower_bounds.van_trees(10**6, 1, 1, radius).value < linear
        upper = risks.james_stein_worst_case(10**6, 1, 1, radius)
        assert 0.999 * upper < risks.james_stein("flat", 10**6, 1, 1, radius) < upper
    assert risks.soft_threshold("flat", 9, 1, 1, INF) == pytest.approx(
        risks.soft_threshold_worst_case(9, 1, 1, INF)
    )


def test_curves_are_absent_where_their_conditions_fail():
    assert "d >= 3" in risks.james_stein("zero", 2, 1, 1, INF).reason
    assert "unbounded" in risks.linear_worst_case(5, 1, 1, INF, 0.5).reason
    assert "d = 1" in lower_bounds.fano_textbook(1, 1, 1, INF).reason


@pytest.mark.parametrize("threshold", [30, 700, 3000, 1e4, 1e6])
@pytest.mark.parametrize("beyond", [-3, 0, 2, 5, 6.5])
def test_hodges_risk_just_beyond_a_distant_threshold(threshold, beyond):
    with mpmath.workdps(50):
        mean = mpmath.mpf(threshold + beyond)
        low, high = -threshold - mean, threshold - mean
        zeroed = mpmath.ncdf(high) - mpmath.ncdf(low)
        risk = mean**2 * zeroed + 1 - zeroed + high * mpmath.npdf(high) - low * mpmath.npdf(low)
    found = risks.hodges("flat", 1, 1, 1, INF, threshold + beyond, threshold)
    assert found == pytest.approx(float(risk), rel=1e-7)


def test_hodges_is_not_trusted_where_its_risk_hides_in_a_rare_event():
    """At 4.5 errors beyond the threshold, 1 estimate in 300,000 is 0, and these make 3/4 of the risk."""
    sweep = {"d": 1, "n": 1, "threshold": 1000, "norm": [1001, 1004.5, 1020]}
    spec = {"problem": "normal_means", "sweep": sweep, "estimators": ["hodges"]}
    checks = sim.run(spec, jobs=1, quiet=True).checks.query("curve == 'exact'")
    assert list(checks.status) == ["holds", "untested", "holds"]
