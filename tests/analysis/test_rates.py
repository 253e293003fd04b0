import math
from collections import Counter
from dataclasses import replace
from math import log, sqrt

import numpy as np
import pytest

from sim.analysis.intervals import estimate, from_interval
from sim.analysis.paths import Observation
from sim.analysis.rates import judge_rate
from sim.tally import Tally

DECADES = [10, 100, 1000, 10_000]
DIMENSIONS = [16, 128, 1024, 8192, 100_000]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def observe(rng, free, risk, claim, plain=None, noise=0.005, tied=None):
    value = risk * math.exp(noise * rng.normal())
    measured = from_interval(value, value * math.exp(-1.96 * noise), value * math.exp(1.96 * noise), 1000)
    return Observation(free, free | (tied or {}), measured, claim, plain or claim, object())


def line(rng, sizes, risk, claim, plain=None, noise=0.005, axis="n"):
    return [observe(rng, {axis: n}, risk(n), claim(n), plain and plain(n), noise) for n in sizes]


def judge(observations, names="ndK", limit=None, **options):
    return judge_rate(observations, limit=limit or {}, names=frozenset(names), **options)


def verdicts(rng, *arguments, runs=100, **options):
    return Counter(judge(line(rng, *arguments, **options))[0].verdict for _ in range(runs))


@pytest.mark.parametrize(
    ("claim", "plain", "expected"),
    [
        (lambda d, n: d / n, None, {"d": "consistent", "n": "consistent"}),
        (lambda d, n: d / sqrt(n), None, {"d": "consistent", "n": "inconsistent"}),
        (lambda d, n: sqrt(d) / n, None, {"d": "inconsistent", "n": "consistent"}),
        (lambda d, n: d * log(n) / n, lambda d, n: d / n, {"d": "consistent", "n": "inconclusive"}),
    ],
)
def test_sample_mean(rng, claim, plain, expected):
    grid = [(d, n) for d in (1, 8, 64) for n in (10, 100, 1000)]
    fits = []
    for _ in range(30):
        fits += judge(
            [
                observe(rng, {"d": d, "n": n}, d / n, claim(d, n), plain and plain(d, n), sqrt(2e-4 / d))
                for d, n in grid
            ]
        )
    found = Counter(fit.verdict for fit in fits if fit.verdict != expected[fit.variable])
    assert len(fits) == 180
    assert set(found) <= {"inconclusive"}
    assert found.total() <= 8


@pytest.mark.parametrize("sizes", [DECADES[:3], np.geomspace(10, 1e4, 9)])
def test_exponent_intervals_cover(rng, sizes):
    fits = [judge(line(rng, sizes, sqrt, sqrt))[0] for _ in range(1200)]
    share = np.mean([fit.ci_low <= 0.5 <= fit.ci_high for fit in fits])
    assert share == pytest.approx(0.95, abs=4 * sqrt(0.95 * 0.05 / 1200))


@pytest.mark.parametrize("noise", [0.03, 0.003, 1e-6])
@pytest.mark.parametrize(
    ("risk", "claim"),
    [
        ({10: 1, 100: 10**0.87, 1000: 10**1.79, 10_000: 10**2.75}.get, float),
        (lambda n: n + 30 * sqrt(n), float),
        (lambda n: n + 3 * n**0.75, float),
        (lambda n: min(1, sqrt(3000 / n)), lambda n: sqrt(3000 / n)),
        (lambda n: 1.0, lambda n: sqrt(1e6 / n)),
        (lambda n: min(1, sqrt(n / 100)), lambda n: sqrt(n / 100)),
    ],
    ids=["k-ary", "second-order", "slow", "leaves ceiling", "at ceiling", "meets ceiling"],
)
def test_true_claims_are_not_refuted(rng, risk, claim, noise):
    assert verdicts(rng, DECADES, risk, claim, noise=noise, runs=60)["inconsistent"] <= 1


def test_an_early_regime_is_dropped(rng):
    sizes = np.geomspace(1, 1e5, 6)
    (fit,) = judge(line(rng, sizes, lambda n: min(1, 100 / n), lambda n: 1 / n))
    assert fit.verdict == "consistent"
    assert "from n = 100 on" in fit.note


def test_a_floor_is_found(rng):
    assert verdicts(rng, DECADES, lambda n: 1 / n + 3e-5, lambda n: 1 / n)["consistent"] == 0
    assert verdicts(rng, DECADES, lambda n: 1.0, lambda n: 1 / n)["inconsistent"] > 90


def test_a_floor_that_only_just_shows_raises_a_doubt(rng):
    found = verdicts(rng, DECADES, lambda n: 1 / n + 1e-5, lambda n: 1 / n, noise=0.014, runs=300)
    assert found["consistent"] <= 6


