import inspect
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats

from sim.model import Absent
from sim.problems.sparse_recovery import PROBLEM, curves


def values(loss, kinds, **point):
    point = {"loss": loss, "n": 1, "sigma": 1, **point}
    for curve in PROBLEM.curves:
        if loss in curve.losses and curve.kind in kinds:
            names = inspect.signature(curve.evaluate).parameters
            value = curve.evaluate(**{name: point[name] for name in names if name in point})
            if not isinstance(value, Absent):
                yield curve, float(value)


@pytest.mark.parametrize(
    ("d", "k", "s", "error"),
    [
        (2, 1, 1, 0.239750061),
        (10, 1, 2, 0.326354521),
        (100, 1, 3, 0.322142658),
        (1000, 1, 2, 0.879713582),
        (1000, 1, 11, 3.66728033e-12),
        (10**6, 1, 5, 0.446207208),
        (50, 5, 4, 0.213902814),
        (1000, 10, 6, 0.0462835679),
    ],
)
def test_top_k_reference_values(d, k, s, error):
    assert curves.top_k_error(d, k, 4, s * 1.5, 3) == pytest.approx(error, rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("d", "s", "error"), [(1000, 1, 0.872601385), (1000, 2, 0.614323301), (16, 1, 0.602610606)]
)
def test_fano_reference_values(d, s, error):
    assert curves.fano(d, 1, 1, s, 1).value == pytest.approx(error, rel=1e-8)


@pytest.mark.parametrize(("d", "error", "mu"), [(16, 0.1, 0.320213398), (1000, 0.05, 0.499257047)])
def test_threshold_reference_values(d, error, mu):
    assert curves.top_k_error(d, 1, 100, mu, 1) == pytest.approx(error, rel=1e-7)


@pytest.mark.parametrize("s", [0, 1, 12, 40])
def test_two_coordinates_attain_le_cam_and_the_union_bound(s):
    error = pytest.approx(special.ndtr(-s / math.sqrt(2)), rel=1e-9, abs=0)
    assert curves.top_k_error(2, 1, 1, s, 1) == error
    assert curves.le_cam(2, 1, 1, s, 1).value == error
    assert curves.union_bound(2, 1, 1, s, 1) == error


@pytest.mark.parametrize(("d", "k"), [(2, 1), (7, 3), (7, 6), (10**6, 1), (10**6, 64), (128, 64)])
def test_no_signal_leaves_a_guess(d, k):
    chance = 1 - 1 / math.comb(d, k)
    assert curves.top_k_error(d, k, 1, 0, 1) == pytest.approx(chance, rel=1e-9)
    assert curves.fano(d, k, 1, 0, 1).value == pytest.approx(chance, rel=1e-9)
    assert curves.top_k_hamming(d, k, 1, 0, 1) == pytest.approx(2 * k * (1 - k / d), rel=1e-8)
    assert curves.threshold_risk("hamming", d, k, 1, 0, 1) == min(k, d - k)
    assert curves.assouad(d, k, 1, 0, 1).value == min(k, d - k)


@pytest.mark.parametrize(("d", "k", "s"), [(9, 6, 1), (50, 5, 12), (10**6, 64, 4), (128, 64, 3)])
def test_hamming_risk_against_adaptive_quadrature(d, k, s):
    above = np.arange(k)

    def displaced(z):
        signals = stats.binom.pmf(above, k - 1, special.ndtr(-z))
        return stats.norm.pdf(z) * signals @ stats.binom.sf(k - 1 - above, d - k, special.ndtr(-z - s))

    risk = 2 * k * integrate.quad(displaced, -s - 7, 7, epsabs=0, epsrel=1e-8)[0]
    assert curves.top_k_hamming(d, k, 1, s, 1) == pytest.approx(risk, rel=1e-7, abs=0)


def test_the_pairwise_divergence_is_s_squared_and_not_twice_that():
    means = 3 * np.eye(5)
    divergences = ((means[:, None] - means) ** 2).sum(axis=2) / 2
    assert curves.fano_local(5, 1, 1, 3, 1).working["information"] == pytest.approx(divergences.mean())


def test_the_tail_bound_with_four_times_the_exponent_would_be_false():
    s = math.sqrt(2 * math.log(2 * 1000 / 0.05))
    assert curves.top_k_error(1000, 1, 1, s, 1) == pytest.approx(0.0997, abs=5e-5)
    assert curves.tail_bound(1000, 1, s, 1) > 0.0997
    assert curves.tail_bound(1000, 1, 2 * s, 1) == pytest.approx(0.05)


@pytest.mark.parametrize("k", [1, 1000])
def test_the_error_passes_one_half_near_the_sharp_threshold(k):
    step = curves.sharp_threshold(10**6, k, 100, 0, 1).working["mu"]
    half = optimize.brentq(lambda mu: curves.top_k_error(10**6, k, 100, mu, 1) - 0.5, 0, 2)
    assert 0.88 * step < half < step
    assert [curves.sharp_threshold(10**6, k, 100, step * c, 1).value for c in (0.99, 1.01)] == [1, 0]


@settings(derandomize=True, deadline=None, database=None, max_examples=120)
@given(
    d=st.sampled_from([1, 2, 3, 8, 100, 10**6]),
    k=st.one_of(st.integers(1, 8), st.sampled_from([50, 99, 5000, 10**6 - 1])),
    s=st.one_of(st.floats(0, 15), st.sampled_from([0, 45, 1e6])),
    loss=st.sampled_from(["zero_one", "hamming"]),
)
def test_lower_bounds_lie_below_exact_risks_and_those_below_upper_bounds(d, k, s, loss):
    point = {"d": d, "k": min(k, d), "mu": s / math.sqrt(10**9), "n": 10**9}
    exact = {curve.estimators[0]: value for curve, value in values(loss, {"exact"}, **point)}
    assert all(0 <= value <= (1 if loss == "zero_one" else d * (1 + 1e-9)) for value in exact.values())
    for curve, value in values(loss, {"lower", "minimax"}, **point):
        assert 0 <= value <= min(exact.values()) * (1 + 1e-8), curve.name
    for curve, value in values(loss, {"upper"}, **point):
        assert exact["argmax"] <= value * (1 + 1e-8), curve.name


def test_one_possible_support_has_no_error_and_no_lower_bound():
    for loss in PROBLEM.losses:
        assert not list(values(loss, {"lower"}, d=1, k=1, mu=1))
        assert [value for _, value in values(loss, {"exact"}, d=1, k=1, mu=1)] == [0, 0]
