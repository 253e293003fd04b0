"""The searches, run against curves whose answers are known, with noise drawn here."""

import functools
import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special

from sim.analysis.atoms import discrete
from sim.analysis.crossing import find_crossing
from sim.analysis.estimate import Estimate
from sim.analysis.extremum import find_extremum
from sim.analysis.intervals import estimate
from sim.tally import Tally

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(120)


def argmax_error(mu, d=256):
    return min(1.0, WEIGHTS @ -np.expm1((d - 1) * special.log_ndtr(NODES + mu)) / WEIGHTS.sum())


def coin_misses(n, eps):
    """P(TV >= eps) for the empirical law of n fair coins."""
    k = math.ceil(n * (0.5 + eps) - 1e-9)
    return min(1.0, 2 * special.bdtrc(k - 1, n, 0.5)) if k <= n else 0.0


def hodges(theta, n):
    """The mean and the standard deviation of the squared error."""
    a, b = (-(n**-0.25) - theta) * n**0.5, (n**-0.25 - theta) * n**0.5
    at_a, at_b = (math.exp(-z * z / 2) / math.sqrt(2 * math.pi) for z in (a, b))
    inside = special.ndtr(b) - special.ndtr(a)
    second = inside - b * at_b + a * at_a
    fourth = 3 * second - b**3 * at_b + a**3 * at_a
    risk = theta**2 * inside + (1 - second) / n
    return risk, math.sqrt(max(theta**4 * inside + (3 - fourth) / n**2 - risk**2, 0))


def binomial(risk):
    def measure(rng, at, count, earlier):
        held = earlier.replicates if earlier else 0
        ones = (round(earlier.value * held) if earlier else 0) + int(rng.binomial(count - held, risk(*at)))
        low = special.betaincinv(ones, count - ones + 1, 0.025) if ones else 0.0
        high = special.betaincinv(ones + 1, count - ones, 0.975) if ones < count else 1.0
        return Estimate(ones / count, math.sqrt(ones * (count - ones) / count**3), low, high, count, None)

    return measure


def normal(risk, spread=None):
    """The spread is the risk itself, unless it is given."""

    def measure(rng, at, count, earlier):
        mean = risk(*at)
        if mean is None:
            return None
        if not math.isfinite(mean):
            return Estimate(mean, math.nan, mean, mean, count, None)
        deviation = (spread or risk)(*at)
        held, total = (earlier.replicates, earlier.value * earlier.replicates) if earlier else (0, 0)
        value = (total + rng.normal((count - held) * mean, deviation * math.sqrt(count - held))) / count
        se = deviation / math.sqrt(count)
        return Estimate(value, se, value - 1.96 * se, value + 1.96 * se, count, None)

    return measure


def simulated(losses, **options):
    tallies = {}

    def measure(rng, at, count, earlier):
        held = earlier.replicates if earlier else 0
        tally = Tally.of(losses(rng, count - held, *at), held, sketch="statistic" in options)
        tallies[at] = tallies[at] + tally if earlier else tally
        return estimate(tallies[at], **options)

    return measure


def run(search, measure, seed=0):
    rng, seen, answers = np.random.default_rng(seed), {}, None
    for _ in range(300):
        try:
            probes = search.send(answers)
        except StopIteration as stop:
            result = stop.value
            break
        for probe in probes:
            seen[probe.at] = measure(rng, probe.at, probe.replicates, seen.get(probe.at))
        answers = [seen[probe.at] for probe in probes]
    else:
        raise AssertionError("the search does not end")
    assert result.replicates == sum(e.replicates for e in seen.values() if e)
    return result, seen


def solve(measure, target, seed=0, **options):
    defaults = {"low": 0, "high": math.inf, "start": None, "whole": False, "budget": 10**8}
    return run(find_crossing(target, **defaults | options), measure, seed)[0]


def assert_covers(found, truth, conservative=False):
    rate = np.mean([c.low <= truth <= c.high for c in found])
    slack = 4 * math.sqrt(0.95 * 0.05 / len(found))
    assert 0.95 - slack <= rate <= (1 if conservative else 0.95 + slack)


def test_argmax_threshold_covers_at_a_fifth_of_the_cost_of_a_grid():
    truth = optimize.brentq(lambda mu: argmax_error(mu) - 0.1, 1, 9)
    found = [solve(binomial(argmax_error), 0.1, seed) for seed in range(400)]
    assert_covers(found, truth)
    assert all(0.99 * c.value <= c.low < c.high <= 1.01 * c.value and c.decreasing for c in found)
    errors = np.array([c.value - truth for c in found])
    assert abs(errors.mean()) < 4 * errors.std() / 20
    # Interpolation leaves two thirds of one grid point's variance, on average over the root's place.
    slope = (argmax_error(truth + 1e-4) - argmax_error(truth - 1e-4)) / 2e-4
    grid = 30 * (2 / 3) * 0.1 * 0.9 / slope**2 / np.mean(errors**2)
    assert np.mean([c.replicates for c in found]) < grid / 5


