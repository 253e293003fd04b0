import math

import pytest

import sim
from sim.problems import entropic_clt as clt

LAWS = ["uniform", "exponential", "gamma", "laplace", "logistic", "bimodal"]
D, J = "relative_entropy", "relative_fisher"


def test_a_study_falls_monotonically_under_its_bounds():
    spec = {"problem": "entropic_clt", "sweep": {"law": LAWS, "noise": [0, 0.1], "n": range(1, 10)}}
    results = sim.run(spec, jobs=1, quiet=True)
    assert set(results.checks.status) == {"holds"}
    assert set(results.checks.curve) == {"upper_poincare", "upper_monotone", "upper_log_sobolev"}
    exact = results.theory.query("curve == 'exact'")
    assert len(exact) == 6 * 2 * 9 * 2
    infinite = exact[exact.value == math.inf]
    assert set(zip(infinite.law, infinite.noise, infinite.n, infinite.loss, strict=True)) == {
        (law, 0, n, J) for law in ("uniform", "exponential") for n in (1, 2)
    }


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("loss", [D, J])
@pytest.mark.parametrize("noise", [0, 0.5])
def test_the_asymptote_is_reached(law, loss, noise):
    point = {"law": law, "n": 10**9, "loss": loss, "noise": noise}
    assert clt.exact(**point).value / clt.asymptote(**point).value == pytest.approx(1, abs=1e-6)


def test_gamma_sums_stay_gamma():
    assert clt.exact(law="gamma", shape=3, n=5, loss=J).value == pytest.approx(2 / 13)
    assert clt.asymptote(law="gamma", shape=3, n=5, loss=D).value == pytest.approx(4 / 3 / (12 * 5))


def test_the_poincare_bound_fails_without_the_variance():
    first, second = (clt.exact(law="uniform", n=n, loss=D).value for n in (1, 2))
    constant, variance = 1 / math.pi**2, 1 / 12  # of Uniform(0, 1)
    bound = clt.upper_poincare(law="uniform", n=2, loss=D).value
    assert bound == pytest.approx(2 * constant * first / (2 * constant + variance))
    assert second <= bound
    assert 2 * constant * first / (2 * constant + 1) > second


def test_an_infinite_start_gives_no_poincare_bound():
    assert "infinite" in clt.upper_poincare(law="uniform", n=5, loss=J).reason
