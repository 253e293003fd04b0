import math

import mpmath
import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon

from sim import info
from sim.errors import UsageError

DIVERGENCES = [
    info.kl,
    info.total_variation,
    info.hellinger_squared,
    info.chi2,
    info.jeffreys,
    info.jensen_shannon,
]


def random_laws(seed, *shape):
    """Half are spread widely, and half are nearly uniform, where the inequalities are nearly tight."""
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.dirichlet(np.full(shape[-1], a), (250, *shape[:-1])) for a in (0.5, 1e4)])


def test_against_scipy():
    p, q = random_laws(0, 5), random_laws(1, 5)
    assert info.entropy(p, "bits") == pytest.approx(stats.entropy(p, base=2, axis=1))
    assert info.kl(p, q) == pytest.approx(stats.entropy(p, q, axis=1))
    assert info.jeffreys(p, q) == pytest.approx(stats.entropy(p, q, axis=1) + stats.entropy(q, p, axis=1))
    assert info.jensen_shannon(p, q) == pytest.approx(jensenshannon(p, q, axis=1) ** 2)


@pytest.mark.parametrize("power", [3, 8, 9, 20, 45])
def test_nearly_equal_laws_keep_their_relative_accuracy(power):
    q = [0.25, 0.75]
    p = [0.25 + 2.0**-power, 0.75 - 2.0**-power]
    with mpmath.workdps(80):
        pairs = [(mpmath.mpf(a), mpmath.mpf(b)) for a, b in zip(p, q, strict=True)]
        exact = [
            sum(a * mpmath.log(a / b) for a, b in pairs),
            sum(abs(a - b) for a, b in pairs) / 2,
            1 - sum(mpmath.sqrt(a * b) for a, b in pairs),
            sum(a * a / b for a, b in pairs) - 1,
            sum((a - b) * mpmath.log(a / b) for a, b in pairs),
            sum(a * mpmath.log(2 * a / (a + b)) + b * mpmath.log(2 * b / (a + b)) for a, b in pairs) / 2,
        ]
    assert [f(p, q) for f in DIVERGENCES] == pytest.approx([float(x) for x in exact], rel=1e-12, abs=0)
    assert info.mutual_information(np.array([p, q]) / 2) == pytest.approx(float(exact[-1]), rel=1e-12, abs=0)


def test_zeros():
    point, other, fair = [1, 0, 0], [0, 1, 0], [0.5, 0.5, 0]
    assert [f(point, other) for f in DIVERGENCES] == [np.inf, 1, 1, np.inf, np.inf, math.log(2)]
    assert [f(fair, fair) for f in DIVERGENCES] == [0] * 6
    assert (info.kl(point, fair, "bits"), info.chi2(point, fair)) == pytest.approx((1, 1))
    assert info.information_content([0, 0.25, 1], "bits").tolist() == [np.inf, 2, 0]
    assert info.binary_entropy([0, 0.5, 1], "bits").tolist() == [0, 1, 0]
    assert info.entropy(point) == 0
    assert info.conditional_entropy([[0.5, 0.5], [0, 0]], "bits") == 1
    assert info.mutual_information([[0.5, 0.5], [0, 0]]) == 0


def test_chain_rule():
    joint = random_laws(0, 12).reshape(-1, 3, 4)
    rows, columns = info.entropy(joint.sum(axis=2)), info.entropy(joint.sum(axis=1))
    assert info.joint_entropy(joint) == pytest.approx(rows + info.conditional_entropy(joint))
    assert info.mutual_information(joint) == pytest.approx(columns - info.conditional_entropy(joint))


@pytest.mark.parametrize("divergence", DIVERGENCES)
def test_data_processing_with_equality_for_a_sufficient_channel(divergence):
    p, q, channels = random_laws(0, 4), random_laws(1, 4), random_laws(2, 4, 3)[::-1]
    assert (divergence(*(np.einsum("ix,ixy->iy", law, channels) for law in (p, q))) <= divergence(p, q)).all()
    split = np.kron(np.eye(4), [0.3, 0.7])
    assert divergence(p @ split, q @ split) == pytest.approx(divergence(p, q))


