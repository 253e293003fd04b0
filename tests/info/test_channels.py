import math

import numpy as np
import pytest

from sim import info
from sim.errors import UsageError


def symmetric(f):
    return [[1 - f, f], [f, 1 - f]]


@pytest.mark.parametrize(
    ("channel", "bits"),
    [
        (symmetric(0.1), 1 + 0.1 * math.log2(0.1) + 0.9 * math.log2(0.9)),
        (symmetric(0.5), 0),
        ([[0.7, 0.3, 0], [0, 0.3, 0.7]], 0.7),
        ([[1, 0], [0.5, 0.5]], math.log2(1.25)),
        ([[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0]], 1),
    ],
)
def test_known_capacities(channel, bits):
    lower, upper, law = info.capacity(channel, "bits")
    assert lower - 1e-14 <= bits <= upper + 1e-14
    assert upper - lower <= 1e-9
    assert info.mutual_information(law[:, None] * channel, "bits") == pytest.approx(lower)


def test_an_unfinished_bracket_warns_and_still_holds():
    with pytest.warns(UserWarning, match="wider"):
        lower, upper, _ = info.capacity([[1, 0], [0.5, 0.5]], max_iterations=1)
    assert lower < math.log(1.25) < upper


def test_randomised_response():
    alpha = 0.7
    channel = symmetric(1 / (1 + math.exp(alpha)))
    assert info.privacy_level(channel) == pytest.approx(alpha)
    assert info.contraction_coefficient(channel) == pytest.approx(math.tanh(alpha / 2))
    assert info.contraction_coefficient(channel, "kl") == pytest.approx(math.tanh(alpha / 2) ** 2)


def test_zeros_in_a_channel():
    assert info.privacy_level([[1, 0], [0.5, 0.5]]) == np.inf
    assert info.privacy_level([[0.5, 0.5, 0], [0.25, 0.75, 0]]) == pytest.approx(math.log(2))
    assert info.contraction_coefficient([[1, 0], [0.3, 0.7]], "kl") == pytest.approx(0.7)


@pytest.mark.parametrize("seed", range(8))
def test_strong_data_processing_holds_and_is_nearly_attained(seed):
    rng = np.random.default_rng(seed)
    channel = rng.dirichlet(np.full(4, 2.0), 3)
    p, q = rng.dirichlet(np.full(3, 0.2), (2, 5000))
    q = 0.9 * p + 0.1 * q
    eta = info.contraction_coefficient(channel, "kl")
    before = info.kl(p, q)
    ratios = (info.kl(p @ channel, q @ channel) / before)[before > 1e-12]
    assert 0.98 * eta < ratios.max() <= eta
    assert eta <= min(info.contraction_coefficient(channel), math.tanh(info.privacy_level(channel) / 2) ** 2)


def test_a_transposed_channel_is_refused():
    with pytest.raises(UsageError, match="each row of the channel must sum to 1"):
        info.capacity([[1, 0.5], [0, 0.5]])
