import math

import numpy as np
import pytest
from scipy import stats

from sim.analysis.comparisons import compare
from sim.tally import Tally


def paired(first, second, **options):
    return compare(Tally.of(np.asarray(first, float)), Tally.of(np.asarray(second, float)), **options)


def test_few_replicates_give_the_paired_t_interval():
    first, second = np.random.default_rng(0).normal(5, 1, (2, 20))
    found = paired(first, second)
    assert found[1:3] == pytest.approx(tuple(stats.ttest_rel(first, second).confidence_interval()))


@pytest.mark.parametrize(("statistic", "ratio"), [("mean", 1.25), ("rms", math.sqrt(1.25))])
def test_intervals_cover(statistic, ratio):
    rng = np.random.default_rng(1)
    draws = rng.normal(size=(1500, 2, 333))
    found = [paired((x + z / 2) ** 2, x**2, statistic=statistic) for x, z in draws]
    margin = 4 * math.sqrt(0.95 * 0.05 / len(found))
    for hits in (
        [each.difference_low <= ratio - 1 <= each.difference_high for each in found],
        [each.ratio_low <= ratio <= each.ratio_high for each in found],
    ):
        assert np.mean(hits) == pytest.approx(0.95, abs=margin)


@pytest.mark.parametrize("gap", [0.001, 0.003, 0.01, 0.03])
def test_rare_disagreements_are_covered(gap):
    draws = np.random.default_rng(2).random((800, 1000))
    found = [paired(u < 0.2 + gap, u < 0.2) for u in draws]
    share = np.mean([each.difference_low <= gap <= each.difference_high for each in found])
    assert share > 0.95 - 4 * math.sqrt(0.95 * 0.05 / len(found))


@pytest.mark.parametrize("statistic", ["mean", "rms"])
def test_no_errors_on_either_side(statistic):
    found = paired(np.zeros(1000), np.zeros(1000), statistic=statistic, binary=True)
    assert found.difference_low < 0 < found.difference_high < 0.1
    assert math.isnan(found.ratio)


@pytest.mark.parametrize(
    ("first", "words"), [([2, 3], "never differed"), ([2, math.nan], "failed"), ([2, math.inf], "infinite")]
)
def test_no_interval_is_invented(first, words):
    found = paired(first * 50, [2, 3] * 50)
    assert words in found.note
    assert np.isnan([found.difference_low, found.ratio_high]).all()


def test_unequal_counts_are_refused():
    with pytest.raises(ValueError, match="same replicates"):
        paired([1, 2], [1, 2, 3])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("statistic", ["mean", "rms"])
@pytest.mark.parametrize(("one", "other"), [(1e118, 1e118), (1e-90, 1e-90), (1e-9, 1), (1, 1e-9), (1e118, 1)])
def test_a_ratios_interval_does_not_depend_on_the_units(statistic, one, other):
    first, second = np.random.default_rng(3).exponential(size=(2, 1000))
    plain = paired(first, second, statistic=statistic)
    found = paired(one * first, other * second, statistic=statistic)
    power = 0.5 if statistic == "rms" else 1
    assert np.divide(found[3:6], (one / other) ** power) == pytest.approx(plain[3:6])
    if one == other:
        assert np.divide(found[:3], one**power) == pytest.approx(plain[:3])