@pytest.mark.parametrize("divergence", DIVERGENCES)
def test_joint_convexity_with_equality_on_disjoint_supports(divergence):
    p, q, r, s = (random_laws(seed, 4) for seed in range(4))
    mean = 0.3 * divergence(p, q) + 0.7 * divergence(r, s)
    assert (divergence(0.3 * p + 0.7 * r, 0.3 * q + 0.7 * s) <= mean + 1e-15).all()
    assert divergence(np.hstack([0.3 * p, 0.7 * r]), np.hstack([0.3 * q, 0.7 * s])) == pytest.approx(mean)


def test_pinsker():
    p, q = random_laws(0, 2), random_laws(1, 2)
    assert 0.9999 < (2 * info.total_variation(p, q) ** 2 / info.kl(p, q)).max() <= 1


def test_additivity():
    p, q, r, s = (random_laws(seed, 3) for seed in range(4))
    pr, qs = (np.einsum("ix,iy->ixy", a, b).reshape(-1, 9) for a, b in ((p, r), (q, s)))
    assert info.entropy(pr) == pytest.approx(info.entropy(p) + info.entropy(r))
    assert info.kl(pr, qs) == pytest.approx(info.kl(p, q) + info.kl(r, s))
    h2 = info.hellinger_squared
    assert 1 - h2(pr, qs) == pytest.approx((1 - h2(p, q)) * (1 - h2(r, s)))


@pytest.mark.parametrize("shift", [1e-6, 0.5, 3])
def test_gaussian_divergences(shift):
    found = [f(stats.norm(shift), stats.Normal()) for f in DIVERGENCES[:4]]
    exact = [shift**2 / 2, math.erf(shift / 8**0.5), -math.expm1(-(shift**2) / 8), math.expm1(shift**2)]
    assert found == pytest.approx(exact, rel=1e-7, abs=0)


@pytest.mark.parametrize("scale", [1.001, 1.3, 2.7, 40])
def test_total_variation_where_the_densities_cross(scale):
    crossing = math.log(scale) / (1 - 1 / scale)
    exact = math.exp(-crossing / scale) - math.exp(-crossing)
    assert info.total_variation(stats.expon(), stats.expon(scale=scale)) == pytest.approx(exact, rel=1e-9)


def test_awkward_distributions():
    arcsine, rare = stats.beta(0.5, 0.5), stats.rv_discrete(values=([0, 900], [1 - 1e-11, 1e-11]))
    assert info.kl(stats.norm(0), stats.norm(50)) == pytest.approx(1250)
    assert info.kl(arcsine, stats.uniform()) == pytest.approx(math.log(4 / math.pi), abs=1e-6)
    assert info.kl(stats.cauchy(0), stats.cauchy(2)) == pytest.approx(math.log(2))
    assert info.kl(stats.poisson(3), stats.poisson(4)) == pytest.approx(3 * math.log(0.75) + 1)
    assert info.kl(stats.uniform(0, 1 + 1e-9), stats.uniform()) == np.inf
    assert info.chi2(stats.norm(0, 1.3), stats.norm()) == pytest.approx(1 / (1.3 * 0.31**0.5) - 1)
    assert info.kl(stats.uniform(1, 1), stats.uniform(0, 4), "bits") == pytest.approx(2)
    assert info.kl(rare, stats.bernoulli(0.5)) == np.inf


def test_differential_entropy():
    assert info.differential_entropy(stats.uniform(0, 0.25), "bits") == pytest.approx(-2)
    assert info.differential_entropy(stats.multivariate_normal([0, 0])) == pytest.approx(
        1 + math.log(2 * math.pi)
    )


@pytest.mark.parametrize(
    ("family", "thetas", "exact"),
    [
        (lambda t: stats.norm(t, 3), [0, 1e-17, 1e4], lambda t: 1 / 9),
        (lambda t: stats.norm(0, t), [1e-6, 1e6], lambda t: 2 / t**2),
        (stats.laplace, [0.3], lambda t: 1),
        (stats.poisson, [0.01, 500], lambda t: 1 / t),
        (lambda t: [1 - t, t], [1e-6, 0.5, 0.999], lambda t: 1 / (t * (1 - t))),
        (lambda t: stats.norm(t * t), [0, 2], lambda t: 4 * t * t),
    ],
)
def test_fisher_information(family, thetas, exact):
    assert info.fisher_information(family, thetas) == pytest.approx(
        [exact(t) for t in thetas], rel=1e-5, abs=0
    )