def tilted_tail(rng, size, x):
    z = rng.normal(x, 1, size)
    return (z > x) * np.exp(x * x / 2 - x * z)


def quantile_losses(rng, size, x):
    return rng.exponential(1 / x**2, size)


@pytest.mark.parametrize(
    ("measure", "target", "truth", "options"),
    [
        (binomial(lambda x: special.ndtr(-300 * math.log(x / 7))), 0.5, 7, {}),
        (normal(lambda x: x**-0.1), 0.5, 1024, {}),
        (normal(lambda x: x * x), 0.09, 0.3, {"start": 50}),
        (binomial(lambda x: special.ndtr(x + 4)), 0.5, -4, {"low": -math.inf}),
        (binomial(lambda x: math.exp(-x)), 1e-4, math.log(1e4), {}),
        (normal(lambda x: 1 / x if 60 < x < 110 else None), 0.01, 100, {}),
        (normal(lambda x: 1 / x if x > 3 else math.inf), 0.25, 4, {}),
        (simulated(tilted_tail, weighted=True), 1e-9, -special.ndtri(1e-9), {"start": 150}),
        (simulated(quantile_losses, statistic=0.9), math.log(10) / 9, 3, {}),
    ],
    ids=["steep", "flat", "rising", "negative", "rare", "walled", "infinite", "importance", "quantile"],
)
def test_other_curves(measure, target, truth, options):
    found = [solve(measure, target, seed, **options) for seed in range(25)]
    assert_covers(found, truth)
    assert all(c.high - c.low <= 0.0201 * abs(c.value) for c in found)


@pytest.mark.parametrize("root", [2.7, 45.5, 54321.5])
def test_whole_values(root):
    found = [solve(normal(lambda n: root / n), 1, seed, low=1, whole=True) for seed in range(20)]
    assert_covers(found, math.ceil(root), conservative=True)
    assert all(type(c.value) is int and c.high - c.low <= 0.02 * c.value for c in found)


def test_whole_values_at_the_edges():
    assert solve(normal(lambda d: d / 7.5), 1, low=1, whole=True).value == 7
    assert solve(normal(lambda n: 0.1 / n), 1, low=1, whole=True).value == 1
    even = solve(normal(lambda n: None if n % 2 else 7 / n), 1, low=1, whole=True)
    assert (even.value, even.high) == (8, 8)
    tie = solve(normal(lambda n: 1 / n), 0.1, low=1, whole=True, budget=10**6)
    assert (tie.low, tie.high) == (10, 11)
    assert "at 10 cannot be told from the target" in tie.note


@pytest.mark.parametrize(("eps", "jagged"), [(0.2, False), (0.1, False), (0.05, False), (0.02, True)])
def test_the_first_tooth_of_a_sawtooth_is_found(eps, jagged):
    risk = functools.cache(lambda n: coin_misses(n, eps))
    truth = next(n for n in range(1, 9999) if risk(n) <= 0.1)
    found = [solve(binomial(risk), 0.1, seed, low=1, whole=True, jagged=jagged) for seed in range(10)]
    assert_covers(found, truth, conservative=True)
    assert sum("not monotone" in c.note for c in found) >= 7


def test_fine_teeth_are_expected_where_losses_repeat():
    risk = functools.cache(lambda n: coin_misses(n, 0.01))
    truth = next(n for n in range(1, 9999) if risk(n) <= 0.1)

    def measure(*arguments):
        return discrete(binomial(risk)(*arguments))

    options = {"low": 1, "whole": True, "budget": 10**7}
    found = [solve(measure, 0.1, seed, **options) for seed in range(30)]
    assert_covers(found, truth, conservative=True)
    assert solve(measure, 0.1, smooth=True, **options) == solve(binomial(risk), 0.1, **options)


@pytest.mark.parametrize(("n", "jagged"), [(100, False), (3000, True)])
def test_a_step_is_found(n, jagged):
    truth = next(k for k in range(n) if 2 * special.bdtrc(k, n, 0.5) <= 0.1) / n - 0.5
    measure = binomial(lambda eps: coin_misses(n, eps))
    found = [solve(measure, 0.1, seed, high=1, jagged=jagged) for seed in range(30)]
    assert_covers(found, truth, conservative=True)


@pytest.mark.parametrize("budget", [10, 500, 4000, 20000])
def test_the_budget_is_kept(budget):
    found = solve(normal(lambda x: 1 / x), 0.01, budget=budget)
    assert found.replicates <= budget
    assert "budget" in found.note
    assert math.isnan(found.value) if budget <= 500 else abs(found.value - 100) < 5 * found.se


