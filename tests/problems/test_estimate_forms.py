"""An estimate in a wrong but plausible form fails, where the right form is scored."""

import numpy as np
import pytest

from sim import losses, problems
from sim.errors import ResultError

BITS, LAW, GRID = [[0, 1, 1]], [[0.25, 0.75]], np.linspace(0, 1, 50)
FLAT = np.ones((1, 1, 1))


@pytest.mark.parametrize(
    ("problem", "loss", "settings", "target", "right", "value", "wrong"),
    [
        ("channel_coding", "block_error", {}, BITS, [0, 1.0, 0], 1, [[-1, 1, 1], [0.1, 0.9, 1], [0, 2, 1]]),
        ("channel_coding", "bit_error", {}, BITS, [True, True, True], 1 / 3, [[-1, 1, 1], [0.1, 0.9, 1]]),
        ("identification", "zero_one", {"M": 4}, [3], 3.0, 0, [4, -1, 0.7, "3"]),
        ("distribution_learning", "tv", {}, LAW, [0, 1], 0.25, [[5, 15]]),
        ("distribution_learning", "tv_exceeds", {"eps": 0.3}, LAW, [0, 1], 0, [[5, 15]]),
        ("distribution_learning", "kl", {}, LAW, LAW[0], 0, [[5, 15]]),
        ("distribution_learning", "hellinger", {}, LAW, LAW[0], 0, [[5, 15]]),
        ("private_distribution", "squared_error", {}, LAW, [-0.75, 2.75], 5, [[5, 15]]),
        ("redundancy", "redundancy", {}, [[2, 0.5, 0.5]], 3.5, 1.5, [-3.5]),
        ("model_choice", "squared_error", {}, [[1, 0.5, 2]], 0, 0.25, [True]),
        ("model_choice", "log_bayes_factor", {}, [[1, 0.5, 2]], 3.0, 3, [True]),
        ("large_deviations", "exceeds", {"law": "normal", "n": 4, "x": 2, "alpha": 0.05}, [0], 3, 1, [True]),
        ("density", "squared_error", {}, FLAT, 1 + GRID, 1 / 3, [(GRID, GRID**0), np.c_[GRID, GRID**0]]),
    ],
)
def test_only_the_right_form_is_scored(problem, loss, settings, target, right, value, wrong):
    score = problems.load(problem).losses[loss].loss
    assert score(np.array([right]), np.array(target), **settings) == pytest.approx([value])
    for estimate in wrong:
        with pytest.raises(ResultError):
            score(np.array([estimate]), np.array(target), **settings)


@pytest.mark.parametrize(("estimate", "target"), [(0.03, True), (-1, False), ("1", 1), (1, "1")])
def test_zero_one_refuses_what_could_never_equal_the_target(estimate, target):
    with pytest.raises(ResultError):
        losses.zero_one([estimate], [target])
