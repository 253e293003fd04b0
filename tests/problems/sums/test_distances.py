import math
from itertools import pairwise

import numpy as np
import pytest
from scipy import integrate, interpolate, linalg, special, stats

from sim.model import Absent
from sim.problems.sums import densities, distances, fourier, law_of

NORMAL = math.log(2 * math.pi * math.e) / 2


def values(law, counts=((1.0, 1),), **options):
    return [each.value for each in distances(law_of(law, **options), counts)]


def by_quadrature(density, slope, variance, knots):
    def integral(f):
        return sum(integrate.quad(f, *ends, epsabs=1e-13)[0] for ends in pairwise(knots))

    entropy = integral(lambda x: special.entr(density(x)))
    return NORMAL + math.log(variance) / 2 - entropy, variance * integral(
        lambda x: slope(x) ** 2 / density(x)
    ) - 1


@pytest.mark.parametrize(
    ("law", "n", "expected"),
    [("gamma", 1, 0.120666167), ("gamma", 5, 0.0225957143), ("uniform", 2, 0.0230587986)],
)
def test_reference_values(law, n, expected):
    assert values(law, [(1.0, n)], shape=3)[0] == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("law", "scipys", "fisher"),
    [
        ("normal", stats.norm(), 0),
        ("uniform", stats.uniform(), math.inf),
        ("exponential", stats.expon(), math.inf),
        ("laplace", stats.laplace(), 1),
        ("logistic", stats.logistic(), math.pi**2 / 9 - 1),
        ("gamma", stats.gamma(101), 2 / 99),
    ],
)
def test_one_term_has_its_closed_form(law, scipys, fisher):
    entropy = NORMAL + math.log(scipys.std()) - scipys.entropy()
    assert values(law, shape=101) == pytest.approx([entropy, fisher], rel=1e-8)
    assert law_of(law, shape=101).cumulant(3) == pytest.approx(scipys.stats("s"))
    assert law_of(law, shape=101).cumulant(4) == pytest.approx(scipys.stats("k"))


def test_two_laplace_terms():
    expected = by_quadrature(
        lambda x: (1 + abs(x)) * math.exp(-abs(x)) / 4, lambda x: x * math.exp(-abs(x)) / 4, 4, [-60, 0, 60]
    )
    assert values("laplace", [(1.0, 2)]) == pytest.approx(expected, rel=1e-7)


def test_three_uniform_terms():
    spline = interpolate.BSpline.basis_element(range(4))
    expected = by_quadrature(spline, spline.derivative(), 1 / 4, range(4))
    assert values("uniform", [(1.0, 3)]) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("ratio", [0.5, 1e-4])
def test_two_unequal_uniforms_make_a_trapezoid(ratio):
    entropy = NORMAL + math.log((1 + ratio**2) / 12) / 2 - ratio / 2
    assert values("uniform", [(1.0, 1), (ratio**2, 1)]) == pytest.approx([entropy, math.inf], rel=1e-8)


def test_exponentials_of_rates_one_two_and_three_add_up_to_the_largest_of_three():
    expected = by_quadrature(
        lambda x: 3 * math.exp(-x) * math.expm1(-x) ** 2,
        lambda x: 3 * math.exp(-x) * math.expm1(-x) * (1 - 3 * math.exp(-x)),
        1 + 1 / 4 + 1 / 9,
        [0, 60],
    )
    assert values("exponential", [(1, 1), (1 / 4, 1), (1 / 9, 1)]) == pytest.approx(expected, rel=1e-7)


def test_unequal_bimodal_terms_make_a_normal_mixture():
    centres = np.array([-9, -3, 3, 9])  # ±3 + Z, plus twice another

    def parts(x):
        return np.exp(-((x - centres) ** 2) / 10) / math.sqrt(10 * math.pi) / 4

    expected = by_quadrature(
        lambda x: parts(x).sum(), lambda x: parts(x) @ (centres - x) / 5, 50, [-40, 0, 40]
    )
    assert values("bimodal", [(1, 1), (4, 1)], separation=6) == pytest.approx(expected, rel=1e-7)


def test_far_modes_are_not_smoothed_away():
    entropy = math.log(1 + 100**2) / 2 - stats.binom(20, 0.5).entropy()
    assert values("bimodal", [(1.0, 20)], separation=200) == pytest.approx([entropy, 100**2], rel=1e-7)


@pytest.mark.parametrize("k", [7, 40, 1e9])
def test_fourier_inversion_is_within_its_stated_error_of_the_gamma_law(k):
    nearly_equal = distances(law_of("gamma", shape=k / 2), [(1.0, 1), (1 + 1e-12, 1)])
    for found, expected in zip(nearly_equal, values("gamma", shape=k), strict=True):
        assert found.working["method"] == "Fourier inversion"
        assert abs(found.value - expected) <= found.working["error"] + 1e-11 * expected
        assert found.working["error"] <= 1e-7 * expected


@pytest.mark.parametrize(
    ("name", "exact"), [("uniform", densities.uniforms), ("exponential", densities.gammas)]
)
def test_the_two_methods_agree_where_they_meet(name, exact):
    terms = [(0.4, 1), (0.15, 2), (0.075, 4)]
    levels = fourier.levels(name, terms, 0.0)
    inverted = [next(levels) for _ in range(4)][-1][0]
    assert inverted == pytest.approx(list(exact(terms))[-1][0], rel=1e-7)


def test_a_sum_that_cannot_be_resolved_has_no_value():
    found = distances(law_of("exponential"), [(1.0, 2), (1e10, 1)])
    assert all(isinstance(each, Absent) and "relative error" in each.reason for each in found)


@pytest.mark.parametrize(
    ("law", "density", "ends", "slack"),
    [
        (law_of("uniform"), stats.uniform(0, 12**0.5).pdf, (0, 12**0.5), 1.001),
        (law_of("gamma", shape=3), stats.gamma(3, scale=3**-0.5).pdf, (0, 150), 1.001),
        (law_of("gamma", shape=0.5), stats.gamma(0.5, scale=2**0.5).pdf, (0, 300), 1.01),
        (law_of("laplace"), stats.laplace(scale=0.5**0.5).pdf, (-150, 150), 1.01),
        (law_of("logistic"), stats.logistic(scale=3**0.5 / math.pi).pdf, (-100, 100), 1.01),
        (law_of("bimodal"), lambda x: np.cosh(2 * 5**0.5 * x) * np.exp(-2.5 * x * x), (-5, 5), 1.1),
    ],
)
def test_poincare_constants_against_the_spectral_gap_of_a_fine_chain(law, density, ends, slack):
    grid, step = np.linspace(*ends, 16001, retstep=True)
    mass, edge = density(grid[1::2]), density(grid[2:-1:2])
    diagonal = (np.append(edge, 0) + np.append(0, edge)) / mass
    beside = -edge / np.sqrt(mass[1:]) / np.sqrt(mass[:-1])
    gap = linalg.eigvalsh_tridiagonal(diagonal, beside, select="i", select_range=(1, 1))[0] / (2 * step) ** 2
    assert 0.999 <= law.poincare() * gap <= slack