def test_a_narrow_gap_is_refuted_only_by_precise_points(rng):
    assert (
        verdicts(rng, DECADES, lambda n: n + 30 * n**0.75, float, noise=0.02, runs=300)["inconsistent"] <= 8
    )
    assert verdicts(rng, DECADES, lambda n: n**0.8, float, noise=0.003)["inconsistent"] > 90


@pytest.mark.parametrize(("replicates", "verdict"), [(100, "inconclusive"), (2000, "consistent")])
def test_a_constant_loss_counts_once_it_is_well_seen(rng, replicates, verdict):
    points = [
        each._replace(estimate=estimate(Tally.of(np.full(replicates, 3 * each.claim))))
        for each in line(rng, DECADES, float, float)
    ]
    assert judge(points)[0].verdict == verdict


def test_log_factors(rng):
    def threshold(d):
        return sqrt(2 * log(d)) + 1

    right = (DIMENSIONS, threshold, lambda d: sqrt(log(d)), lambda d: 1)
    found = verdicts(rng, *right)
    assert found["inconsistent"] == 0
    assert found["consistent"] > 85
    (fit,) = judge(line(rng, *right, noise=1e-4))
    assert fit.expected_log_power == 0.5
    assert "constants fade slowly" in fit.note
    assert fit.log_power == pytest.approx(0.5 * (1 - 1 / threshold(30_000)), abs=0.01)
    assert verdicts(rng, DIMENSIONS, threshold, lambda d: 1)["consistent"] == 0
    assert verdicts(rng, DIMENSIONS, threshold, log, lambda d: 1)["consistent"] == 0
    assert verdicts(rng, [1e9, 1e11, 1e13], float, lambda n: n * log(n), float)["consistent"] == 0


@pytest.mark.parametrize(
    ("side", "axis", "sizes", "verdict"),
    [
        ("at_most", "n", DECADES, "consistent"),
        ("at_least", "n", DECADES, "inconsistent"),
        ("at_most", "eps", [0.1, 0.01, 0.001], "inconsistent"),
        ("at_least", "eps", [0.1, 0.01, 0.001], "consistent"),
    ],
)
def test_one_sided_claims_follow_the_limit(rng, side, axis, sizes, verdict):
    observations = line(rng, sizes, lambda x: x**-2, lambda x: 1 / x, axis=axis)
    (fit,) = judge(observations, [axis], side=side)
    assert (fit.verdict, fit.expected) == (verdict, -1)
    assert fit.exponent == pytest.approx(-2, abs=0.01)
    (turned,) = judge(observations, [axis], {axis: 0 if axis == "n" else math.inf}, side=side)
    assert turned.verdict != verdict


@pytest.mark.parametrize(
    ("sizes", "noise", "words"),
    [([10, 1000], 1e-3, "add a third"), ([10, 12, 15], 1e-4, "too short"), ([10, 20, 40], 0.1, "replicates")],
)
def test_too_little_data(rng, sizes, noise, words):
    (fit,) = judge(line(rng, sizes, float, float, noise=noise))
    assert fit.verdict == "inconclusive"
    assert words in fit.note


@pytest.mark.parametrize(
    ("index", "change", "verdict"),
    [
        (0, {"trusted": False}, "consistent"),
        (0, {"trusted": False, "failed": 1}, "inconclusive"),
        (3, {"value": 0.0}, "inconclusive"),
        (3, {"value": math.inf}, "inconclusive"),
    ],
)
def test_unusable_points(rng, index, change, verdict):
    points = line(rng, DECADES, float, float)
    points[index] = points[index]._replace(estimate=replace(points[index].estimate, **change))
    (fit,) = judge(points)
    assert fit.verdict == verdict
    assert "1 of 4 points left out" in fit.note


def test_shared_draws_get_no_credit_for_their_number(rng):
    points = line(rng, np.geomspace(10, 1e4, 25), float, float)
    (alone,), (shared,) = judge(points), judge([each._replace(draws=0) for each in points])
    assert shared.ci_high - shared.ci_low > 3 * (alone.ci_high - alone.ci_low)
    assert "share their draws" in shared.note


def test_tied_paired_and_unrelated_axes(rng):
    tied = [
        observe(rng, {"m": m, "c": c, "word": "a"}, 0.1 * m, m, tied={"n": m, "K": m * m})
        for m in DECADES
        for c in (1, 2)
    ]
    assert [(fit.variable, fit.fixed, fit.verdict) for fit in judge(tied)] == [
        ("m", {"c": c, "word": "a"}, "consistent") for c in (1, 2)
    ]
    (fit,) = judge([observe(rng, {"K": n * n, "n": n}, n, n) for n in DECADES])
    assert (fit.variable, fit.expected, fit.verdict) == ("n", 1, "consistent")
    two_paths = [
        observe(rng, {"n": n}, n**p, n**p, tied={"K": n**p})._replace(ties=frozenset({("K", f"n^{p}")}))
        for p in (1, 2)
        for n in DECADES
    ]
    assert [fit.expected for fit in judge(two_paths)] == [1, 2]
