from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from sim.tally import EMPTY, GROUPS, TAIL, Tally


def pooled(losses, cuts):
    edges = [0, *cuts, len(losses)]
    parts = [Tally.of(losses[a:b], a, sketch=True) for a, b in pairwise(edges)]
    return sum(parts[1:], parts[0])


@pytest.mark.parametrize("shift", [0.0, -3.0, 1e8])
def test_pooled_tallies_agree_with_numpy(shift):
    losses = np.random.default_rng(0).exponential(size=1000) + shift
    tally = pooled(losses, [1, 7, 500])
    assert tally.mean == pytest.approx(losses.mean(), rel=1e-14)
    assert tally.squares == pytest.approx(1000 * losses.var(), rel=1e-7)
    assert tally.cubes == pytest.approx(1000 * stats.moment(losses, 3), rel=1e-6)
    assert tally.largest.tolist() == sorted(losses, reverse=True)[:TAIL]
    assert tally.groups == pytest.approx([losses[group::GROUPS].sum() for group in range(GROUPS)])


def test_sketch_brackets_every_order_statistic_within_a_thousandth():
    losses = np.random.default_rng(1).standard_cauchy(50_000)
    counts, lows, highs = pooled(losses, [100, 20_000]).sketch
    ordered = np.sort(losses)
    assert np.all((np.repeat(lows, counts) <= ordered) & (ordered <= np.repeat(highs, counts)))
    assert np.all(highs - lows <= 1e-3 * np.abs(highs))


def test_failed_and_infinite_losses_are_counted_apart():
    tally = pooled(np.array([1.0, np.inf, 3.0, np.nan, 0.0, np.nan]), [2, 3, 4])
    assert (tally.count, tally.infinite, tally.failed, tally.nonzero, tally.ones) == (3, 1, 2, 2, 1)
    assert tally.mean == pytest.approx(4 / 3)
    assert tally.failure.replicate == 3


def test_constant_loss_has_no_spread():
    tally = EMPTY + pooled(np.full(999, 0.1), [10])
    assert (tally.mean, tally.squares) == (0.1, 0.0)
