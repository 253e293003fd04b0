import itertools
import math

import mpmath
import numpy as np
import pytest
from scipy import optimize, special, stats

from sim.model import Absent
from sim.problems.large_deviations import curves
from sim.problems.large_deviations.events import event_of, source_of

FLOWS = np.array([[0, 1, 2], [1, 5, 0.5], [2, 0.5, 1]])
P = FLOWS / FLOWS.sum(axis=1, keepdims=True)
STATIONARY = FLOWS.sum(axis=1) / FLOWS.sum()
VALUES = np.array([0.3, -0.1, 0.0])
CHAIN = {"transitions": tuple(map(tuple, P)), "values": tuple(VALUES)}


def exact(**point):
    return curves.exact(loss="exceeds", **point)


def close(expected, rel=1e-8):
    return pytest.approx(expected, rel=rel, abs=0)


@pytest.mark.parametrize(
    ("point", "tail", "exponent"),
    [
        ({"law": "normal", "mu": 1, "sigma": 2, "x": 3}, stats.norm.sf(10), 1 / 2),
        ({"law": "exponential", "mu": 2, "x": 6}, stats.gamma(100).sf(300), 2 - math.log(3)),
        ({"law": "poisson", "mu": 0.02, "x": 0.07}, stats.poisson(2).sf(6), 0.07 * math.log(3.5) - 0.05),
        (
            {"law": "bernoulli", "mu": 0.2, "x": 0.56},
            stats.binom(100, 0.2).sf(55),
            stats.entropy([0.56, 0.44], [0.2, 0.8]),
        ),
        ({"law": "bernoulli", "x": 1}, 2.0**-100, math.log(2)),
        (
            {"p": (0.25, 0.5, 0.25), "x": 1.5},
            stats.binom(200, 0.5).sf(149),
            2 * stats.entropy([3, 1], [1, 1]),
        ),
        ({"flip": 0.5, "x": 0.75}, stats.binom(100, 0.5).sf(74), stats.entropy([3, 1], [1, 1])),
    ],
)
def test_closed_forms(point, tail, exponent):
    assert exact(n=100, **point) == close(tail)
    assert curves.exponent(**point) == close(exponent)
    assert curves.upper_chernoff(n=100, **point).value == close(math.exp(-100 * exponent))


def test_many_values_on_a_lattice():
    p = tuple(stats.binom(8, 0.3).pmf(range(9)))
    assert exact(p=p, n=50, x=4) == close(stats.binom(400, 0.3).sf(199))
    assert "lattice" in exact(p=p, values=tuple(np.sqrt(range(9))), n=50, x=2).reason


def test_a_poisson_tail_at_a_large_total():
    n, total = 10**9, 10**9 + 200_000
    with mpmath.workdps(30):
        first = float(mpmath.exp(total * mpmath.log(n) - n - mpmath.loggamma(total + 1)))
    expected = first * (1 + np.cumprod(n / (total + np.arange(1, 300_000))).sum())
    assert exact(law="poisson", n=n, x=total / n) == close(expected)


@pytest.mark.parametrize("n", [1, 2, 7])
def test_a_chain_against_all_its_paths(n):
    paths = np.array(list(itertools.product(range(3), repeat=n)))
    chances = STATIONARY[paths[:, 0]] * P[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    sums = VALUES[paths].sum(axis=1)
    for x in (-0.2, 0.05, 0.1, 0.15):
        tail = chances[sums >= n * x - 1e-9].sum()
        assert exact(n=n, x=x, **CHAIN) == close(tail)
        for bound in (curves.upper_chernoff, curves.upper_hoeffding):
            assert bound(n=n, x=x, **CHAIN).value >= tail * (1 - 1e-9)
    centred = sums - n * STATIONARY @ VALUES
    assert source_of(**CHAIN).log_mgf(n, 3.0) == close(math.log(chances @ np.exp(3 * centred)))


def test_a_chains_bound_and_exponent_against_a_general_eigensolver():
    def log_root(t):
        return math.log(np.linalg.eigvals(P * np.exp(t * VALUES)).real.max())

    def least(f):
        return optimize.minimize_scalar(f, bounds=(0, 100), options={"xatol": 1e-9}).fun

    log_bound = least(lambda t: -20 * t * 0.1 + math.log(STATIONARY @ np.exp(t * VALUES)) + 19 * log_root(t))
    assert curves.upper_chernoff(n=20, x=0.1, **CHAIN).value == close(math.exp(log_bound))
    assert curves.exponent(x=0.1, **CHAIN) == close(-least(lambda t: log_root(t) - t * 0.1))
    assert curves.exponent(x=0.16, **CHAIN) == math.inf  # the best state cannot follow itself


def test_the_bare_exponent_is_no_bound_for_a_chain_that_alternates():
    point = {"flip": 0.99, "n": 3, "x": 2 / 3}
    assert exact(**point) == close(0.5)
    assert curves.asymptote(**point).value == pytest.approx(0.039, abs=5e-4)
    assert curves.upper_chernoff(**point).value >= 0.5
    assert curves.upper_hoeffding(**point).value >= 0.5


def test_a_slow_chain_pays_in_the_exponent():
    flip, x = 1e-5, 0.75
    # That of a two-state chain in continuous time.
    assert curves.exponent(flip=flip, x=x) == close(flip * (math.sqrt(x) - math.sqrt(1 - x)) ** 2, 1e-4)
    near = {"flip": 0.1, "x": 0.501}
    assert curves.hoeffding(**near).value == close(curves.exponent(**near), 1e-4)


def test_the_ends_of_the_range():
    assert curves.upper_chernoff(law="normal", n=5, x=-1).value == 1
    assert curves.exponent(law="bernoulli", x=0.5) == 0
    assert exact(law="bernoulli", n=5, x=1.1) == curves.upper_chernoff(law="bernoulli", n=5, x=1.1).value == 0
    assert isinstance(exact(law="normal", n=10_000, x=1), Absent)
    assert isinstance(curves.upper_chernoff(law="normal", n=10_000, x=1), Absent)


@pytest.mark.parametrize("alpha", [0.001, 0.05, 0.6])
@pytest.mark.parametrize(("p0", "p"), [((0.5, 0.3, 0.2), (0.2, 0.3, 0.5)), ((0.3, 0.7), (0.6, 0.4))])
def test_the_type_two_error_is_the_least_of_any_test(alpha, p0, p):
    samples = np.array(list(itertools.product(range(len(p)), repeat=4)))
    null, alternative = (np.array(law)[samples].prod(axis=1) for law in (p0, p))
    best = optimize.linprog(alternative, A_eq=[null], b_eq=[1 - alpha], bounds=(0, 1)).fun
    point = {"p0": p0, "p": p, "n": 4, "alpha": alpha}
    assert curves.exact(loss="type_two_error", **point) == close(best)
    assert 0 < event_of(**point).share <= 1


@pytest.mark.parametrize("alpha", [0.01, 0.5])
def test_the_chernoff_stein_exponent_is_the_kl_from_the_null(alpha):
    laws = {"p0": (0.5, 0.5), "p": (0.4, 0.6)}
    divergence = special.rel_entr(*laws.values()).sum()
    assert curves.exponent(**laws) == close(divergence)
    gaps = []
    for n in (250, 2500, 25_000):
        error = curves.exact(loss="type_two_error", n=n, alpha=alpha, **laws)
        gaps.append(abs(-math.log(error) / n / divergence - 1))
        assert abs(math.log(error / curves.asymptote_strassen(n=n, alpha=alpha, **laws).value)) < 3
    assert gaps[2] < gaps[1] < gaps[0]
    assert gaps[2] < 0.15
