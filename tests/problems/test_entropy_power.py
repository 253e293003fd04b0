import math

import numpy as np
import pytest
from scipy import stats

import sim
from sim.errors import SpecError
from sim.problems import entropy_power as power

N, FISHER = "entropy_power", "inverse_fisher"
COLLECTIONS = ["singletons", "leave_one_out", "windows", "cyclic_windows", "all_subsets"]


def run(sweep):
    return sim.run({"problem": "entropy_power", "sweep": sweep}, jobs=1, quiet=True)


def test_the_inequalities_hold_for_every_law_and_collection():
    laws = ["normal", "uniform", "exponential", "gamma", "logistic", "bimodal"]
    checks = run({"law": laws, "collection": COLLECTIONS, "m": 3, "n": 4, "growth": [1, 2]}).checks
    assert set(checks.status) == {"holds"}
    assert (checks.curve == "madiman_barron").sum() == 6 * 5 * 2 * 2


@pytest.mark.parametrize("loss", [N, FISHER])
@pytest.mark.parametrize("collection", COLLECTIONS)
def test_normals_give_equality_just_for_balanced_collections(loss, collection):
    point = {"law": "normal", "variances": (1.0, 2.0, 4.0, 8.0), "loss": loss}
    assert power.exact(**point).value == pytest.approx(15)
    expected = (3 + 6 + 12) / 2 if collection == "windows" else 15
    assert power.madiman_barron(**point, collection=collection, m=2).value == pytest.approx(expected)


@pytest.mark.parametrize("collection", COLLECTIONS)
@pytest.mark.parametrize("m", [1, 2, 4, 5])
def test_equal_terms_need_no_list_of_subsets(collection, m):
    point = {"law": "uniform", "n": 5, "loss": N, "collection": collection, "m": m}
    listed = power.madiman_barron(**point, growth=1 + 1e-9).value
    assert power.madiman_barron(**point).value == pytest.approx(listed, rel=1e-7)


def test_a_collection_of_ones_own():
    theory = run({"law": "gamma", "shape": 4, "subsets": [[1, 1, 0], [0, 1, 1], [0, 1, 0], [1, 0, 0]]}).theory
    value = theory.set_index(["loss", "curve"]).value

    def powers(terms):
        return math.exp(2 * stats.gamma(4 * terms, scale=1 / 2).entropy()) / (2 * math.pi * math.e)

    assert value[N, "exact"] == pytest.approx(powers(3))
    assert value[N, "madiman_barron"] == pytest.approx((2 * powers(2) + 2 * powers(1)) / 3)
    assert value[FISHER, "exact"] == pytest.approx((12 - 2) / 4)
    assert value[FISHER, "madiman_barron"] == pytest.approx((2 * (8 - 2) + 2 * (4 - 2)) / 4 / 3)


def test_an_infinite_fisher_information_has_the_inverse_zero():
    assert power.exact(law="uniform", n=2, loss=FISHER).value == 0


@pytest.mark.parametrize("collection", ["windows", "cyclic_windows", "all_subsets"])
@pytest.mark.parametrize("m", [1, 2, 4])
def test_the_overlap_is_the_sharp_constant_of_the_variance_drop_lemma(collection, m):
    """The worst centred g_S give the top eigenvalue of the sum of the centred conditional expectations."""
    n, p = 5, np.array([0.3, 0.7])
    average = np.outer(np.sqrt(p), np.sqrt(p))

    def expectation(given):
        operator = np.ones((1, 1))
        for index in range(n):
            operator = np.kron(operator, np.eye(2) if index in given else average)
        return operator

    subsets = power.members(n, collection, m)
    total = sum(expectation(subset) - expectation(()) for subset in subsets)
    assert np.linalg.eigvalsh(total)[-1] == pytest.approx(power.overlap(subsets))


def smoothed(law, t, loss):
    """Of X + sqrt(t) Z."""
    return power.exact(law=law, noise=t, variances=(1 + t,), loss=loss).value


@pytest.mark.parametrize("law", ["uniform", "exponential", "laplace", "bimodal"])
@pytest.mark.parametrize("t", [0.05, 1.0])
def test_de_bruijns_identity(law, t):
    step = 1e-3 * t
    slope = math.log(smoothed(law, t + step, N) / smoothed(law, t - step, N)) / 2 / (2 * step)
    assert slope == pytest.approx(1 / smoothed(law, t, FISHER) / 2, rel=1e-5)


@pytest.mark.parametrize(
    ("law", "prior", "end"),
    [("uniform", stats.uniform(0, 12**0.5), 12**0.5), ("gamma", stats.gamma(3, scale=3**-0.5), 20)],
)
def test_fisher_information_is_one_less_the_mmse(law, prior, end):
    nodes, weights = np.polynomial.legendre.leggauss(100)
    x = (nodes + 1) * end / 2
    y, step = np.linspace(-8, end + 8, 400, retstep=True)
    joint = weights * end / 2 * prior.pdf(x) * stats.norm.pdf(y[:, None] - x) * step
    posterior_mean = joint @ x / joint.sum(axis=1)
    mmse = np.sum(joint * (x - posterior_mean[:, None]) ** 2)
    assert 1 / smoothed(law, 1.0, FISHER) == pytest.approx(1 - mmse, rel=1e-7)


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        ({}, "number of terms"),
        ({"n": 3, "variances": [1, 2]}, "n is 3, the length of variances is 2"),
        ({"variances": [1, 2], "growth": 2}, "not both"),
        ({"subsets": [[1, 2]]}, "only 0 and 1"),
        ({"subsets": [[1, 1], [0, 0]]}, "only 0 and 1"),
        ({"subsets": [[1, 1]], "collection": "singletons"}, "not both"),
        ({"n": 3, "collection": "windows"}, "needs m"),
        ({"n": 3, "m": 2}, "give collection"),
        ({"n": 3, "collection": "windows", "m": 4}, "4 of the 3"),
        ({"n": 1, "collection": "leave_one_out"}, "0 of the 1"),
        ({"n": 60, "growth": 1.1, "collection": "all_subsets", "m": 30}, "more than 1000 subsets"),
        ({"n": 1e9, "growth": 1.1}, "at most 100 terms"),
    ],
)
def test_bad_input_is_refused(sweep, cause):
    with pytest.raises(SpecError, match=cause):
        run({"law": "uniform", **sweep})
