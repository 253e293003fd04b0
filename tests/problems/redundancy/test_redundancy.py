import itertools
import math

import mpmath
import numpy as np
import pytest
from scipy import special, stats

import sim
from sim.errors import ShapeError
from sim.problems.redundancy import capacity, codes, curves, predictive_kl


def run(sweep, **rest):
    return sim.run({"problem": "redundancy", "sweep": sweep, **rest}, jobs=1, quiet=True)


def exact(p, n, estimator="jeffreys", loss="redundancy", beta=0.5):
    return curves.exact(np.array(p), n, loss, estimator, beta)


def counts_of_all_sequences(K, n):
    return np.array([np.bincount(each, minlength=K) for each in itertools.product(range(K), repeat=n)])


@pytest.mark.parametrize(
    ("n", "q", "nats"), [(10, 0.3, 0.871455044), (100, 0.3, 2.02802223), (100, 0, 2.87620003)]
)
def test_reference_values(n, q, nats):
    assert exact([q, 1 - q], n) == pytest.approx(nats, rel=1e-8)


@pytest.mark.parametrize("name", ["jeffreys", "uniform", "mixture", "plug_in"])
@pytest.mark.parametrize("p", [(0.2, 0.2, 0.6), (0.0, 0.1, 0.9), (1.0, 0.0, 0.0)])
def test_codes_obey_kraft_and_have_their_exact_redundancy(name, p):
    counts = counts_of_all_sequences(3, 5)
    lengths = getattr(codes, name)(counts, 3, 5, *[0.2] * (name == "mixture"))[:, 0]
    chances = np.prod(np.array(p) ** counts, axis=1)
    assert np.exp(-lengths).sum() <= 1 + 1e-12
    assert exact(p, 5, name, beta=0.2) == pytest.approx(chances @ lengths - special.entr(chances).sum())


def test_the_next_symbols_law_is_the_mixtures_own():
    before, after = (codes.mixture(np.array([each]), 3, sum(each), 0.7)[0] for each in ([2, 0, 5], [2, 1, 5]))
    assert before[2] == pytest.approx(math.exp(before[0] - after[0]))
    code = capacity.solved(6).code
    assert np.exp(-code[:, 0]) @ special.comb(6, np.arange(7)) == pytest.approx(1)
    # Both are the chance of a given sequence of 7 with k + 1 of the first symbol.
    assert np.exp(-code[:-1, 0]) * code[:-1, 1] == pytest.approx(np.exp(-code[1:, 0]) * code[1:, 2])


@pytest.mark.parametrize("n", [1, 40, 3000, 10**9])
def test_the_chain_rule(n):
    p = [0.02, 0.28, 0.7]
    step = exact(p, n + 1, "uniform") - exact(p, n, "uniform")
    assert step == pytest.approx(exact(p, n, "uniform", "predictive_kl"), rel=1e-7, abs=1e-10)
    if n <= 40:
        assert curves.chain_rule(np.array(p), n, "uniform", 0.5) == pytest.approx(exact(p, n, "uniform"))


def test_a_strided_sum_against_the_whole_one():
    n, q, half = 400, mpmath.mpf(0.3), mpmath.mpf(0.5)
    terms = ((q**k * (1 - q) ** (n - k), mpmath.beta(k + half, n - k + half), k) for k in range(n + 1))
    whole = sum(mpmath.binomial(n, k) * p * mpmath.log(p * mpmath.pi / beta) for p, beta, k in terms)
    assert exact([0.3, 0.7], n) == pytest.approx(float(whole), rel=1e-10)


def test_the_limits_at_a_billion_symbols():
    p, n = np.array([0.1, 0.3, 0.6]), 10**9
    for name in ("jeffreys", "uniform", "mixture"):
        assert exact(p, n, name, beta=3) == pytest.approx(curves.clarke_barron(p, n, name, 3), abs=1e-6)
        assert exact(p, n, name, "predictive_kl", 3) == pytest.approx(2 / (2 * n), rel=1e-6)
    assert curves.bayes(3, n).value == pytest.approx(curves.capacity_asymptote(3, n), abs=1e-3)