def test_location_fisher_information():
    laws = [stats.norm(3, 2), stats.cauchy(), stats.gamma(5), stats.uniform(), stats.expon()]
    found = [info.location_fisher_information(law) for law in laws]
    assert found == pytest.approx([1 / 4, 1 / 2, 1 / 3, np.inf, np.inf])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: info.entropy([2, 3]), "between 0 and 1"),
        (lambda: info.entropy([0.5, np.nan]), "holds nan"),
        (lambda: info.entropy([[0.5, 0.5], [0.5, 0.4]]), "sums to 0.9"),
        (lambda: info.entropy([0.5, 0.5], "bit"), "Did you mean 'bits'"),
        (lambda: info.mutual_information([0.5, 0.5]), "table"),
        (lambda: info.kl([1], [0.5, 0.5]), "1 outcomes but q has 2"),
        (lambda: info.kl(stats.norm(), stats.poisson(1)), "all discrete or all continuous"),
        (lambda: info.kl(stats.norm(), stats.norm(0, -1)), "invalid parameters"),
        (lambda: info.kl(stats.cauchy(), stats.norm()), "may be infinite"),
        (lambda: info.chi2(stats.norm(0, 2**0.5), stats.norm()), "may be infinite"),
        (lambda: info.chi2(stats.uniform(), stats.beta(2, 2)), "may be infinite"),
        (lambda: info.kl(stats.laplace(0, 1), stats.laplace(0, 0.01)), "underflows"),
        (lambda: info.differential_entropy(stats.poisson(1)), "continuous"),
        (lambda: info.fisher_information(lambda t: stats.uniform(0, t), 1), "support depends"),
        (lambda: info.fisher_information(lambda t: stats.dgamma(0.8, t), 0.0), "not regular"),
        (lambda: info.location_fisher_information(stats.gamma(2)), "may be infinite"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(UsageError, match=message):
        call()


@pytest.mark.parametrize(
    ("p", "q"),
    [
        (stats.poisson(1), stats.binom(10_000, 1e-4)),
        (stats.binom(2001, 0.5), stats.binom(2000, 0.5)),
        (stats.norm(1e4, 100), stats.gamma(1e4)),
        (stats.norm(), stats.truncnorm(-50, 50)),
    ],
)
def test_mass_outside_the_support_makes_a_divergence_infinite_however_remote(p, q):
    assert info.kl(p, q) == info.chi2(p, q) == math.inf
    assert info.kl(q, p) < 1e-3


def test_a_support_that_is_wider_only_in_name_leaves_a_divergence_finite():
    assert info.kl(stats.binom(9, 0), stats.binom(2, 0.5)) == pytest.approx(math.log(4))
    assert info.kl(stats.uniform(0.1, 0.2), stats.uniform(0, 0.3)) == pytest.approx(math.log(1.5))


@pytest.mark.parametrize("centre", [0, 5])
def test_divergences_to_a_density_that_vanishes_at_one_point(centre):
    p, q = stats.laplace(centre), stats.dgamma(2, centre)  # q/p is the distance from the centre
    assert info.kl(p, q) == pytest.approx(np.euler_gamma, rel=1e-6)
    assert info.chi2(p, stats.dgamma(1.5, centre)) == pytest.approx(math.pi / 2 - 1, rel=1e-6)
    with pytest.raises(UsageError, match="may be infinite"):
        info.chi2(p, q)


@pytest.mark.parametrize("scale", [1e9, 1e15])
def test_fisher_information_of_a_shift_in_small_units(scale):
    found = info.fisher_information(lambda mean: stats.norm(mean, scale), [0, 1])
    assert found * scale**2 == pytest.approx([1, 1], rel=1e-6)
