"""The calibration's own scoring, which must be able to fail."""

from fractions import Fraction

import pytest

from calibration import exact
from calibration.figures import coverage, holds, verdict


@pytest.mark.parametrize(
    ("covered", "result"),
    [(950, "met"), (925, "within error"), (910, "**missed**"), (975, "within error"), (985, "**missed**")],
)
def test_coverage_is_held_to_both_ends(covered, result):
    assert coverage("", 0).score([True] * covered + [False] * (1000 - covered)).result == result


@pytest.mark.parametrize(
    ("wrong", "abstained", "missed"), [(5, 50, False), (20, 0, True), (0, 200, True), (0, 1000, True)]
)
def test_wrong_verdicts_and_abstaining_both_miss(wrong, abstained, missed):
    outcomes = ["inconsistent"] * wrong + ["inconclusive"] * abstained
    outcomes += ["consistent"] * (1000 - len(outcomes))
    assert verdict("", True, 0.9).score(outcomes).missed == missed


def test_a_missing_interval_does_not_cover():
    assert not holds({"ci_low": "", "ci_high": ""}, 1)


def test_exact_values():
    assert exact.argmax_error(4, 0) == pytest.approx(3 / 4)
    assert exact.hodges_risk(0.297, 100) == pytest.approx(0.0558, abs=1e-4)
    assert exact.coin_tail(4, Fraction(1, 4)) == pytest.approx(10 / 16)
    assert exact.three_symbol_tail(3, Fraction(1, 3)) == pytest.approx(21 / 27)
