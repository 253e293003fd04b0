import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from sim import bounds
from sim.errors import UsageError


@pytest.mark.parametrize("length", [2, 8, 50, 400, 1000])
def test_counts_match_exact_integers_and_never_exceed_them(length):
    half = length // 2
    for distance in sorted({1, max(half // 8, 1), max(half // 3, 1), max(half // 2, 1), half}):
        ball = sum(math.comb(half, j) ** 2 for j in range(distance))
        exact = max(math.log(math.comb(length, half)) - math.log(ball), math.log(2))
        assert exact - 1e-4 <= bounds.log_constant_weight_words(length, distance) <= exact
        ball = sum(math.comb(length, j) for j in range(2 * distance))
        exact = max(length * math.log(2) - math.log(ball), math.log(2))
        assert exact - 0.01 <= bounds.log_hypercube_words(length, 2 * distance) <= exact


def test_the_count_at_an_eighth_of_the_length_is_below_two_to_the_half_length():
    length = 10**7
    rate = bounds.log_constant_weight_words(length, length / 16) / (length * math.log(2))
    assert rate == pytest.approx(1 + (math.log2(1 / 8) + 7 * math.log2(7 / 8)) / 8, abs=1e-5)


def test_no_two_words_are_further_apart_than_their_length():
    assert bounds.log_hypercube_words(5, [5, 6]).tolist() == [math.log(2), 0]


@pytest.mark.parametrize(("length", "distance"), [(2, 2), (8, 4), (12, 3), (14, 6)])
def test_listed_codes_have_their_distance_and_meet_the_count(length, distance):
    cube, balanced = bounds.hypercube_code(length, distance), bounds.constant_weight_code(length, distance)
    assert min(pdist(cube, "cityblock").min(), pdist(balanced, "cityblock").min()) >= distance
    assert (balanced.sum(axis=1) == length // 2).all()
    assert math.log(len(cube)) >= bounds.log_hypercube_words(length, distance)
    assert math.log(len(balanced)) >= bounds.log_constant_weight_words(length, distance / 2)


def test_the_greedy_code_of_length_seven_is_as_large_as_hammings():
    assert bounds.hypercube_code(7, 3).shape == (16, 7)


@pytest.mark.parametrize("build", [bounds.hypercube_code, bounds.constant_weight_code])
def test_long_codes_of_a_given_size(build):
    code = build(100, 38, size=50)
    assert code.shape == (50, 100)
    assert pdist(code, "cityblock").min() >= 38
    with pytest.raises(UsageError, match="found only"):
        build(100, 80, size=50)
    with pytest.raises(UsageError, match="give `size`"):
        build(100, 38)


@pytest.mark.parametrize(
    ("metric", "name"), [("euclidean", "euclidean"), ("l1", "cityblock"), ("sup", "chebyshev")]
)
def test_a_greedy_packing_is_separated_and_covers(metric, name):
    candidates = np.random.default_rng(0).uniform(size=(300, 3))
    packing = bounds.greedy_packing(candidates, 0.4, metric)
    assert bounds.minimum_distance(packing, metric) == pytest.approx(pdist(packing, name).min())
    assert pdist(packing, name).min() >= 0.4
    closest = packing[bounds.nearest(candidates, packing, metric)]
    assert max(pdist(pair, name)[0] for pair in zip(candidates, closest, strict=True)) < 0.4


def test_a_squared_distance_is_not_a_metric():
    assert bounds.minimum_distance([0, 3, 1], lambda a, b: abs(a - b)) == 1
    with pytest.raises(UsageError, match="triangle"):
        bounds.minimum_distance([0, 3, 1], lambda a, b: (a - b) ** 2)
