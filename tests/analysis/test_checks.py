import math

import numpy as np
import pytest

from sim.analysis.checks import Check, judge
from sim.analysis.combining import worst
from sim.analysis.intervals import estimate
from sim.tally import Tally


def measure(losses, **options):
    return estimate(Tally.of(np.asarray(losses, float)), **options)


def statuses(*checks):
    return [status for status, _ in judge([Check(*check) for check in checks])]


@pytest.mark.parametrize("count", [10, 200, 1000])
def test_tight_true_curves_rarely_raise_an_alarm(count):
    rng = np.random.default_rng(count)
    found = [statuses((measure(rng.normal(size=count) ** 2), "equal", 1.0))[0] for _ in range(5000)]
    assert found.count("violated") <= 5


def test_a_large_default_study_is_tested_and_false_curves_are_caught():
    rng = np.random.default_rng(0)
    rows = [measure(rng.normal(size=10_000) ** 2) for _ in range(500)]
    false = [(rows[0], "at_least", 1.25), (rows[1], "at_most", 0.85), (rows[2], "equal", 1.25)]
    assert statuses(*((row, "equal", 1.0) for row in rows), *false) == ["holds"] * 500 + ["violated"] * 3


@pytest.mark.parametrize(
    ("losses", "relation", "value", "status"),
    [
        ([1, math.inf], "equal", math.inf, "holds"),
        ([1, math.inf], "at_least", 5, "holds"),
        ([1, math.inf], "at_most", 5, "violated"),
        ([2, 3] * 500, "at_most", math.inf, "holds"),
        ([2, 3] * 500, "equal", math.inf, "untested"),
        ([2, 3] * 500, "equal", math.nan, "untested"),
        ([2, 3] * 5, "equal", 50, "untested"),
        ([2, 2 + 1e-9] * 500, "equal", 2 + 1e-6, "holds"),
        ([2, 2 + 1e-9] * 500, "equal", 2 + 1e-5, "violated"),
    ],
)
def test_edges(losses, relation, value, status):
    assert statuses((measure(losses), relation, value)) == [status]


def test_no_errors_seen_refutes_only_large_curves():
    none = measure(np.zeros(1000), binary=True)
    assert statuses((none, "equal", 1e-3), (none, "at_least", 0.05)) == ["holds", "violated"]


def test_an_untrusted_truth_may_hide_the_worst_case():
    both = worst([measure([2, 3] * 500), measure([0.1, 0.2] * 500, caveat="no mean")])
    assert statuses((both, "at_least", 1.0), (both, "at_least", 9.0)) == ["holds", "untested"]
