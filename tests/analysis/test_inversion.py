import math

import pytest
from scipy import special

from sim.analysis.inversion import invert

INF = math.inf


@pytest.mark.parametrize(
    ("f", "target", "low", "high", "root", "decreasing"),
    [
        (lambda x: 3 / x, 1e-6, 0, INF, 3e6, True),
        (lambda x: x**3, 1e-12, 0, 1, 1e-4, False),
        (lambda x: special.ndtr(-x), 1e-9, 0, INF, -special.ndtri(1e-9), True),
        (lambda x: max(0, 1 - x * x / 7), 0.1, 0, INF, math.sqrt(6.3), True),
        (lambda x: special.ndtr(x + 40), 0.5, -INF, INF, -40, False),
        (lambda x: x, -0.3, -1, 1, -0.3, False),
        (lambda x: 1 / x if x > 99 else None, 0.01, 0, INF, 100, True),
        (lambda x: INF if x < 5 else 1 / x, 0.19, 1, 10, 1 / 0.19, True),
        (lambda x: float(x < math.pi), 0.5, 0, INF, math.pi, True),
    ],
)
def test_real_crossings(f, target, low, high, root, decreasing):
    assert invert(f, target, low=low, high=high, whole=False) == (pytest.approx(root, rel=1e-8), decreasing)


@pytest.mark.parametrize("root", [2, 3, 10, 12345, 10**9 + 7, 4 * 10**14 + 1])
def test_whole_crossings_meet_the_target(root):
    assert invert(lambda n: root / n, 1, low=1, high=INF, whole=True) == (root, True)
    assert invert(lambda d: d / root, 1, low=0, high=INF, whole=True) == (root, False)


def test_few_evaluations():
    calls = []
    invert(lambda x: calls.append(x) or special.ndtr(-x), 1e-3, low=0, high=INF, whole=False)
    assert len(calls) <= 20


@pytest.mark.parametrize(
    "f", [lambda x: 1 + 1 / x, lambda x: None, lambda x: math.nan, lambda x: None if 3 < x < 5 else 2 / x]
)
def test_no_crossing(f):
    assert invert(f, 0.5, low=0, high=INF, whole=False) is None