def test_a_target_that_is_never_crossed():
    found = solve(normal(lambda x: 1 / x, lambda x: 0), 0.01, low=2, high=50)
    assert math.isnan(found.value)
    assert "never crossed: from 2 to 50 the risk lies between 0.02 and 0.5" in found.note
    search = find_crossing(0.1, low=1, high=math.inf, start=None, whole=True, budget=10**8)
    found, seen = run(search, normal(lambda n: 0.5 + 5 / n))
    assert "never crossed" in found.note
    assert max(seen) < (1e9,)
    assert "valid" in solve(normal(lambda x: None), 1).note


def peak(measure, bounds, seed=0, **options):
    plain = [False] * len(bounds)
    options = {"maximise": True, "whole": plain, "log": plain, "replicates": 10_000} | options
    return run(find_extremum(bounds, **options), measure, seed)[0]


def test_failures_stop_a_search_and_doubts_are_passed_on():
    def altered(**changes):
        return lambda *arguments: replace(normal(lambda x: 1 / x)(*arguments), **changes)

    found, top = solve(altered(failed=2), 0.1), peak(altered(failed=2), [(1, 2)])
    assert math.isnan(found.value + top.at[0])
    assert min(found.failed, top.failed) >= 2
    assert "not a number" in solve(altered(value=math.nan), 0.1).note
    doubted = altered(trusted=False, note="heavy")
    assert "heavy" in solve(doubted, 0.1).note
    assert "heavy" in peak(doubted, [(1, 2)]).note


def bell(x, centre, width):
    return math.exp(-(((x - centre) / width) ** 2) / 2)


def assert_near_the_top(risk, spread, bounds, top, runs=10, **options):
    found = [peak(normal(risk, spread), bounds, seed, **options) for seed in range(runs)]
    assert np.mean([abs(top - risk(*e.at)) / (spread(*e.at) / 100) for e in found]) < 1
    assert np.mean([e.replicates for e in found]) < 60 * 10_000 * len(bounds)
    return found


@pytest.mark.parametrize("n", [100, 1e6, 1e10])
def test_the_peak_of_hodges(n):
    top = max(hodges(theta, n)[0] for theta in np.linspace(0.8, 1, 4001) * n**-0.25)
    assert n > 100 or top == pytest.approx(0.0558, abs=1e-4)
    assert_near_the_top(lambda theta: hodges(theta, n)[0], lambda theta: hodges(theta, n)[1], [(0, 1)], top)


@pytest.mark.parametrize(
    ("risk", "dimension", "top"),
    [
        (lambda x: 1 + 0.3 * bell(x, 0.6173, 0.004), 1, 1.3),
        (lambda x: bell(x, 0.25, 0.1) + 1.04 * bell(x, 0.8125, 0.005), 1, 1.04),
        (lambda x: 3 * x if x < 0.7123 else None, 1, 3 * 0.7123),
        (lambda x, y: 2 * bell(x + y, 1, 0.05) * bell(x - y, 0.2, 0.3), 2, 2),
        (lambda *x: 2 * math.prod(map(bell, x, (0.2, 0.5, 0.7, 1), [0.25] * 4)), 4, 2),
    ],
    ids=["bump", "rivals", "wall", "ridge", "four"],
)
def test_other_peaks(risk, dimension, top):
    assert_near_the_top(risk, lambda *x: 1, [(0, 1)] * dimension, top, runs=10 // dimension)


def test_tuning_a_whole_parameter():
    def risk(k):
        return k / 100 + 0.5 / k

    options = {"maximise": False, "whole": [True], "log": [True]}
    found = assert_near_the_top(risk, risk, [(1, 1000)], risk(7), **options)
    assert all(type(e.at[0]) is int for e in found)


def test_tuning_on_shared_draws():
    for seed in range(5):
        x = np.random.default_rng(seed).normal(1, 1, 20_000)

        def measure(rng, at, count, earlier, x=x):
            return estimate(Tally.of((at[0] * x[:count] - 1) ** 2))

        (c,) = peak(measure, [(0.01, 10)], maximise=False, log=[True], replicates=2000).at
        assert c**2 + (1 - c) ** 2 - 0.5 < math.sqrt(3 / 8 / 2000)


def test_notes_on_a_peak():
    edge = peak(normal(lambda x: x, lambda x: 0), [(0.1, 0.7)])
    assert (edge.at, edge.note) == ((0.7,), "on the boundary of the range")
    assert "flat" in peak(binomial(lambda x: 0), [(0, 1)]).note
    assert "infinite" in peak(normal(lambda x: math.inf if x > 0.5 else 1), [(0, 1)]).note
    assert "valid" in peak(normal(lambda x: None), [(0, 1)]).note
    fixed = peak(normal(lambda x, y: 1 + x), [(0, 1), (3, 3)], whole=[True, True])
    assert fixed.at == (1, 3)
