import math

import mpmath
import numpy as np
import pytest

from sim import bounds, info
from sim.errors import UsageError


@pytest.mark.parametrize(
    ("d", "s", "expected"), [(1000, 1, 0.872601385), (1000, 2, 0.614323301), (16, 1, 0.602610606)]
)
def test_fano_reference_values(d, s, expected):
    assert bounds.fano_error(math.log(d), (1 - 1 / d) * s**2 / 2) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("log_m", [math.log(2), math.log(3), 10.0, 800.0, 1e7])
@pytest.mark.parametrize("share", [0, 1e-14, 1e-6, 0.3, 0.99, 1 - 1e-8])
def test_fano_is_just_below_the_root(log_m, share):
    information = share * log_m
    with mpmath.workdps(50):
        log_others = mpmath.log(mpmath.expm1(log_m))
        low, high = mpmath.mpf(0), -mpmath.expm1(-log_m)
        for _ in range(90):
            p = (low + high) / 2
            reached = p * (log_others - mpmath.log(p)) - (1 - p) * mpmath.log1p(-p) + information >= log_m
            low, high = (low, p) if reached else (p, high)
    assert float(high) * (1 - 1e-6) <= bounds.fano_error(log_m, information) <= high


def test_fano_is_attained_by_the_symmetric_channel():
    m, error = 7, 0.3
    channel = np.where(np.eye(m), 1 - error, error / (m - 1))
    information = info.mutual_information(channel / m)
    assert bounds.fano_error(math.log(m), information) == pytest.approx(error, rel=1e-10)
    assert 0 < bounds.fano_textbook_error(math.log(m), information) < error


def test_fano_edges_and_broadcasting():
    assert bounds.fano_error([0.0, 0.5, 2.0, 2.0], [0, 0, 2.0, np.inf]).tolist() == [0, 0, 0, 0]
    assert np.isnan(bounds.fano_error(2.0, np.nan))
    log_m, information = np.geomspace(math.log(2), 1e7, 30)[:, None], np.geomspace(1e-9, 1e7, 40)
    sharp = bounds.fano_error(log_m, information)
    assert (bounds.fano_textbook_error(log_m, information) <= sharp + 1e-14).all()
    assert (np.diff(sharp, axis=1) <= 0).all()


def test_each_divergence_bounds_tv():
    p, q = np.random.default_rng(0).dirichlet(np.full(4, 0.5), (2, 2000))
    tv, kl = info.total_variation(p, q), info.kl(p, q)
    for bound in (
        bounds.tv_pinsker(kl),
        bounds.tv_bretagnolle_huber(kl),
        bounds.tv_hellinger(info.hellinger_squared(p, q)),
        bounds.tv_chi2(info.chi2(p, q)),
    ):
        assert ((tv <= bound + 1e-12) & (bound <= 1)).all()


def test_the_bounds_on_tv_are_tight():
    fair, tilted = [0.5, 0.5], [0.501, 0.499]
    assert bounds.tv_pinsker(info.kl(tilted, fair)) == pytest.approx(0.001, rel=1e-6)
    assert bounds.tv_chi2(info.chi2(tilted, fair)) == pytest.approx(0.001)
    assert bounds.tv_hellinger(info.hellinger_squared([0.9, 0.1], [0.1, 0.9])) == pytest.approx(0.8)
    assert bounds.tv_bretagnolle_huber(info.kl([1, 0], [1e-4, 1 - 1e-4])) == pytest.approx(1 - 1e-4, abs=1e-4)


def test_assouad_has_its_known_constant_on_the_gaussian_cube():
    _, value = bounds.maximise(lambda t: bounds.assouad_risk(1, t**2, bounds.gaussian_error(2 * t)), 0, 5)
    assert value == pytest.approx(0.1657, abs=5e-5)


def test_van_trees_is_the_bayes_risk_of_a_gaussian_prior():
    d, n, variance = 3, 10, 0.5
    assert bounds.van_trees_risk(d * n, d / variance, d) == pytest.approx(d * variance / (1 + n * variance))


def test_yang_barron_gives_the_nonparametric_rate_but_a_spurious_log_when_parametric():
    def information(log_covering):
        return [bounds.yang_barron_information(log_covering, n)[1] for n in (1e4, 1e9)]

    small, large = information(lambda eps: eps ** (-1 / 2))
    assert large / small == pytest.approx(1e5 ** (1 / 5), rel=1e-6)
    small, large = information(lambda eps: np.log1p(1 / eps))
    assert large - small == pytest.approx(math.log(1e5) / 2, rel=0.01)


def test_maximise():
    assert bounds.maximise(lambda x: x * np.exp(-1e6 * x), 1e-12, 1, log=True)[0] == pytest.approx(
        1e-6, rel=1e-4
    )
    assert bounds.maximise(lambda x: x, 0.1, 0.7, log=True) == (0.7, 0.7)
    assert bounds.maximise(lambda x: np.where(x < 0.5, np.nan, -x), 0, 1) == (0.5, -0.5)
    with pytest.raises(UsageError, match="positive"):
        bounds.maximise(np.sin, 0, 1, log=True)