@pytest.mark.parametrize("K", [2, 5])
def test_jeffreys_is_not_minimax_at_a_vertex(K):
    vertex = exact(np.eye(K)[0], 10**9)
    assert vertex - curves.capacity_asymptote(K, 10**9) == pytest.approx((K - 1) / 2 * math.log(2 * math.e))
    assert [curves.vertex_asymptote(K, 10**9), curves.at_vertex(K, 10**9, "jeffreys", 1)] == pytest.approx(
        [vertex] * 2
    )


@pytest.mark.parametrize(("K", "n"), [(2, 1), (2, 500), (3, 20), (50, 7), (200, 3000), (10**6, 10)])
def test_jeffreys_information_against_the_beta_binomial(K, n):
    k = np.arange(n + 1)
    saving = stats.betabinom(n, 0.5, (K - 1) / 2).pmf(k) @ (special.gammaln(k + 0.5) - special.gammaln(0.5))
    entropy = special.digamma(K / 2 + 1) - special.digamma(1.5)
    length = np.log(K / 2 + k[:-1]).sum() - K * saving
    assert curves.bayes(K, n).value == pytest.approx(length - n * entropy, rel=2e-7)


@pytest.mark.parametrize(("n", "known"), [(1, math.log(2)), (2, math.log(17 / 8)), (30, None), (300, None)])
def test_the_capacitys_bracket(n, known):
    solution, biases = capacity.solved(n), np.sin(np.linspace(0, np.pi / 2, 1777)) ** 2
    mean_lengths = stats.binom.pmf(np.arange(n + 1), n, biases[:, None]) @ solution.code[:, 0]
    worst = (mean_lengths - n * (special.entr(biases) + special.entr(1 - biases))).max()
    assert (
        curves.bayes(2, n).value
        < solution.lower
        <= (known or worst)
        <= solution.upper
        < solution.lower + 0.01
    )
    assert worst <= solution.upper


@pytest.mark.parametrize("sampling", ["summary", "raw"])
def test_measurements_match_the_curves(sampling):
    results = run(
        {"K": [2, 5], "n": 20},
        estimators=["jeffreys", "uniform", "plug_in", "least_favourable"],
        loss=["redundancy", "predictive_kl"],
        sampling=sampling,
    )
    checks = results.checks.query(
        "truth != 'point_mass' and (loss == 'redundancy' or estimator != 'plug_in')"
    )
    assert set(checks.status) == {"holds"}
    assert {"exact", "exact_chain_rule", "bayes", "capacity", "upper_capacity"} <= set(checks.curve)
    # At a point mass the loss is constant, which no statistical check can judge.
    vertex = results.theory.query("curve == 'exact' and truth == 'point_mass'").merge(results.risk)
    assert len(vertex) == 13
    assert list(vertex.risk) == pytest.approx(list(vertex.value), abs=1e-12)


def test_a_users_code_may_return_its_length_alone():
    sweep = {"K": 2, "n": 10, "q": 0.3}
    (row,) = run(sweep, estimators=[lambda x: len(x) * math.log(2)], replicates=2000).risk.itertuples()
    assert abs(row.risk - 10 * stats.entropy([0.3, 0.7], [0.5, 0.5])) < 4.5 * row.se
    with pytest.raises(ShapeError, match="K \\+ 1 numbers"):
        predictive_kl(np.ones((4, 2)), np.ones((4, 3)))


@pytest.mark.parametrize("name", ["jeffreys", "plug_in"])
@pytest.mark.parametrize("K", [2, 5])
def test_one_uniform_symbol_has_no_redundancy(K, name):
    assert 0 <= exact([1 / K] * K, 1, name) < 1e-14
