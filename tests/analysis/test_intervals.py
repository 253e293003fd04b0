import math

import numpy as np
import pytest
from scipy import stats

from sim.analysis.atoms import Discrete
from sim.analysis.combining import total, worst
from sim.analysis.intervals import estimate, from_interval
from sim.analysis.precision import replicates_needed
from sim.tally import Tally


def measure(losses, **options):
    sketch = isinstance(options.get("statistic"), float)
    return estimate(Tally.of(np.asarray(losses, float), sketch=sketch), **options)


def errors(ones, count):
    return measure(np.arange(count) < ones, binary=True)


def assert_covers(estimates, truth, conservative=False):
    share = np.mean([each.low <= truth <= each.high for each in estimates])
    margin = 4 * math.sqrt(0.95 * 0.05 / len(estimates))
    assert 0.95 - margin <= share <= (1 if conservative else 0.95 + margin)


def james_stein(rng, count):
    length = rng.chisquare(3, count)
    return (length - 1) ** 2 / length


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("statistic", "power", "truth"),
    [("mean", 2, 1.0), ("rms", 2, 1.0), (0.9, 2, stats.chi2.ppf(0.9, 1)), ("mean", 1, 0.0)],
)
def test_intervals_cover(rng, statistic, power, truth):
    assert_covers([measure(rng.normal(size=500) ** power, statistic=statistic) for _ in range(2000)], truth)


def test_skewness_correction_balances_the_misses(rng):
    found = [measure(rng.normal(size=100) ** 2) for _ in range(6000)]
    # Student's interval lies below the truth 5.5% of the time here.
    assert np.mean([each.high < 1 for each in found]) < 0.025 + 5 * math.sqrt(0.025 / 6000)


@pytest.mark.parametrize("ones", [0, 1, 37, 100])
@pytest.mark.parametrize("alpha", [0.05, 1e-9])
def test_binomial_limits_match_scipy(ones, alpha):
    exact = stats.binomtest(ones, 100).proportion_ci(1 - alpha)
    found = errors(ones, 100)
    assert found.limits(alpha) == pytest.approx(tuple(exact), rel=1e-5, abs=1e-11)
    assert found.se > 0
    assert found.low < found.high


def test_an_undeclared_zero_one_loss_is_binomial():
    assert measure(np.arange(100) < 3).high == errors(3, 100).high


def test_all_zero_losses_are_never_a_certain_zero():
    assert measure(np.zeros(1000), maximum=2).high == pytest.approx(2 * (1 - 0.025**0.001))
    for found in measure(np.zeros(1000)), measure(np.zeros(1000), binary=True, weighted=True):
        assert (found.high, found.trusted) == (math.inf, False)


@pytest.mark.parametrize(
    ("losses", "options", "words"),
    [
        ([0.3], {}, "one replicate"),
        ([0.3, 0.4, 0.9], {}, "only 3 replicates"),
        ([0.3] * 500, {}, "the same"),
        ([0.0] * 500 + [0.3, 2.0], {}, "2 non-zero"),
        ([0.1, 0.2] * 500 + [math.nan], {}, "1 of 1001 replicates failed"),
        ([math.nan] * 5, {}, "5 of 5 replicates failed"),
        ([0.1, 0.2] * 500, {"caveat": "no variance"}, "no variance"),
        ([1e-9] * 950 + [1e-3] * 50, {"weighted": True}, "effective sample size is only 50"),
        ([1e-200, 3e-200] * 500, {}, "too small"),
        (range(100), {"statistic": 0.99}, "needs 368"),
    ],
)
def test_doubtful_intervals_say_so(losses, options, words):
    found = measure(losses, **options)
    assert words in found.note
    assert not found.trusted
    assert found.limits(1e-3) is None


def test_infinite_losses():
    losses = [*range(1, 991), *[math.inf] * 10]
    assert measure(losses).limits(1e-9) == (math.inf, math.inf)
    assert measure(losses, statistic=0.5).value == 500
    assert measure(losses, statistic=0.995).value == math.inf
    assert measure(losses, statistic=0.99).high == math.inf


def test_quantile_interval_matches_scipy():
    losses = np.arange(-300.0, 300.0)
    found = measure(losses, statistic=0.8)
    assert (found.low, found.high) == tuple(stats.quantile_test(losses, p=0.8).confidence_interval())


@pytest.mark.parametrize(
    ("draw", "heavy"),
    [
        (james_stein, True),
        (lambda rng, count: rng.pareto(1.5, count), True),
        (lambda rng, count: rng.standard_t(3, count) ** 2, True),
        (lambda rng, count: rng.normal(size=count) ** 2, False),
        (lambda rng, count: rng.lognormal(0, 0.5, count), False),
        (lambda rng, count: rng.poisson(0.05, count), False),
    ],
)
def test_heavy_tails_are_told_from_light_ones(rng, draw, heavy):
    flagged = sum("heavy" in measure(draw(rng, 10_000)).note for _ in range(100))
    assert flagged >= 88 if heavy else flagged <= 2


def test_total_covers_when_one_part_sees_no_errors(rng):
    sums = [total([errors(rng.binomial(500, p), 500) for p in (0.1, 1e-4)]) for _ in range(1000)]
    assert_covers(sums, 0.1001, conservative=True)
    assert np.mean([each.high - each.low for each in sums]) < 0.06


@pytest.mark.parametrize("scales", [[1.0] * 10, [1.0, 0.5, 0.1]])
def test_worst_covers_the_largest_risk(rng, scales):
    found = [worst(measure(rng.exponential(scale, 300)) for scale in scales) for _ in range(800)]
    assert_covers(found, 1.0, conservative=True)


def test_worst_ignores_only_harmless_doubts(rng):
    plain = measure(rng.exponential(size=5000))
    combined = worst([measure(np.zeros(5000)), plain, measure(np.full(5000, 0.2))])
    assert combined.trusted
    assert (combined.low, combined.high) == pytest.approx((plain.low, plain.high))
    assert not worst([plain, measure(rng.exponential(size=5000), caveat="no variance")]).trusted
    assert worst([plain, measure([0.1, 0.2, math.nan])]).failed == 1
    assert math.isnan(worst([plain, measure([math.nan])]).value)


def test_from_interval_is_normal_on_the_log_scale():
    found = from_interval(10.0, 10 * math.exp(-0.0196), 10 * math.exp(0.0196), 5)
    assert found.se == pytest.approx(0.1, rel=1e-4)
    assert 10 * math.exp(0.01 * stats.norm.isf(5e-7)) < found.limits(1e-6)[1] < 10.7
    assert not from_interval(10.0, 9.0, math.inf, 5).trusted


@pytest.mark.parametrize(
    ("draw", "truth"),
    [
        (lambda rng, count: rng.normal(size=count) ** 2, 1.0),
        (lambda rng, count: 1.0 * (rng.random(count) < 0.02), 0.02),
    ],
)
def test_intervals_cover_after_stopping(rng, draw, truth):
    def run():
        tally = Tally.of(draw(rng, 100))
        while needed := replicates_needed(found := estimate(tally), 0.07):
            assert tally.count < needed <= 8 * tally.count
            tally += Tally.of(draw(rng, needed - tally.count), tally.count)
        assert found.se <= 0.07 * found.value
        return found

    assert_covers([run() for _ in range(1000)], truth)


def test_a_constant_loss_stops_early_but_is_never_checked():
    constant = measure([0.3] * 10_000)
    assert replicates_needed(constant, 0.01) is None
    assert constant.limits(1e-3) is None
    assert replicates_needed(constant, 0.001) > 10_000
    assert replicates_needed(measure(np.zeros(10_000)), 0.01) > 10_000
    assert replicates_needed(measure([0.3] * 10_000 + [math.nan]), 0.01) > 10_000


def test_repeating_losses_are_noticed(rng):
    smooth, lattice = measure(rng.normal(size=500) ** 2), measure(rng.binomial(400, 0.5, 500), statistic=0.9)
    assert not isinstance(smooth, Discrete)
    for found in lattice, errors(10, 500), total([smooth, errors(10, 500)]):
        assert isinstance(found, Discrete)


def test_far_limits_allow_for_a_missed_heavy_tail(rng):
    found = [measure(rng.pareto(1.5, 300)).limits(1e-3) for _ in range(10_000)]
    assert sum(not low <= 2 <= high for low, high in filter(None, found)) <= 10


def test_precision_needs_evidence():
    assert replicates_needed(errors(0, 1000), 0.5) == 8000
    assert replicates_needed(errors(10, 1000), 0.5) > 1000
    assert replicates_needed(measure([0.3] * 1000), 0.5) > 1000
    assert replicates_needed(measure([1.0, math.inf]), 0.01) is None
